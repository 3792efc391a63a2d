/*
 * queued_job.c
 *	  What squeue's columns say of a job.
 */
#include "postgres.h"

#include <math.h>

#include "base/key_names.h"
#include "core/queue/queued_job.h"

JobState
job_state(const char *state)
{
	if (state == NULL ||
		key_is_one_of(state,
					  "PENDING|PD|REQUEUED|REQUEUE_FED|REQUEUE_HOLD|SPECIAL_EXIT|RESV_DEL_HOLD"))
		return STATE_PENDING;
	if (key_is_one_of(state, "EXPEDITING"))
		return STATE_EXPEDITING;
	return key_is_one_of(state, "RUNNING|R|SUSPENDED|S|CONFIGURING") ? STATE_RUNNING : STATE_GONE;
}

bool
job_is_eligible(const QueuedJob *job, Seconds as_of)
{
	return job->pending && !job->held && !job->dependent &&
		   (job->eligible == SECONDS_MAX || job->eligible <= as_of);
}

List *
name_list(const char *names)
{
	List *list = NIL;

	for (const char *comma; names && (comma = strchr(names, ',')) != NULL; names = comma + 1)
		list = lappend(list, pnstrdup(names, comma - names));
	return lappend(list, unconstify(char *, names));
}

/* The ranges are like "1,4-20:2", and may be followed by a throttle. */
int
job_task_count(const char *id)
{
	char *next = strchr(id, '[');
	double count = 0;

	while (next && (*next == '[' || *next == ','))
	{
		double first = (double) strtoul(next + 1, &next, 10);
		double last = *next == '-' ? (double) strtoul(next + 1, &next, 10) : first;
		double step = *next == ':' ? (double) strtoul(next + 1, &next, 10) : 1;

		count += floor(Max(last - first, 0) / Max(step, 1)) + 1;
	}
	return (int) Max(1, Min(count, PG_INT32_MAX));
}
