/*
 * hours.h
 *	  What the reports share: hours without decay, and the share that a node is entitled to.
 */
#ifndef FAIRSHARE_HOURS_H
#define FAIRSHARE_HOURS_H

#include "core/usage/billing.h"
#include "pg/server/result.h"
#include "pg/site/site.h"

typedef enum HourKind
{
	HOURS_BILLING,
	HOURS_CPU,
	HOURS_GPU,
	HOUR_KINDS
} HourKind;

/* Each counts seconds. */
extern const Measure hour_measures[HOUR_KINDS];

/* The cluster that a function's first argument names, for a caller who may see everything. */
extern Site *audited_site(FunctionCallInfo fcinfo, bool for_queue);

/* Today's tree, without usage. */
extern Tree *current_tree(Site *site);

/* Any pass over the runs can add slots to the ledger; those have 0 here. */
typedef struct BySlot
{
	int count;
	double *amounts;
} BySlot;

static inline double
slot_amount(BySlot by_slot, int slot)
{
	return slot < by_slot.count ? by_slot.amounts[slot] : 0;
}

/* Each slot's own usage at "until", from the runs after "since", which may be 0. */
extern BySlot usage_by_slot(Site *site, Measure measure, Seconds since, Seconds until);

/* last_run.c: when each slot last ran, or 0. Root has the runs of names that the ledger lacks. */
extern BySlot last_run_times(const Site *site, Seconds as_of);

/* From amounts by slot, those of each node of the forest's tree, with all that lies below it. */
extern double *node_totals(Forest *forest, BySlot by_slot);

/* By node, its part of the whole cluster; NaN for a "parent" user. */
extern double *entitled_shares(const Tree *tree);

#endif
