/*
 * priority.c
 *	  Slurm's multifactor priority.
 *
 *		priority = sum of weight * factor  +  TRES terms  +  site  -  nice
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/queue/priority.h"
#include "core/tres.h"

/* Copied, because the next pass over the runs may rebuild the tree without its ranks. */
typedef struct AssociationFactors
{
	double fairshare;
	int64 priority; /* after inheritance */
} AssociationFactors;

struct PriorityScale
{
	Forest *forest;
	const Policy *policy;
	Seconds as_of;
	Seconds tick;

	AssociationFactors *associations; /* by node */
	int64 highest_association;
	int64 highest_partition;
	int64 highest_qos;
	double cpus;
	double nodes;

	TresList tres_weights;
	TresList **partition_totals; /* by index in the policy, once they are needed */
	List *unknown_partitions;	 /* their names */
	int placement_count;
	MemoryContext context;
};

static double
fraction(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static double
clamp_factor(double factor)
{
	return Max(0, Min(factor, 1));
}

static double
normalise(const PriorityScale *scale, uint32 raw_flag, double value, double highest)
{
	return scale->policy->settings.flags & raw_flag ? value : fraction(value, highest);
}

static void
scale_associations(PriorityScale *scale, const Tree *tree)
{
	scale->associations = palloc0(tree->count * sizeof(AssociationFactors));
	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		AssociationFactors *factors = &scale->associations[i];

		factors->fairshare = isnan(node->fairshare) ? 0 : node->fairshare;
		if (node->policy && node->policy->priority >= 0)
			factors->priority = node->policy->priority;
		else if (node->parent != NO_NODE)
			factors->priority = scale->associations[node->parent].priority;
		scale->highest_association = Max(scale->highest_association, factors->priority);
	}
}

/* Where the cluster's size is unknown, the largest partition stands in for it. */
static void
scale_partitions(PriorityScale *scale)
{
	const Policy *policy = scale->policy;
	bool any_known = false;
	TresList total;

	for (int i = 0; i < policy->partition_count; i++)
		any_known |= policy_partition_at(policy, i)->exists;
	for (int i = 0; i < policy->partition_count; i++)
	{
		const PartitionPolicy *partition = policy_partition_at(policy, i);

		/* If none is known, the default factor counts among the highest. */
		if (!partition->exists && any_known)
			continue;
		scale->highest_partition = Max(scale->highest_partition, partition->job_factor);
		tres_parse(partition->total_tres, TRES_COUNTS, &total);
		scale->cpus = fmax(scale->cpus, tres_count(&total, "cpu"));
		scale->nodes = fmax(scale->nodes, tres_count(&total, "node"));
	}
	if (policy->settings.cluster_cpus > 0)
		scale->cpus = (double) policy->settings.cluster_cpus;
	if (policy->settings.cluster_nodes > 0)
		scale->nodes = (double) policy->settings.cluster_nodes;
}

PriorityScale *
priority_scale_create(const Eras *eras, Forest *forest, Seconds as_of)
{
	PriorityScale *scale = palloc0(sizeof(PriorityScale));
	const Policy *policy = eras_policy_at(eras, as_of);

	scale->forest = forest;
	scale->policy = policy;
	scale->as_of = as_of;
	scale->tick = eras_last_tick(eras, as_of);
	scale->context = CurrentMemoryContext;
	scale->partition_totals = palloc0(policy->partition_count * sizeof(TresList *));
	tres_parse(policy->settings.tres_weights, TRES_PRIORITY_WEIGHTS, &scale->tres_weights);

	scale_associations(scale, forest_tree_at(forest, as_of));
	scale_partitions(scale);
	for (int i = 0; i < policy->qos_count; i++)
		if (policy_qos_at(policy, i)->exists)
			scale->highest_qos = Max(scale->highest_qos, policy_qos_at(policy, i)->priority);
	return scale;
}

