/*
 * tune.c
 *	  fairshare_tune(): searches on two thirds of a period, and checks the best finds on the last.
 */
#include "postgres.h"

#include <math.h>

#include "utils/timestamp.h"

#include "pg/engine/check_what_if.h"
#include "pg/replay/replay_totals.h"
#include "pg/replay/tune_trials.h"
#include "pg/server/access.h"
#include "pg/server/result.h"

#define DEFAULT_REPLAYS 100
#define FEWEST_REPLAYS 8
#define MOST_REPLAYS 1000

#define MOST_PROPOSALS 3
#define LIKE_STEPS 2
#define LEAST_UTILISATION 0.99

/* A change is dropped from a proposal if that costs no more than this part of the proposal's gain.
 */
#define PRICE_OF_A_CHANGE 0.05

/* An idle cluster, too, takes some seconds to start a job. */
#define LEAST_WAIT 10

enum
{
	ARG_AIM,
	ARG_VARY,
	ARG_SINCE,
	ARG_UNTIL,
	ARG_REPLAYS,
	ARG_CLUSTER
};

typedef struct Proposal
{
	Choices choices;
	double score;
	double checked_score;
	bool passes;
} Proposal;

static Aim
aim_named(const char *name)
{
	for (int aim = 0; name && aim < AIM_COUNT; aim++)
		if (pg_strcasecmp(name, aim_names[aim]) == 0)
			return aim;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown aim \"%s\"", name ? name : ""),
			errhint("Use shares, wait or worst_wait."));
}

static void
require_waiting_jobs(const Workload *workload, Seconds since, Seconds until, const char *part)
{
	for (const RecordedJob *job = workload->jobs; job < workload->jobs + workload->count; job++)
		if (job_is_in_period(job, since, until) && job->start - job->eligible > LEAST_WAIT)
			return;
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("no job waited in %s, so there is nothing to tune by", part),
			errhint("Choose a period in which the cluster was busy."));
}

/* A period that reaches far beyond its jobs is cut to them, or one part of it would be empty. */
static void
fit_period(const ReplayInput *input, Seconds *since, Seconds *until)
{
	const Workload *workload = input->workload;
	Seconds first = SECONDS_MAX;
	Seconds last = SECONDS_MIN;

	for (const RecordedJob *job = workload->jobs; job < workload->jobs + workload->count; job++)
		if (job_is_in_period(job, input->since, input->until))
		{
			first = Min(first, Max(job->eligible, input->since));
			last = Max(last, Max(job->eligible, input->since) + 1);
		}
	*since = first - input->since > (last - first) / 10 ? first : input->since;
	*until = input->until - last > (last - first) / 10 ? last : input->until;
}

/* A policy that leaves the cluster idle is out, however it scores. */
static double
judge(Tuner *tuner, Stage *stage, const Choices *choices)
{
	Score score = stage_score(tuner, stage, choices);

	return score.cpu_seconds < LEAST_UTILISATION * stage->present.cpu_seconds ? INFINITY
																			  : score.value;
}

static int
change_count(const Variation *variation, const Choices *choices)
{
	int count = 0;

	for (int i = 0; i < variation->count; i++)
		count += choices->of[i] != variation->present.of[i];
	return count;
}

static int
compare_scores(const ListCell *a, const ListCell *b)
{
	double x = ((const Proposal *) lfirst(a))->score;
	double y = ((const Proposal *) lfirst(b))->score;

	return (x > y) - (x < y);
}

/* Returns the choices that beat the present ones, the best first. */
static List *
search_until(Tuner *tuner, Stage *stage, int last_replay)
{
	const Variation *variation = tuner->variation;
	Search *search = search_create(variation->count, variation->axes, tuner->budget);
	List *finds = NIL;
	Choices next;

	search_tell(search, &variation->present, stage->present.value);
	while (tuner->spent < last_replay && search_next(search, &next))
	{
		Proposal *find = palloc(sizeof(Proposal));

		*find = (Proposal){next, judge(tuner, stage, &next)};
		search_tell(search, &next, find->score);
		if (find->score < (1 - LEAST_NOISE) * stage->present.value)
			finds = lappend(finds, find);
	}
	list_sort(finds, compare_scores);
	return finds;
}

/* Takes back each change that adds next to nothing, as far as the replays last. */
static void
simplify(Tuner *tuner, Stage *stage, Proposal *proposal, int last_replay)
{
	const Choices *present = &tuner->variation->present;
	double worst = proposal->score + PRICE_OF_A_CHANGE * (stage->present.value - proposal->score);

	for (int i = 0; i < tuner->variation->count && tuner->spent < last_replay; i++)
	{
		Choices fewer = proposal->choices;

		fewer.of[i] = present->of[i];
		if (judge(tuner, stage, &fewer) <= worst)
			*proposal = (Proposal){fewer, judge(tuner, stage, &fewer)};
	}
}

