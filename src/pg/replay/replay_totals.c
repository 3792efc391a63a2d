/*
 * replay_totals.c
 *	  What a replay comes to for each association, and how far it is from the record.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "base/bytes_map.h"
#include "pg/replay/replay_totals.h"

typedef struct KindRates
{
	const Policy *policy; /* that they are for */
	double rates[HOUR_KINDS];
} KindRates;

#define ST_SORT sort_waits
#define ST_ELEMENT_TYPE JobTime
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

const Tree *
replay_tree(const Outcome *outcome, Site *site)
{
	ListCell *cell;

	/* Without stored associations, these names make the tree. */
	foreach(cell, outcome->workload->owners)
		owner_slot(site->slot_table, lfirst(cell));
	return trees_at(site->trees, outcome->until - 1);
}

static int *
nodes_of_owners(const Workload *workload, Site *site)
{
	int *nodes = palloc(list_length(workload->owners) * sizeof(int));
	ListCell *cell;

	foreach(cell, workload->owners)
		nodes[foreach_current_index(cell)] =
			trees_node_of(site->trees, owner_slot(site->slot_table, lfirst(cell)));
	return nodes;
}

/* As percentile_cont() gives it. */
static double
percentile(const JobTime *sorted, int count, double fraction)
{
	double position = fraction * (count - 1);
	int below = (int) position;

	return sorted[below] + (position - below) * (sorted[Min(below + 1, count - 1)] - sorted[below]);
}

static Waits
sum_up_waits(JobTime *waits, int count)
{
	double sum = 0;

	if (count == 0)
		return (Waits){NAN, NAN, NAN};
	sort_waits(waits, count);
	for (int i = 0; i < count; i++)
		sum += waits[i];
	return (Waits){sum / count, percentile(waits, count, 0.5), percentile(waits, count, 0.9)};
}

/* NO_TIME unless the job is in the period and started. Without "starts", as it was recorded. */
static inline JobTime
wait_of(const Outcome *outcome, const JobTime *starts, int index)
{
	const RecordedJob *job = &outcome->workload->jobs[index];
	JobTime start = starts ? starts[index] : job->start;

	return job_is_in_period(job, outcome->since, outcome->until) && start != NO_TIME
			   ? start - job->eligible
			   : NO_TIME;
}

/* The waits are laid out in the tree's order, so those below a node lie side by side. */
static Waits *
waits_by_node(const Outcome *outcome, const JobTime *starts, const Tree *tree, const int *nodes)
{
	const Workload *workload = outcome->workload;
	Waits *result = palloc(tree->count * sizeof(Waits));
	int *ends = palloc0((tree->count + 1) * sizeof(int));
	int *firsts = palloc((tree->count + 1) * sizeof(int));
	JobTime *waits = palloc_extended(workload->count * sizeof(JobTime), MCXT_ALLOC_HUGE);

	for (int i = 0; i < workload->count; i++)
		ends[nodes[workload->jobs[i].owner] + 1] += wait_of(outcome, starts, i) != NO_TIME;
	for (int node = 0; node < tree->count; node++)
		ends[node + 1] += ends[node];
	memcpy(firsts, ends, (tree->count + 1) * sizeof(int));
	for (int i = 0; i < workload->count; i++)
		if (wait_of(outcome, starts, i) != NO_TIME)
			waits[ends[nodes[workload->jobs[i].owner]]++] = wait_of(outcome, starts, i);

	/* Children go first, since sorting a parent's waits mixes theirs. */
	for (int node = tree->count - 1; node >= 0; node--)
		result[node] =
			sum_up_waits(waits + firsts[node], firsts[tree->nodes[node].end] - firsts[node]);
	pfree(waits);
	pfree(firsts);
	pfree(ends);
	return result;
}

Waits *
recorded_waits(const Outcome *outcome, Site *site)
{
	const Tree *tree = replay_tree(outcome, site);

	return waits_by_node(outcome, NULL, tree, nodes_of_owners(outcome->workload, site));
}

double *
replay_mean_waits(const Outcome *outcome, Site *site)
{
	const Workload *workload = outcome->workload;
	const Tree *tree = replay_tree(outcome, site);
	int *nodes = nodes_of_owners(workload, site);
	double *sums = palloc0(tree->count * sizeof(double));
	int *counts = palloc0(tree->count * sizeof(int));

	for (int i = 0; i < workload->count; i++)
		if (wait_of(outcome, outcome->starts, i) != NO_TIME)
		{
			sums[nodes[workload->jobs[i].owner]] += wait_of(outcome, outcome->starts, i);
			counts[nodes[workload->jobs[i].owner]]++;
		}
	for (int node = tree->count - 1; node >= 0; node--)
	{
		if (node > 0)
		{
			sums[tree->nodes[node].parent] += sums[node];
			counts[tree->nodes[node].parent] += counts[node];
		}
		sums[node] = counts[node] > 0 ? sums[node] / counts[node] : NAN;
	}
	pfree(counts);
	pfree(nodes);
	return sums;
}

