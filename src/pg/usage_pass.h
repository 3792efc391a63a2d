/*
 * usage_pass.h
 *	  What usage.c shares with its neighbours.
 */
#ifndef FAIRSHARE_USAGE_PASS_H
#define FAIRSHARE_USAGE_PASS_H

#include "core/balance.h"
#include "core/timeline.h"
#include "pg/usage.h"

/* site_balance.c: the BalanceSheets that bear on a measure, in order of time. */
extern List *site_read_balances(const Site *site, const Measure *measure, Seconds after,
								Seconds through);

/* How a result came about. */
typedef struct UsageTrace
{
	Window *windows;
	int count;
	SlotUsage slots;
	bool has_usage; /* the runs are read only if balances or the tree depend on them */
} UsageTrace;

/* The windows of a ranking at that time. */
extern Window *usage_windows(Site *site, Seconds as_of, int *count);

/* usage_compute() for one time, keeping its trace. */
extern Tree *usage_trace(Site *site, Seconds as_of, UsageTrace *trace);

#endif
