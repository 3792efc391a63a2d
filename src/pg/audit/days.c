/*
 * days.c
 *	  A site day by day: its standing, its hours, and prints that tell whether a day has changed.
 *
 * An attached table has no triggers, so a change of past jobs must show in the jobs themselves. A
 * day's usage print digests all usage up to its end. Any change of a job thus alters the print of
 * its day and of all later ones, and it is enough to check the days that are 1, 2, 4, 8, ... days
 * old. No more is then recomputed than twice the days since the change.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/audit/days.h"
#include "pg/statement.h"
#include "pg/usage.h"

/* The hours of this many slots times days are held at once. */
#define BATCH_CELLS 1500000

/*
 * A print adds up logarithms, so this is the relative change in one slot's usage that is noticed.
 * Prints cannot be compared exactly: the last bits of usage depend on the times asked for with it.
 */
#define PRINT_TOLERANCE 1e-9

/* After the kinds of hours comes RawUsage, which also tells when a job ran. */
#define RAW_USAGE HOUR_KINDS

/* Some days, computed together in one pass over the runs for each measure. */
typedef struct Batch
{
	const Calendar *calendar;
	const int *days;
	int count;
	int measure;
	double *prints;

	/* These are used only if there is a callback. */
	BySlot *hours[HOUR_KINDS]; /* by day */
	LongDouble *before;		   /* by slot, the seconds until the day began */
	int before_count;
	bool *begun;
	DayCallback callback;
	void *arg;

	uint64 *name_hashes;
	int hashed_count;
} Batch;

static Seconds
midnight(DateADT date, pg_tz *zone)
{
	struct pg_tm tm = {0};

	j2date(date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	return (Seconds) date * SECS_PER_DAY + POSTGRES_EPOCH_SECONDS +
		   (zone ? DetermineTimeZoneOffset(&tm, zone) : 0);
}

Calendar *
calendar_create(Site *site, Seconds as_of)
{
	Calendar *calendar = palloc(sizeof(Calendar));
	DateADT last = (DateADT) floor_divide(as_of - POSTGRES_EPOCH_SECONDS, SECS_PER_DAY) + 1;

	while (midnight(last, site->zone) > as_of)
		last--;
	*calendar = (Calendar){site, last - CALENDAR_DAYS + 1, CALENDAR_DAYS,
						   palloc((CALENDAR_DAYS + 1) * sizeof(Seconds))};
	for (int i = 0; i < calendar->count; i++)
		calendar->bounds[i] = midnight(calendar->first_date + i, site->zone);
	calendar->bounds[calendar->count] = as_of;

	/* The days before a purge cannot be computed any more, nor the day that it cut in two. */
	for (; calendar->count > 1 && calendar->bounds[0] < site->purged_before; calendar->count--)
	{
		calendar->first_date++;
		calendar->bounds++;
	}
	return calendar;
}

/* At midnight itself, a periodic reset may already have cleared the day's usage. */
Seconds
calendar_as_of(const Calendar *calendar, int index)
{
	return calendar->bounds[index + 1] - (index < calendar->count - 1);
}

static uint64
hash_name(const char *name, uint64 seed)
{
	return name ? hash_bytes_extended((const unsigned char *) name, (int) strlen(name), seed)
				: seed + 1;
}

static uint64
hash_numbers(const double *numbers, size_t size, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) numbers, (int) size, seed);
}

#define HASH_NUMBERS(seed, ...)                                                                    \
	hash_numbers((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}), seed)

/* Slots are numbered anew by each call; their names are what lasts. */
static uint64 *
hash_slots(const Ledger *ledger)
{
	uint64 *hashes = palloc(ledger->count * sizeof(uint64));

	for (int i = 0; i < ledger->count; i++)
		hashes[i] =
			hash_name(ledger->slots[i].partition,
					  hash_name(ledger->slots[i].user, hash_name(ledger->slots[i].account, 0)));
	return hashes;
}

