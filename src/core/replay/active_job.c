/*
 * active_job.c
 *	  Sorted lists of the jobs that wait or run.
 *
 * They are arrays, because the schedulers walk them far more often than jobs come and go.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/replay/active_job.h"

JobList
job_list_create(void)
{
	return (JobList){palloc(256 * sizeof(ActiveJob *)), 0, 256};
}

static int
count_before(const JobList *list, uint64 key, uint64 tie)
{
	int low = 0;
	int high = list->count;

	while (low < high)
	{
		int middle = low + (high - low) / 2;
		const ActiveJob *job = list->jobs[middle];

		if (job->key < key || (job->key == key && job->tie < tie))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int
job_list_count_through(const JobList *list, uint64 key)
{
	return count_before(list, key + 1, 0);
}

void
job_list_append(JobList *list, ActiveJob *job)
{
	if (list->count == list->capacity)
		list->jobs = repalloc_huge(list->jobs, (list->capacity *= 2) * sizeof(ActiveJob *));
	list->jobs[list->count++] = job;
}

void
job_list_insert(JobList *list, ActiveJob *job)
{
	int at = count_before(list, job->key, job->tie);

	job_list_append(list, job);
	memmove(list->jobs + at + 1, list->jobs + at, (list->count - 1 - at) * sizeof(ActiveJob *));
	list->jobs[at] = job;
}

void
job_list_remove(JobList *list, const ActiveJob *job)
{
	int at = count_before(list, job->key, job->tie);

	Assert(list->jobs[at] == job);
	memmove(list->jobs + at, list->jobs + at + 1, (--list->count - at) * sizeof(ActiveJob *));
}

static inline int
compare_jobs(const ActiveJob *a, const ActiveJob *b)
{
	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return (a->tie > b->tie) - (a->tie < b->tie);
}

typedef ActiveJob *JobPointer;

#define ST_SORT sort_jobs
#define ST_ELEMENT_TYPE JobPointer
#define ST_COMPARE(a, b) compare_jobs(*(a), *(b))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
job_list_sort(JobList *list)
{
	sort_jobs(list->jobs, list->count);
}
