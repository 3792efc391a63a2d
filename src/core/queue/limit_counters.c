/*
 * limit_counters.c
 *	  How much of each limit is taken, as jobs are submitted, start and end.
 *
 * An event costs a step for each limit of the job. A calculation costs nothing for the jobs that
 * stay within their time limits.
 */
#include "postgres.h"

#include <math.h>

#include "base/bytes_map.h"
#include "core/queue/limit_counters.h"
#include "core/queue/priority_terms.h"
#include "core/usage/billing.h"

struct LimitCounters
{
	const Policy *policy;
	TresNames *names;
	MemoryContext context;
	LimitSet *set;
	UsageSource source;
	void *source_arg;

	Seconds origin; /* reserved times count from here, so that their sums stay small */
	Seconds tick;
	pairingheap *reserving; /* the jobs, the earliest deadline first */
};

static int
compare_deadlines(const pairingheap_node *a, const pairingheap_node *b, void *arg)
{
	Seconds x = pairingheap_const_container(LimitedJob, by_deadline, a)->deadline;
	Seconds y = pairingheap_const_container(LimitedJob, by_deadline, b)->deadline;

	return (x < y) - (x > y);
}

LimitCounters *
limit_counters_create(const Policy *policy, const Tree *tree, TresNames *names, Seconds tick,
					  UsageSource source, void *arg)
{
	LimitCounters *counters = palloc(sizeof(LimitCounters));

	*counters = (LimitCounters){.policy = policy,
								.names = names,
								.context = CurrentMemoryContext,
								.set = limit_set_create(policy, tree, names),
								.source = source,
								.source_arg = arg,
								.origin = tick,
								.tick = tick,
								.reserving = pairingheap_allocate(compare_deadlines, NULL)};
	return counters;
}

LimitSet *
limit_counters_set(const LimitCounters *counters)
{
	return counters->set;
}

void
limited_job_init(LimitCounters *counters, LimitedJob *job, int node, const Run *run)
{
	const Policy *policy = counters->policy;
	const LimitChain *chain = limit_chain(counters->set, node, run);

	*job = (LimitedJob){.chain = chain, .tasks = 1};
	job->minutes = time_limit_minutes(run->time_limit, policy_partition(policy, run->partition));
	if (run->time_limit == SECONDS_MAX)
		job->minutes = fmin(job->minutes, chain->most_minutes);
	if (chain->counted == NIL && chain->enforced[STAGE_START] == NIL)
		return;
	job->tres = tres_vector(counters->names, run->alloc_tres);
	job->factor = run_factor(run, policy, &(Measure){0});
	if (chain->has_billing)
		job->billing = run_base_rate(run, policy, &(Measure){.tres = "billing"});
}

double
limit_held_by(const SlurmLimit *limit, const LimitedJob *job)
{
	if (limit->tres == NULL)
		return 1;
	if (limit->tres_number == TRES_BILLING)
		return job->billing;
	/* Energy is measured, not allocated, and Slurm's counter for it stays 0. */
	if (limit->tres_number > TRES_BILLING && strcmp(limit->tres, "energy") == 0)
		return 0;
	return tres_at(job->tres, limit->tres_number);
}

Claim
limit_claim(const SlurmLimit *limit, const LimitedJob *job)
{
	Claim claim = {limit_held_by(limit, job), limit->value};

	if (limit->kind->quantity == QUANTITY_TRES && limit->node != NO_NODE &&
		job->chain->limit_factor > 0)
		claim.allowed = floor(claim.allowed * job->chain->limit_factor);
	else if (limit->kind->quantity == QUANTITY_WALL)
		claim.asked = job->minutes;
	else if (limit->kind->quantity == QUANTITY_NODE_TRES)
		claim.asked = floor(claim.asked / Max(tres_at(job->tres, TRES_NODE), 1));
	else if (limit->kind->quantity == QUANTITY_MIN_NODES)
		claim.asked = Max(claim.asked, 1);
	else if (limit_is_in_minutes(limit))
		claim.asked *= job->chain->factor_safe ? floor(job->minutes * job->factor) : job->minutes;
	return claim;
}

