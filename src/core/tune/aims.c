/*
 * aims.c
 *	  How well a replay's outcome serves an aim.
 */
#include "postgres.h"

#include <math.h>

#include "core/tune/aims.h"

/* Without a floor, the shortest jobs would decide the mean slowdown. */
#define SHORTEST_RUN (10 * SECS_PER_MINUTE)

/* A percentile of fewer jobs is one job's luck. It counts only if no account has as many. */
#define FEWEST_JOBS 10

/* Who competes is judged anew for each of so many parts of the period. */
#define SLICES 128

const char *const aim_names[AIM_COUNT] = {"shares", "wait", "worst_wait"};

/* Below an account with Fairshare=parent, its members compete at the top themselves. */
static int
top_node_of(const Tree *tree, int node)
{
	while (node != 0 && tree->nodes[node].effective_parent != 0)
		node = tree->nodes[node].effective_parent;
	return node;
}

Yardstick *
yardstick_create(Aim aim, const Workload *workload, const int *slots, TreeVersions *trees,
				 const Eras *eras, Seconds time)
{
	const Tree *tree = trees_at(trees, time);
	int owner_count = list_length(workload->owners);
	int *number_of_node = memset(palloc(tree->count * sizeof(int)), -1, tree->count * sizeof(int));
	Yardstick *yardstick = palloc(sizeof(Yardstick));

	*yardstick =
		(Yardstick){aim, 0, palloc(owner_count * sizeof(double)), palloc(owner_count * sizeof(int)),
					palloc(list_length(workload->kinds) * sizeof(double))};
	for (int owner = 0; owner < owner_count; owner++)
	{
		int top = top_node_of(tree, trees_node_of(trees, slots[owner]));
		int64 shares = tree->nodes[top].shares;

		if (number_of_node[top] < 0)
		{
			number_of_node[top] = yardstick->account_count++;
			yardstick->shares[number_of_node[top]] =
				top == 0 || shares == SHARES_PARENT ? 0 : (double) shares;
		}
		yardstick->account_of_owner[owner] = number_of_node[top];
	}
	for (int kind = 0; kind < list_length(workload->kinds); kind++)
	{
		Run run = workload_run(workload, &(RecordedJob){.kind = kind});
		double factor;
		double rate = run_rate(&run, eras_policy_at(eras, time), &(Measure){0}, &factor);

		yardstick->rate_of_kind[kind] = rate * factor;
	}
	return yardstick;
}

/*
 * A job that a policy never lets start must not make that policy look good. It waits for as long
 * again as the whole replay took.
 */
static Seconds
start_of(const Outcome *outcome, int job)
{
	return outcome->starts[job] != NO_TIME ? outcome->starts[job]
										   : 2 * outcome->stopped - outcome->since;
}

static double
wait_of(const Outcome *outcome, int job)
{
	return (double) Max(start_of(outcome, job) - outcome->workload->jobs[job].eligible, 0);
}

static bool
counts(const Outcome *outcome, int job)
{
	return job_is_in_period(&outcome->workload->jobs[job], outcome->since, outcome->until);
}

static double
mean_slowdown(const Outcome *outcome)
{
	const Workload *workload = outcome->workload;
	double sum = 0;
	int count = 0;

	for (int job = 0; job < workload->count; job++)
		if (counts(outcome, job))
		{
			double run =
				(double) Max(workload_runtime(workload, &workload->jobs[job]), SHORTEST_RUN);

			sum += (wait_of(outcome, job) + run) / run;
			count++;
		}
	return count > 0 ? sum / count : 1;
}

#define ST_SORT sort_keys
#define ST_ELEMENT_TYPE uint64
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* In hours. Each job becomes a key of its account above its wait, so one sort serves all accounts.
 */
static double
worst_percentile(const Yardstick *yardstick, const Outcome *outcome)
{
	const Workload *workload = outcome->workload;
	uint64 *keys = palloc_extended(workload->count * sizeof(uint64), MCXT_ALLOC_HUGE);
	uint32 worst[2] = {0, 0}; /* of the small accounts, and of the others */
	bool has_large = false;
	int count = 0;

	for (int job = 0; job < workload->count; job++)
		if (counts(outcome, job))
			keys[count++] = (uint64) yardstick->account_of_owner[workload->jobs[job].owner] << 32 |
							job_time((Seconds) wait_of(outcome, job));
	sort_keys(keys, count);

	for (int first = 0, end = 0; first < count; first = end)
	{
		bool is_large;

		while (end < count && keys[end] >> 32 == keys[first] >> 32)
			end++;
		is_large = end - first >= FEWEST_JOBS;
		has_large |= is_large;
		worst[is_large] =
			Max(worst[is_large], (uint32) keys[first + (int) ceil(0.9 * (end - first)) - 1]);
	}
	pfree(keys);
	return (double) worst[has_large] / SECS_PER_HOUR;
}

