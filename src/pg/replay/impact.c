/*
 * impact.c
 *	  fairshare_impact(): each association's waits and hours, replayed without and with a what-if.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/engine/check_what_if.h"
#include "pg/replay/progress.h"
#include "pg/replay/replay_totals.h"
#include "pg/server/access.h"
#include "pg/site/association_columns.h"
#include "pg/views/current_tree.h"

/* Each side is replayed with jitter until this many jobs have been, within these bounds. */
#define JITTERED_JOBS 200000
#define FEWEST_JITTERS 1
#define MOST_JITTERS 8

enum
{
	ARG_WHAT_IF,
	ARG_SINCE,
	ARG_UNTIL,
	ARG_CLUSTER
};

typedef struct Progress
{
	int replays;
	int done;
	int percent; /* as last reported */
} Progress;

/* Without or with the what-if. Both arrays are by node of the tree that is shown. */
typedef struct Side
{
	ReplayRequest *request;
	Outcome *outcome;
	ReplayTotals *totals;
	double *variances; /* of the mean wait */
} Side;

static void
report_progress(double part, void *arg)
{
	Progress *progress = arg;
	int percent = (int) (100 * (progress->done + part) / progress->replays);

	if (percent > progress->percent)
		replay_report_progress(percent);
	progress->percent = percent;
}

static Outcome *
run_counted(ReplayRequest *request, Progress *progress)
{
	Outcome *outcome;

	request->on_progress = report_progress;
	request->on_progress_arg = progress;
	outcome = replay_run(request);
	progress->done++;
	return outcome;
}

static double *
jitter_variances(Side *side, Site *shown, int nodes, int jitters, Progress *progress)
{
	double *sums = palloc0(nodes * sizeof(double));
	double *squares = palloc0(nodes * sizeof(double));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare jitter", ALLOCSET_DEFAULT_SIZES);

	for (int jitter = 1; jitter <= jitters; jitter++)
	{
		MemoryContext old = MemoryContextSwitchTo(context);
		double *means;

		side->request->jitter = jitter;
		means = replay_mean_waits(run_counted(side->request, progress), shown);
		for (int node = 0; node < nodes; node++)
		{
			double difference = means[node] - side->totals[node].waits.mean;

			sums[node] += isnan(difference) ? 0 : difference;
			squares[node] += isnan(difference) ? 0 : difference * difference;
		}
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);

	/* The replay without jitter is one more sample, whose difference is 0. */
	for (int node = 0; node < nodes; node++)
		squares[node] = fmax(squares[node] - sums[node] * sums[node] / (jitters + 1), 0) / jitters;
	return squares;
}

static void
result_seconds(ResultSet *result, double seconds)
{
	Interval *interval = MemoryContextAllocZero(result->scratch, sizeof(Interval));

	interval->time = isnan(seconds) ? 0 : llround(seconds * 1000) * 1000;
	result_datum(result, IntervalPGetDatum(interval), isnan(seconds));
}

static void
write_rows(ResultSet *result, const Site *site, const Tree *tree, const Waits *recorded,
		   const Side *before, const Side *after, double error)
{
	static const HourKind hour_kinds[] = {HOURS_CPU, HOURS_GPU, HOURS_BILLING};
	const double *shares = entitled_shares(tree);

	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		const ReplayTotals *old = &before->totals[i];
		const ReplayTotals *new = &after->totals[i];
		double noise = NOISE_DEVIATIONS * sqrt(before->variances[i] + after->variances[i]);

		result_names(result, site, node);
		result_text(result, i == 0 ? NULL : tree->nodes[node->parent].account);
		result_datum(result, Int32GetDatum(node->depth), false);
		result_association_key(result, site, node);
		result_datum(result, Int64GetDatum(old->jobs), false);
		result_seconds(result, recorded[i].mean);
		result_seconds(result, old->waits.mean);
		result_seconds(result, new->waits.mean);
		result_seconds(result, recorded[i].median);
		result_seconds(result, old->waits.median);
		result_seconds(result, new->waits.median);
		result_seconds(result, recorded[i].p90);
		result_seconds(result, old->waits.p90);
		result_seconds(result, new->waits.p90);
		for (size_t kind = 0; kind < lengthof(hour_kinds); kind++)
		{
			result_float8(result, old->hours[hour_kinds[kind]]);
			result_float8(result, new->hours[hour_kinds[kind]]);
		}
		result_float8(result, shares[i]);
		result_seconds(result, old->jobs > 0 ? noise : NAN);
		result_float8(result, error);
		result_datum(result, Int64GetDatum(old->never_started), false);
		result_datum(result, Int64GetDatum(new->never_started), false);
		result_datum(result, Int64GetDatum(new->cut_off), false);
		result_end_row(result);
	}
}

PG_FUNCTION_INFO_V1(fairshare_impact);
Datum
fairshare_impact(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Side sides[2];
	Progress progress = {0};
	ReplayInput *input;
	Site *site;
	Waits *recorded;
	double error;
	int side_count;
	int jitters;
	int nodes;

	access_require_read("fairshare_impact()");
	input = replay_input_of_call(fcinfo, ARG_SINCE, ARG_UNTIL, ARG_CLUSTER);
	if (input == NULL)
		return (Datum) 0;
	site = check_what_if(site_with_what_if(input->stored, ARG_STRING(ARG_WHAT_IF)));
	side_count = site == input->stored ? 1 : 2;
	jitters =
		Max(FEWEST_JITTERS, Min(JITTERED_JOBS / Max(input->workload->count, 1), MOST_JITTERS));
	progress.replays = side_count * (1 + jitters);

	/* A bad what-if is refused before any replay, and the tree is whole only after them. */
	for (int i = 0; i < side_count; i++)
		sides[i].request = replay_request(input, i == 0 ? input->stored : site);
	for (int i = 0; i < side_count; i++)
		sides[i].outcome = run_counted(sides[i].request, &progress);
	warn_of_model(input);
	warn_of_jobs(sides[side_count - 1].outcome);
	warn_of_error(sides[0].outcome, sides[0].request, input->stored);
	error = replay_error(sides[0].outcome, NULL);
	recorded = recorded_waits(sides[0].outcome, site);
	nodes = replay_tree(sides[0].outcome, site)->count;
	for (int i = 0; i < side_count; i++)
	{
		sides[i].totals = replay_totals(sides[i].outcome, site, sides[i].request->eras);
		outcome_free(sides[i].outcome);
	}
	for (int i = 0; i < side_count; i++)
		sides[i].variances = jitter_variances(&sides[i], site, nodes, jitters, &progress);

	write_rows(result, site, trees_at(site->trees, input->until - 1), recorded, &sides[0],
			   &sides[side_count - 1], error);
	return (Datum) 0;
}
