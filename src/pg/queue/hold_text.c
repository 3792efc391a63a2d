/*
 * hold_text.c
 *	  Tells of all that holds one job, and works out when the last of it gives way.
 */
#include "postgres.h"

#include "pg/queue/holds.h"
#include "pg/queue/sentences.h"

static void
note_freed_by(Release *release, const RunningJob *job)
{
	if (release->freed_by == NULL || running_job_compare(job, release->freed_by) > 0)
		release->freed_by = job;
}

static void
say_throttle(StringInfo text, const Site *site, const Hold *hold, Release *release)
{
	if (hold->throttle > 0)
		say(text, "Its array already runs %s of %s tasks allowed at once (its throttle).",
			number_text(hold->running_tasks), number_text(hold->throttle));
	else
		say(text, "Its array already runs %s task%s, as many at once as its throttle allows.",
			number_text(hold->running_tasks), hold->running_tasks == 1 ? "" : "s");

	/* A throttle that was lowered on the way takes more than one end. */
	if (hold->throttle > 0 && hold->running_tasks > hold->throttle)
		return;
	say_freed_by(text, site, hold->first_task_to_end, 1);
	note_freed_by(release, hold->first_task_to_end);
}

Release
say_hold(StringInfo text, const Site *site, LimitSnapshot *snapshot, const Hold *hold)
{
	Release release = {.clears_at = CLEARS_UNKNOWN};
	bool has_date = true;
	ListCell *cell;

	if (hold->throttled)
		say_throttle(text, site, hold, &release);
	foreach(cell, hold->obstacles)
	{
		const Obstacle *obstacle = lfirst(cell);
		const RunningJob *job;
		int ended;

		say_obstacle(text, site, obstacle);
		if (!obstacle->never_fits && !viewer_sees_use(site, obstacle->limit))
			has_date = false;
		else if (obstacle->never_fits || limit_is_in_minutes(obstacle->limit))
		{
			Seconds clears_at = obstacle_clears_at(snapshot, obstacle);

			say_clears_at(text, site, snapshot, obstacle, clears_at);
			has_date &= clears_at != CLEARS_UNKNOWN;
			release.clears_at = Max(release.clears_at, clears_at);
		}
		else if ((job = obstacle_freed_by(obstacle, &ended)) != NULL)
		{
			say_freed_by(text, site, job, ended);
			note_freed_by(&release, job);
		}
	}

	if (!has_date && release.clears_at != CLEARS_NEVER)
		release.clears_at = CLEARS_UNKNOWN;
	if (release.freed_by &&
		!site_sees(site, release.freed_by->run.account, release.freed_by->run.user))
		release.freed_by = NULL;
	return release;
}

void
say_accrual(StringInfo text, LimitSnapshot *snapshot, const QueuedJob *job)
{
	List *obstacles;

	if (job->accrue < SECONDS_MAX || !job_is_eligible(job, snapshot->as_of) ||
		(snapshot->policy->settings.flags & FLAG_ACCRUE_ALWAYS))
		return;
	obstacles = job_obstacles(snapshot, job, linitial(name_list(job->partitions)),
							  linitial(name_list(job->qos)), STAGE_ACCRUE);
	if (obstacles != NIL)
		say_not_accruing(text, linitial(obstacles));
}
