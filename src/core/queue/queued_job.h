/*
 * queued_job.h
 *	  A job as squeue shows it.
 */
#ifndef FAIRSHARE_QUEUED_JOB_H
#define FAIRSHARE_QUEUED_JOB_H

#include "base/seconds.h"

#define NO_PRIORITY (-1)
#define THROTTLE_REASON "JobArrayTaskLimit"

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
	struct Placement **placements;

	int index;		/* in the list that it was read with */
	bool pending;	/* else it is running or suspended */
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

#endif
