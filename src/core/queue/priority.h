/*
 * priority.h
 *	  The priorities of the jobs in a queue at one time.
 */
#ifndef FAIRSHARE_PRIORITY_H
#define FAIRSHARE_PRIORITY_H

#include "core/queue/priority_terms.h"
#include "core/queue/queue_order.h"
#include "core/queue/queued_job.h"
#include "core/tree/tree_versions.h"

/* Where a priority comes from. Unless it is a sum, its only term is TERM_MANUAL. */
typedef enum Basis
{
	BASIS_SUM,
	BASIS_FIXED,  /* set with scontrol */
	BASIS_ARRIVAL /* priority/basic counts down from job to job */
} Basis;

/* A job in one of its partitions and QOS. */
typedef struct Priority
{
	Turn turn;
	const QueuedJob *job;
	double terms[TERM_COUNT];
	int64 priority; /* as sprio prints it */
	Basis basis;
	bool competes; /* it is pending and eligible */
} Priority;

/* All that priorities depend on at one time. */
typedef struct PrioritySnapshot
{
	TreeVersions *trees;
	const Policy *policy;
	Seconds as_of;
	Seconds tick;
	TresNames *names;
	PriorityScale *scale;

	/* By node. Copied, because the next pass over the runs may rebuild the tree without ranks. */
	double *fairshare;

	List *unknown_partitions; /* their names */
	int placement_count;
	MemoryContext context;
} PrioritySnapshot;

/* The tree at "as_of" must have been ranked. */
extern PrioritySnapshot *priority_snapshot_create(const Eras *eras, TreeVersions *trees,
												  Seconds as_of);

/*
 * Passes on what sprio lists for a job: maybe nothing, maybe several rows. A job, and those that
 * share its placements, can be used with only one snapshot.
 */
typedef void (*PriorityCallback)(const Priority *priority, void *arg);

extern void job_priorities(PrioritySnapshot *snapshot, const QueuedJob *job,
						   PriorityCallback callback, void *arg);

/* The same for a list of jobs, as an unsorted list. */
extern List *priorities_of(PrioritySnapshot *snapshot, List *jobs);

#endif