static void
add_hours(ReplayTotals *totals, const Outcome *outcome, int index, const Eras *eras,
		  KindRates *kinds)
{
	const RecordedJob *job = &outcome->workload->jobs[index];
	Seconds from = Max(outcome->starts[index], outcome->since);
	Seconds until = Min(outcome->ends[index], outcome->until);
	KindRates *kind = &kinds[job->kind];
	const Policy *policy;

	if (from >= until)
		return;
	policy = eras_policy_at(eras, from);
	if (kind->policy != policy)
	{
		Run run = workload_run(outcome->workload, job);
		double factor;

		kind->policy = policy;
		for (int i = 0; i < HOUR_KINDS; i++)
			kind->rates[i] = run_rate(&run, policy, &hour_measures[i], &factor);
	}
	for (int i = 0; i < HOUR_KINDS; i++)
		totals->hours[i] += kind->rates[i] * (double) (until - from) / SECS_PER_HOUR;
}

ReplayTotals *
replay_totals(const Outcome *outcome, Site *site, const Eras *eras)
{
	const Workload *workload = outcome->workload;
	const Tree *tree = replay_tree(outcome, site);
	int *nodes = nodes_of_owners(workload, site);
	ReplayTotals *totals = palloc0(tree->count * sizeof(ReplayTotals));
	KindRates *kinds = palloc0(list_length(workload->kinds) * sizeof(KindRates));
	Waits *waits = waits_by_node(outcome, outcome->starts, tree, nodes);

	for (int i = 0; i < workload->count; i++)
	{
		ReplayTotals *own = &totals[nodes[workload->jobs[i].owner]];

		CHECK_FOR_INTERRUPTS();
		add_hours(own, outcome, i, eras, kinds);
		if (!job_is_in_period(&workload->jobs[i], outcome->since, outcome->until))
			continue;
		own->jobs++;
		own->never_started += outcome->starts[i] == NO_TIME;
		own->cut_off += (outcome->flags[i] & JOB_CUT_OFF) != 0;
	}
	for (int node = tree->count - 1; node >= 0; node--)
	{
		ReplayTotals *parent = &totals[Max(tree->nodes[node].parent, 0)];

		totals[node].waits = waits[node];
		if (node == 0)
			break;
		parent->jobs += totals[node].jobs;
		parent->never_started += totals[node].never_started;
		parent->cut_off += totals[node].cut_off;
		for (int i = 0; i < HOUR_KINDS; i++)
			parent->hours[i] += totals[node].hours[i];
	}
	pfree(waits);
	pfree(kinds);
	pfree(nodes);
	return totals;
}

double
replay_error(const Outcome *outcome, double *per_job)
{
	const Workload *workload = outcome->workload;
	int owners = list_length(workload->owners);
	double *differences = palloc0(owners * sizeof(double));
	BytesMap *accounts = bytes_map_create(sizeof(int));
	double recorded = 0;
	double error = 0;
	int jobs = 0;

	/* A job that never starts in the replay counts with all of its recorded wait. */
	for (int i = 0; i < workload->count; i++)
	{
		JobTime wait = wait_of(outcome, NULL, i);
		JobTime replayed = wait_of(outcome, outcome->starts, i);

		if (wait == NO_TIME)
			continue;
		jobs++;
		recorded += wait;
		if (replayed == NO_TIME)
			error += wait;
		else
			differences[workload->jobs[i].owner] += (double) replayed - wait;
	}

	/* Each account's sum gathers at its first owner. */
	for (int owner = 0; owner < owners; owner++)
	{
		const char *account = ((JobOwner *) list_nth(workload->owners, owner))->account;
		int *first = bytes_map_find(accounts, account, (int) strlen(account) + 1);

		if (first == NULL)
			*(int *) bytes_map_add(accounts, &account, (int) strlen(account) + 1) = owner;
		else
		{
			differences[*first] += differences[owner];
			differences[owner] = 0;
		}
	}
	for (int owner = 0; owner < owners; owner++)
		error += fabs(differences[owner]);
	pfree(differences);
	if (per_job)
		*per_job = error / Max(jobs, 1);
	return error / Max(recorded, 1);
}
