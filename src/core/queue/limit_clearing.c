/*
 * limit_clearing.c
 *	  When a limit lets a job through, if no other job starts and all run to their time limits.
 *
 * A running job turns reserved minutes into used ones, never more than one for one, and decay and
 * resets only take away. So once a job fits it fits for good, and bisection finds the first tick.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/hsearch.h"

#include "core/queue/limit_snapshot.h"
#include "core/usage/decay.h"

/* What does not clear in a century never does. */
#define HORIZON ((Seconds) 36525 * SECS_PER_DAY)

/* With more holders than this, working a limit's state out again costs more than keeping it. */
#define FEW_HOLDERS 8

typedef struct Projection
{
	Policy policy; /* that of today, for all time */
	Eras eras;
	Decay *decay;
	Decay *no_decay;
	HTAB *states;
} Projection;

typedef struct StateKey
{
	const SlurmLimit *limit;
	Seconds tick;
} StateKey;

typedef struct LimitState
{
	StateKey key;
	double used;
	double running;
} LimitState;

static Projection *
projection_create(const LimitSnapshot *snapshot)
{
	MemoryContext old = MemoryContextSwitchTo(snapshot->context);
	const Settings *settings = &snapshot->policy->settings;
	Projection *projection = palloc(sizeof(Projection));
	HASHCTL options = {
		.keysize = sizeof(StateKey), .entrysize = sizeof(LimitState), .hcxt = snapshot->context};

	projection->policy = *snapshot->policy;
	projection->policy.from = SECONDS_MIN;
	projection->eras = (Eras){1, &projection->policy};
	projection->decay = decay_create((double) settings->half_life, settings->calc_period, true);
	projection->no_decay = decay_create(0, settings->calc_period, true);
	projection->states =
		hash_create("fairshare limit states", 64, &options, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	MemoryContextSwitchTo(old);
	return projection;
}

/* The seconds that a running job will have added to a counter by "tick". */
static double
future_charge(const LimitSnapshot *snapshot, const Decay *decay, const RunningJob *job,
			  Seconds cleared, Seconds tick)
{
	Seconds start = Max(job->run.start, Min(job->charged_until, snapshot->tick));
	Seconds end = Min(job->deadline, tick);
	Seconds last_tick = settings_last_tick(&snapshot->policy->settings, end);

	/* A reset's tick still charges its own slice. */
	start = Max(start, cleared + 1 - decay->period);
	if (end <= start || end <= cleared)
		return 0;
	return decay_run(decay, end - start, end - last_tick) *
		   (double) decay_factor(decay, (double) (tick - last_tick));
}

static double
rate_of(const SlurmLimit *limit, const RunningJob *job)
{
	return limit_held_by(limit, &job->limited) * job->limited.factor;
}

static double
future_usage(const LimitSnapshot *snapshot, const SlurmLimit *limit, Seconds tick)
{
	const Projection *projection = snapshot->projection;
	const Decay *decay =
		limit->qos && (limit->qos->flags & QOS_NO_DECAY) ? projection->no_decay : projection->decay;
	Seconds cleared = eras_last_reset(&projection->eras, tick, snapshot->zone);
	double usage = 0;
	ListCell *cell;

	if (cleared <= eras_last_reset(&projection->eras, snapshot->tick, snapshot->zone))
		usage =
			limit->used_seconds * (double) decay_factor(decay, (double) (tick - snapshot->tick));

	/* Without "safe", the jobs of a limit that is reached are killed. */
	if (limit->counts_reserved)
		foreach(cell, limit->holders)
			usage += rate_of(limit, lfirst(cell)) *
					 future_charge(snapshot, decay, lfirst(cell), cleared, tick);
	return usage;
}

static double
future_reserved(const SlurmLimit *limit, Seconds tick)
{
	double sum = 0;
	ListCell *cell;

	foreach(cell, limit->holders)
	{
		const RunningJob *job = lfirst(cell);

		sum += rate_of(limit, job) *
			   (double) Max(0, job->limited.deadline - Max(tick, job->run.start));
	}
	return sum;
}

static bool
fits_at(LimitSnapshot *snapshot, const Obstacle *obstacle, Seconds tick)
{
	const SlurmLimit *limit = obstacle->limit;
	LimitState single = {.key = {limit, tick}};
	LimitState *state = &single;
	bool known = false;

	CHECK_FOR_INTERRUPTS();
	if (list_length(limit->holders) > FEW_HOLDERS)
		state = hash_search(snapshot->projection->states, &single.key, HASH_ENTER, &known);
	if (!known)
	{
		state->used = limit->kind->quantity == QUANTITY_USED_MINUTES
						  ? whole_minutes(future_usage(snapshot, limit, tick))
						  : 0;
		state->running = whole_minutes(future_reserved(limit, tick));
	}
	return limit_admits(limit, state->used, state->running, obstacle->claim);
}

static bool
has_endless_holder(const SlurmLimit *limit)
{
	return limit->holders != NIL &&
		   ((const RunningJob *) llast(limit->holders))->deadline == SECONDS_MAX;
}

Seconds
obstacle_clears_at(LimitSnapshot *snapshot, const Obstacle *obstacle)
{
	const Settings *settings = &snapshot->policy->settings;
	Seconds period = settings_tick_period(settings);
	Seconds origin = settings_last_tick(settings, snapshot->as_of);
	int64 too_early = 0;
	int64 enough = 1;

	if (obstacle->never_fits)
		return CLEARS_NEVER;
	if (snapshot->projection == NULL)
		snapshot->projection = projection_create(snapshot);

	for (; !fits_at(snapshot, obstacle, origin + enough * period); enough *= 2)
	{
		too_early = enough;
		if (enough * period > HORIZON)
			return has_endless_holder(obstacle->limit) && obstacle->limit->counts_reserved
					   ? CLEARS_UNKNOWN
					   : CLEARS_NEVER;
	}
	while (enough - too_early > 1)
	{
		int64 middle = too_early + (enough - too_early) / 2;

		if (fits_at(snapshot, obstacle, origin + middle * period))
			enough = middle;
		else
			too_early = middle;
	}
	return origin + enough * period;
}

const RunningJob *
obstacle_freed_by(const Obstacle *obstacle, int *ended)
{
	const SlurmLimit *limit = obstacle->limit;
	double excess = limit->used + obstacle->claim.asked - obstacle->claim.allowed;

	if (obstacle->never_fits || limit_counts_distinct_nodes(limit))
		return NULL;
	for (int i = 0; i < list_length(limit->holders); i++)
	{
		const RunningJob *job = list_nth(limit->holders, i);

		excess -= limit_held_by(limit, &job->limited);
		*ended = i + 1;
		if (excess <= 0)
			return job;
	}
	return NULL;
}
