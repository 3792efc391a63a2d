/*
 * active_job.h
 *	  A job while it waits or runs in a replay, and sorted lists of such jobs.
 */
#ifndef FAIRSHARE_ACTIVE_JOB_H
#define FAIRSHARE_ACTIVE_JOB_H

#include "lib/ilist.h"

#include "core/queue/limit_counters.h"
#include "core/queue/priority_terms.h"
#include "core/replay/workload.h"

typedef enum JobPhase
{
	PHASE_UNSUBMITTED, /* a limit on submitted jobs keeps it out of the queue */
	PHASE_UNFIT,	   /* it cannot start on this machine or under this policy */
	PHASE_WAITING,
	PHASE_RUNNING
} JobPhase;

typedef struct ActiveJob
{
	/* A JobList is sorted by these two. While the job runs, the key is its deadline. */
	uint64 key;
	uint64 tie;

	/* What the schedulers read at each pass */
	void *demand;  /* the allocator's */
	void *holding; /* the allocator's */
	Seconds time_limit;
	int line; /* the same for the jobs of one partition and reservation */
	int user;
	bool has_limits; /* that it shares with other jobs */

	/* What each calculation reads */
	int owner;
	Seconds accrue; /* SECONDS_MAX while a limit keeps it from gaining age */
	double terms[TERM_COUNT];

	const RecordedJob *record;
	JobPhase phase;
	Seconds longest_run; /* it is cut off there */
	Seconds end;		 /* of its run, or of its wait if it is to be cancelled */
	List *usage_numbers; /* in each UsageState */
	int *node_numbers;	 /* only for limits that count nodes */
	LimitedJob limited;
	pairingheap_node by_end;
	dlist_node in_all;
	dlist_node in_deferred;
	bool is_deferred;
} ActiveJob;

/* In ascending order. */
typedef struct JobList
{
	ActiveJob **jobs;
	int count;
	int capacity;
} JobList;

extern JobList job_list_create(void);
extern void job_list_insert(JobList *list, ActiveJob *job);
extern void job_list_remove(JobList *list, const ActiveJob *job);

/* Adds a job at the end, whatever its key. */
extern void job_list_append(JobList *list, ActiveJob *job);

/* After keys have changed. */
extern void job_list_sort(JobList *list);

/* How many jobs have this key or a lower one. */
extern int job_list_count_through(const JobList *list, uint64 key);

#endif
