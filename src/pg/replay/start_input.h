/*
 * start_input.h
 *	  The queue and the recent jobs, as far as they were known at one time.
 */
#ifndef FAIRSHARE_START_INPUT_H
#define FAIRSHARE_START_INPUT_H

#include "core/start/start_estimate.h"
#include "pg/replay/replay_input.h"

typedef struct PendingJob
{
	const char *id; /* any of these four may be NULL */
	const char *account;
	const char *user;
	const char *partition;
	Seconds slurm_start; /* SECONDS_MAX if squeue gave none */
	StartEstimate estimate;
} PendingJob;

/* The last time up to "as_of" of which the loaded data tells. */
extern Seconds last_known_time(const Site *site, Seconds as_of);

/* The PendingJobs at that time, in the order of their ids. The caller has checked access. */
extern List *estimate_pending_jobs(const char *cluster, const char *what_if, Seconds known_at);

#endif
