/*
 * priority.h
 *	  Slurm's multifactor priority.
 */
#ifndef FAIRSHARE_PRIORITY_H
#define FAIRSHARE_PRIORITY_H

#include "core/queue/queue_order.h"
#include "core/queue/queued_job.h"
#include "core/tree/tree_versions.h"

/* What can put one job before another. The first six are the entries of Settings.weights. */
typedef enum Term
{
	TERM_AGE = WEIGHT_AGE,
	TERM_ASSOC = WEIGHT_ASSOC,
	TERM_FAIRSHARE = WEIGHT_FAIRSHARE,
	TERM_JOB_SIZE = WEIGHT_JOB_SIZE,
	TERM_PARTITION = WEIGHT_PARTITION,
	TERM_QOS = WEIGHT_QOS,
	TERM_TRES,
	TERM_SITE,
	TERM_NICE,	 /* negated, so that all terms add */
	TERM_MANUAL, /* a priority that is no sum: set with scontrol, or kept by INCR_ONLY */
	TERM_COUNT
} Term;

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

/* All that jobs are measured against at one time. */
typedef struct PriorityScale PriorityScale;

/* The forest's tree at "as_of" must have been ranked. */
extern PriorityScale *priority_scale_create(const Eras *eras, Forest *forest, Seconds as_of);

/* Whether the scheduler considers a job at all. */
extern bool job_is_eligible(const QueuedJob *job, Seconds as_of);

/*
 * Passes on what sprio lists for each job: maybe nothing, maybe several rows. A job, and those that
 * share its placements, can be measured against only one scale.
 */
typedef void (*PriorityCallback)(const Priority *priority, void *arg);

#define MOST_JOBS_AT_ONCE 64

extern void job_priorities(PriorityScale *scale, const QueuedJob *jobs, int count,
						   PriorityCallback callback, void *arg);

/* The same for a list of jobs, as an unsorted list. */
extern List *priorities_of(PriorityScale *scale, List *jobs);

/* The names in a list such as "cpu,gpu". Without any, it has one NULL. */
extern List *name_list(const char *names);

/* A job's own time limit, or else its partition's, in minutes. */
extern double time_limit_minutes(const QueuedJob *job, const PartitionPolicy *partition);

/* Slurm counts an unlimited time as this many minutes. */
#define UNLIMITED_MINUTES ((double) PG_UINT32_MAX)

#endif
