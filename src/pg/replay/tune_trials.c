/*
 * tune_trials.c
 *	  The replays that fairshare_tune() spends, and their scores.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "base/same_name.h"
#include "pg/engine/usage.h"
#include "pg/replay/progress.h"
#include "pg/replay/replay_totals.h"
#include "pg/replay/tune_trials.h"

typedef struct KnownScore
{
	Choices choices;
	Score score;
} KnownScore;

typedef struct KnownSeed
{
	const char *what_if; /* the part that bears on charges */
	Measure measure;
	const UsageSeed *seed;
} KnownSeed;

typedef struct Trial
{
	Tuner *tuner;
	Stage *stage;
	const Site *site;
	const char *charges_what_if;
} Trial;

static const UsageSeed *
known_seed(const Trial *trial, const Measure *measure)
{
	Stage *stage = trial->stage;
	MemoryContext old;
	KnownSeed *known;
	ListCell *cell;

	foreach(cell, stage->seeds)
	{
		known = lfirst(cell);
		if (strcmp(known->what_if, trial->charges_what_if) == 0 &&
			same_name(known->measure.tres, measure->tres) &&
			same_name(known->measure.qos, measure->qos) &&
			known->measure.without_factor == measure->without_factor &&
			known->measure.without_decay == measure->without_decay &&
			known->measure.needs_counters == measure->needs_counters)
			return known->seed;
	}

	old = MemoryContextSwitchTo(trial->tuner->context);
	known = palloc(sizeof(KnownSeed));
	*known = (KnownSeed){pstrdup(trial->charges_what_if), *measure};
	known->measure.tres = measure->tres ? pstrdup(measure->tres) : NULL;
	known->measure.qos = measure->qos ? pstrdup(measure->qos) : NULL;
	known->seed = usage_seed(site_with_what_if(trial->tuner->input->stored, known->what_if),
							 &known->measure, stage->since, stage->until + REPLAY_AFTERMATH);
	stage->seeds = lappend(stage->seeds, known);
	MemoryContextSwitchTo(old);
	return known->seed;
}

/* Most choices leave the usage before the period as it is, so they need no pass over those jobs. */
static const UsageSeed *
seed_of_trial(const Measure *measure, void *arg)
{
	const Trial *trial = arg;
	UsageSeed *seed = palloc(sizeof(UsageSeed));

	*seed = *known_seed(trial, measure);
	seed->eras = trial->site->eras;
	seed->trees = trial->site->trees;
	return seed;
}

static Score
run_trial(Tuner *tuner, Stage *stage, const Choices *choices, uint32 jitter)
{
	const ReplayInput *input = tuner->input;
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare trial", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	Site *site = site_with_what_if(input->stored, variation_what_if(tuner->variation, choices));
	Trial trial = {tuner, stage, site, variation_charges_what_if(tuner->variation, choices)};
	ReplayRequest *request = replay_request(input, site);
	Outcome *outcome;
	Score score;

	request->since = stage->since;
	request->until = stage->until;
	request->jitter = jitter;
	if (site->slot_table == input->stored->slot_table)
	{
		request->seed = seed_of_trial;
		request->arg = &trial;
	}
	outcome = replay_run(request);

	if (tuner->yardstick == NULL)
	{
		MemoryContextSwitchTo(tuner->context);
		warn_of_error(outcome, request, site);
		tuner->yardstick = yardstick_create(tuner->aim, input->workload, outcome->slots,
											site->trees, site->eras, input->until - 1);
		MemoryContextSwitchTo(context);
	}
	score = score_outcome(tuner->yardstick, outcome);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
	replay_report_progress(100 * ++tuner->spent / tuner->budget);
	return score;
}

Score
stage_score(Tuner *tuner, Stage *stage, const Choices *choices)
{
	KnownScore *known;
	ListCell *cell;

	foreach(cell, stage->scores)
		if (memcmp(&((KnownScore *) lfirst(cell))->choices, choices, sizeof(Choices)) == 0)
			return ((KnownScore *) lfirst(cell))->score;
	known = palloc(sizeof(KnownScore));
	*known = (KnownScore){*choices, run_trial(tuner, stage, choices, 0)};
	stage->scores = lappend(stage->scores, known);
	return known->score;
}

Stage *
stage_open(Tuner *tuner, Seconds since, Seconds until, int jitters)
{
	Stage *stage = palloc(sizeof(Stage));
	double squares = 0;

	*stage = (Stage){since, until};
	stage->present = stage_score(tuner, stage, &tuner->variation->present);
	for (int jitter = 1; jitter <= jitters; jitter++)
		squares += pow(run_trial(tuner, stage, &tuner->variation->present, jitter).value -
						   stage->present.value,
					   2);
	stage->noise =
		fmax(NOISE_DEVIATIONS * sqrt(squares / jitters), LEAST_NOISE * stage->present.value);
	return stage;
}
