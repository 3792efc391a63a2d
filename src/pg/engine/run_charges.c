/*
 * run_charges.c
 *	  What single runs were charged, and what is left of it.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "core/usage/rate_cache.h"
#include "pg/engine/run_charges.h"
#include "pg/engine/usage.h"

struct Valuer
{
	Site *site;
	Seconds as_of;
	Tree *tree;
	RateCache *rates;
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
			Seconds end, Seconds after, KnownRate known)
{
	LongDouble sum = 0;

	for (int i = timeline_find(trace->windows, trace->count, Max(run->start, after));
		 i < trace->count && trace->windows[i].after < end; i++)
	{
		const Window *window = &trace->windows[i];

		if (known.prices->from != window->prices->from)
			known = (KnownRate){window->prices, rate_cache_get(valuer->rates, run, window->prices) *
													run_factor(run, window->prices, &raw_usage)};
		sum += window_charge(window, run->start, end) * known.rate * (carries ? carries[i] : 1);
	}
	return sum;
}

RunValue
valuer_value(Valuer *valuer, const Run *run)
{
	Site *site = valuer->site;
	const Policy *policy = eras_policy_at(site->eras, Min(run->start, valuer->as_of));
	Seconds end = run_charged_until(run, site->eras, valuer->as_of);
	RunValue value = {forest_node_of_job(site->forest, run->account, run->user, run->partition),
					  .remains = NAN};
	KnownRate known = {policy};

	value.rate = rate_cache_get(valuer->rates, run, policy);
	value.factor = run_factor(run, policy, &raw_usage);
	known.rate = value.rate * value.factor;
	value.charged =
		(double) sum_charges(valuer, &valuer->undecayed, NULL, run, end, SECONDS_MIN, known);
	if (valuer->trace.count > 0 && valuer->trace.slots.count == 0)
		value.remains =
			sum_charges(valuer, &valuer->trace, valuer->carries, run, end, SECONDS_MIN, known);
	else if (valuer->trace.count > 0)
	{
		int slot = ledger_find(site->ledger, run->account, run->user, NULL);
		const SlotUsage *slots = &valuer->trace.slots;

		slot = slot == NO_SLOT ? slots->count : ledger_narrow(site->ledger, slot, run->partition);
		value.remains = slot < slots->count && slots->usage[slot] > 0
							? sum_charges(valuer, &valuer->trace, valuer->carries, run, end,
										  slots->replaced_at[slot], known)
							: 0;
	}
	return value;
}

Seconds
valuer_balance_time(Valuer *valuer, int node)
{
	int slot = valuer->tree->nodes[node].slot;

	return slot < valuer->trace.slots.count ? valuer->trace.slots.replaced_at[slot] : SECONDS_MIN;
}
