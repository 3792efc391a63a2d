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

#include "core/queue/limit.h"
#include "core/usage/decay.h"

/* What does not clear in a century never does. */
#define HORIZON ((Seconds) 36525 * SECS_PER_DAY)

/* With more holdings than this, working a limit's state out again costs more than keeping it. */
#define FEW_HOLDINGS 8

typedef struct LimitOutlook
{
	Policy policy; /* that of today, for all time */
	Eras eras;
	Decay *decay;
	Decay *no_decay;
	HTAB *states;
} LimitOutlook;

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

static LimitOutlook *
outlook_create(const LimitBook *book)
{
	MemoryContext old = MemoryContextSwitchTo(book->context);
	const Settings *settings = &book->policy->settings;
	LimitOutlook *outlook = palloc(sizeof(LimitOutlook));
	HASHCTL options = {
		.keysize = sizeof(StateKey), .entrysize = sizeof(LimitState), .hcxt = book->context};

	outlook->policy = *book->policy;
	outlook->policy.from = SECONDS_MIN;
	outlook->eras = (Eras){1, &outlook->policy};
	outlook->decay = decay_create((double) settings->half_life, settings->calc_period, true);
	outlook->no_decay = decay_create(0, settings->calc_period, true);
	outlook->states =
		hash_create("fairshare limit states", 64, &options, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	MemoryContextSwitchTo(old);
	return outlook;
}

/* The seconds that a running job will have added to a counter by "tick". */
static double
future_charge(const LimitBook *book, const Decay *decay, const RunningJob *job, Seconds cleared,
			  Seconds tick)
{
	Seconds start = Max(job->run.start, Min(job->charged_until, book->tick));
	Seconds end = Min(job->deadline, tick);
	Seconds last_tick = settings_last_tick(&book->policy->settings, end);

	/* A reset's tick still charges its own slice. */
	start = Max(start, cleared + 1 - decay->period);
	if (end <= start || end <= cleared)
		return 0;
	return decay_run(decay, end - start, end - last_tick) *
		   (double) decay_factor(decay, (double) (tick - last_tick));
}

static double
future_usage(const LimitBook *book, const SlurmLimit *limit, Seconds tick)
{
	const LimitOutlook *outlook = book->outlook;
	const Decay *decay =
		limit->qos && (limit->qos->flags & QOS_NO_DECAY) ? outlook->no_decay : outlook->decay;
	Seconds cleared = eras_last_reset(&outlook->eras, tick, book->zone);
	double usage = 0;

	if (cleared <= eras_last_reset(&outlook->eras, book->tick, book->zone))
		usage = limit->used_seconds * (double) decay_factor(decay, (double) (tick - book->tick));

	/* Without "safe", the jobs of a limit that is reached are killed. */
	if (limit_counts_reservations(book, limit))
		for (int i = 0; i < limit->holding_count; i++)
		{
			const Holding *holding = &limit->holdings[i];

			usage += holding->count * holding->factor *
					 future_charge(book, decay, holding->job, cleared, tick);
		}
	return usage;
}

static bool
fits_at(LimitBook *book, const Obstacle *obstacle, Seconds tick)
{
	const SlurmLimit *limit = obstacle->limit;
	LimitState single = {.key = {limit, tick}};
	LimitState *state = &single;
	bool known = false;

	CHECK_FOR_INTERRUPTS();
	if (limit->holding_count > FEW_HOLDINGS)
		state = hash_search(book->outlook->states, &single.key, HASH_ENTER, &known);
	if (!known)
	{
		state->used =
			limit->kind == LIMIT_GRP_TRES_MINS ? whole_minutes(future_usage(book, limit, tick)) : 0;
		state->running = whole_minutes(limit_reserved_seconds(limit, tick));
	}
	return limit_admits(book, limit, state->used, state->running, obstacle->asked);
}

static bool
has_endless_holding(const SlurmLimit *limit)
{
	return limit->holding_count > 0 &&
		   limit->holdings[limit->holding_count - 1].job->deadline == SECONDS_MAX;
}

Seconds
obstacle_clears_at(LimitBook *book, const Obstacle *obstacle)
{
	const Settings *settings = &book->policy->settings;
	Seconds period = settings_tick_period(settings);
	Seconds origin = settings_last_tick(settings, book->as_of);
	int64 too_early = 0;
	int64 enough = 1;

	if (obstacle->too_large)
		return CLEARS_NEVER;
	if (book->outlook == NULL)
		book->outlook = outlook_create(book);

	for (; !fits_at(book, obstacle, origin + enough * period); enough *= 2)
	{
		too_early = enough;
		if (enough * period > HORIZON)
			return has_endless_holding(obstacle->limit) &&
						   limit_counts_reservations(book, obstacle->limit)
					   ? CLEARS_UNKNOWN
					   : CLEARS_NEVER;
	}
	while (enough - too_early > 1)
	{
		int64 middle = too_early + (enough - too_early) / 2;

		if (fits_at(book, obstacle, origin + middle * period))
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
	double excess = limit->used + obstacle->asked - limit->value;

	if (obstacle->too_large || limit_counts_distinct_nodes(limit))
		return NULL;
	for (int i = 0; i < limit->holding_count; i++)
	{
		excess -= limit->holdings[i].count;
		*ended = i + 1;
		if (excess <= 0)
			return limit->holdings[i].job;
	}
	return NULL;
}
