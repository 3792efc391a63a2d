/*
 * limit_snapshot.h
 *	  The limits of a cluster at one time: which of them hold a job, and until when.
 */
#ifndef FAIRSHARE_LIMIT_SNAPSHOT_H
#define FAIRSHARE_LIMIT_SNAPSHOT_H

#include "core/queue/limit_counters.h"
#include "core/queue/queued_job.h"
#include "core/tree/tree_versions.h"

typedef struct RunningJob
{
	const char *id; /* may be NULL */
	Run run;
	Seconds deadline;	   /* SECONDS_MAX without a time limit */
	Seconds charged_until; /* by the counters; SECONDS_MAX if they are up to date */

	/* Set by limit_snapshot_open(). */
	int node;
	LimitedJob limited;
} RunningJob;

typedef struct LimitSnapshot
{
	/* The caller sets these, then calls limit_snapshot_open(). */
	const Eras *eras;
	TreeVersions *trees;
	pg_tz *zone;
	Seconds as_of;
	List *running;
	UsageSource usage;
	void *arg; /* for "usage" */

	/* Passes the waiting jobs to limit_snapshot_add_waiting(). Few limits need them. */
	void (*read_waiting)(struct LimitSnapshot *snapshot);

	/* By node, the seconds that the billing counter cannot exceed; or NULL. */
	const double *billing_ceiling;

	const Policy *policy;
	Seconds tick;
	MemoryContext context;
	LimitCounters *counters;
	LimitSet *set;
	struct BytesMap *running_by_user;
	struct Projection *projection; /* see limit_clearing.c */
} LimitSnapshot;

/* A limit that a job does not fit. */
typedef struct Obstacle
{
	SlurmLimit *limit;
	Claim claim;
	bool never_fits; /* not even if nothing were taken */
} Obstacle;

/* limit_snapshot.c */
extern void limit_snapshot_open(LimitSnapshot *snapshot);
extern void limit_snapshot_add_waiting(LimitSnapshot *snapshot, const QueuedJob *job, int tasks);
extern const Tree *limit_snapshot_tree(const LimitSnapshot *snapshot);

/* Sets "used" and "running". No export tells which jobs share a node, so nodes may be overcounted.
 */
extern void limit_snapshot_measure(LimitSnapshot *snapshot, SlurmLimit *limit);

/* Negative if the time limit of "x" is up first. */
extern int running_job_compare(const RunningJob *x, const RunningJob *y);

/* A user's RunningJobs, in that order. */
extern List *running_jobs_of_user(const LimitSnapshot *snapshot, const char *user);

/* The Obstacles to a job in one partition and QOS, in the order in which Slurm meets them. */
extern List *job_obstacles(LimitSnapshot *snapshot, const QueuedJob *job, const char *partition,
						   const char *qos, LimitStage stage);

/* limit_clearing.c: what happens if no job starts, and all run to their time limits. */

#define CLEARS_NEVER SECONDS_MAX
#define CLEARS_UNKNOWN SECONDS_MIN /* it depends on a job without a time limit */

/* For a limit in minutes: the first calculation at which the job fits. */
extern Seconds obstacle_clears_at(LimitSnapshot *snapshot, const Obstacle *obstacle);

/* For the others: the job whose end makes room, and how many have ended by then; or NULL. */
extern const RunningJob *obstacle_freed_by(const Obstacle *obstacle, int *ended);

#endif
