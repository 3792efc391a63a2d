/*
 * days.c
 *	  A site day by day: its standing and its hours.
 */
#include "postgres.h"

#include <math.h>

#include "utils/datetime.h"
#include "utils/memutils.h"

#include "pg/engine/usage.h"
#include "pg/views/days.h"

/* Ten years */
#define MOST_DAYS 3660

/* Three years of 20,000 users take about 550 MB. A larger site keeps fewer days. */
#define MOST_ROWS 25000000

/* The hours of this many slots times days are held at once. */
#define BATCH_CELLS 1500000

/* Some days in a row, computed in one pass over the runs for each measure. */
typedef struct Batch
{
	const Calendar *calendar;
	int first;
	int count;
	DayCallback callback;
	void *arg;

	BySlot *hours[HOUR_KINDS]; /* by day */
	HourKind kind;
	LongDouble *before; /* by slot, the seconds of the batch's earlier days */
	int before_count;
} Batch;

static Seconds
midnight(DateADT date, pg_tz *zone)
{
	struct pg_tm tm = {0};

	j2date(date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	return (Seconds) date * SECS_PER_DAY + POSTGRES_EPOCH_SECONDS +
		   (zone ? DetermineTimeZoneOffset(&tm, zone) : 0);
}

static void
drop_first_day(Calendar *calendar)
{
	calendar->first_date++;
	calendar->bounds++;
	calendar->prints++;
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

	begin = calendar_take_prints(calendar);
	while (calendar->count > 0 && calendar_as_of(calendar, 0) < begin)
		drop_first_day(calendar);
	/* The days before a purge cannot be computed any more, nor the day that it cut in two. */
	while (calendar->count > 0 && calendar->bounds[0] < site->purged_before)
		drop_first_day(calendar);
	return calendar;
}

/* The difference is taken by slot, since a node's members change with the tree. */
static void
note_hours(Site *site, Tree *tree, int index, void *arg)
{
	Batch *batch = arg;
	const LongDouble *seconds = site->forest->slot_usage;
	int count = site->forest->slot_usage_count;
	double *hours = palloc(count * sizeof(double));

	batch->before = repalloc(batch->before, count * sizeof(LongDouble));
	for (int slot = 0; slot < count; slot++)
	{
		hours[slot] =
			(double) (seconds[slot] - (slot < batch->before_count ? batch->before[slot] : 0)) /
			SECS_PER_HOUR;
		batch->before[slot] = seconds[slot];
	}
	batch->before_count = count;
	batch->hours[batch->kind][index] = (BySlot){count, hours};
}

/* Every job holds a CPU, so runs that were billed without one have an unknown allocation. */
static void
mark_unknown_hours(const Batch *batch, int index)
{
	BySlot billing = batch->hours[HOURS_BILLING][index];
	BySlot cpus = batch->hours[HOURS_CPU][index];
	BySlot gpus = batch->hours[HOURS_GPU][index];

	for (int slot = 0; slot < billing.count; slot++)
		if (billing.amounts[slot] > 0 && cpus.amounts[slot] == 0)
		{
			cpus.amounts[slot] = NAN;
			if (gpus.amounts[slot] == 0)
				gpus.amounts[slot] = NAN;
		}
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
	mark_unknown_hours(batch, index);
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		day.hours[kind] = node_totals(site->forest, batch->hours[kind][index]);
	batch->callback(&day, batch->arg);
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		pfree(day.hours[kind]);
}

static void
compute_batch(Batch *batch)
{
	const Calendar *calendar = batch->calendar;
	const Seconds *bounds = &calendar->bounds[batch->first];
	Seconds *times = palloc(batch->count * sizeof(Seconds));

	batch->before = palloc(0);
	for (batch->kind = 0; batch->kind < HOUR_KINDS; batch->kind++)
	{
		batch->hours[batch->kind] = palloc(batch->count * sizeof(BySlot));
		batch->before_count = 0;
		usage_compute(calendar->site, &(UsageQuery){.times = bounds + 1,
													.count = batch->count,
													.measure = hour_measures[batch->kind],
													.since = bounds[0],
													.callback = note_hours,
													.arg = batch});
	}

	for (int i = 0; i < batch->count; i++)
		times[i] = calendar_as_of(calendar, batch->first + i);
	usage_compute(
		calendar->site,
		&(UsageQuery){.times = times, .count = batch->count, .callback = finish_day, .arg = batch});
}

void
calendar_compute(const Calendar *calendar, int first, int end, DayCallback callback, void *arg)
{
	int most_days = Max(BATCH_CELLS / calendar->site->ledger->count, 1);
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
