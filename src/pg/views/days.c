/*
 * days.c
 *	  A site day by day: its standing and its hours.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/engine/usage.h"
#include "pg/views/days.h"
#include "pg/views/current_tree.h"
#include "pg/views/held_time.h"

/* Ten years */
#define MOST_DAYS 3660

/* Three years of 20,000 users take about 550 MB. A larger site keeps fewer days. */
#define MOST_ROWS 25000000

/* The hours of this many slots times days are held at once. */
#define BATCH_CELLS 1500000

/* Some days in a row, computed in one pass over the runs for their hours and one for their usage.
 */
typedef struct Batch
{
	const Calendar *calendar;
	int first;
	int count;
	DayCallback callback;
	void *arg;

	Places *places;
	PlaceTotals *totals; /* by day */
	int recent_day;
} Batch;

static void
drop_first_day(Calendar *calendar)
{
	calendar->first_date++;
	calendar->bounds++;
	calendar->fingerprints++;
	calendar->count--;
}

Calendar *
calendar_open(const char *cluster, Seconds as_of)
{
	Site *site = site_open(&(SiteRequest){.cluster = cluster, .as_of = as_of});
	Calendar *calendar = palloc(sizeof(Calendar));
	DateADT last = (DateADT) floor_divide(as_of - POSTGRES_EPOCH_SECONDS, SECS_PER_DAY) + 1;
	int64 most_days = Max(MOST_ROWS / current_tree(site)->count, 1);
	int count = (int) Min(most_days, MOST_DAYS);
	Seconds begin;

	while (midnight(last, site->zone) > as_of)
		last--;
	*calendar = (Calendar){site, last - count + 1, count, palloc((count + 1) * sizeof(Seconds))};
	for (int i = 0; i < count; i++)
		calendar->bounds[i] = midnight(calendar->first_date + i, site->zone);
	calendar->bounds[count] = as_of;

	begin = calendar_take_fingerprints(calendar);
	while (calendar->count > 0 && calendar_as_of(calendar, 0) < begin)
		drop_first_day(calendar);
	/* The days before a purge cannot be computed any more, nor the day that it cut in two. */
	while (calendar->count > 0 && calendar->bounds[0] < site->purged_before)
		drop_first_day(calendar);
	return calendar;
}

static void
add_piece(int place, const Holding *holding, Seconds start, Seconds end, void *arg)
{
	Batch *batch = arg;
	const Seconds *bounds = &batch->calendar->bounds[batch->first];
	int day = batch->recent_day;

	if (start < bounds[day] || start >= bounds[day + 1])
		day = batch->recent_day = last_start_up_to(bounds, batch->count, start);
	for (; start < end; start = bounds[++day])
		place_totals_add(&batch->totals[day], place, holding, Min(end, bounds[day + 1]) - start);
}

static void
finish_day(Site *site, Tree *tree, int index, void *arg)
{
	const Batch *batch = arg;
	Day day = {.index = batch->first + index, .tree = tree};
	const Settings *settings =
		&eras_policy_at(site->eras, calendar_as_of(batch->calendar, day.index))->settings;

	tree_rank(tree, settings);
	day.fair_tree = settings_algorithm(settings) == ALGORITHM_FAIR_TREE;
	day.hours = hours_by_slot(&batch->totals[index]);
	batch->callback(&day, batch->arg);
	pfree(day.hours);
}

static void
compute_batch(Batch *batch)
{
	const Calendar *calendar = batch->calendar;
	const Seconds *bounds = &calendar->bounds[batch->first];
	Seconds *times = palloc(batch->count * sizeof(Seconds));

	batch->places = places_trace(calendar->site, bounds[0],
								 Max(bounds[batch->count], bounds[0] + 1), NULL, NULL);
	batch->totals = palloc(batch->count * sizeof(PlaceTotals));
	for (int i = 0; i < batch->count; i++)
		batch->totals[i] = place_totals_create(batch->places);
	scan_held_time(batch->places, bounds[0], bounds[batch->count],
				   calendar->bounds[calendar->count], add_piece, batch);

	for (int i = 0; i < batch->count; i++)
		times[i] = calendar_as_of(calendar, batch->first + i);
	usage_compute(
		calendar->site,
		&(UsageQuery){.times = times, .count = batch->count, .callback = finish_day, .arg = batch});
}

void
calendar_compute(const Calendar *calendar, int first, int end, DayCallback callback, void *arg)
{
	int most_days = Max(BATCH_CELLS / calendar->site->slot_table->count, 1);
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare days", ALLOCSET_DEFAULT_SIZES);

	for (; first < end; first += most_days)
	{
		MemoryContext old = MemoryContextSwitchTo(context);

		compute_batch(&(Batch){calendar, first, Min(most_days, end - first), callback, arg});
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
}