static void
count_jobs(const LimitedJob *job, Quantity quantity, int change)
{
	ListCell *cell;

	foreach(cell, job->chain->counted)
	{
		SlurmLimit *limit = lfirst(cell);

		if (limit->kind->quantity == quantity)
			limit->used += change * job->tasks;
	}
}

void
limit_counters_submit(LimitCounters *counters, LimitedJob *job)
{
	if (!job->submitted)
		count_jobs(job, QUANTITY_SUBMITTED, 1);
	job->submitted = true;
}

static void
set_accruing(LimitedJob *job, bool accruing)
{
	if (job->accruing != accruing)
		count_jobs(job, QUANTITY_ACCRUING, accruing ? 1 : -1);
	job->accruing = accruing;
}

void
limit_counters_accrue(LimitCounters *counters, LimitedJob *job)
{
	set_accruing(job, true);
}

static int *
jobs_on_node(const SlurmLimit *limit, int node)
{
	return bytes_map_enter(limit->jobs_on_node, (const char *) &node, sizeof(int), NULL);
}

static void
count_nodes(const LimitCounters *counters, SlurmLimit *limit, const LimitedJob *job, int change)
{
	if (limit->jobs_on_node == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(counters->context);

		limit->jobs_on_node = bytes_map_create(sizeof(int));
		MemoryContextSwitchTo(old);
	}
	for (int i = 0; i < job->node_count; i++)
	{
		int *jobs = jobs_on_node(limit, job->nodes[i]);

		limit->used += (*jobs + change > 0) - (*jobs > 0);
		*jobs += change;
	}
}

/* "change" is 1 at a start and -1 at an end. */
static void
count_running(const LimitCounters *counters, const LimitedJob *job, int change)
{
	ListCell *cell;

	foreach(cell, job->chain->counted)
	{
		SlurmLimit *limit = lfirst(cell);
		Quantity quantity = limit->kind->quantity;

		if (job->nodes && limit_counts_distinct_nodes(limit))
			count_nodes(counters, limit, job, change);
		else if (quantity == QUANTITY_JOBS || quantity == QUANTITY_TRES)
			limit->used += change * limit_held_by(limit, job);
		else if (quantity == QUANTITY_USED_MINUTES && change < 0)
			limit->used_at = SECONDS_MIN; /* an end charges the job's last slice */
	}
}

/* Returns whether any of the job's limits is in minutes. */
static bool
count_reserved(const LimitCounters *counters, const LimitedJob *job, int change)
{
	bool any = false;
	ListCell *cell;

	foreach(cell, job->chain->counted)
	{
		SlurmLimit *limit = lfirst(cell);
		Reserved *reserved = &limit->reserved;
		LongDouble rate;

		if (!limit_is_in_minutes(limit))
			continue;
		any = true;
		rate = (LongDouble) change * limit_held_by(limit, job) * job->factor;
		if (reserved->tick != counters->tick)
			reserved->started_late = 0;
		reserved->tick = counters->tick;
		reserved->rate += rate;
		reserved->until_deadlines += rate * (job->deadline - counters->origin);
		reserved->started_late += rate * Max(job->start - counters->tick, 0);
		reserved->jobs += change;
		if (reserved->jobs == 0)
			*reserved = (Reserved){0}; /* rid of any rounding */
	}
	return any;
}

void
limit_counters_start(LimitCounters *counters, LimitedJob *job, Seconds time)
{
	Assert(!job->running);
	limit_counters_submit(counters, job);
	set_accruing(job, false);
	job->running = true;
	job->start = time;
	job->deadline = time + llround(job->minutes * SECS_PER_MINUTE);
	count_running(counters, job, 1);
	job->reserving = job->deadline > counters->tick && count_reserved(counters, job, 1);
	if (job->reserving)
		pairingheap_add(counters->reserving, &job->by_deadline);
}

static void
stop_reserving(LimitCounters *counters, LimitedJob *job)
{
	count_reserved(counters, job, -1);
	pairingheap_remove(counters->reserving, &job->by_deadline);
	job->reserving = false;
}

