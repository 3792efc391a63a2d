/*
 * replay.h
 *	  Runs recorded jobs again, through a model of Slurm's main and backfill schedulers.
 *
 *		replay.c		the clock: ends, calculations, arrivals, and when each scheduler runs
 *		lifecycle.c		a job from its arrival to its end: priority, limits and usage
 *		scheduler.c		whose turn it is
 *		allocator.h		whether there is room, and where
 */
#ifndef FAIRSHARE_REPLAY_H
#define FAIRSHARE_REPLAY_H

#include "core/replay/hardware.h"
#include "core/state/usage_state.h"

/* What the replay knew as it started a job. */
typedef struct StartReport
{
	const RecordedJob *job;
	Seconds start;
	Seconds end;
	const int *nodes;
	int node_count;
	UsageState *usage;
	int slot;
} StartReport;

typedef struct ReplayRequest
{
	const Workload *workload;
	const Hardware *hardware;
	const Eras *eras;
	const Eras *stored_eras; /* without the what-if */
	TreeVersions *trees;

	/* Gives the usage at "since". It is called for RawUsage, and for each limit in minutes. */
	const UsageSeed *(*seed)(const Measure *measure, void *arg);
	void *arg;

	/*
	 * Jobs that started before "since" run on where they were. The replay lasts until all that ran
	 * and were eligible before "until" have started, and with "awaits_pending" also those that are
	 * still pending in the record.
	 */
	Seconds since;
	Seconds until;
	bool awaits_pending;
	Seconds stops_at; /* unless 0, it ends then at the latest */

	const JobTime *runtimes; /* by job, in place of workload_runtime(); or NULL */
	bool cuts_off;			 /* MaxWall and MaxTime end a job that asked for longer */
	uint32 jitter;			 /* unless 0, a seed that moves each end by a few seconds */

	/* Called now and then with the part of the jobs that have arrived; may be NULL. */
	void (*on_progress)(double part, void *on_progress_arg);
	void *on_progress_arg;

	/* For tests: "plain" takes no shortcut, and must give the same result. */
	bool plain;
	void (*on_start)(const StartReport *report, void *on_start_arg);
	void *on_start_arg;
} ReplayRequest;

#define JOB_BACKFILLED 0x01
#define JOB_CUT_OFF 0x02
#define JOB_TOO_LARGE 0x04 /* the last time that it was looked at, no nodes could hold it */

/* The arrays are indexed like the workload's jobs. */
typedef struct Outcome
{
	const Workload *workload;
	Seconds since;
	Seconds until;
	Seconds stopped; /* when the replay ended */
	JobTime *starts; /* NO_TIME if it did not run; before "since" if it was running already */
	JobTime *ends;
	uint8 *flags;
	int *slots; /* by owner, in the trees' slot table */
} Outcome;

/* Only the outcome stays allocated, and what the trees and their slot table gain. */
extern Outcome *replay_run(const ReplayRequest *request);
extern void outcome_free(Outcome *outcome);

static inline int
owner_slot(SlotTable *slot_table, const JobOwner *owner)
{
	return slot_of_run(slot_table, &(Run){owner->account, owner->user, owner->partition});
}

/* Whether a job is one of those whose waits a replay of this period is about. */
static inline bool
job_is_in_period(const RecordedJob *job, Seconds since, Seconds until)
{
	return job_ran(job) && job->start >= since && job->eligible < until;
}

#endif
