/*
 * room.c
 *	  What is free on each node at one time.
 */
#include "postgres.h"

#include "core/replay/room.h"

static size_t
free_bytes(const Machine *machine)
{
	return (size_t) machine->node_count * machine->resource_count * sizeof(int32);
}

/* How many of RoomWord.with_cpus have a node with this many free CPUs. */
static inline int
levels_reached(int32 cpus)
{
	return cpus <= 0 ? 0 : Min(pg_leftmost_one_pos32(cpus) + 1, CPU_LEVELS);
}

static inline void
note_free_cpus(Room *room, int node, int32 before, int32 after)
{
	RoomWord *bits = &room->words[node / WORD_NODES];
	int32 all = machine_capacity(room->machine, node)[RESOURCE_CPU];
	int end = levels_reached(Max(before, after));

	if ((before == all) != (after == all))
		bits->unshared ^= NODE_BIT(node);
	for (int level = levels_reached(Min(before, after)); level < end; level++)
		bits->with_cpus[level] ^= NODE_BIT(node);
}

Room *
room_create(const Machine *machine)
{
	Room *room = palloc(sizeof(Room));

	*room =
		(Room){machine, palloc0(machine->words * sizeof(RoomWord)), palloc(free_bytes(machine))};
	memcpy(room->free, machine->capacities, free_bytes(machine));
	for (int node = 0; node < machine->node_count; node++)
		note_free_cpus(room, node, -1, machine_capacity(machine, node)[RESOURCE_CPU]);
	return room;
}

void
room_copy(Room *to, const Room *from)
{
	memcpy(to->words, from->words, from->machine->words * sizeof(RoomWord));
	memcpy(to->free, from->free, free_bytes(from->machine));
}

Holding *
holding_create(const Machine *machine, const NodeDemand *demand, const NodeWord *nodes)
{
	size_t needs = machine->resource_count * sizeof(int32);
	Holding *holding;
	int count = 0;

	for (int word = 0; word < machine->words; word++)
		count += nodes[word] != 0;
	holding = palloc(offsetof(Holding, words) + count * sizeof(HeldWord) + needs);
	*holding = (Holding){demand->whole, demand->fuller_nodes};
	for (int word = 0; word < machine->words; word++)
		if (nodes[word])
			holding->words[holding->word_count++] = (HeldWord){word, nodes[word]};
	memcpy(holding->words + count, demand->needs, needs);
	return holding;
}

void
room_change(Room *room, const Holding *holding, int change)
{
	const HeldWord *end = holding->words + holding->word_count;
	const int32 *needs = (const int32 *) end;
	int resources = room->machine->resource_count;
	int fuller = holding->fuller_nodes;

	for (const HeldWord *held = holding->words; held < end; held++)
	{
		if (holding->whole)
		{
			room->words[held->word].taken ^= held->nodes;
			continue;
		}
		foreach_node_in(node, held->word, held->nodes)
		{
			int32 *free = room->free + (size_t) node * resources;
			int32 cpus = free[RESOURCE_CPU] + change * (needs[RESOURCE_CPU] - (fuller-- <= 0));

			note_free_cpus(room, node, free[RESOURCE_CPU], cpus);
			free[RESOURCE_CPU] = cpus;
			for (int i = RESOURCE_MEMORY; i < resources; i++)
				free[i] += change * needs[i];
		}
	}
}

NodeWord
room_filter(const Room *room, const NodeDemand *demand, int word, NodeWord nodes)
{
	const RoomWord *bits = &room->words[word];
	int resources = room->machine->resource_count;
	NodeWord usable = nodes & demand->nodes[word] & ~bits->taken;
	NodeWord found = usable & bits->unshared;

	if (!demand->whole)
		foreach_node_in(node, word, usable & ~found)
			if (resources_cover(room->free + (size_t) node * resources, demand->needs, resources))
				found |= NODE_BIT(node);
	return found;
}
