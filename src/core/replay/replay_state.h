/*
 * replay_state.h
 *	  What the parts of a running replay share.
 */
#ifndef FAIRSHARE_REPLAY_STATE_H
#define FAIRSHARE_REPLAY_STATE_H

#include "core/replay/allocator.h"
#include "core/replay/replay.h"

/* Slurm plans with this for a job that has no time limit. */
#define UNLIMITED_PLAN ((Seconds) 365 * SECS_PER_DAY)

/* What jobs of one kind have in common during an epoch. */
typedef struct KindState
{
	bool is_known;
	int line;
	void *demand;
} KindState;

typedef struct OwnerState
{
	int tree_node;
	double factor;
	int64 calculation; /* at which the factor was fetched */
} OwnerState;

/* The jobs of one partition and reservation. */
typedef struct Line
{
	const char *partition;
	const char *reservation;
	int waiting;
	int tested; /* in the present pass */
	bool blocked;
} Line;

/* A time in which the policy, the tree and the nodes stay the same. */
typedef struct Epoch
{
	MemoryContext context;
	Seconds until;
	const Policy *policy;
	SchedulerSettings scheduler;
	PriorityScale *scale;
	LimitCounters *counters;
	Allocator *allocator;
	KindState *kinds;
	OwnerState *owners;
	List *lines;
} Epoch;

/* RawUsage, or the counter behind some limits in minutes. */
typedef struct Meter
{
	Measure measure;
	UsageState *state;
} Meter;

typedef struct Replay
{
	const ReplayRequest *request;
	const Workload *workload;
	Outcome *outcome;
	MemoryContext context;
	Seconds now;
	Seconds tick; /* the last calculation of priorities */
	int64 calculation;
	Epoch epoch;
	List *meters; /* the first is RawUsage */

	dlist_head all;		 /* the jobs that have arrived and not ended */
	dlist_head deferred; /* those that a limit keeps from being submitted, or from gaining age */
	JobList waiting;	 /* the last one goes first */
	JobList running;	 /* by deadline */
	pairingheap *ends;
	int awaited; /* how many jobs the replay must yet start */

	/* scheduler.c's */
	int *tested_of_user;
	JobList unplanned;
} Replay;

/* lifecycle.c */
extern void job_arrive(Replay *replay, const RecordedJob *record);
extern void job_adopt(Replay *replay, const RecordedJob *record);
extern void job_end(Replay *replay, ActiveJob *job);
extern bool job_is_awaited(const Replay *replay, const RecordedJob *record);

/* For a job that has room. Returns false if a limit on nodes does not allow those that it got. */
extern bool job_start(Replay *replay, ActiveJob *job, bool backfilled);

/* Tells a new epoch of all jobs. */
extern void jobs_enter_epoch(Replay *replay);

/* At a calculation. Returns whether the schedulers have anything new to look at. */
extern bool jobs_renew_priorities(Replay *replay);

/* meters.c */
extern void meters_add(Replay *replay, const Measure *measure);
extern void meters_start(Replay *replay, ActiveJob *job);
extern void meters_end(Replay *replay, ActiveJob *job);
extern void meters_advance(Replay *replay);
extern double meters_read_limit(const SlurmLimit *limit, void *replay);

/* scheduler.c. The first returns whether it left jobs unseen, the second whether it started any. */
extern bool schedule_main(Replay *replay, bool whole_queue);
extern bool schedule_backfill(Replay *replay);

static inline int
job_index(const Replay *replay, const ActiveJob *job)
{
	return (int) (job->record - replay->workload->jobs);
}

static inline UsageState *
replay_usage(const Replay *replay)
{
	return ((Meter *) linitial(replay->meters))->state;
}

static inline Line *
job_line(const Replay *replay, const ActiveJob *job)
{
	return list_nth(replay->epoch.lines, job->line);
}

#endif
