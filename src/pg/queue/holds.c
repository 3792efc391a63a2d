/*
 * holds.c
 *	  All the limits that keep one job from starting: those of sacctmgr, and its array's throttle.
 */
#include "postgres.h"

#include "pg/queue/holds.h"

static bool
has_reason(const Obstacle *obstacle, const char *reason)
{
	return reason && strcmp(limit_reason(obstacle->limit), reason) == 0;
}

/* When the obstacle gives way; just before never, if that is not known. */
static Seconds
opening_time(LimitSnapshot *snapshot, const Obstacle *obstacle)
{
	const RunningJob *job;
	int ended;

	if (obstacle->never_fits || limit_is_in_minutes(obstacle->limit))
	{
		Seconds time = obstacle_clears_at(snapshot, obstacle);

		return time == CLEARS_UNKNOWN ? CLEARS_NEVER - 1 : time;
	}
	job = obstacle_freed_by(obstacle, &ended);
	return Min(job ? job->deadline : CLEARS_NEVER, CLEARS_NEVER - 1);
}

static Seconds
last_opening_time(LimitSnapshot *snapshot, List *obstacles)
{
	Seconds last = SECONDS_MIN;
	ListCell *cell;

	foreach(cell, obstacles)
	{
		Seconds time = opening_time(snapshot, lfirst(cell));

		last = Max(last, time);
	}
	return last;
}

/* Of several choices that are all barred, tells of the one that opens first. */
static List *
find_obstacles(LimitSnapshot *snapshot, const QueuedJob *job)
{
	List *chosen = NIL;
	ListCell *partition;
	ListCell *qos;

	foreach(partition, name_list(job->partitions))
		foreach(qos, name_list(job->qos))
		{
			List *obstacles =
				job_obstacles(snapshot, job, lfirst(partition), lfirst(qos), STAGE_START);

			if (obstacles == NIL)
				return NIL;
			if (chosen == NIL ||
				last_opening_time(snapshot, obstacles) < last_opening_time(snapshot, chosen))
				chosen = obstacles;
		}
	return chosen;
}

static void
count_tasks(const LimitSnapshot *snapshot, const QueuedJob *job, Hold *hold)
{
	size_t length = strcspn(job->id, "_");
	ListCell *cell;

	foreach(cell, running_jobs_of_user(snapshot, job->user ? job->user : ""))
	{
		const RunningJob *task = lfirst(cell);

		if (task->id == NULL || strncmp(task->id, job->id, length) != 0 || task->id[length] != '_')
			continue;
		hold->running_tasks++;
		if (hold->first_task_to_end == NULL)
			hold->first_task_to_end = task;
	}
}

/*
 * The throttle stands in an id such as 12_[5-99%5]. Where no export has that, Slurm's word that it
 * is reached must do.
 */
static void
find_throttle(const Site *site, const LimitSnapshot *snapshot, const QueuedJob *job, Hold *hold)
{
	bool reported = job->reason && strcmp(job->reason, THROTTLE_REASON) == 0;
	const char *percent = strchr(reported ? queue_full_id(site, job) : job->id, '%');
	long throttle = percent ? strtol(percent + 1, NULL, 10) : 0;

	hold->throttle = (int) Max(0, Min(throttle, PG_INT32_MAX));
	if (!reported && hold->throttle == 0)
		return;
	count_tasks(snapshot, job, hold);
	hold->throttled = hold->running_tasks >= Max(hold->throttle, 1);
}

Hold
hold_of_job(const Site *site, LimitSnapshot *snapshot, const QueuedJob *job)
{
	Hold hold = {.obstacles = find_obstacles(snapshot, job)};

	find_throttle(site, snapshot, job, &hold);
	return hold;
}

const char *
hold_reason(const Hold *hold, const char *reported, const char **name)
{
	const Obstacle *chosen = NULL;
	ListCell *cell;

	foreach(cell, hold->obstacles)
		if (chosen == NULL && has_reason(lfirst(cell), reported))
			chosen = lfirst(cell);
	if (chosen == NULL && hold->throttled)
	{
		*name = "ArrayTaskThrottle";
		return THROTTLE_REASON;
	}
	if (chosen == NULL && hold->obstacles != NIL)
		chosen = linitial(hold->obstacles);
	*name = chosen ? chosen->limit->kind->name : NULL;
	return chosen ? limit_reason(chosen->limit) : NULL;
}
