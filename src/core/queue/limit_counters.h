/*
 * limit_counters.h
 *	  How much of each limit is taken, as jobs are submitted, start and end.
 *
 * Counters serve one policy and one version of the tree. When either changes, make new ones and
 * tell them again of the jobs that wait or run.
 */
#ifndef FAIRSHARE_LIMIT_COUNTERS_H
#define FAIRSHARE_LIMIT_COUNTERS_H

#include "lib/pairingheap.h"

#include "core/queue/limit_chain.h"
#include "core/run.h"

/* A job in one partition and QOS. It must not move while it is counted. */
typedef struct LimitedJob
{
	/* Set by limited_job_init(). */
	const LimitChain *chain;
	const TresVector *tres; /* NULL if it comes under no limit */
	double billing;			/* its count of that TRES in this partition */
	double factor;			/* its usage factor */
	double minutes;			/* its time limit, or else the longest that it may have */
	int tasks;				/* 1; more for the waiting tasks of an array */

	/*
	 * Jobs that share a node count it once. A caller who knows the job's nodes, by any numbers from
	 * 0, sets these before the start and leaves them until the end.
	 */
	const int *nodes;
	int node_count;

	/* Kept by the counters. */
	bool submitted;
	bool accruing;
	bool running;
	bool reserving; /* it has minutes left under some limit */
	Seconds start;
	Seconds deadline;
	pairingheap_node by_deadline;
} LimitedJob;

/*
 * Returns GrpTRESRaw, in seconds, for a GrpTRESMins limit: limit->tres of the association at
 * limit->slot, or of limit->qos. It is asked again only after a calculation or an end.
 */
typedef double (*UsageSource)(const SlurmLimit *limit, void *arg);

typedef struct LimitCounters LimitCounters;

/* "tick" is the last calculation. The tree need not outlive the call. */
extern LimitCounters *limit_counters_create(const Policy *policy, const Tree *tree,
											TresNames *names, Seconds tick, UsageSource source,
											void *arg);
extern LimitSet *limit_counters_set(const LimitCounters *counters);

/* "node" is the job's association in the tree. Of the run's times only time_limit is read. */
extern void limited_job_init(LimitCounters *counters, LimitedJob *job, int node, const Run *run);

/* The events. A job may start without a submit, and end without a start. */
extern void limit_counters_submit(LimitCounters *counters, LimitedJob *job);
extern void limit_counters_accrue(LimitCounters *counters, LimitedJob *job);
extern void limit_counters_start(LimitCounters *counters, LimitedJob *job, Seconds time);
extern void limit_counters_end(LimitCounters *counters, LimitedJob *job);
extern void limit_counters_calculate(LimitCounters *counters, Seconds tick);

/*
 * The first limit that keeps a job from being submitted, from accruing age or from starting; NULL
 * if none does. Until the job's nodes are set, it is taken to share all that it could.
 */
extern SlurmLimit *limit_in_the_way(LimitCounters *counters, const LimitedJob *job,
									LimitStage stage);

/* Whether a limit would keep the job from starting even if nothing else ran. */
extern bool limited_job_never_fits(const LimitCounters *counters, const LimitedJob *job);

/* The longest time limit that MaxWall and MaxTime allow the job, or UNLIMITED_MINUTES. */
extern double limited_job_most_minutes(const LimitedJob *job);

/* What a running job holds of a limit: its count of the TRES, or 1 job. */
extern double limit_held_by(const SlurmLimit *limit, const LimitedJob *job);

/* What a job must find room for, in the limit's unit. */
extern Claim limit_claim(const SlurmLimit *limit, const LimitedJob *job);

/* Whether a limit would keep the job back even if nothing were taken. */
extern bool limit_never_admits(const SlurmLimit *limit, const LimitedJob *job);

/* Brings "used" and "running" of a limit in minutes up to date. The others always are. */
extern void limit_measure(LimitCounters *counters, SlurmLimit *limit);

/* Only "running" of such a limit, which costs no call of the UsageSource. */
extern double limit_running_minutes(const LimitCounters *counters, const SlurmLimit *limit);

/* Whether one limit of the job's chain keeps it back now. */
extern bool limit_holds(LimitCounters *counters, SlurmLimit *limit, const LimitedJob *job);

#endif
