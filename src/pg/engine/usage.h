/*
 * usage.h
 *	  The engine: a site's usage at any number of times, from one pass over its runs.
 */
#ifndef FAIRSHARE_USAGE_H
#define FAIRSHARE_USAGE_H

#include "base/sum.h"
#include "core/usage/timeline.h"
#include "core/state/usage_state.h"
#include "pg/site/site.h"

/* A run that is imagined. Its rate includes the usage factor. */
typedef struct ImaginedRun
{
	int slot;
	double rate;
	Seconds start;
	Seconds end;
} ImaginedRun;

/*
 * Gets the tree in force at times[index], with usage but not ranked. It may change the nodes' usage
 * and rank them. The last tree stays valid afterwards, until the site is asked again.
 */
typedef void (*UsageCallback)(Site *site, Tree *tree, int index, void *arg);

/* Gets what a window charges to the first "count" slots. No window spans any of the times. */
typedef void (*ChargeCallback)(Site *site, const Window *window, const Sum *sums, int count,
							   void *arg);

typedef struct UsageQuery
{
	const Seconds *times; /* ascending */
	int count;
	Measure measure;
	bool live; /* with the end slices since the last tick, as sshare prints it */

	/*
	 * Real runs count only between these; 0 leaves a side open. Balances after "until" are
	 * ignored.
	 */
	Seconds since;
	Seconds until;

	/* To tell what they did: the balances, or the handovers, after this time are left out. */
	Seconds balances_until;
	Seconds handovers_until;

	const ImaginedRun *imagined;
	int imagined_count;

	UsageCallback callback; /* may be NULL */
	void *arg;
} UsageQuery;

/* Returns the last tree. */
extern Tree *usage_compute(Site *site, const UsageQuery *query);

/* What each window charges, with nothing added up. The callback gets the query's "arg". */
extern void usage_charges(Site *site, const UsageQuery *query, ChargeCallback callback);

/* How the usage at one time comes about. */
typedef struct UsageTrace
{
	Tree *tree;
	Window *windows;
	int count;
	SlotUsage slots; /* none, unless balances or the tree depend on the runs */
} UsageTrace;

extern UsageTrace usage_trace(Site *site, Seconds as_of);

/* What a UsageState begins with that is to run from "since" to "until". */
extern UsageSeed *usage_seed(Site *site, const Measure *measure, Seconds since, Seconds until);

/* The ranked tree at one time. */
extern Tree *site_rank(Site *site, Seconds as_of);

#endif
