/*
 * usage_pass.h
 *	  One pass over a site's runs, which carries every slot's usage forward to a query's times.
 */
#ifndef FAIRSHARE_USAGE_PASS_H
#define FAIRSHARE_USAGE_PASS_H

#include "core/tree/balance.h"
#include "core/usage/tally.h"
#include "pg/engine/usage.h"
#include "policy/policy_keys.h"

typedef void (*SheetFunction)(BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots);

typedef struct UsagePass
{
	Site *site;
	const UsageQuery *query;
	Origin origin; /* the last that the eras include */
	const Eras *eras;
	TallyRules rules;
	List *sheets;	/* each of which cuts a window */
	Resets *resets; /* the other balances; may be NULL */
	Window *windows;
	int window_count;

	/* How far it has come. */
	SlotUsage slots;
	Seconds cleared; /* nothing that was charged up to this time counts */
	int next_sheet;
	int next_window;
	bool overdue; /* the last window was: see Tally */

	Tally *tally; /* of the batch of windows that is being read */
	MemoryContext tally_context;
} UsagePass;

/* A pass under the what-if, or with ORIGIN_OVERRIDE under the stored policy. It reads nothing. */
extern UsagePass *pass_create(Site *site, const UsageQuery *query, Origin origin);

/* Cuts the time into windows, for a pass that applies these balances. */
extern void pass_plan(UsagePass *pass, List *sheets);

/* The time whose usage answers the query's times[index]. */
extern Seconds pass_result_time(const UsagePass *pass, int index);

/* Carries the usage forward to such a time. */
extern void pass_advance(UsagePass *pass, Seconds time, SheetFunction apply_sheet);

/* In place of that: what the next window charges to the first "count" slots. */
extern const Sum *pass_next_charges(UsagePass *pass, int *count);

/* Frees the sums of the last windows. */
extern void pass_end(UsagePass *pass);

/* Gets a window's two cuts. */
typedef void (*WindowCallback)(const Eras *eras, const Measure *measure, const Resets *resets,
							   const Seconds *cuts, void *arg);

/*
 * The windows up to each landmark between two times. Most come several times. Resets have the slots
 * of that slot table.
 */
extern void usage_shared_windows(Site *site, SlotTable *slot_table, const Measure *measure,
								 Seconds since, Seconds until, WindowCallback callback, void *arg);

#endif
