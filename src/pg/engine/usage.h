/*
 * usage.h
 *	  The engine: a site's usage at any number of times, from one pass over its runs.
 */
#ifndef FAIRSHARE_USAGE_H
#define FAIRSHARE_USAGE_H

#include "base/sum.h"
#include "core/usage/timeline.h"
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

	const ImaginedRun *imagined;
	int imagined_count;

	UsageCallback callback; /* may be NULL */
	ChargeCallback charges; /* if set, nothing is added up and there is no tree */
	void *arg;
} UsageQuery;

/* Returns the last tree. */
extern Tree *usage_compute(Site *site, const UsageQuery *query);

/* The ranked tree at one time. */
extern Tree *site_rank(Site *site, Seconds as_of);

#endif
