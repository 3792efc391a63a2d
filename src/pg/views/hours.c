/*
 * hours.c
 *	  What the reports share: hours without decay, and the share that a node is entitled to.
 */
#include "postgres.h"

#include <math.h>

#include "utils/datetime.h"

#include "pg/engine/run_charges.h"
#include "pg/engine/usage.h"
#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/views/hours.h"

const Measure hour_measures[HOUR_KINDS] = {
	[HOURS_BILLING] = {.plain = true},
	[HOURS_CPU] = {.plain = true, .tres = "cpu", .without_factor = true},
	[HOURS_GPU] = {.plain = true, .tres = "gres/gpu", .without_factor = true},
};

/* Every job holds a CPU, so a list without one is not the whole allocation. */
void
count_processors(const TresList *tres, double amounts[HOUR_KINDS])
{
	double cpus = tres_count(tres, hour_measures[HOURS_CPU].tres);
	double gpus = tres_count(tres, hour_measures[HOURS_GPU].tres);

	amounts[HOURS_CPU] = cpus > 0 ? cpus : NAN;
	amounts[HOURS_GPU] = cpus > 0 || gpus > 0 ? gpus : NAN;
}

Seconds
held_until(const Site *site, const Run *run, Seconds as_of)
{
	Seconds end = run_charged_until(run, site->eras, as_of);

	return end == SECONDS_MAX ? as_of : end;
}

/* The engine's own windows, so that a change of price falls on the same second. */
PricePeriods
price_periods(const Site *site)
{
	const Eras *eras = eras_for_measure(site->eras, &hour_measures[HOURS_BILLING]);
	Seconds *cuts;
	int count = timeline_cut(eras, SECONDS_MIN, &(Seconds){SECONDS_MAX - 1}, 1, &cuts);
	const Window *windows = timeline_windows(eras, cuts, count);
	PricePeriod *first = palloc(count * sizeof(PricePeriod));
	PricePeriod *last = first;

	*first = (PricePeriod){.prices = windows[0].prices};
	for (int i = 1; i < count; i++)
		if (windows[i].prices != last->prices)
		{
			last->until = windows[i].after;
			(++last)->prices = windows[i].prices;
		}
	last->until = PG_INT64_MAX;
	return (PricePeriods){first, first};
}

Seconds
midnight(DateADT date, pg_tz *zone)
{
	struct pg_tm tm = {0};

	j2date(date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	return (Seconds) date * SECS_PER_DAY + POSTGRES_EPOCH_SECONDS +
		   (zone ? DetermineTimeZoneOffset(&tm, zone) : 0);
}

Site *
audited_site(FunctionCallInfo fcinfo, bool for_queue)
{
	access_require_read("an audit");
	return site_open(&(SiteRequest){
		.cluster = ARG_STRING(0), .as_of = transaction_time(), .for_queue = for_queue});
}

Tree *
current_tree(Site *site)
{
	/* Unlike the forest, a valuer reads the jobs if the tree must be made from them. */
	return valuer_tree(valuer_create(site, transaction_time(), false));
}

static void
copy_slot_usage(Site *site, Tree *tree, int index, void *arg)
{
	const Forest *forest = site->forest;
	BySlot *usage = arg;

	*usage = (BySlot){forest->slot_usage_count, palloc(forest->slot_usage_count * sizeof(double))};
	for (int slot = 0; slot < usage->count; slot++)
		usage->amounts[slot] = (double) forest->slot_usage[slot];
}

BySlot
usage_by_slot(Site *site, Measure measure, Seconds since, Seconds until)
{
	BySlot usage = {0};

	usage_compute(site, &(UsageQuery){.times = &until,
									  .count = 1,
									  .measure = measure,
									  .since = since,
									  .callback = copy_slot_usage,
									  .arg = &usage});
	return usage;
}

double *
entitled_shares(const Tree *tree)
{
	const TreeNode *nodes = tree->nodes;
	double *shares = palloc(tree->count * sizeof(double));

	shares[0] = 1;
	for (int i = 1; i < tree->count; i++)
		if (nodes[i].shares == SHARES_PARENT)
			shares[i] = nodes[i].user ? NAN : 0;
		else
			shares[i] = shares[nodes[i].effective_parent] * tree_part(tree, &nodes[i]);

	/* A "parent" account has what its members bring along. */
	for (int i = tree->count - 1; i > 0; i--)
		if (nodes[nodes[i].parent].shares == SHARES_PARENT && !isnan(shares[i]))
			shares[nodes[i].parent] += shares[i];
	return shares;
}
