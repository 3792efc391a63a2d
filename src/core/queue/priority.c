/*
 * priority.c
 *	  The priorities of the jobs in a queue at one time.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/queue/priority.h"

PrioritySnapshot *
priority_snapshot_create(const Eras *eras, TreeVersions *trees, Seconds as_of)
{
	PrioritySnapshot *snapshot = palloc(sizeof(PrioritySnapshot));
	const Tree *tree = trees_at(trees, as_of);

	*snapshot = (PrioritySnapshot){.trees = trees,
								   .policy = eras_policy_at(eras, as_of),
								   .as_of = as_of,
								   .tick = eras_last_tick(eras, as_of),
								   .names = tres_names_create(),
								   .fairshare = palloc(tree->count * sizeof(double)),
								   .context = CurrentMemoryContext};
	snapshot->scale = priority_scale_create(snapshot->policy, tree, snapshot->names);
	for (int i = 0; i < tree->count; i++)
		snapshot->fairshare[i] = isnan(tree->nodes[i].fairshare) ? 0 : tree->nodes[i].fairshare;
	return snapshot;
}

/* Partitions that the policy does not know all have its first, nameless entry. */
static int
line_of(PrioritySnapshot *snapshot, const Placement *placement)
{
	const Policy *policy = snapshot->policy;
	ListCell *cell;

	if (placement->partition->number > 0 || placement->partition_name == NULL)
		return placement->partition->number;
	foreach(cell, snapshot->unknown_partitions)
		if (strcmp(lfirst(cell), placement->partition_name) == 0)
			return policy->partition_count + foreach_current_index(cell);
	snapshot->unknown_partitions =
		lappend(snapshot->unknown_partitions, pstrdup(placement->partition_name));
	return policy->partition_count + list_length(snapshot->unknown_partitions) - 1;
}

static List *
placements_create(PrioritySnapshot *snapshot, const QueuedJob *job)
{
	MemoryContext old = MemoryContextSwitchTo(snapshot->context);
	const TresVector *tres = tres_vector(snapshot->names, job->tres);
	List *qos_names = name_list(job->qos);
	List *placements = NIL;
	ListCell *partition;
	ListCell *qos;

	foreach(partition, name_list(job->partitions))
		foreach(qos, qos_names)
		{
			Placement *placement = palloc(sizeof(Placement));

			*placement =
				(Placement){.partition_name = lfirst(partition),
							.qos_name = lfirst(qos),
							.partition = policy_partition(snapshot->policy, lfirst(partition)),
							.qos = policy_qos(snapshot->policy, lfirst(qos)),
							.tres = tres,
							.number = snapshot->placement_count++};
			if (placement->qos->number > 0)
				placement->qos_name = placement->qos->name; /* however it was typed */
			placement->line = line_of(snapshot, placement);
			placements = lappend(placements, placement);
		}
	MemoryContextSwitchTo(old);
	return placements;
}

static void
add_up(const PrioritySnapshot *snapshot, Priority *priority, int node)
{
	const Settings *settings = &snapshot->policy->settings;
	const Placement *placement = priority->turn.placement;
	const QueuedJob *job = priority->job;
	const Placement *first = linitial(*job->placements);
	PriorityRequest request = {.node = node,
							   .partition = placement->partition,
							   .first_partition = first->partition,
							   .qos = placement->qos,
							   .tres = placement->tres,
							   .time_limit = job->time_limit,
							   .site = job->site,
							   .nice = job->nice};

	priority_fixed_terms(snapshot->scale, &request, priority->terms);
	priority->priority = priority->turn.priority = priority_at(
		settings, priority->terms, settings->flags & FLAG_ACCRUE_ALWAYS ? job->submit : job->accrue,
		snapshot->tick, snapshot->fairshare[node]);

	/* squeue prints one priority for all of a job's partitions, and does not say whose it is. */
	if ((settings->flags & FLAG_INCR_ONLY) && placement->partition_name == job->partitions)
		priority->turn.priority = Max(priority->priority, job->reported_priority);
	priority->terms[TERM_MANUAL] = (double) (priority->turn.priority - priority->priority);
}

static void
take_as_given(Priority *priority)
{
	const QueuedJob *job = priority->job;
	int64 given = priority->basis == BASIS_FIXED ? job->fixed_priority : job->reported_priority;

	memset(priority->terms, 0, sizeof(priority->terms));
	priority->priority = priority->turn.priority = Max(1, given);
	priority->terms[TERM_MANUAL] = (double) priority->priority;
}

static bool
has_priority(const PrioritySnapshot *snapshot, const QueuedJob *job)
{
	uint32 flags = snapshot->policy->settings.flags;

	if (!job->pending)
		return (flags & FLAG_CALCULATE_RUNNING) != 0;
	return job_is_eligible(job, snapshot->as_of) || (!job->held && (flags & FLAG_ACCRUE_ALWAYS));
}

void
job_priorities(PrioritySnapshot *snapshot, const QueuedJob *job, PriorityCallback callback,
			   void *arg)
{
	Priority priority;
	ListCell *cell;
	int node = NO_NODE;

	if (!has_priority(snapshot, job))
		return;
	if (*job->placements == NIL)
		*job->placements = placements_create(snapshot, job);

	priority.job = job;
	priority.turn = (Turn){.expedited = job->expedited, .submit = job->submit, .job_id = job->id};
	priority.competes = job_is_eligible(job, snapshot->as_of);
	priority.basis = !snapshot->policy->settings.multifactor ? BASIS_ARRIVAL
					 : job->fixed_priority == NO_PRIORITY	 ? BASIS_SUM
															 : BASIS_FIXED;
	foreach(cell, *job->placements)
	{
		CHECK_FOR_INTERRUPTS();
		priority.turn.placement = lfirst(cell);
		/* The first partition decides the association. */
		if (node == NO_NODE)
			node = trees_node_of_job(snapshot->trees, job->account, job->user,
									 priority.turn.placement->partition_name);
		if (priority.basis == BASIS_SUM)
			add_up(snapshot, &priority, node);
		else
			take_as_given(&priority);
		callback(&priority, arg);
	}
}

static void
keep_priority(const Priority *priority, void *arg)
{
	List **priorities = arg;

	*priorities =
		lappend(*priorities, memcpy(palloc(sizeof(Priority)), priority, sizeof(Priority)));
}

List *
priorities_of(PrioritySnapshot *snapshot, List *jobs)
{
	List *priorities = NIL;
	ListCell *cell;

	foreach(cell, jobs)
		job_priorities(snapshot, lfirst(cell), keep_priority, &priorities);
	return priorities;
}
