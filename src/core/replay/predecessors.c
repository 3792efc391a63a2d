/*
 * predecessors.c
 *	  Finds the jobs that waited for another job of their user.
 *
 * Where only submit times are known, a dependency looks like a long wait, and so does a limit on a
 * user that we were not told of. Both show in the same way: the job had room, but started just as
 * one of its user's jobs ended. In a replay it waits for that job again, whenever that ends.
 */
#include "postgres.h"

#include "core/replay/inference.h"
#include "core/replay/record_walk.h"

/* Two turns of the main scheduler */
#define JUST_AFTER 120

/* The last run of an owner that ended. */
typedef struct LastEnd
{
	const RecordedJob *job;
	Seconds time;
	int64 idle_before; /* CPUs of its pool */
} LastEnd;

int32 *
infer_predecessors(const Hardware *hardware, const Workload *workload)
{
	size_t bytes = workload->count * sizeof(int32);
	int32 *predecessors = NULL;
	LastEnd *ends = palloc0(list_length(workload->owners) * sizeof(LastEnd));
	int64 *used = palloc0(list_length(hardware->pools) * sizeof(int64));
	int *pools = cpu_pools_of_kinds(hardware, workload);
	RecordWalk *walk = record_walk_begin(workload);

	for (RecordEvent event; record_walk_next(walk, &event);)
	{
		const RecordedJob *job = event.job;
		const Pool *pool = list_nth(hardware->pools, pools[job->kind]);
		int64 cpus = (int64) kind_cpus(workload_kind(workload, job));
		int64 *in_use = &used[pools[job->kind]];
		LastEnd *last = &ends[job->owner];

		if (event.type == RECORD_END)
		{
			*last = (LastEnd){job, event.time, pool->size - *in_use};
			*in_use -= cpus;
		}
		if (event.type != RECORD_START)
			continue;
		*in_use += cpus;
		if (last->job == NULL || event.time > last->time + JUST_AFTER ||
			job->eligible + JUST_AFTER > last->time || last->idle_before < cpus)
			continue;
		if (predecessors == NULL)
			predecessors = memset(palloc_extended(bytes, MCXT_ALLOC_HUGE), NO_PREDECESSOR, bytes);
		predecessors[job - workload->jobs] = (int32) (last->job - workload->jobs);
	}
	return predecessors;
}
