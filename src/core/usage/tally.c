/*
 * tally.c
 *	  What some windows charge to each slot.
 */
#include "postgres.h"

#include "core/usage/tally.h"

Tally *
tally_create(const TallyRules *rules, const Eras *eras, const Window *windows, int count,
			 SlotTable *slot_table)
{
	Tally *tally = palloc0(sizeof(Tally));

	tally->rules = *rules;
	tally->eras = eras;
	tally->windows = windows;
	tally->count = count;
	tally->slot_table = slot_table;
	tally->context = CurrentMemoryContext;
	tally->sums = palloc0(count * sizeof(Sum *));
	tally->capacities = palloc0(count * sizeof(int));
	tally->overdue = palloc0(count * sizeof(bool));
	tally->rates = rate_cache_create(&tally->rules.measure);
	return tally;
}

Tally
tally_part(const Tally *tally, int first, int count)
{
	Tally part = *tally;

	part.windows += first;
	part.sums += first;
	part.capacities += first;
	part.overdue += first;
	part.count = count;
	return part;
}

Sum *
tally_grow(Tally *tally, int window)
{
	int had = tally->capacities[window];
	int capacity = tally->slot_table->count + tally->slot_table->count / 8 + 16;

	tally->sums[window] = had ? repalloc(tally->sums[window], capacity * sizeof(Sum))
							  : MemoryContextAlloc(tally->context, capacity * sizeof(Sum));
	memset(tally->sums[window] + had, 0, (capacity - had) * sizeof(Sum));
	tally->capacities[window] = capacity;
	return tally->sums[window];
}

static inline double
charge_to_slot(const Window *window, int slot, Seconds start, Seconds end)
{
	return window->resets
			   ? window_charge_since(window, resets_last(window->resets, slot, window->through),
									 start, end)
			   : window_charge(window, start, end);
}

/* Inlined below, where the rate function is known. */
static pg_attribute_always_inline void
add_to_windows(Tally *tally, int slot, Seconds start, Seconds end, RateFunction rate,
			   const void *arg)
{
	int i = tally->recent;

	/* Rows tend to come in order of time. */
	if (i >= tally->count || start < tally->windows[i].after || start >= tally->windows[i].through)
		i = tally->recent = timeline_find(tally->windows, tally->count, start);
	for (; i < tally->count && tally->windows[i].after < end; i++)
	{
		const Window *window = &tally->windows[i];

		sum_add(&tally_sums(tally, i)[slot],
				charge_to_slot(window, slot, start, end) * rate(window->prices, arg));
	}
}

void
tally_add(Tally *tally, int slot, Seconds start, Seconds end, RateFunction rate, const void *arg)
{
	add_to_windows(tally, slot, start, end, rate, arg);
}

typedef struct TalliedRun
{
	Tally *tally;
	const Run *run;
} TalliedRun;

static double
rate_of_run(const Policy *prices, const void *arg)
{
	Tally *tally = ((const TalliedRun *) arg)->tally;
	const Run *run = ((const TalliedRun *) arg)->run;

	return rate_cache_get(tally->rates, run, prices) *
		   run_factor(run, prices, &tally->rules.measure);
}

static Seconds
end_of_open_run(Tally *tally, const Run *run)
{
	Seconds as_of = tally->rules.as_of;
	Seconds end = run_charged_until(run, tally->eras, as_of);

	if (!run_is_runaway(run, tally->eras, as_of))
		return tally->rules.live && end >= eras_last_tick(tally->eras, as_of) ? SECONDS_MAX : end;

	if (run->last_seen == SECONDS_MAX && !run->lost)
		for (int i = timeline_find(tally->windows, tally->count, end);
			 i < tally->count && tally->windows[i].through <= end + RUNAWAY_GRACE; i++)
			tally->overdue[i] = true;
	return end;
}

static inline Seconds
end_of_run(Tally *tally, const Run *run)
{
	return Min(run->end == SECONDS_MAX ? end_of_open_run(tally, run) : run->end,
			   tally->rules.until);
}

void
tally_add_run(Tally *tally, int slot, const Run *run)
{
	TalliedRun tallied = {tally, run};

	add_to_windows(tally, slot, run->start, end_of_run(tally, run), rate_of_run, &tallied);
}

void
tally_add_head(Tally *tally, int slot, const Run *run, Seconds from)
{
	Seconds end = end_of_run(tally, run);

	for (int i = timeline_find(tally->windows, tally->count, from);
		 end > run->start && i < tally->count && tally->windows[i].previous_tick < run->start; i++)
	{
		const Window *window = &tally->windows[i];

		sum_add(&tally_sums(tally, i)[slot],
				(charge_to_slot(window, slot, from, end) -
				 charge_to_slot(window, slot, run->start, end)) *
					rate_of_run(window->prices, &(TalliedRun){tally, run}));
	}
}
