/*
 * scheduler.c
 *	  Slurm's two schedulers, which both go through the queue in the order of priority.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/replay/replay_state.h"

static inline bool
is_held_by_limit(const Replay *replay, const ActiveJob *job)
{
	return job->has_limits && limit_in_the_way(replay->epoch.counters, &job->limited, STAGE_START);
}

/* Returns how many lines have waiting jobs. */
static int
begin_pass(Replay *replay)
{
	Allocator *allocator = replay->epoch.allocator;
	int in_use = 0;
	ListCell *cell;

	allocator->now = replay->now;
	allocator->methods->begin_pass(allocator);
	foreach(cell, replay->epoch.lines)
	{
		Line *line = lfirst(cell);

		line->tested = 0;
		line->blocked = false;
		in_use += line->waiting > 0;
	}
	return in_use;
}

/* Starts jobs until, in each partition, one lacks resources. */
bool
schedule_main(Replay *replay, bool whole_queue)
{
	const SchedulerSettings *settings = &replay->epoch.scheduler;
	Allocator *allocator = replay->epoch.allocator;
	int open_lines = begin_pass(replay);
	int last =
		whole_queue ? 0 : (int) Max(replay->waiting.count - settings->default_queue_depth, 0);

	for (int i = replay->waiting.count - 1; i >= last; i--)
	{
		ActiveJob *job = replay->waiting.jobs[i];
		Line *line = job_line(replay, job);

		if (line->blocked || is_held_by_limit(replay, job))
			continue;
		if (allocator->methods->has_room(allocator, job))
			job_start(replay, job, false);
		else
			line->blocked = allocator->methods->block(allocator, job);
		line->blocked |= ++line->tested == settings->partition_job_depth;
		if (line->blocked && --open_lines == 0 && !allocator->plain)
			break;
	}
	return last > 0;
}

/* Whether backfill passes over a job because it has tried enough of its user's or partition's. */
static inline bool
has_had_enough(Replay *replay, const ActiveJob *job)
{
	const SchedulerSettings *settings = &replay->epoch.scheduler;
	Line *line = job_line(replay, job);

	if ((settings->bf_max_job_part && line->tested >= settings->bf_max_job_part) ||
		(settings->bf_max_job_user &&
		 replay->tested_of_user[job->user] >= settings->bf_max_job_user) ||
		is_held_by_limit(replay, job))
		return true;
	line->tested++;
	if (settings->bf_max_job_user)
		replay->tested_of_user[job->user]++;
	return false;
}

static inline bool
deserves_plan(const Replay *replay, const ActiveJob *job)
{
	const SchedulerSettings *settings = &replay->epoch.scheduler;

	return (uint32) job->key >= settings->bf_min_prio_reserve &&
		   (settings->bf_min_age_reserve == 0 ||
			replay->now - job->record->eligible >= settings->bf_min_age_reserve);
}

/*
 * Whether a job can start now without delaying any job before it.
 *
 * Planning is most of a replay's work, and a plan matters only if it keeps some job from starting.
 * So the jobs before this one are planned only now, and only until they have taken its room.
 */
static bool
can_backfill(Replay *replay, const ActiveJob *job, int *planned)
{
	Allocator *allocator = replay->epoch.allocator;
	const JobList *unplanned = &replay->unplanned;
	Seconds reach = replay->now + job->time_limit + replay->epoch.scheduler.bf_resolution;
	bool has_room = allocator->methods->has_room(allocator, job);

	while (has_room && *planned < unplanned->count)
		if (allocator->methods->plan(allocator, unplanned->jobs[(*planned)++]) <= reach)
			has_room = allocator->methods->has_room(allocator, job);
	return has_room;
}

bool
schedule_backfill(Replay *replay)
{
	const SchedulerSettings *settings = &replay->epoch.scheduler;
	Allocator *allocator = replay->epoch.allocator;
	int64 tested = 0;
	int64 started = 0;
	int planned = 0;

	begin_pass(replay);
	replay->unplanned.count = 0;
	for (int i = 0; settings->bf_max_job_user && i < replay->waiting.count; i++)
		replay->tested_of_user[replay->waiting.jobs[i]->user] = 0;
	for (int i = replay->waiting.count - 1; i >= 0 && tested < settings->bf_max_job_test; i--)
	{
		ActiveJob *job = replay->waiting.jobs[i];

		CHECK_FOR_INTERRUPTS();
		if (has_had_enough(replay, job))
			continue;
		tested++;
		if (can_backfill(replay, job, &planned))
		{
			if (job_start(replay, job, true) && ++started == settings->bf_max_job_start)
				break;
		}
		else if (!deserves_plan(replay, job))
			continue;
		else if (allocator->plain)
			allocator->methods->plan(allocator, job);
		else
			job_list_append(&replay->unplanned, job);
	}
	return started > 0;
}