static const TresList *
partition_total(PriorityScale *scale, const PartitionPolicy *partition)
{
	TresList **total = &scale->partition_totals[partition->number];

	if (*total == NULL)
	{
		*total = palloc(sizeof(TresList));
		tres_parse(partition->total_tres, TRES_COUNTS, *total);
	}
	return *total;
}

/* As "%s=%.0f" would, which takes longer than all else that a placement needs. */
static void
print_term(StringInfo printed, const Tres *tres, double term)
{
	char digits[MAXINT8LEN + 1];

	if (printed->len > 0)
		appendStringInfoChar(printed, ',');
	appendBinaryStringInfo(printed, tres->name, tres->length);
	appendStringInfoChar(printed, '=');
	if (term >= 0 && term <= PG_UINT32_MAX)
		appendBinaryStringInfo(printed, digits, pg_lltoa((int64) rint(term), digits));
	else
		appendStringInfo(printed, "%.0f", term);
}

static void
weigh_tres(PriorityScale *scale, const TresList *asked, Placement *placement)
{
	StringInfoData printed;

	initStringInfo(&printed);
	for (int i = 0; i < asked->count; i++)
	{
		const Tres *tres = &asked->items[i];
		const Tres *weight = tres_find(&scale->tres_weights, tres->name, tres->length);
		const Tres *whole;
		double term;

		if (weight == NULL)
			continue;
		whole = tres_find(partition_total(scale, placement->partition), tres->name, tres->length);
		term = weight->value *
			   normalise(scale, FLAG_NO_NORMAL_TRES, tres->value, whole ? whole->value : 0);
		if (term != 0)
			print_term(&printed, tres, term);
		placement->tres_term += term;
	}
	placement->tres_terms = pstrdup(printed.data);
	pfree(printed.data);
}

/* Partitions that the policy does not know all have its first, nameless entry. */
static int
line_of(PriorityScale *scale, const Placement *placement)
{
	const Policy *policy = scale->policy;
	ListCell *cell;

	if (placement->partition->number != 0 || placement->partition_name == NULL)
		return placement->partition->number;
	foreach(cell, scale->unknown_partitions)
		if (strcmp(lfirst(cell), placement->partition_name) == 0)
			return policy->partition_count + foreach_current_index(cell);
	scale->unknown_partitions =
		lappend(scale->unknown_partitions, pstrdup(placement->partition_name));
	return policy->partition_count + list_length(scale->unknown_partitions) - 1;
}

static Placement *
placement_create(PriorityScale *scale, const TresList *asked, const char *partition,
				 const char *qos)
{
	const int64 *weights = scale->policy->settings.weights;
	Placement *placement = palloc0(sizeof(Placement));

	placement->partition_name = partition;
	placement->qos_name = qos;
	placement->partition = policy_partition(scale->policy, partition);
	placement->number = scale->placement_count++;
	placement->line = line_of(scale, placement);
	placement->cpus = tres_count(asked, "cpu");
	placement->nodes = fmax(tres_count(asked, "node"), 1);
	placement->partition_term =
		(double) weights[WEIGHT_PARTITION] * normalise(scale, FLAG_NO_NORMAL_PART,
													   (double) placement->partition->job_factor,
													   (double) scale->highest_partition);
	placement->qos_term =
		(double) weights[WEIGHT_QOS] * normalise(scale, FLAG_NO_NORMAL_QOS,
												 (double) policy_qos(scale->policy, qos)->priority,
												 (double) scale->highest_qos);
	weigh_tres(scale, asked, placement);
	return placement;
}

/* Returns the first name of a list, and moves past it; to NULL after the last. */
static const char *
next_name(const char **names)
{
	const char *name = *names;
	const char *comma = name ? strchr(name, ',') : NULL;

	*names = comma ? comma + 1 : NULL;
	return comma ? pnstrdup(name, comma - name) : name;
}

List *
name_list(const char *names)
{
	List *list = NIL;

	do
		list = lappend(list, unconstify(char *, next_name(&names)));
	while (names);
	return list;
}

