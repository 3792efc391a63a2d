/*
 * runtime_guess.c
 *	  How long a job may run, by how much of their time limits like jobs have used.
 *
 * A guess repeats one recent run: of the same user with the same time limit, else of the same user,
 * else of anyone. Only runs that got farther than the job has already are drawn from.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "core/start/runtime_guess.h"

/* Users change what they run, so only so many of a group's latest runs count. */
#define RECENT_RUNS 12
#define RECENT_RUNS_OF_ANYONE 400

/* A group is drawn from with the chance runs / (runs + this), so that one run is not taken for a
 * rule. */
#define DOUBT 1

typedef enum Likeness
{
	SAME_USER_AND_LIMIT,
	SAME_USER,
	ANYONE,
	LIKENESS_COUNT
} Likeness;

typedef struct PastRun
{
	uint64 group;
	const RecordedJob *job;
} PastRun;

struct RuntimeModel
{
	const Workload *workload;
	int count;
	PastRun *runs[LIKENESS_COUNT]; /* each by group, and within it the latest first */
};

static uint64
group_of(const Workload *workload, const RecordedJob *job, Likeness likeness)
{
	uint64 user = likeness == ANYONE ? 0 : workload_owner(workload, job)->user_number;

	return user << 32 |
		   (likeness == SAME_USER_AND_LIMIT ? job->time_limit : job->time_limit == NO_TIME);
}

static int
compare_runs(const void *a, const void *b)
{
	const PastRun *x = a;
	const PastRun *y = b;

	if (x->group != y->group)
		return x->group < y->group ? -1 : 1;
	return (x->job < y->job) - (x->job > y->job);
}

RuntimeModel *
runtime_model_create(const Workload *workload)
{
	RuntimeModel *model = palloc0(sizeof(RuntimeModel));

	model->workload = workload;
	for (int likeness = 0; likeness < LIKENESS_COUNT; likeness++)
	{
		PastRun *runs = palloc_extended(workload->count * sizeof(PastRun), MCXT_ALLOC_HUGE);

		model->count = 0;
		for (const RecordedJob *job = workload->jobs + workload->count; job-- > workload->jobs;)
			if (job_ran(job) && job->end != NO_TIME)
				runs[model->count++] = (PastRun){group_of(workload, job, likeness), job};
		qsort(runs, model->count, sizeof(PastRun), compare_runs);
		model->runs[likeness] = runs;
	}
	return model;
}

static int
first_of_group(const PastRun *runs, int count, uint64 group)
{
	int low = 0;

	while (low < count)
	{
		int middle = low + (count - low) / 2;

		if (runs[middle].group < group)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* What the job would take if it used as much of its limit as the past run did of its own. */
static Seconds
scaled_runtime(const RecordedJob *job, const RecordedJob *past)
{
	Seconds runtime = past->end - past->start;

	if (job->time_limit == NO_TIME)
		return runtime;
	return Min((Seconds) ((double) runtime * job->time_limit / Max(past->time_limit, 1)),
			   job->time_limit);
}

Seconds
runtime_guess(const RuntimeModel *model, const RecordedJob *job, Seconds elapsed, uint32 draw)
{
	Seconds longest =
		job->time_limit == NO_TIME ? 2 * elapsed + model->workload->mean_runtime : job->time_limit;

	for (int likeness = 0; likeness < LIKENESS_COUNT; likeness++)
	{
		const PastRun *runs = model->runs[likeness];
		uint64 group = group_of(model->workload, job, likeness);
		int first = first_of_group(runs, model->count, group);
		int end =
			Min(first + (likeness == ANYONE ? RECENT_RUNS_OF_ANYONE : RECENT_RUNS), model->count);
		Seconds runtimes[RECENT_RUNS_OF_ANYONE];
		uint32 count = 0;
		uint32 pick;

		for (int i = first; i < end && runs[i].group == group; i++)
			if ((runtimes[count] = scaled_runtime(job, runs[i].job)) > elapsed)
				count++;
		draw = murmurhash32(draw + 1);
		pick = draw % (count + DOUBT);
		if (pick < count)
			return runtimes[pick];
	}
	return elapsed + 1 + murmurhash32(draw + 1) % Max(longest - elapsed, 1);
}
