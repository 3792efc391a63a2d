/*
 * future.c
 *	  One way in which the queue may go on from now.
 *
 * Jobs that are yet to be submitted matter, since many of them will go first. A future
 * repeats a part of the last days' arrivals. That part differs from future to future, and
 * half of them have none, because people submit less while the queue is long.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"

#include "core/start/future.h"

/* Arrivals are foreseen no farther. Without an end, a job of low priority might never start. */
#define ARRIVAL_HORIZON ((Seconds) 2 * SECS_PER_DAY)
#define LONGEST_CYCLE_DAYS 7

/* Its multiples spread evenly between 0 and 1, however many are taken. */
#define GOLDEN_SECTION 0.618034

typedef struct Builder
{
	Future *future;
	const Workload *record;
	const RuntimeModel *model;
	Seconds now;
	uint32 seed;
	int next_open; /* the record's jobs before this one have been looked at */
} Builder;

static uint32
draw_for(const Builder *builder, const RecordedJob *job)
{
	return murmurhash32(hash_combine(
		builder->seed, hash_combine(murmurhash32(job->eligible), murmurhash32(job->id))));
}

static void
add_job(Future *future, RecordedJob job, Seconds runtime)
{
	Workload *workload = &future->workload;

	if (workload->count == future->capacity)
	{
		future->capacity *= 2;
		workload->jobs = repalloc_huge(workload->jobs, future->capacity * sizeof(RecordedJob));
		future->runtimes = repalloc_huge(future->runtimes, future->capacity * sizeof(JobTime));
	}
	future->runtimes[workload->count] = job_time(runtime);
	workload->jobs[workload->count++] = job;
}

/* A workload is in the order of eligible times, and that of a job with --begin lies among the new.
 */
static void
add_open_jobs_through(Builder *builder, Seconds time)
{
	const Workload *record = builder->record;

	for (; builder->next_open < record->count && record->jobs[builder->next_open].eligible <= time;
		 builder->next_open++)
	{
		const RecordedJob *job = &record->jobs[builder->next_open];

		if (job->end == NO_TIME)
			add_job(builder->future, *job,
					runtime_guess(builder->model, job, job_ran(job) ? builder->now - job->start : 0,
								  draw_for(builder, job)));
	}
}

static void
add_again(Builder *builder, const RecordedJob *past, Seconds shift)
{
	RecordedJob again = *past;

	again.submit = again.eligible = job_time(past->eligible + shift);
	again.start = again.end = NO_TIME;
	again.id = FUTURE_JOB_ID;
	add_open_jobs_through(builder, again.eligible);
	add_job(builder->future, again,
			past->end == NO_TIME ? runtime_guess(builder->model, past, 0, draw_for(builder, past))
								 : past->end - past->start);
}

/* The arrivals of so long before now come again, each at its time of day if the record allows. */
static Seconds
cycle_of(const Workload *record, Seconds now, int number)
{
	Seconds known = now - record->jobs[0].eligible;
	int days = (int) Min(known / SECS_PER_DAY, LONGEST_CYCLE_DAYS);

	return days > 0 ? (Seconds) (days - number % days) * SECS_PER_DAY : Max(known, SECS_PER_HOUR);
}

Future *
future_create(const Workload *record, const RuntimeModel *model, Seconds now, int number)
{
	Builder builder = {palloc(sizeof(Future)), record, model, now, murmurhash32(number + 1)};
	Future *future = builder.future;
	Seconds cycle = cycle_of(record, now, number);
	double part = 2 * fmod(0.5 + number * GOLDEN_SECTION, 1) - 1;

	*future = (Future){*record, palloc(1024 * sizeof(JobTime)), 1024};
	future->workload.jobs = palloc(future->capacity * sizeof(RecordedJob));
	future->workload.count = 0;

	/* Only jobs that have started come again, so that no more arrives than the cluster can run. */
	for (Seconds shift = cycle; part > 0 && shift < ARRIVAL_HORIZON + cycle; shift += cycle)
		for (const RecordedJob *past = record->jobs; past < record->jobs + record->count; past++)
			if (job_ran(past) && past->eligible >= now - cycle &&
				past->eligible + shift < now + ARRIVAL_HORIZON &&
				murmurhash32(draw_for(&builder, past) + shift) < part * PG_UINT32_MAX)
				add_again(&builder, past, shift);
	add_open_jobs_through(&builder, SECONDS_MAX);
	return future;
}
