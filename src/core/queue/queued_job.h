/*
 * queued_job.h
 *	  A job as squeue shows it.
 */
#ifndef FAIRSHARE_QUEUED_JOB_H
#define FAIRSHARE_QUEUED_JOB_H

#include "nodes/pg_list.h"

#include "base/seconds.h"

#define NO_PRIORITY (-1)
#define THROTTLE_REASON "JobArrayTaskLimit"

typedef enum JobState
{
	STATE_PENDING,
	STATE_EXPEDITING, /* pending again after a failure, and ahead of all others */
	STATE_RUNNING,	  /* or suspended */
	STATE_GONE
} JobState;

typedef struct QueuedJob
{
	/* Any of these but the id may be NULL. */
	const char *id;
	const char *account;
	const char *user;
	const char *partitions; /* a job may name several, with commas */
	const char *qos;		/* likewise */
	const char *reason;
	const char *tres;

	/* Where priority.c keeps its Placements. Jobs may share it if they have the same last four. */
	List **placements;

	int index;	  /* in the list that it was read with */
	bool pending; /* else it is running or suspended */
	bool expedited;
	bool held;		/* by a person, or after a failure */
	bool dependent; /* on other jobs, or on its array's throttle */

	/* SECONDS_MAX where there is none. */
	Seconds submit;
	Seconds eligible;
	Seconds accrue;
	Seconds start;
	Seconds end;
	Seconds time_limit;
	Seconds seen; /* by squeue */

	int64 nice;
	int64 site;
	int64 reported_priority; /* squeue's, or NO_PRIORITY */
	int64 fixed_priority;	 /* set with scontrol, or NO_PRIORITY */
} QueuedJob;

/* What squeue's state comes to. NULL counts as pending. */
extern JobState job_state(const char *state);

/* Whether the scheduler considers a job at all. */
extern bool job_is_eligible(const QueuedJob *job, Seconds as_of);

/* The names in a list such as "cpu,gpu". Without any, it has one NULL. */
extern List *name_list(const char *names);

/* How many jobs an id stands for: 95 for 12_[5-99%5]. */
extern int job_task_count(const char *id);

#endif