static pg_noinline Placement *
placements_create(PriorityScale *scale, const QueuedJob *job)
{
	MemoryContext old = MemoryContextSwitchTo(scale->context);
	const char *partitions = job->partitions;
	Placement *first;
	Placement **last = &first;
	TresList asked;

	tres_parse(job->tres, TRES_COUNTS, &asked);
	do
	{
		const char *partition = next_name(&partitions);
		const char *qos = job->qos;

		do
		{
			CHECK_FOR_INTERRUPTS();
			*last = placement_create(scale, &asked, partition, next_name(&qos));
			last = &(*last)->next;
		} while (qos);
	} while (partitions);
	MemoryContextSwitchTo(old);
	return first;
}

double
time_limit_minutes(const QueuedJob *job, const PartitionPolicy *partition)
{
	Seconds limit = job->time_limit < SECONDS_MAX ? job->time_limit : partition->max_time;

	return limit < SECONDS_MAX ? ceil((double) limit / SECS_PER_MINUTE) : UNLIMITED_MINUTES;
}

static double
age_factor(const PriorityScale *scale, const QueuedJob *job)
{
	const Settings *settings = &scale->policy->settings;
	Seconds since = settings->flags & FLAG_ACCRUE_ALWAYS ? job->submit : job->accrue;

	return clamp_factor(fraction((double) (scale->tick - since), (double) settings->max_age));
}

static double
size_factor(const PriorityScale *scale, const QueuedJob *job, const Placement *placement)
{
	const Settings *settings = &scale->policy->settings;
	double size;

	if (scale->cpus == 0 || scale->nodes == 0)
		return 0;
	if (settings->flags & FLAG_SMALL_RELATIVE_TO_TIME)
		size = fraction(fmax(placement->cpus, placement->nodes * scale->cpus / scale->nodes),
						time_limit_minutes(job, placement->partition)) /
			   scale->cpus;
	else
		size = (placement->nodes / scale->nodes + placement->cpus / scale->cpus) / 2;
	return clamp_factor(settings->favor_small ? 1 - size : size);
}

/* The terms that are the same in all of a job's placements; the first one sets them. */
static void
weigh_job(const PriorityScale *scale, Priority *priority, const AssociationFactors *association)
{
	const QueuedJob *job = priority->job;
	double *terms = priority->terms;
	const int64 *weights = scale->policy->settings.weights;

	terms[TERM_AGE] = (double) weights[WEIGHT_AGE] * age_factor(scale, job);
	terms[TERM_ASSOC] = (double) weights[WEIGHT_ASSOC] *
						normalise(scale, FLAG_NO_NORMAL_ASSOC, (double) association->priority,
								  (double) scale->highest_association);
	terms[TERM_FAIRSHARE] = (double) weights[WEIGHT_FAIRSHARE] * association->fairshare;
	terms[TERM_JOB_SIZE] =
		(double) weights[WEIGHT_JOB_SIZE] * size_factor(scale, job, *job->placements);
	terms[TERM_SITE] = (double) job->site;
	terms[TERM_NICE] = 0 - (double) job->nice;
}

