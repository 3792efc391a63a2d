/*
 * workload.h
 *	  The recorded jobs that a replay runs again. It is read once, and no replay changes it.
 *
 * A job takes 36 bytes, since all that jobs have in common is kept once and known by its number.
 */
#ifndef FAIRSHARE_WORKLOAD_H
#define FAIRSHARE_WORKLOAD_H

#include "nodes/pg_list.h"

#include "core/run.h"
#include "core/tres_vector.h"

/* Seconds from 1970 to 2106, or a length. */
typedef uint32 JobTime;

#define NO_TIME PG_UINT32_MAX
#define WORKLOAD_MAX_JOBS 200000000

/* What a job asked for and got. Any of the strings may be NULL. */
typedef struct JobKind
{
	const char *partition;
	const char *qos;
	const char *alloc_tres; /* of a job that never ran, what it asked for */
	const char *req_tres;
	const char *constraints;
	const char *reservation;
	double billing; /* as in Run */
	double usage_factor;
	int64 nice;
	bool has_run;
	const TresVector *allocated;
	const TresVector *requested;
} JobKind;

/* Who is charged. */
typedef struct JobOwner
{
	const char *account;
	const char *user;
	const char *partition; /* may be NULL */
	int user_number;	   /* the same for all owners with this user, and less than their count */
} JobOwner;

typedef struct RecordedJob
{
	JobTime submit;
	JobTime eligible;
	JobTime start;		/* NO_TIME if it never started */
	JobTime end;		/* of its run or of its wait; NO_TIME if that had not come */
	JobTime time_limit; /* NO_TIME if it has none of its own */
	int32 kind;
	int32 owner;
	int32 node_list;
	uint32 id; /* see workload_job_id() */
} RecordedJob;

typedef struct Workload
{
	RecordedJob *jobs; /* by eligible time, once it is finished */
	int count;
	List *kinds;
	List *owners;
	List *node_lists; /* host lists; the first is NULL */
	TresNames *names;
	Seconds known_until; /* the caller's: jobs without an end were still running or waiting then */

	/* Set by workload_finish() */
	bool has_eligible_times; /* some differ from the submit times */
	double limit_used;		 /* the part of their time limits that jobs use, on average */
	Seconds mean_runtime;	 /* for jobs with neither an end nor a time limit */

	struct WorkloadIndex *index;
} Workload;

/* A job as it is added. Only the run is needed; the strings are copied. */
typedef struct JobRecord
{
	const Run *run; /* its end is that of the wait, if it never started */
	const char *id;
	Seconds submit;
	Seconds eligible;
	const char *req_tres;
	const char *constraints;
	const char *reservation;
	const char *node_list;
	int64 nice;
} JobRecord;

/* All that it keeps is allocated in the current context. */
extern Workload *workload_create(void);
extern void workload_add(Workload *workload, const JobRecord *record);
extern void workload_finish(Workload *workload);

/* Newly allocated; NULL if the job has none. */
extern char *workload_job_id(const Workload *workload, const RecordedJob *job);

/* The job as a run that has not started. */
extern Run workload_run(const Workload *workload, const RecordedJob *job);

/* How long it ran. That is estimated if it had not ended, and 0 if it was cancelled as it waited.
 */
extern Seconds workload_runtime(const Workload *workload, const RecordedJob *job);

/* The CPUs of a job. Where only its billing is known, that stands in for them. */
extern double kind_cpus(const JobKind *kind);

static inline const JobKind *
workload_kind(const Workload *workload, const RecordedJob *job)
{
	return list_nth(workload->kinds, job->kind);
}

static inline const JobOwner *
workload_owner(const Workload *workload, const RecordedJob *job)
{
	return list_nth(workload->owners, job->owner);
}

static inline JobTime
job_time(Seconds time)
{
	return (JobTime) Max(0, Min(time, NO_TIME));
}

static inline Seconds
job_seconds(JobTime time)
{
	return time == NO_TIME ? SECONDS_MAX : time;
}

static inline bool
job_ran(const RecordedJob *job)
{
	return job->start != NO_TIME;
}

#endif
