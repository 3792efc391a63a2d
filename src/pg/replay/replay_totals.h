/*
 * replay_totals.h
 *	  What a replay comes to for each association, and how far it is from the record.
 */
#ifndef FAIRSHARE_REPLAY_TOTALS_H
#define FAIRSHARE_REPLAY_TOTALS_H

#include "pg/replay/replay_input.h"
#include "pg/views/hours.h"

/* In seconds; NaN if no job started. */
typedef struct Waits
{
	double mean;
	double median;
	double p90;
} Waits;

/* Of one association, with all below it. The counts and waits are of the jobs in the period. */
typedef struct ReplayTotals
{
	int64 jobs;
	int64 never_started;
	int64 cut_off;
	Waits waits;
	double hours[HOUR_KINDS];
} ReplayTotals;

/* The tree at the end of the period. It lasts until the site is asked for another. */
extern const Tree *replay_tree(const Outcome *outcome, Site *site);

/*
 * By node of that tree. The outcome is of the same site, or of one with another what-if, whose
 * prices are then given as "eras".
 */
extern ReplayTotals *replay_totals(const Outcome *outcome, Site *site, const Eras *eras);

/* Only the mean waits, which is quicker. */
extern double *replay_mean_waits(const Outcome *outcome, Site *site);

/* The waits that the same jobs had in the record, by node of that tree. */
extern Waits *recorded_waits(const Outcome *outcome, Site *site);

/*
 * Over the accounts, the sum of |replayed waits - recorded waits|, divided by all recorded waits.
 * *per_job, if given, is the same sum in seconds for each job.
 */
extern double replay_error(const Outcome *outcome, double *per_job);

/* replay_warnings.c: these tell of what is not modelled, and of jobs that never start. */
extern void warn_of_model(const ReplayInput *input);
extern void warn_of_jobs(const Outcome *outcome);

/* For the replay of the stored policy: warns if it is too far from the record to be trusted. */
extern void warn_of_error(const Outcome *outcome, const ReplayRequest *request, const Site *site);

#endif
