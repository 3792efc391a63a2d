/*
 * tally.h
 *	  What some windows charge to each slot.
 */
#ifndef FAIRSHARE_TALLY_H
#define FAIRSHARE_TALLY_H

#include "base/sum.h"
#include "core/usage/rate_cache.h"
#include "core/usage/slots.h"
#include "core/usage/timeline.h"

/* How runs are to be charged. */
typedef struct TallyRules
{
	Measure measure;
	Seconds as_of; /* from where open runs are seen */
	Seconds until; /* nothing counts after this */
	bool live;	   /* a run that was seen since the last tick has not ended */
} TallyRules;

typedef struct Tally
{
	TallyRules rules;
	const Eras *eras;
	const Window *windows;
	int count;
	int recent; /* the window in which the last run began */
	SlotTable *slot_table;
	MemoryContext context;

	/* By window and slot; NULL for a window that has charged nothing. */
	Sum **sums;
	int *capacities;

	/* By window: it ends while some runaway was merely overdue, and so still charged. */
	bool *overdue;

	RateCache *rates;
} Tally;

extern Tally *tally_create(const TallyRules *rules, const Eras *eras, const Window *windows,
						   int count, SlotTable *slot_table);

/* Some of a tally's windows, for runs that have ended. What it is charged goes to the whole. */
extern Tally tally_part(const Tally *tally, int first, int count);

/* A window's sums, with room for every slot of the slot table. */
extern Sum *tally_grow(Tally *tally, int window);

static inline Sum *
tally_sums(Tally *tally, int window)
{
	return likely(tally->capacities[window] >= tally->slot_table->count)
			   ? tally->sums[window]
			   : tally_grow(tally, window);
}

/* Gives a run's rate, with its factor, under the prices of one window. */
typedef double (*RateFunction)(const Policy *prices, const void *arg);

extern void tally_add(Tally *tally, int slot, Seconds start, Seconds end, RateFunction rate,
					  const void *arg);
extern void tally_add_run(Tally *tally, int slot, const Run *run);

/* For a run that is charged from before its start: what tally_add_run() leaves out. */
extern void tally_add_head(Tally *tally, int slot, const Run *run, Seconds from);

#endif
