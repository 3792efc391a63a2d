/*
 * waiting_time.c
 *	  When each place had jobs waiting, and what it and the whole cluster were billed meanwhile.
 *
 * The waits of a place and of all below it are joined into spells. What the cluster was billed in a
 * spell is read from its running total, which is exact at the points of a grid and taken to rise
 * evenly between them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "pg/views/waiting_time.h"

/* A second apart for twelve days, a minute for two years. */
#define MOST_GRID_POINTS (1 << 20)

typedef struct Spell
{
	Seconds start;
	Seconds end;
	Seconds earlier; /* the length of those before it */
} Spell;

typedef struct Spells
{
	int count;
	int capacity;
	Spell *items;
	int recent; /* the last one found */
	double billed;
} Spells;

/* What changes between a point of the grid and the next. */
typedef struct GridStep
{
	double rate;   /* of the runs that start there, less that of those that end */
	double billed; /* what these changes add by the next point; in the end, the running total */
} GridStep;

struct WaitingTime
{
	Places *places;
	int count;
	Spells *spells; /* by place */

	Seconds first; /* the grid covers all spells */
	Seconds last;
	Seconds step;
	GridStep *grid;
};

#define ST_SORT sort_spells
#define ST_ELEMENT_TYPE Spell
#define ST_COMPARE(a, b) (((a)->start > (b)->start) - ((a)->start < (b)->start))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

WaitingTime *
waiting_time_create(Places *places)
{
	WaitingTime *waiting = palloc(sizeof(WaitingTime));

	*waiting = (WaitingTime){places, .spells = palloc(0)};
	return waiting;
}

static void
add_new_places(WaitingTime *waiting)
{
	waiting->spells = repalloc_huge(waiting->spells, waiting->places->capacity * sizeof(Spells));
	while (waiting->count < waiting->places->count)
		waiting->spells[waiting->count++] = (Spells){0};
}

/* Waits tend to come in order of time, so most that overlap are joined at once. */
static void
add_spell(const WaitingTime *waiting, Spells *spells, Seconds start, Seconds end)
{
	Spell *last = spells->items ? &spells->items[spells->count - 1] : NULL;

	if (last && start <= last->end && end >= last->start)
	{
		*last = (Spell){Min(start, last->start), Max(end, last->end)};
		return;
	}
	if (last == NULL || spells->count == spells->capacity)
	{
		spells->capacity = Max(2 * spells->capacity, 4);
		spells->items =
			last ? repalloc_huge(spells->items, spells->capacity * sizeof(Spell))
				 : MemoryContextAlloc(waiting->places->context, spells->capacity * sizeof(Spell));
	}
	spells->items[spells->count++] = (Spell){start, end};
}

void
waiting_time_add_wait(WaitingTime *waiting, int slot, Seconds start, Seconds end)
{
	for (const Stay *stay; start < end; start = stay->until)
	{
		stay = places_find(waiting->places, slot, start);
		if (stay->place >= waiting->count)
			add_new_places(waiting);
		add_spell(waiting, &waiting->spells[stay->place], start, Min(end, stay->until));
	}
}

static void
join_spells(Spells *spells)
{
	Spell *last = spells->items;

	sort_spells(spells->items, spells->count);
	for (const Spell *spell = last + 1; spell < spells->items + spells->count; spell++)
		if (spell->start <= last->end)
			last->end = Max(last->end, spell->end);
		else
		{
			last[1] = (Spell){spell->start, spell->end, last->earlier + last->end - last->start};
			last++;
		}
	spells->count = (int) (last - spells->items) + 1;
}

