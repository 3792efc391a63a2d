/*
 * job_steps.h
 *	  What the steps of one job used.
 *
 * They stand together: after the job or, in a sorted table, before it.
 */
#ifndef FAIRSHARE_JOB_STEPS_H
#define FAIRSHARE_JOB_STEPS_H

#include "slurm/records/run_record.h"

#define MAX_JOB_ID 128 /* the list of an array's waiting tasks is cut to this */

typedef struct JobSteps
{
	char job[MAX_JOB_ID + 1]; /* empty if there are no steps */
	int64 total_cpu;
	int64 max_rss;
	int tasks;
} JobSteps;

/* If the step is of another job than the last one, the sums start from zero. */
static inline void
steps_add(JobSteps *steps, const char *job, int64 total_cpu, int64 max_rss, int tasks)
{
	if (strcmp(steps->job, job) != 0)
	{
		*steps = (JobSteps){"", NO_AMOUNT, NO_AMOUNT};
		strlcpy(steps->job, job, sizeof(steps->job));
	}
	if (total_cpu > 0 && steps->total_cpu < PG_INT64_MAX - total_cpu)
		steps->total_cpu = Max(steps->total_cpu, 0) + total_cpu;
	steps->max_rss = Max(steps->max_rss, max_rss);
	steps->tasks = Max(steps->tasks, tasks);
}

/* The run may be NULL. */
static inline bool
steps_are_of(const JobSteps *steps, const RunRecord *run)
{
	const char *job = steps->job;

	return job[0] && run && (!strcmp(job, run->job_id) || !strcmp(job, run->raw_job_id));
}

/* Leaves a run of another job alone. */
static inline void
steps_apply(const JobSteps *steps, RunRecord *run)
{
	if (steps_are_of(steps, run))
	{
		run->total_cpu = Max(run->total_cpu, steps->total_cpu);
		run->max_rss = Max(run->max_rss, steps->max_rss);
		run->tasks = Max(run->tasks, steps->tasks);
	}
}

#endif