static void
add_up(const PriorityScale *scale, Priority *priority)
{
	const Placement *placement = priority->turn.placement;
	const QueuedJob *job = priority->job;
	double *terms = priority->terms;
	double sum = 0;

	terms[TERM_PARTITION] = placement->partition_term;
	terms[TERM_QOS] = placement->qos_term;
	terms[TERM_TRES] = placement->tres_term;
	for (Term term = 0; term < TERM_MANUAL; term++)
		sum += terms[term];
	priority->priority = priority->turn.priority = (int64) Max(1, Min(sum, PG_UINT32_MAX));

	/* squeue prints one priority for all of a job's partitions, and does not say whose it is. */
	if ((scale->policy->settings.flags & FLAG_INCR_ONLY) &&
		placement->partition_name == job->partitions)
		priority->turn.priority = Max(priority->priority, job->reported_priority);
	terms[TERM_MANUAL] = (double) (priority->turn.priority - priority->priority);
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

bool
job_is_eligible(const QueuedJob *job, Seconds as_of)
{
	return job->pending && !job->held && !job->dependent &&
		   (job->eligible == SECONDS_MAX || job->eligible <= as_of);
}

static bool
has_priority(const PriorityScale *scale, const QueuedJob *job)
{
	uint32 flags = scale->policy->settings.flags;

	if (!job->pending)
		return (flags & FLAG_CALCULATE_RUNNING) != 0;
	return job_is_eligible(job, scale->as_of) || (!job->held && (flags & FLAG_ACCRUE_ALWAYS));
}

static void
pass_priorities(const PriorityScale *scale, const QueuedJob *job,
				const AssociationFactors *association, PriorityCallback callback, void *arg)
{
	Priority priority;

	priority.job = job;
	priority.turn.submit = job->submit;
	priority.turn.job_id = job->id;
	priority.competes = job_is_eligible(job, scale->as_of);
	priority.basis = job->fixed_priority == NO_PRIORITY ? BASIS_SUM : BASIS_FIXED;
	if (!scale->policy->settings.multifactor)
		priority.basis = BASIS_ARRIVAL;
	if (priority.basis == BASIS_SUM)
		weigh_job(scale, &priority, association);
	else
		take_as_given(&priority);

	for (const Placement *placement = *job->placements; placement; placement = placement->next)
	{
		CHECK_FOR_INTERRUPTS();
		priority.turn.placement = placement;
		if (priority.basis == BASIS_SUM)
			add_up(scale, &priority);
		callback(&priority, arg);
	}
}

static int
node_of_job(Forest *forest, const QueuedJob *job, int user_slot)
{
	const char *partition = (*job->placements)->partition_name;

	if (user_slot == NO_SLOT)
		return forest_node_of_job(forest, job->account, job->user, partition);
	return forest_node_of(forest, ledger_narrow(forest->ledger, user_slot, partition));
}

/* In steps, so that the waits for each job's association overlap. */
void
job_priorities(PriorityScale *scale, const QueuedJob *jobs, int count, PriorityCallback callback,
			   void *arg)
{
	const QueuedJob *listed[MOST_JOBS_AT_ONCE];
	const char *accounts[MOST_JOBS_AT_ONCE];
	const char *users[MOST_JOBS_AT_ONCE];
	int slots[MOST_JOBS_AT_ONCE];
	int nodes[MOST_JOBS_AT_ONCE];
	int size = 0;

	Assert(count <= MOST_JOBS_AT_ONCE);
	for (const QueuedJob *job = jobs; job < jobs + count; job++)
	{
		if (!has_priority(scale, job))
			continue;
		if (*job->placements == NULL)
			*job->placements = placements_create(scale, job);
		accounts[size] = job->account;
		users[size] = job->user;
		listed[size++] = job;
	}
	if (size == 0)
		return;
	ledger_find_users(scale->forest->ledger, accounts, users, size, slots);
	for (int i = 0; i < size; i++)
	{
		nodes[i] = node_of_job(scale->forest, listed[i], slots[i]);
		__builtin_prefetch(&scale->associations[nodes[i]]);
	}
	for (int i = 0; i < size; i++)
		pass_priorities(scale, listed[i], &scale->associations[nodes[i]], callback, arg);
}

static void
keep_priority(const Priority *priority, void *arg)
{
	List **priorities = arg;

	*priorities =
		lappend(*priorities, memcpy(palloc(sizeof(Priority)), priority, sizeof(Priority)));
}

List *
priorities_of(PriorityScale *scale, List *jobs)
{
	List *priorities = NIL;
	ListCell *cell;

	foreach(cell, jobs)
		job_priorities(scale, lfirst(cell), 1, keep_priority, &priorities);
	return priorities;
}