/* Billing-seconds of one account in one slice. */
typedef struct Demand
{
	double running;
	double waiting;
} Demand;

/* Adds a rate over a time to the "running" or "waiting" of an account's slices. */
static void
spread(const Outcome *outcome, Demand *slices, bool is_waiting, Seconds from, Seconds until,
	   double rate)
{
	double width = (double) (outcome->until - outcome->since) / SLICES;
	double begin = (double) (Max(from, outcome->since) - outcome->since) / width;
	double end = (double) (Min(until, outcome->until) - outcome->since) / width;

	for (int slice = (int) fmin(begin, SLICES); slice < Min(end, SLICES) && begin < end; slice++)
		*(is_waiting ? &slices[slice].waiting : &slices[slice].running) +=
			rate * width * (Min(end, slice + 1) - Max(begin, slice));
}

/*
 * Divides what was delivered in a slice by shares, but gives no account more than it ran or waited
 * for; the rest goes to the others. Adds to "surplus" what each got beyond that.
 */
static double
add_surplus(const Yardstick *yardstick, Demand (*demands)[SLICES], int slice, double *surplus)
{
	double delivered = 0;
	double level = 0; /* billing-seconds for each share */

	for (int i = 0; i < yardstick->account_count; i++)
		delivered += demands[i][slice].running;

	/* Each round sets aside the accounts that want less than their part, and so raises the level.
	 */
	for (double before = -1; level > before;)
	{
		double rest = delivered;
		double shares = 0;

		for (int i = 0; i < yardstick->account_count; i++)
		{
			double wanted = demands[i][slice].running + demands[i][slice].waiting;

			if (wanted <= level * yardstick->shares[i])
				rest -= wanted;
			else
				shares += yardstick->shares[i];
		}
		before = level;
		level = shares > 0 ? Max(rest / shares, level) : level;
	}

	for (int i = 0; i < yardstick->account_count; i++)
		surplus[i] +=
			demands[i][slice].running - Min(demands[i][slice].running + demands[i][slice].waiting,
											level * yardstick->shares[i]);
	return delivered;
}

/* The part of the billing that would have to change hands, in the slices in which jobs waited. */
static double
share_error(const Yardstick *yardstick, const Outcome *outcome)
{
	const Workload *workload = outcome->workload;
	Demand(*demands)[SLICES] = palloc0(yardstick->account_count * sizeof(*demands));
	double *surplus = palloc0(yardstick->account_count * sizeof(double));
	double delivered = 0;
	double misplaced = 0;

	for (int job = 0; job < workload->count; job++)
	{
		const RecordedJob *record = &workload->jobs[job];
		Demand *slices = demands[yardstick->account_of_owner[record->owner]];
		double rate = yardstick->rate_of_kind[record->kind];

		if (counts(outcome, job))
			spread(outcome, slices, true, record->eligible, start_of(outcome, job), rate);
		if (outcome->starts[job] != NO_TIME)
			spread(outcome, slices, false, outcome->starts[job], job_seconds(outcome->ends[job]),
				   rate);
	}
	for (int slice = 0; slice < SLICES; slice++)
	{
		bool any_waited = false;

		for (int i = 0; i < yardstick->account_count; i++)
			any_waited |= demands[i][slice].waiting > 0;
		if (any_waited)
			delivered += add_surplus(yardstick, demands, slice, surplus);
	}
	for (int i = 0; i < yardstick->account_count; i++)
		misplaced += fmax(-surplus[i], 0);
	pfree(demands);
	pfree(surplus);
	return delivered > 0 ? misplaced / delivered : 0;
}

Score
score_outcome(const Yardstick *yardstick, const Outcome *outcome)
{
	const Workload *workload = outcome->workload;
	Score score = {yardstick->aim == AIM_SHARES ? share_error(yardstick, outcome)
				   : yardstick->aim == AIM_WAIT ? mean_slowdown(outcome)
												: worst_percentile(yardstick, outcome)};

	/* The last bits depend on the order of the table's rows, and would steer the search by ties. */
	score.value = rint(score.value * 1e9) / 1e9;
	for (int job = 0; job < workload->count; job++)
	{
		Seconds from = Max(job_seconds(outcome->starts[job]), outcome->since);
		Seconds until = Min(job_seconds(outcome->ends[job]), outcome->until);

		if (from < until)
			score.cpu_seconds +=
				kind_cpus(workload_kind(workload, &workload->jobs[job])) * (double) (until - from);
	}
	return score;
}