/* Each term has a weight of its own, so that usage which moves elsewhere does not cancel out. */
static double
print_usage(Batch *batch, Forest *forest)
{
	double print = 0;

	if (batch->hashed_count != forest->ledger->count)
	{
		batch->name_hashes = hash_slots(forest->ledger);
		batch->hashed_count = forest->ledger->count;
	}
	for (int slot = 0; slot < forest->slot_usage_count; slot++)
		if (forest->slot_usage[slot] > 0)
		{
			int charged = forest->tree->nodes[forest_node_of(forest, slot)].slot;
			uint32 hash =
				murmurhash32((uint32) (batch->name_hashes[slot] + 2 * batch->name_hashes[charged]) +
							 batch->measure);

			print += (hash & 1 ? 1 : -1) * (1 + hash / (double) PG_UINT32_MAX) *
					 log(1 + (double) forest->slot_usage[slot]);
		}
	return print;
}

/* Index 0 is the start of the batch's first day. */
static void
note_hours(Site *site, Tree *tree, int index, void *arg)
{
	Batch *batch = arg;
	Forest *forest = site->forest;
	int count = forest->slot_usage_count;

	if (index > 0)
		batch->prints[index - 1] += print_usage(batch, forest);
	if (batch->callback == NULL)
		return;

	if (index > 0)
	{
		double *hours = palloc(count * sizeof(double));

		for (int slot = 0; slot < count; slot++)
			hours[slot] = (double) (forest->slot_usage[slot] -
									(slot < batch->before_count ? batch->before[slot] : 0)) /
						  SECS_PER_HOUR;
		batch->hours[batch->measure][index - 1] = (BySlot){count, hours};
		pfree(batch->before);
	}
	batch->before =
		memcpy(palloc(count * sizeof(LongDouble)), forest->slot_usage, count * sizeof(LongDouble));
	batch->before_count = count;
}

static void
finish_day(Site *site, Tree *tree, int index, void *arg)
{
	Batch *batch = arg;
	Day day = {.index = batch->days[index], .tree = tree};
	const Settings *settings =
		&eras_policy_at(site->eras, calendar_as_of(batch->calendar, day.index))->settings;

	batch->prints[index] += print_usage(batch, site->forest);
	if (batch->callback == NULL)
		return;
	*batch->begun |= batch->prints[index] != 0;
	if (!*batch->begun)
		return;

	tree_rank(tree, settings);
	day.fair_tree = settings_algorithm(settings) == ALGORITHM_FAIR_TREE;
	day.usage_print = day.index < batch->calendar->count - 1 ? batch->prints[index] : NAN;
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
	Seconds *times = palloc((batch->count + 1) * sizeof(Seconds));
	UsageQuery query = {
		.times = times, .count = batch->count + 1, .callback = note_hours, .arg = batch};

	batch->prints = palloc0(batch->count * sizeof(double));
	times[0] = calendar->bounds[batch->days[0]];
	for (int i = 0; i < batch->count; i++)
		times[i + 1] = calendar->bounds[batch->days[i] + 1];

	/* The last day has no print, so its hours need none of the runs before it. */
	if (batch->days[0] == calendar->count - 1)
		query.since = times[0];
	for (batch->measure = 0; batch->measure < HOUR_KINDS; batch->measure++)
	{
		batch->hours[batch->measure] = palloc(batch->count * sizeof(BySlot));
		query.measure = hour_measures[batch->measure];
		usage_compute(calendar->site, &query);
	}

	batch->measure = RAW_USAGE;
	for (int i = 0; i < batch->count; i++)
		times[i] = calendar_as_of(calendar, batch->days[i]);
	usage_compute(
		calendar->site,
		&(UsageQuery){.times = times, .count = batch->count, .callback = finish_day, .arg = batch});
}

int
calendar_first_changed(const Calendar *calendar, const double *usage_prints, int known,
					   int64 most_rows, int *earliest)
{
	int days[32];
	int count = 0;
	Batch batch = {.calendar = calendar};
	int first;

	for (int age = 1; age < known; age *= 2)
		days[lengthof(days) - ++count] = known - age;
	days[lengthof(days) - ++count] = 0;
	batch.days = &days[lengthof(days) - count];
	batch.count = count;
	compute_batch(&batch);

	/* Only now is it known how many associations a tree that is made from the jobs has. */
	first = *earliest = (int) Max(
		calendar->count - Max(most_rows / forest_tree_at(calendar->site->forest,
														 calendar->bounds[calendar->count])
											  ->count,
							  1),
		0);
	for (int i = 0; i < count; i++)
		if (batch.days[i] >= first && batch.days[i] < known)
		{
			if (!(fabs(batch.prints[i] - usage_prints[batch.days[i]]) <= PRINT_TOLERANCE))
				break;
			first = batch.days[i] + 1;
		}
	return first;
}