void
waiting_time_close_waits(WaitingTime *waiting)
{
	const Spells *all;

	add_new_places(waiting);
	for (int place = waiting->count - 1; place >= ROOT_PLACE; place--)
	{
		Spells *spells = &waiting->spells[place];
		int parent = waiting->places->items[place].parent;

		if (spells->count > 0)
			join_spells(spells);
		for (int i = 0; i < spells->count && parent != NO_PLACE; i++)
			add_spell(waiting, &waiting->spells[parent], spells->items[i].start,
					  spells->items[i].end);
	}

	all = &waiting->spells[ROOT_PLACE];
	if (all->count == 0)
		return;
	waiting->last = all->items[all->count - 1].end;
	waiting->step = (waiting->last - all->items[0].start) / MOST_GRID_POINTS + 1;
	if (waiting->step > 1)
		waiting->step = (waiting->step / SECS_PER_MINUTE + 1) * SECS_PER_MINUTE;
	waiting->first = floor_divide(all->items[0].start, waiting->step) * waiting->step;
	waiting->last = (floor_divide(waiting->last, waiting->step) + 1) * waiting->step;
	waiting->grid =
		palloc0(((waiting->last - waiting->first) / waiting->step + 1) * sizeof(GridStep));
}

/* The seconds of the spells before a time. The search begins where the last one ended. */
static inline Seconds
waited_before(Spells *spells, Seconds time)
{
	const Spell *items = spells->items;
	int low = spells->recent;
	int high = low + 1;

	for (int reach = 1; low > 0 && items[low].start > time; reach *= 2)
		low = Max((high = low) - reach, 0);
	for (int reach = 1; high < spells->count && items[high].start <= time; reach *= 2)
	{
		low = high;
		high = Min(high + reach, spells->count);
	}
	while (high - low > 1)
		*(items[(low + high) / 2].start <= time ? &low : &high) = (low + high) / 2;
	spells->recent = low;
	return items[low].earlier + Max(Min(time, items[low].end) - items[low].start, 0);
}

static void
change_rate(WaitingTime *waiting, Seconds time, double change)
{
	Seconds offset = Max(time, waiting->first) - waiting->first;
	GridStep *step;

	if (time >= waiting->last)
		return;
	step = &waiting->grid[offset / waiting->step + 1];
	step->rate += change;
	step->billed += change * (double) (waiting->step - offset % waiting->step);
}

void
waiting_time_add_billing(WaitingTime *waiting, int place, double rate, Seconds start, Seconds end)
{
	if (waiting->grid == NULL)
		return;
	change_rate(waiting, start, rate);
	change_rate(waiting, end, -rate);
	for (; place != NO_PLACE; place = waiting->places->items[place].parent)
		if (place < waiting->count && waiting->spells[place].count > 0)
		{
			Spells *spells = &waiting->spells[place];
			Seconds before = waited_before(spells, start);

			spells->billed += rate * (double) (waited_before(spells, end) - before);
		}
}

static void
accumulate_grid(WaitingTime *waiting)
{
	LongDouble rate = 0;
	LongDouble total = 0;

	for (int i = 1; i <= (waiting->last - waiting->first) / waiting->step; i++)
	{
		total += rate * waiting->step + waiting->grid[i].billed;
		rate += waiting->grid[i].rate;
		waiting->grid[i].billed = (double) total;
	}
}

static double
cluster_billed_before(const WaitingTime *waiting, Seconds time)
{
	const GridStep *point = &waiting->grid[(time - waiting->first) / waiting->step];
	double part = (double) ((time - waiting->first) % waiting->step) / (double) waiting->step;

	return point[0].billed + part * (point[1].billed - point[0].billed);
}

WhileWaiting *
waiting_time_finish(WaitingTime *waiting)
{
	WhileWaiting *results = palloc0(waiting->places->count * sizeof(WhileWaiting));

	if (waiting->grid == NULL)
		return results;
	accumulate_grid(waiting);
	for (int place = 0; place < waiting->count; place++)
	{
		const Spells *spells = &waiting->spells[place];
		WhileWaiting *result = &results[place];

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < spells->count; i++)
		{
			result->seconds += (double) (spells->items[i].end - spells->items[i].start);
			result->cluster_billed += cluster_billed_before(waiting, spells->items[i].end) -
									  cluster_billed_before(waiting, spells->items[i].start);
		}
		result->billed = spells->billed;
		result->cluster_billed = Max(result->cluster_billed, result->billed);
	}
	return results;
}
