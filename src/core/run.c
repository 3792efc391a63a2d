/*
 * run.c
 *	  How far a run is charged when its end is not known.
 */
#include "postgres.h"

#include "core/run.h"

/* For a run that nobody has seen and nothing limits. */
#define LONGEST_UNSEEN_RUN ((Seconds) 90 * SECS_PER_DAY)

Seconds
run_deadline(const Run *run, const Eras *eras)
{
	Seconds limit = run->time_limit;

	if (limit == SECONDS_MAX)
		limit = policy_partition(eras_policy_at(eras, run->start), run->partition)->max_time;
	return limit == SECONDS_MAX ? SECONDS_MAX
								: Min(run->start + run->suspended + limit, SECONDS_MAX);
}

Seconds
run_cutoff(const Run *run, const Eras *eras)
{
	Seconds deadline = run_deadline(run, eras);
	const Policy *policy = eras_policy_at(eras, deadline);
	Seconds over_time = policy_partition(policy, run->partition)->over_time;

	return Min(deadline + (over_time < 0 ? policy->settings.over_time : over_time), SECONDS_MAX);
}

bool
run_is_runaway(const Run *run, const Eras *eras, Seconds as_of)
{
	bool unseen = run->last_seen == SECONDS_MAX;
	Seconds cutoff;

	if (run->end != SECONDS_MAX || run->start == SECONDS_MAX)
		return false;
	if (run->lost)
		return true;
	cutoff = run_cutoff(run, eras);
	if (cutoff == SECONDS_MAX)
		return unseen && as_of > run->start + LONGEST_UNSEEN_RUN;
	return (unseen ? as_of : run->last_seen) > cutoff + RUNAWAY_GRACE;
}

bool
run_may_be_running(const Run *run, const Eras *eras, Seconds as_of)
{
	return run->end == SECONDS_MAX && !run_is_runaway(run, eras, as_of) &&
		   as_of <= run_cutoff(run, eras) + RUNAWAY_GRACE;
}

Seconds
run_charged_until(const Run *run, const Eras *eras, Seconds as_of)
{
	Seconds end;

	if (run->end != SECONDS_MAX)
		return run->end;
	if (!run_is_runaway(run, eras, as_of))
		return run->last_seen;
	end = Min(run->last_seen, run_cutoff(run, eras));
	return end == SECONDS_MAX ? Min(run->start + LONGEST_UNSEEN_RUN, SECONDS_MAX) : end;
}

Seconds
run_known_to_end(const Run *run, const Eras *eras)
{
	Seconds end = run_charged_until(run, eras, SECONDS_MAX);

	if (run->end != SECONDS_MAX || run->last_seen != SECONDS_MAX || run->lost || end == SECONDS_MAX)
		return end;
	return Min(end + 1 + (run_cutoff(run, eras) == SECONDS_MAX ? 0 : RUNAWAY_GRACE), SECONDS_MAX);
}