void
limit_counters_end(LimitCounters *counters, LimitedJob *job)
{
	if (job->reserving)
		stop_reserving(counters, job);
	if (job->running)
		count_running(counters, job, -1);
	if (job->submitted)
		count_jobs(job, QUANTITY_SUBMITTED, -1);
	set_accruing(job, false);
	job->running = job->submitted = false;
}

/* No job that the counters know may start after "tick". */
void
limit_counters_calculate(LimitCounters *counters, Seconds tick)
{
	counters->tick = tick;
	while (!pairingheap_is_empty(counters->reserving))
	{
		LimitedJob *job =
			pairingheap_container(LimitedJob, by_deadline, pairingheap_first(counters->reserving));

		if (job->deadline > tick)
			break;
		stop_reserving(counters, job);
	}
}

double
limit_running_minutes(const LimitCounters *counters, const SlurmLimit *limit)
{
	const Reserved *reserved = &limit->reserved;
	LongDouble seconds =
		reserved->until_deadlines - reserved->rate * (counters->tick - counters->origin);

	if (reserved->tick == counters->tick)
		seconds -= reserved->started_late;
	return whole_minutes((double) Max(seconds, 0));
}

void
limit_measure(LimitCounters *counters, SlurmLimit *limit)
{
	/* Slurm counts minutes only where it enforces limits. */
	if (!limit_is_in_minutes(limit) || !(counters->policy->settings.enforce & ENFORCE_LIMITS))
		return;
	limit->running = limit_running_minutes(counters, limit);
	if (limit->kind->quantity == QUANTITY_USED_MINUTES && limit->used_at != counters->tick)
	{
		MemoryContext old = MemoryContextSwitchTo(counters->context);

		limit->used_seconds = counters->source(limit, counters->source_arg);
		limit->used = whole_minutes(limit->used_seconds);
		limit->used_at = counters->tick;
		MemoryContextSwitchTo(old);
	}
}

/* A limit on a TRES that a job does not ask for never holds it, unless it is a minimum. */
static bool
is_concerned(const SlurmLimit *limit, const LimitedJob *job)
{
	return limit_is_minimum(limit) || limit_held_by(limit, job) > 0;
}

bool
limit_never_admits(const SlurmLimit *limit, const LimitedJob *job)
{
	return is_concerned(limit, job) && !limit_admits(limit, 0, 0, limit_claim(limit, job));
}

/* How many of a job's nodes the limit does not count yet. */
static double
new_nodes(const SlurmLimit *limit, const LimitedJob *job, double asked)
{
	int count = 0;

	if (job->nodes == NULL)
		return Max(asked - limit->used, 0);
	for (int i = 0; i < job->node_count; i++)
		count += *jobs_on_node(limit, job->nodes[i]) == 0;
	return count;
}

bool
limit_holds(LimitCounters *counters, SlurmLimit *limit, const LimitedJob *job)
{
	Claim claim;

	if (!is_concerned(limit, job))
		return false;
	claim = limit_claim(limit, job);
	if (limit_is_in_minutes(limit))
	{
		/* What is taken does not count against a job that will be charged nothing. */
		if (job->factor == 0)
			return !limit_admits(limit, 0, 0, claim);
		limit_measure(counters, limit);
	}
	else if (limit->jobs_on_node)
		claim.asked = new_nodes(limit, job, claim.asked);
	return !limit_admits(limit, limit->used, limit->running, claim);
}

SlurmLimit *
limit_in_the_way(LimitCounters *counters, const LimitedJob *job, LimitStage stage)
{
	ListCell *cell;

	foreach(cell, job->chain->enforced[stage])
		if (limit_holds(counters, lfirst(cell), job))
			return lfirst(cell);
	return NULL;
}

bool
limited_job_never_fits(const LimitCounters *counters, const LimitedJob *job)
{
	ListCell *cell;

	foreach(cell, job->chain->enforced[STAGE_START])
		if (limit_never_admits(lfirst(cell), job))
			return true;
	return false;
}

double
limited_job_most_minutes(const LimitedJob *job)
{
	return job->chain->most_minutes;
}
