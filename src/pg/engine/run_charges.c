/*
 * run_charges.c
 *	  What single runs were charged, and what is left of it.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "core/usage/rate_cache.h"
#include "pg/engine/resized_runs.h"
#include "pg/engine/run_charges.h"
#include "pg/engine/usage.h"

struct Valuer
{
	Site *site;
	Seconds as_of;
	Tree *tree;
	RateCache *rates;
	List *resized;
	Handovers handovers;
	Bitmapset *handing_over; /* the slots that they are from */
	UsageTrace undecayed;
	UsageTrace trace;	 /* no windows unless what remains was asked for */
	LongDouble *carries; /* by window: what is left at as_of of one unit at its end */
};

static const Measure raw_usage = {0};

Valuer *
valuer_create(Site *site, Seconds as_of, bool remains)
{
	Valuer *valuer = palloc0(sizeof(Valuer));
	const Eras *eras = eras_for_measure(site->eras, &(Measure){.without_decay = true});
	Seconds tick = eras_last_tick(eras, as_of);
	Seconds *cuts;

	valuer->site = site;
	valuer->as_of = as_of;
	valuer->rates = rate_cache_create(&raw_usage);
	valuer->resized = resized_runs_read(site);
	valuer->handovers = handovers_find(site->stored_forest, SECONDS_MIN, as_of);
	for (int i = 0; i < valuer->handovers.count; i++)
		valuer->handing_over =
			bms_add_member(valuer->handing_over, valuer->handovers.items[i].from);
	valuer->undecayed.count = timeline_cut(eras, SECONDS_MIN, &tick, 1, &cuts);
	valuer->undecayed.windows = timeline_windows(eras, cuts, valuer->undecayed.count);

	/* A site without a tree gets it from its jobs, so they must be read in any case. */
	if (remains)
		valuer->tree = (valuer->trace = usage_trace(site, as_of)).tree;
	else if (site->forest->count == 0)
		valuer->tree = usage_compute(site, &(UsageQuery){&as_of, 1});
	else
		valuer->tree = forest_tree_at(site->forest, as_of);

	valuer->carries = palloc(valuer->trace.count * sizeof(LongDouble));
	for (int i = valuer->trace.count - 1; i >= 0; i--)
		valuer->carries[i] =
			i == valuer->trace.count - 1
				? 1
				: fmaxl(valuer->carries[i + 1] * valuer->trace.windows[i + 1].carry, LDBL_MIN);
	return valuer;
}

Tree *
valuer_tree(const Valuer *valuer)
{
	return valuer->tree;
}

/* The run's rate under the prices last asked for. */
typedef struct KnownRate
{
	const Policy *prices;
	double rate;
} KnownRate;

static LongDouble
sum_charges(Valuer *valuer, const UsageTrace *trace, const LongDouble *carries, const Run *run,
			Seconds start, Seconds end, Seconds after, KnownRate known)
{
	LongDouble sum = 0;

	for (int i = timeline_find(trace->windows, trace->count, Max(start, after));
		 i < trace->count && trace->windows[i].after < end; i++)
	{
		const Window *window = &trace->windows[i];

		if (known.prices->from != window->prices->from)
			known = (KnownRate){window->prices, rate_cache_get(valuer->rates, run, window->prices) *
													run_factor(run, window->prices, &raw_usage)};
		sum += window_charge_since(window, after, start, end) * known.rate *
			   (carries ? carries[i] : 1);
	}
	return sum;
}

/* The slot that has a run's usage at as_of. */
static int
holder_of(const Valuer *valuer, int slot, Seconds end)
{
	const Ledger *ledger = valuer->site->ledger;

	return bms_is_member(slot, valuer->handing_over) ||
				   bms_is_member(ledger_account_of(ledger, slot), valuer->handing_over)
			   ? handovers_follow(valuer->handovers, ledger, slot, end)
			   : slot;
}

RunValue
valuer_value(Valuer *valuer, const Run *run)
{
	Site *site = valuer->site;
	const SlotUsage *slots = &valuer->trace.slots;
	const Policy *policy = eras_policy_at(site->eras, Min(run->start, valuer->as_of));
	Seconds start = resized_runs_charged_from(valuer->resized, site->eras, run);
	Seconds end = run_charged_until(run, site->eras, valuer->as_of);
	int slot = holder_of(
		valuer, ledger_nearest(site->ledger, run->account, run->user, run->partition), end);
	RunValue value = {forest_node_of(site->forest, slot), .remains = NAN};
	KnownRate known = {policy};

	value.rate = rate_cache_get(valuer->rates, run, policy);
	value.factor = run_factor(run, policy, &raw_usage);
	known.rate = value.rate * value.factor;
	value.charged =
		(double) sum_charges(valuer, &valuer->undecayed, NULL, run, start, end, SECONDS_MIN, known);
	if (valuer->trace.count == 0)
		return value;

	if (slots->count > 0 && (slot >= slots->count || slots->usage[slot] == 0))
		value.remains = 0;
	else
		value.remains =
			sum_charges(valuer, &valuer->trace, valuer->carries, run, start, end,
						slots->count > 0 ? slots->replaced_at[slot] : SECONDS_MIN, known);
	return value;
}

Seconds
valuer_balance_time(Valuer *valuer, int node)
{
	int slot = valuer->tree->nodes[node].slot;

	return slot < valuer->trace.slots.count ? valuer->trace.slots.replaced_at[slot] : SECONDS_MIN;
}
