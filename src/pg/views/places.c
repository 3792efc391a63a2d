/*
 * places.c
 *	  Where each association was in the tree at each time of a period.
 *
 * A user or account that is not in the tree at some time has a place below the account that then
 * bears its usage. An account that has never been in the tree has none.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/views/current_tree.h"
#include "pg/views/places.h"

typedef struct Tracer
{
	Places *places;
	Stay **latest;	   /* by slot, as are the next two */
	bool *was_member;  /* at any time */
	Seconds *moved_at; /* the time of the last version that has placed it */
	Seconds time;	   /* of the version at hand */
} Tracer;

static int
add_place(Places *places, int slot, int parent)
{
	if (places->count == places->capacity)
	{
		places->capacity *= 2;
		places->items = repalloc_huge(places->items, places->capacity * sizeof(Place));
	}
	places->items[places->count] =
		(Place){slot, parent, parent == NO_PLACE ? 0 : places->items[parent].depth + 1};
	return places->count++;
}

static Stay *
new_stay(const Places *places, Seconds until, int place)
{
	Stay *stay = MemoryContextAlloc(places->context, sizeof(Stay));

	*stay = (Stay){until, place};
	return stay;
}

/* From the version at hand on, the slot's runs count at that place. */
static void
count_at(Tracer *tracer, int slot, int place)
{
	Stay *latest = tracer->latest[slot];

	tracer->moved_at[slot] = tracer->time;
	if (latest && latest->place == place)
		return;
	tracer->latest[slot] = new_stay(tracer->places, SECONDS_MAX, place);
	if (latest)
		*latest = (Stay){tracer->time, latest->place, tracer->latest[slot]};
	else
		tracer->places->stays[slot] = tracer->latest[slot];
}

/* The same for a place of its own, below the present one of another slot. */
static void
place_below(Tracer *tracer, int slot, int parent_slot)
{
	Places *places = tracer->places;
	int parent = parent_slot == NO_SLOT ? NO_PLACE : tracer->latest[parent_slot]->place;
	int place = tracer->latest[slot] ? tracer->latest[slot]->place : NO_PLACE;

	if (place == NO_PLACE || places->items[place].slot != slot ||
		places->items[place].parent != parent)
		place = add_place(places, slot, parent);
	count_at(tracer, slot, place);
}

static void
place_version(Tracer *tracer, TreeVersions *trees)
{
	const TreeNode *nodes = trees->tree->nodes;

	for (int i = 0; i < trees->tree->count; i++)
		place_below(tracer, nodes[i].slot, i == 0 ? NO_SLOT : nodes[nodes[i].parent].slot);

	/* A slot comes after its wider one. */
	for (int slot = 0; slot < tracer->places->slot_count; slot++)
	{
		const Slot *name = &trees->slot_table->slots[slot];

		if (tracer->moved_at[slot] == tracer->time)
			tracer->was_member[slot] = true;
		else if (name->partition)
			count_at(tracer, slot, tracer->latest[name->wider]->place);
		else if (name->user)
			place_below(tracer, slot, name->wider);
		else if (tracer->was_member[slot])
			place_below(tracer, slot, nodes[trees_node_of(trees, slot)].slot);
		else
			count_at(tracer, slot, tracer->latest[nodes[trees_node_of(trees, slot)].slot]->place);
	}
}

Places *
places_trace(Site *site, Seconds since, Seconds until, VersionCallback callback, void *arg)
{
	TreeVersions *trees = site->trees;
	Places *places = palloc(sizeof(Places));
	Tracer tracer = {places};
	int count;

	if (trees->count == 0)
		current_tree(site);
	count = site->slot_table->count;
	*places = (Places){.site = site,
					   .context = CurrentMemoryContext,
					   .capacity = count,
					   .items = palloc(count * sizeof(Place)),
					   .slot_count = count,
					   .stays = palloc(count * sizeof(Stay *))};
	tracer.latest = palloc0(count * sizeof(Stay *));
	tracer.was_member = palloc0(count * sizeof(bool));
	tracer.moved_at = palloc(count * sizeof(Seconds));
	for (int slot = 0; slot < count; slot++)
		tracer.moved_at[slot] = SECONDS_MAX;
	for (int i = 0; i < trees->count; i++)
		tracer.was_member[trees->memberships[i].slot] = true;

	for (tracer.time = since; tracer.time < until; tracer.time = trees->until)
	{
		const Tree *tree = trees_at(trees, tracer.time);

		CHECK_FOR_INTERRUPTS();
		place_version(&tracer, trees);
		if (callback)
			callback(tree, Min(trees->until, until) - tracer.time, arg);
	}
	return places;
}

void
places_add_new_slots(Places *places)
{
	const SlotTable *slot_table = places->site->slot_table;

	places->stays = repalloc(places->stays, slot_table->capacity * sizeof(Stay *));
	for (; places->slot_count < slot_table->count; places->slot_count++)
	{
		int slot = places->slot_count;
		const Slot *name = &slot_table->slots[slot];
		Stay **link = &places->stays[slot];

		*link = places->stays[name->user ? name->wider : ROOT_SLOT];
		if (name->user && !name->partition)
			for (const Stay *above = *link; above; above = above->next, link = &(*link)->next)
				*link = new_stay(places, above->until, add_place(places, slot, above->place));
	}
}
