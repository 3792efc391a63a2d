/*
 * usage_pass.h
 *	  What usage.c shares with its neighbours.
 */
#ifndef FAIRSHARE_USAGE_PASS_H
#define FAIRSHARE_USAGE_PASS_H

#include "core/usage/balance.h"
#include "core/usage/timeline.h"
#include "pg/engine/usage.h"

/* read_balances.c: the BalanceSheets that bear on a measure, in order of time. */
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

/* Gets a window's two cuts. */
typedef void (*WindowCallback)(const Eras *eras, const Measure *measure, const Seconds *cuts,
							   void *arg);

/* The windows up to each landmark between two times. Most come several times. */
extern void usage_shared_windows(Site *site, const Measure *measure, Seconds since, Seconds until,
								 WindowCallback callback, void *arg);

/* usage_compute() for one time, keeping its trace. */
extern Tree *usage_trace(Site *site, Seconds as_of, UsageTrace *trace);

#endif