/* The best finds are often one policy with one value a little higher or lower. */
static bool
is_like_one_of(const Variation *variation, List *others, const Choices *choices)
{
	ListCell *cell;

	foreach(cell, others)
	{
		const Choices *other = lfirst(cell);
		int steps = 0;

		for (int i = 0; i < variation->count; i++)
			steps += variation->axes[i].is_ordered
						 ? abs(other->of[i] - choices->of[i])
						 : (other->of[i] != choices->of[i]) * (LIKE_STEPS + 1);
		if (steps <= LIKE_STEPS)
			return true;
	}
	return false;
}

/* Those that pass the check come first, then the present policy. Within the noise, the simpler
 * wins. */
static bool
goes_before(const Variation *variation, const Proposal *a, const Proposal *b, double noise)
{
	int more_changes = change_count(variation, &a->choices) - change_count(variation, &b->choices);

	if (a->passes != b->passes)
		return a->passes;
	if (!a->passes && change_count(variation, &b->choices) == 0)
		return false;
	if (more_changes != 0 && fabs(a->checked_score - b->checked_score) <= noise)
		return more_changes < 0;
	return a->checked_score < b->checked_score;
}

static List *
propose(Tuner *tuner, Stage *searched, Stage *checked)
{
	const Variation *variation = tuner->variation;
	int checks = Min(MOST_PROPOSALS, tuner->budget / FEWEST_REPLAYS);
	int simplifications = Min(2 * variation->count, tuner->budget / 10);
	List *finds = search_until(tuner, searched, tuner->budget - checks - simplifications);
	Proposal *present = palloc(sizeof(Proposal));
	List *proposals = list_make1(present);
	List *proposed = NIL;

	*present = (Proposal){variation->present, searched->present.value, checked->present.value};
	for (int i = 0; i < list_length(finds) && checks > 0; i++)
	{
		Proposal *proposal = list_nth(finds, i);
		int place = 0;

		if (is_like_one_of(variation, proposed, &proposal->choices))
			continue;
		simplify(tuner, searched, proposal, tuner->budget - checks);
		if (is_like_one_of(variation, proposed, &proposal->choices))
			continue;
		proposed = lappend(proposed, &proposal->choices);
		checks--;
		proposal->checked_score = judge(tuner, checked, &proposal->choices);
		if (isinf(proposal->checked_score))
			continue;
		proposal->passes = proposal->checked_score < checked->present.value - checked->noise &&
						   proposal->score < searched->present.value - searched->noise;
		while (place < list_length(proposals) &&
			   !goes_before(variation, proposal, list_nth(proposals, place), checked->noise))
			place++;
		proposals = list_insert_nth(proposals, place, proposal);
	}
	return proposals;
}

/* One what-if with every setting changed has all the names that could be unknown. */
static void
check_names(const Variation *variation, Site *stored)
{
	Choices changed = {{0}};

	for (int i = 0; i < variation->count; i++)
		changed.of[i] = variation->present.of[i] == 0;
	check_what_if(site_with_what_if(stored, variation_what_if(variation, &changed)));
}

PG_FUNCTION_INFO_V1(fairshare_tune);
Datum
fairshare_tune(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Tuner tuner = {.budget =
					   PG_ARGISNULL(ARG_REPLAYS) ? DEFAULT_REPLAYS : PG_GETARG_INT32(ARG_REPLAYS),
				   .context = CurrentMemoryContext};
	Seconds since;
	Seconds until;
	Seconds split;
	Stage *searched;
	Stage *checked;
	List *proposals;

	access_require_read("fairshare_tune()");
	tuner.aim = aim_named(ARG_STRING(ARG_AIM));
	if (tuner.budget < FEWEST_REPLAYS || tuner.budget > MOST_REPLAYS)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a search takes from %d to %d replays, not %d", FEWEST_REPLAYS, MOST_REPLAYS,
					   tuner.budget));
	tuner.input = replay_input_of_call(fcinfo, ARG_SINCE, ARG_UNTIL, ARG_CLUSTER);
	if (tuner.input == NULL)
		return (Datum) 0;
	tuner.variation =
		variation_parse(ARG_STRING(ARG_VARY), tuner.input->stored, tuner.input->until - 1);
	check_names(tuner.variation, tuner.input->stored);

	require_waiting_jobs(tuner.input->workload, tuner.input->since, tuner.input->until,
						 "the period");
	fit_period(tuner.input, &since, &until);
	split = since + (until - since) * 2 / 3;
	require_waiting_jobs(tuner.input->workload, since, split, "the first two thirds of the period");
	warn_of_model(tuner.input);

	searched = stage_open(&tuner, since, split, 1);
	checked = stage_open(&tuner, split, until, Max(Min(tuner.budget / 25, 4), 1));
	proposals = propose(&tuner, searched, checked);

	for (int i = 0; i < list_length(proposals); i++)
	{
		const Proposal *proposal = list_nth(proposals, i);

		result_datum(result, Int32GetDatum(i + 1), false);
		result_text(result, variation_what_if(tuner.variation, &proposal->choices));
		result_float8(result, proposal->score);
		result_float8(result, searched->present.value);
		result_float8(result, proposal->checked_score);
		result_float8(result, checked->present.value);
		result_float8(result, checked->noise);
		result_timestamp(result, split, false);
		result_datum(result, Int32GetDatum(tuner.spent), false);
		result_end_row(result);
	}
	return (Datum) 0;
}
