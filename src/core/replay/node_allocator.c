/*
 * node_allocator.c
 *	  Places jobs on nodes.
 */
#include "postgres.h"

#include "core/replay/node_allocator.h"

/*
 * Removes from some nodes of one word those that are reserved for others at any time from "start"
 * to "end". Lowers *retry to the first time at which one of these may come back.
 */
static inline NodeWord
without_reserved(const NodeAllocator *self, const NodeDemand *demand, int word, NodeWord nodes,
				 Seconds start, Seconds end, Seconds *retry)
{
	const char *own = demand->group->reservation;
	ListCell *cell;

	foreach(cell, self->reservations)
	{
		const Reservation *reservation = lfirst(cell);
		const Closure *closure = reservation->closure;

		if (closure->from > end)
			break;
		if (closure->until <= start || !(nodes & reservation->nodes[word]) ||
			(own && strcmp(own, closure->reservation) == 0))
			continue;
		nodes &= ~reservation->nodes[word];
		*retry = Min(*retry, closure->until);
	}
	return nodes;
}

/* The same for the nodes of planned jobs. */
static inline NodeWord
without_booked(const Bookings *bookings, NodeWord nodes, Seconds start, Seconds end, Seconds *retry)
{
	Seconds first = *retry;

	if (!(nodes & bookings->nodes))
		return nodes;

	/* Without branches, which the processor could not predict here */
	for (const Booking *booking = bookings->items + bookings->count;
		 nodes && booking-- > bookings->items;)
	{
		NodeWord lost = nodes & booking->nodes &
						-(NodeWord) ((booking->from <= end) & (booking->until > start));
		Seconds until = booking->until | (lost == 0) * SECONDS_MAX;

		nodes ^= lost;
		first = Min(first, until);
	}
	*retry = first;
	return nodes;
}

/* The nodes of one word that may have room, and are not down, blocked or reserved. */
static inline NodeWord
open_nodes(const NodeAllocator *self, const NodeDemand *demand, const Room *room, int word,
		   Seconds start, Seconds end, Seconds *retry)
{
	NodeWord nodes = self->base.plain ? demand->nodes[word] : room_estimate(room, demand, word);

	nodes &= ~(self->down[word] | self->blocked[word]);
	return nodes ? without_reserved(self, demand, word, nodes, start, end, retry) : 0;
}

bool
find_candidates(NodeAllocator *self, const ActiveJob *job, const Room *room, Seconds start,
				Seconds *retry)
{
	const NodeDemand *demand = job->demand;
	Seconds end = start + job->time_limit;
	int count = 0;

	for (int word = demand->first_word; word < demand->end_word; word++)
	{
		NodeWord nodes = open_nodes(self, demand, room, word, start, end, retry);

		nodes = without_booked(&self->bookings[word], nodes, start, end, retry);
		if (nodes)
			count += node_word_count(nodes = room_filter(room, demand, word, nodes));
		self->candidates[word] = nodes;
	}
	return count >= demand->node_count;
}

/* The same for the present, in which only the beginning of a booking matters. */
static bool
has_candidates_now(const NodeAllocator *self, const ActiveJob *job)
{
	const NodeDemand *demand = job->demand;
	const Room *room = linitial(self->rooms);
	Seconds end = self->base.now + job->time_limit;
	Seconds retry = SECONDS_MAX;
	int count = 0;

	for (int word = demand->first_word; word < demand->end_word; word++)
	{
		const Bookings *bookings = &self->bookings[word];
		NodeWord nodes = open_nodes(self, demand, room, word, self->base.now, end, &retry);

		for (int i = 0; i < bookings->count && (nodes & bookings->nodes); i++)
			nodes &= ~(bookings->items[i].nodes & -(NodeWord) (bookings->items[i].from <= end));
		if (nodes && (count += node_word_count(room_filter(room, demand, word, nodes))) >=
						 demand->node_count)
			return true;
	}
	return false;
}

static bool
has_room(Allocator *allocator, const ActiveJob *job)
{
	NodeAllocator *self = (NodeAllocator *) allocator;
	NodeDemand *demand = job->demand;
	Seconds retry = SECONDS_MAX;

	if (allocator->plain)
		return find_candidates(self, job, linitial(self->rooms), allocator->now, &retry);

	/* Room only shrinks during a pass, so a failure holds for all such jobs that are no shorter. */
	if (demand->failed_in == self->pass && demand->failed_limit <= job->time_limit)
		return false;
	if (has_candidates_now(self, job))
		return true;
	demand->failed_in = self->pass;
	demand->failed_limit =
		allocator->step_count == 0 && self->reservations == NIL ? 0 : job->time_limit;
	return false;
}

static void *
choose(Allocator *allocator, const ActiveJob *job)
{
	NodeAllocator *self = (NodeAllocator *) allocator;
	const Room *room = linitial(self->rooms);
	Seconds retry = SECONDS_MAX;

	find_candidates(self, job, room, allocator->now, &retry);
	return holding_create(self->machine, job->demand,
						  choose_nodes(self->chooser, room, job->demand, self->candidates));
}

static bool
block(Allocator *allocator, const ActiveJob *job)
{
	NodeAllocator *self = (NodeAllocator *) allocator;
	const NodeDemand *demand = job->demand;
	Seconds retry = SECONDS_MAX;
	int count = 0;

	for (int word = demand->first_word; word < demand->end_word && count < demand->node_count;
		 word++)
		count += node_word_count(
			without_reserved(self, demand, word, demand->nodes[word] & ~self->down[word],
							 allocator->now, allocator->now + job->time_limit, &retry));
	if (count < demand->node_count)
		return false;
	for (int word = 0; word < self->machine->words; word++)
		self->blocked[word] |= demand->group->partition_nodes[word];
	return true;
}

