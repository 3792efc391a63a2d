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

struct RunCharges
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

RunCharges *
run_charges_create(Site *site, Seconds as_of, bool remains)
{
	RunCharges *run_charges = palloc0(sizeof(RunCharges));
	const Eras *eras = eras_for_measure(site->eras, &(Measure){.without_decay = true});
	Seconds tick = eras_last_tick(eras, as_of);
	Seconds *cuts;

	run_charges->site = site;
	run_charges->as_of = as_of;
	run_charges->rates = rate_cache_create(&raw_usage);
	run_charges->resized = resized_runs_read(site);
	run_charges->handovers = handovers_find(site->stored_trees, SECONDS_MIN, as_of);
	for (int i = 0; i < run_charges->handovers.count; i++)
		run_charges->handing_over =
			bms_add_member(run_charges->handing_over, run_charges->handovers.items[i].from);
	run_charges->undecayed.count = timeline_cut(eras, SECONDS_MIN, &tick, 1, &cuts);
	run_charges->undecayed.windows = timeline_windows(eras, cuts, run_charges->undecayed.count);

	/* A site without a tree gets it from its jobs, so they must be read in any case. */
	if (remains)
		run_charges->tree = (run_charges->trace = usage_trace(site, as_of)).tree;
	else if (site->trees->count == 0)
		run_charges->tree = usage_compute(site, &(UsageQuery){&as_of, 1});
	else
		run_charges->tree = trees_at(site->trees, as_of);

	run_charges->carries = palloc(run_charges->trace.count * sizeof(LongDouble));
	for (int i = run_charges->trace.count - 1; i >= 0; i--)
		run_charges->carries[i] =
			i == run_charges->trace.count - 1
				? 1
				: fmaxl(run_charges->carries[i + 1] * run_charges->trace.windows[i + 1].carry,
						LDBL_MIN);
	return run_charges;
}

Tree *
run_charges_tree(const RunCharges *run_charges)
{
	return run_charges->tree;
}

/* The run's rate under the prices last asked for. */
typedef struct KnownRate
{
	const Policy *prices;
	double rate;
} KnownRate;

static LongDouble
sum_charges(RunCharges *run_charges, const UsageTrace *trace, const LongDouble *carries,
			const Run *run, Seconds start, Seconds end, Seconds after, KnownRate known)
{
	LongDouble sum = 0;

	for (int i = timeline_find(trace->windows, trace->count, Max(start, after));
		 i < trace->count && trace->windows[i].after < end; i++)
	{
		const Window *window = &trace->windows[i];

		if (known.prices->from != window->prices->from)
			known = (KnownRate){window->prices,
								rate_cache_get(run_charges->rates, run, window->prices) *
									run_factor(run, window->prices, &raw_usage)};
		sum += window_charge_since(window, after, start, end) * known.rate *
			   (carries ? carries[i] : 1);
	}
	return sum;
}

/* The slot that has a run's usage at as_of. */
static int
holder_of(const RunCharges *run_charges, int slot, Seconds end)
{
	const SlotTable *slot_table = run_charges->site->slot_table;

	return bms_is_member(slot, run_charges->handing_over) ||
				   bms_is_member(slot_table_account_of(slot_table, slot), run_charges->handing_over)
			   ? handovers_follow(run_charges->handovers, slot_table, slot, end)
			   : slot;
}

RunValue
run_charges_of(RunCharges *run_charges, const Run *run)
{
	Site *site = run_charges->site;
	const SlotUsage *slots = &run_charges->trace.slots;
	const Policy *policy = eras_policy_at(site->eras, Min(run->start, run_charges->as_of));
	Seconds start = resized_runs_charged_from(run_charges->resized, site->eras, run);
	Seconds end = run_charged_until(run, site->eras, run_charges->as_of);
	int slot = holder_of(
		run_charges, slot_table_nearest(site->slot_table, run->account, run->user, run->partition),
		end);
	RunValue value = {trees_node_of(site->trees, slot), .remains = NAN};
	KnownRate known = {policy};

	value.rate = rate_cache_get(run_charges->rates, run, policy);
	value.factor = run_factor(run, policy, &raw_usage);
	known.rate = value.rate * value.factor;
	value.charged = (double) sum_charges(run_charges, &run_charges->undecayed, NULL, run, start,
										 end, SECONDS_MIN, known);
	if (run_charges->trace.count == 0)
		return value;

	if (slots->count > 0 && (slot >= slots->count || slots->usage[slot] == 0))
		value.remains = 0;
	else
		value.remains =
			sum_charges(run_charges, &run_charges->trace, run_charges->carries, run, start, end,
						slots->count > 0 ? slots->replaced_at[slot] : SECONDS_MIN, known);
	return value;
}

Seconds
run_charges_balance_time(RunCharges *run_charges, int node)
{
	int slot = run_charges->tree->nodes[node].slot;

	return slot < run_charges->trace.slots.count ? run_charges->trace.slots.replaced_at[slot]
												 : SECONDS_MIN;
}
