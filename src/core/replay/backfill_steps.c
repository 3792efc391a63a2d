/*
 * backfill_steps.c
 *	  How finely backfill sees the future.
 *
 * Slurm does not try a waiting job after the end of each running job. As its manual says under
 * bf_window_linear, its precision starts at 30 seconds and doubles with each try. So it plans jobs
 * later than it could, and that leaves more room for backfilling.
 */
#include "postgres.h"

#include "core/replay/allocator.h"

#define FIRST_PRECISION 30

/* On a large machine the steps stay short, as each takes in only this many ends. */
#define MOST_JOBS_IN_A_STEP 200

static void
add_step(Allocator *allocator, Seconds time)
{
	if (allocator->step_count > 0 && time <= allocator->steps[allocator->step_count - 1])
		return;
	if (allocator->step_count == allocator->step_capacity)
		allocator->steps =
			repalloc(allocator->steps, (allocator->step_capacity *= 2) * sizeof(Seconds));
	allocator->steps[allocator->step_count++] = time;
}

void
allocator_make_steps(Allocator *allocator)
{
	const JobList *running = allocator->running;
	Seconds linear = allocator->scheduler->bf_window_linear;
	Seconds last = allocator->now + allocator->scheduler->bf_window;
	Seconds origin = Max(running->count ? (Seconds) running->jobs[0]->key : 0, allocator->now);
	Seconds precision = FIRST_PRECISION;
	int passed = 0;

	origin += FIRST_PRECISION - origin % FIRST_PRECISION;
	add_step(allocator, allocator->now);
	for (;;)
	{
		Seconds time = origin + precision;
		int through = Min(job_list_count_through(running, time), passed + MOST_JOBS_IN_A_STEP);

		if (through > passed)
			time = Max((Seconds) running->jobs[through - 1]->key, allocator->now + 1);
		if (time > last)
			break;
		add_step(allocator, time);
		passed = job_list_count_through(running, time);
		precision = Min(precision + (linear ? linear : precision), SECONDS_MAX);
	}
}

void
allocator_jobs_of_step(const Allocator *allocator, int step, int *first, int *end)
{
	*first = step == 1 ? 0 : job_list_count_through(allocator->running, allocator->steps[step - 1]);
	*end = job_list_count_through(allocator->running, allocator->steps[step]);
}

void
allocator_round_plan(const Allocator *allocator, Seconds start, Seconds time_limit, Seconds *from,
					 Seconds *until)
{
	Seconds resolution = allocator->scheduler->bf_resolution;

	*from = start - start % resolution;
	*until = Max(start + time_limit - (start + time_limit) % resolution, *from + resolution);
}