static void
begin_pass(Allocator *allocator)
{
	NodeAllocator *self = (NodeAllocator *) allocator;

	memset(self->blocked, 0, self->machine->words * sizeof(NodeWord));
	for (int word = 0; allocator->step_count > 0 && word < self->machine->words; word++)
	{
		self->bookings[word].nodes = 0;
		self->bookings[word].count = 0;
	}
	self->pass++;
	self->plan_count = 0;
	self->rooms_ready = 1;
	allocator->step_count = 0;
}

static void
take(Allocator *allocator, const ActiveJob *job)
{
	NodeAllocator *self = (NodeAllocator *) allocator;

	room_change(linitial(self->rooms), job->holding, -1);
	for (int step = 1; step < self->rooms_ready && allocator->steps[step] < (Seconds) job->key;
		 step++)
		room_change(list_nth(self->rooms, step), job->holding, -1);
}

static void
release(Allocator *allocator, const ActiveJob *job)
{
	room_change(linitial(((NodeAllocator *) allocator)->rooms), job->holding, 1);
}

/* If the job's own nodes are unknown or have no room, it gets any that do. */
static void *
adopt(Allocator *allocator, const ActiveJob *job, List *nodes)
{
	NodeAllocator *self = (NodeAllocator *) allocator;
	Machine *machine = self->machine;
	const Room *room = linitial(self->rooms);
	const NodeDemand *demand = job->demand;
	NodeWord *set = machine_node_set(machine, nodes);
	int count = node_set_count(set, machine->words);
	bool is_free = count > 0;

	if (is_free && (demand == NULL || demand->node_count != count))
		demand = machine_demand_on(machine, workload_kind(allocator->workload, job->record), count);
	for (int word = 0; is_free && word < machine->words; word++)
		is_free = !(set[word] &
					(room->words[word].taken | (demand->whole ? ~room->words[word].unshared : 0)));
	if (is_free)
		return holding_create(machine, demand, set);
	if ((demand = job->demand) == NULL)
		return NULL;

	count = 0;
	for (int word = 0; word < machine->words; word++)
		count += node_word_count(set[word] = room_filter(room, demand, word, demand->nodes[word]));
	if (count < demand->node_count)
		return NULL;
	return holding_create(machine, demand, choose_nodes(self->chooser, room, demand, set));
}

static int *
nodes_held(const void *opaque, int *count)
{
	const Holding *holding = opaque;
	int *nodes;

	*count = 0;
	for (int i = 0; i < holding->word_count; i++)
		*count += node_word_count(holding->words[i].nodes);
	nodes = palloc(*count * sizeof(int));
	*count = 0;
	for (int i = 0; i < holding->word_count; i++)
		foreach_node_in(node, holding->words[i].word, holding->words[i].nodes)
			nodes[(*count)++] = node;
	return nodes;
}

static void
close_nodes(Allocator *allocator, const Closure *closure, int change)
{
	NodeAllocator *self = (NodeAllocator *) allocator;
	ListCell *cell;

	if (closure->reservation == NULL)
		foreach(cell, closure->nodes)
		{
			int node = lfirst_int(cell);

			self->outages[node] += change;
			(self->outages[node] > 0 ? node_set_add : node_set_remove)(self->down, node);
		}
	else if (change < 0)
		foreach(cell, self->reservations)
			if (((Reservation *) lfirst(cell))->closure == closure)
				self->reservations = foreach_delete_current(self->reservations, cell);
}

static void *
demand_of(Allocator *allocator, const JobKind *kind)
{
	return machine_demand(((NodeAllocator *) allocator)->machine, kind);
}

static void
list_reservations(NodeAllocator *self)
{
	ListCell *cell;

	foreach(cell, self->base.hardware->reservations)
	{
		const Closure *closure = lfirst(cell);
		Reservation *reservation;

		if (closure->until <= self->base.now)
			continue;
		reservation = palloc(sizeof(Reservation));
		*reservation = (Reservation){closure, machine_node_set(self->machine, closure->nodes)};
		self->reservations = lappend(self->reservations, reservation);
	}
}

Allocator *
node_allocator_create(Allocator base, Seconds *until)
{
	static const AllocatorMethods methods = {demand_of,		begin_pass, has_room,	block,
											 plan_on_nodes, choose,		adopt,		nodes_held,
											 take,			release,	close_nodes};
	Machine *machine = machine_create(base.hardware, base.workload, base.policy, base.now, until);
	NodeAllocator *self = palloc(sizeof(NodeAllocator));

	base.methods = &methods;
	*self = (NodeAllocator){.base = base,
							.context = CurrentMemoryContext,
							.machine = machine,
							.chooser = node_chooser_create(machine),
							.rooms = list_make1(room_create(machine)),
							.rooms_ready = 1,
							.outages = palloc0(machine->node_count * sizeof(int)),
							.down = node_set_create(machine->words),
							.blocked = node_set_create(machine->words),
							.bookings = palloc(machine->words * sizeof(Bookings)),
							.plans = palloc(16 * sizeof(Plan)),
							.plan_capacity = 16,
							.candidates = node_set_create(machine->words),
							.scratch = node_set_create(machine->words)};
	for (int word = 0; word < machine->words; word++)
		self->bookings[word] = (Bookings){0, palloc(8 * sizeof(Booking)), 0, 8};
	list_reservations(self);
	return &self->base;
}
