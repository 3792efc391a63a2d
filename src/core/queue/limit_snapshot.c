/*
 * limit_snapshot.c
 *	  The limits of a cluster at one time, and which of them hold a job.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "base/bytes_map.h"
#include "core/queue/limit_snapshot.h"
#include "core/queue/priority_terms.h"
#include "core/queue/queue_order.h"

const Tree *
limit_snapshot_tree(const LimitSnapshot *snapshot)
{
	return trees_at(snapshot->trees, snapshot->as_of);
}

int
running_job_compare(const RunningJob *x, const RunningJob *y)
{
	if (x->deadline != y->deadline)
		return x->deadline < y->deadline ? -1 : 1;
	if (x->run.start != y->run.start)
		return x->run.start < y->run.start ? -1 : 1;
	return job_id_compare(x->id ? x->id : "", y->id ? y->id : "");
}

static int
compare_cells(const ListCell *a, const ListCell *b)
{
	return running_job_compare(lfirst(a), lfirst(b));
}

List *
running_jobs_of_user(const LimitSnapshot *snapshot, const char *user)
{
	List **jobs = bytes_map_find(snapshot->running_by_user, user, (int) strlen(user));

	return jobs ? *jobs : NIL;
}

static int
node_of(const LimitSnapshot *snapshot, const Run *run)
{
	limit_snapshot_tree(snapshot);
	return trees_node_of_job(snapshot->trees, run->account, run->user, run->partition);
}

static void
add_running(LimitSnapshot *snapshot, RunningJob *job)
{
	const char *user = job->run.user;
	List **of_user = bytes_map_enter(snapshot->running_by_user, user, (int) strlen(user), NULL);
	ListCell *cell;

	*of_user = lappend(*of_user, job);

	job->node = node_of(snapshot, &job->run);
	limited_job_init(snapshot->counters, &job->limited, job->node, &job->run);
	job->limited.minutes = job->deadline < SECONDS_MAX
							   ? (double) (job->deadline - job->run.start) / SECS_PER_MINUTE
							   : UNLIMITED_MINUTES;
	limit_counters_start(snapshot->counters, &job->limited, job->run.start);
	foreach(cell, job->limited.chain->counted)
	{
		SlurmLimit *limit = lfirst(cell);

		if (limit_stage(limit) == STAGE_START && limit_held_by(limit, &job->limited) > 0)
			limit->holders = lappend(limit->holders, job);
	}
}

void
limit_snapshot_open(LimitSnapshot *snapshot)
{
	ListCell *cell;

	snapshot->policy = eras_policy_at(snapshot->eras, snapshot->as_of);
	snapshot->tick = eras_last_tick(snapshot->eras, snapshot->as_of);
	snapshot->context = CurrentMemoryContext;
	snapshot->counters =
		limit_counters_create(snapshot->policy, limit_snapshot_tree(snapshot), tres_names_create(),
							  snapshot->tick, snapshot->usage, snapshot->arg);
	snapshot->set = limit_counters_set(snapshot->counters);
	snapshot->running_by_user = bytes_map_create(sizeof(List *));

	list_sort(snapshot->running, compare_cells);
	foreach(cell, snapshot->running)
	{
		CHECK_FOR_INTERRUPTS();
		add_running(snapshot, lfirst(cell));
	}
}

static void
limit_queued_job(LimitSnapshot *snapshot, LimitedJob *limited, const QueuedJob *job,
				 const char *partition, const char *qos)
{
	Run request = {.account = job->account,
				   .user = job->user,
				   .partition = partition,
				   .qos = qos,
				   .alloc_tres = job->tres,
				   .billing = NAN,
				   .usage_factor = NAN,
				   .time_limit = job->time_limit};

	limited_job_init(snapshot->counters, limited, node_of(snapshot, &request), &request);
}

void
limit_snapshot_add_waiting(LimitSnapshot *snapshot, const QueuedJob *job, int tasks)
{
	LimitedJob limited;

	limit_queued_job(snapshot, &limited, job, linitial(name_list(job->partitions)),
					 linitial(name_list(job->qos)));
	limited.tasks = tasks;
	limit_counters_submit(snapshot->counters, &limited);
	if (job->accrue <= snapshot->as_of)
		limit_counters_accrue(snapshot->counters, &limited);
}

void
limit_snapshot_measure(LimitSnapshot *snapshot, SlurmLimit *limit)
{
	int64 cluster_nodes = snapshot->policy->settings.cluster_nodes;

	if (limit_stage(limit) != STAGE_START && snapshot->read_waiting)
	{
		snapshot->read_waiting(snapshot);
		snapshot->read_waiting = NULL;
	}
	limit_measure(snapshot->counters, limit);
	if (limit_counts_distinct_nodes(limit) && cluster_nodes > 0)
		limit->used = fmin(limit->used, (double) cluster_nodes);
}

/* A counter of usage costs a pass over all runs, and most jobs are far from their limits. */
static bool
surely_fits(const LimitSnapshot *snapshot, const SlurmLimit *limit, Claim claim)
{
	if (snapshot->billing_ceiling == NULL || limit->kind->quantity != QUANTITY_USED_MINUTES ||
		limit->qos || limit->tres_number != TRES_BILLING)
		return false;
	return limit_admits(limit, whole_minutes(snapshot->billing_ceiling[limit->node]) + 1,
						limit_running_minutes(snapshot->counters, limit), claim);
}

/* With the nodes of running jobs unknown, only Slurm's word shows that such a limit is reached. */
static bool
is_certain(const Obstacle *obstacle, const QueuedJob *job)
{
	return obstacle->never_fits || !limit_counts_distinct_nodes(obstacle->limit) ||
		   (job->reason && strcmp(job->reason, limit_reason(obstacle->limit)) == 0);
}

List *
job_obstacles(LimitSnapshot *snapshot, const QueuedJob *job, const char *partition, const char *qos,
			  LimitStage stage)
{
	List *obstacles = NIL;
	LimitedJob limited;
	ListCell *cell;

	limit_queued_job(snapshot, &limited, job, partition, qos);
	foreach(cell, limited.chain->enforced[stage])
	{
		SlurmLimit *limit = lfirst(cell);
		Obstacle obstacle = {limit, limit_claim(limit, &limited),
							 limit_never_admits(limit, &limited)};

		if (surely_fits(snapshot, limit, obstacle.claim))
			continue;
		/* limit_holds() measures minutes itself, and only if the job needs that. */
		if (!limit_is_in_minutes(limit))
			limit_snapshot_measure(snapshot, limit);
		if (limit_holds(snapshot->counters, limit, &limited) && is_certain(&obstacle, job))
			obstacles =
				lappend(obstacles, memcpy(palloc(sizeof(Obstacle)), &obstacle, sizeof(Obstacle)));
	}
	return obstacles;
}