void
calendar_compute(const Calendar *calendar, int first, bool begun, DayCallback callback, void *arg)
{
	int most_days = Max(BATCH_CELLS / calendar->site->ledger->count, 1);
	int *days = palloc(calendar->count * sizeof(int));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare days", ALLOCSET_DEFAULT_SIZES);

	for (int i = 0; i < calendar->count; i++)
		days[i] = i;
	for (int i = first; i < calendar->count; i += most_days)
	{
		MemoryContext old = MemoryContextSwitchTo(context);

		compute_batch(&(Batch){.calendar = calendar,
							   .days = &days[i],
							   .count = Min(most_days, calendar->count - i),
							   .begun = &begun,
							   .callback = callback,
							   .arg = arg});
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
}

typedef struct PolicyPrints
{
	const Calendar *calendar;
	uint64 *steps; /* by day: what is added to the print from then on */
} PolicyPrints;

static void
add_from(PolicyPrints *prints, Seconds time, uint64 hash)
{
	int low = 0;
	int high = prints->calendar->count;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (calendar_as_of(prints->calendar, middle) < time)
			low = middle + 1;
		else
			high = middle;
	}
	prints->steps[low] += hash;
}

static void
add_tree(PolicyPrints *prints, const Forest *forest)
{
	uint64 *names = hash_slots(forest->ledger);

	for (int slot = 0; forest->count == 0 && slot < forest->ledger->count; slot++)
		if (forest->ledger->slots[slot].partition == NULL)
			prints->steps[0] += names[slot];
	for (const Membership *row = forest->memberships; row < forest->memberships + forest->count;
		 row++)
	{
		uint64 hash = HASH_NUMBERS(hash_combine64(names[row->slot], names[row->parent]),
								   (double) row->shares);

		add_from(prints, row->from > forest->first_snapshot ? row->from : SECONDS_MIN, hash);
		add_from(prints, row->until, -hash);
	}
}

/* Entries that have only defaults are left out: each era gets one when a later era needs it. */
static uint64
hash_policy(const Policy *policy)
{
	const Settings *s = &policy->settings;
	uint64 hash = HASH_NUMBERS(0, (double) policy->from, (double) s->half_life,
							   (double) s->calc_period, (double) s->boot_time, s->reset_period,
							   s->flags, s->enforce, (double) s->dampening);

	for (int i = 0; i < policy->partition_count; i++)
		if (policy->partitions[i].billing_weights)
			hash = hash_name(policy->partitions[i].billing_weights,
							 hash_name(policy->partitions[i].name, hash));
	for (int i = 0; i < policy->qos_count; i++)
		if (policy->qos[i].usage_factor != 1)
			hash = HASH_NUMBERS(hash_name(policy->qos[i].name, hash), policy->qos[i].usage_factor);
	return hash;
}

static void
add_event(const Datum *values, const bool *nulls, void *arg)
{
	add_from(arg, seconds_from_timestamp(DatumGetTimestampTz(values[0])), DatumGetInt64(values[1]));
}

uint64 *
calendar_policy_prints(const Calendar *calendar)
{
	static Statement events = {
		"SELECT at, hashfloat8extended(raw_usage + 1, hashtextextended("
		"concat_ws('/', account, user_name, partition, date_part('epoch', at)), 0)) "
		"FROM fairshare.balance WHERE cluster = $1 AND account IS NOT NULL "
		"UNION ALL "
		"SELECT '-infinity', hashtextextended(change, 0) FROM fairshare.override WHERE cluster = $1",
		{TEXTOID}};
	const Site *site = calendar->site;
	PolicyPrints prints = {calendar, palloc0((calendar->count + 1) * sizeof(uint64))};
	Datum cluster = CStringGetTextDatum(site->cluster);

	add_tree(&prints, site->forest);
	for (int i = 0; i < site->eras->count; i++)
		add_from(&prints, site->eras->policies[i].from, hash_policy(&site->eras->policies[i]));
	statement_read(&events, &cluster, add_event, &prints);

	for (int i = 1; i < calendar->count; i++)
		prints.steps[i] += prints.steps[i - 1];
	return prints.steps;
}

float4
daily_level_fs(const TreeNode *node)
{
	return node->level_fs <= FLT_MAX ? (float4) node->level_fs : NAN;
}
