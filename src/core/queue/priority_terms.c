/*
 * priority_terms.c
 *	  The formula of Slurm's multifactor priority.
 *
 *		priority = sum of weight * factor  +  TRES terms  +  site  -  nice
 */
#include "postgres.h"

#include <math.h>

#include "core/queue/cluster_total.h"
#include "core/queue/priority_terms.h"
#include "core/tres.h"

typedef struct TresWeight
{
	int tres;
	double weight;
} TresWeight;

struct PriorityScale
{
	const Policy *policy;
	TresNames *names;

	int64 *association_priorities; /* by node, after inheritance */
	int64 highest_association;
	int64 highest_partition;
	int64 highest_qos;
	double cpus;
	double nodes;

	int weight_count;
	TresWeight weights[TRES_MAX]; /* PriorityWeightTRES */
};

static double
fraction(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

/* "raw_flag" is the NO_NORMAL flag that leaves the value as it is. */
static double
normalise(const PriorityScale *scale, uint32 raw_flag, double value, double highest)
{
	return scale->policy->settings.flags & raw_flag ? value : fraction(value, highest);
}

static void
scale_associations(PriorityScale *scale, const Tree *tree)
{
	int64 *priorities = palloc0(tree->count * sizeof(int64));

	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];

		if (node->policy && node->policy->priority >= 0)
			priorities[i] = node->policy->priority;
		else if (node->parent != NO_NODE)
			priorities[i] = priorities[node->parent];
		scale->highest_association = Max(scale->highest_association, priorities[i]);
	}
	scale->association_priorities = priorities;
}

static void
scale_partitions(PriorityScale *scale)
{
	const Policy *policy = scale->policy;
	bool any_known = false;

	for (int i = 0; i < policy->partition_count; i++)
		any_known |= policy_partition_at(policy, i)->exists;
	/* If none is known, the default factor counts among the highest. */
	for (int i = 0; i < policy->partition_count; i++)
		if (policy_partition_at(policy, i)->exists || !any_known)
			scale->highest_partition =
				Max(scale->highest_partition, policy_partition_at(policy, i)->job_factor);
}

PriorityScale *
priority_scale_create(const Policy *policy, const Tree *tree, TresNames *names)
{
	PriorityScale *scale = palloc0(sizeof(PriorityScale));
	TresList weights;

	scale->policy = policy;
	scale->names = names;
	scale->cpus = cluster_total(policy, names, TRES_CPU);
	scale->nodes = cluster_total(policy, names, TRES_NODE);
	scale_associations(scale, tree);
	scale_partitions(scale);
	for (int i = 0; i < policy->qos_count; i++)
		if (policy_qos_at(policy, i)->exists)
			scale->highest_qos = Max(scale->highest_qos, policy_qos_at(policy, i)->priority);

	tres_parse(policy->settings.tres_weights, TRES_PRIORITY_WEIGHTS, &weights);
	for (const Tres *tres = weights.items; tres < weights.items + weights.count; tres++)
		scale->weights[scale->weight_count++] =
			(TresWeight){tres_number(names, tres->name, tres->length), tres->value};
	return scale;
}

double
time_limit_minutes(Seconds time_limit, const PartitionPolicy *partition)
{
	Seconds limit = time_limit < SECONDS_MAX ? time_limit : partition->max_time;

	return limit < SECONDS_MAX ? ceil((double) limit / SECS_PER_MINUTE) : UNLIMITED_MINUTES;
}

static double
size_factor(const PriorityScale *scale, const PriorityRequest *request)
{
	const Settings *settings = &scale->policy->settings;
	const PartitionPolicy *partition =
		request->first_partition ? request->first_partition : request->partition;
	double cpus = tres_at(request->tres, TRES_CPU);
	double nodes = Max(tres_at(request->tres, TRES_NODE), 1);
	double size;

	if (scale->cpus == 0 || scale->nodes == 0)
		return 0;
	/* Slurm counts all CPUs of the nodes that it would give. These are taken to be average ones. */
	if (partition_is_exclusive(partition))
	{
		const TresVector *total = tres_vector(scale->names, partition->total_tres);

		cpus = fmax(cpus, nodes * fraction(tres_at(total, TRES_CPU), tres_at(total, TRES_NODE)));
	}
	if (settings->flags & FLAG_SMALL_RELATIVE_TO_TIME)
		size = fraction(fmax(cpus, nodes * scale->cpus / scale->nodes),
						time_limit_minutes(request->time_limit, partition)) /
			   scale->cpus;
	else
		size = (nodes / scale->nodes + cpus / scale->cpus) / 2;
	if (settings->favor_small)
		size = 1 - size;
	return Max(0, Min(size, 1));
}

static double
weigh_tres(const PriorityScale *scale, const TresWeight *weight, const TresVector *total,
		   double count)
{
	return weight->weight *
		   normalise(scale, FLAG_NO_NORMAL_TRES, count, tres_at(total, weight->tres));
}

double
priority_tres_term(const PriorityScale *scale, const PartitionPolicy *partition, int tres,
				   double count)
{
	for (int i = 0; i < scale->weight_count; i++)
		if (scale->weights[i].tres == tres)
			return weigh_tres(scale, &scale->weights[i],
							  tres_vector(scale->names, partition->total_tres), count);
	return 0;
}

static double
sum_of_tres_terms(const PriorityScale *scale, const PriorityRequest *request)
{
	const TresVector *total;
	double sum = 0;

	if (scale->weight_count == 0)
		return 0;
	total = tres_vector(scale->names, request->partition->total_tres);
	for (int i = 0; i < scale->weight_count; i++)
		sum += weigh_tres(scale, &scale->weights[i], total,
						  tres_at(request->tres, scale->weights[i].tres));
	return sum;
}

void
priority_fixed_terms(const PriorityScale *scale, const PriorityRequest *request, double *terms)
{
	const int64 *weights = scale->policy->settings.weights;

	terms[TERM_AGE] = terms[TERM_FAIRSHARE] = terms[TERM_MANUAL] = 0;
	terms[TERM_ASSOC] = normalise(scale, FLAG_NO_NORMAL_ASSOC,
								  (double) scale->association_priorities[request->node],
								  (double) scale->highest_association);
	terms[TERM_JOB_SIZE] = size_factor(scale, request);
	terms[TERM_PARTITION] =
		normalise(scale, FLAG_NO_NORMAL_PART, (double) request->partition->job_factor,
				  (double) scale->highest_partition);
	terms[TERM_QOS] = normalise(scale, FLAG_NO_NORMAL_QOS, (double) request->qos->priority,
								(double) scale->highest_qos);
	for (Weight weight = 0; weight < WEIGHT_COUNT; weight++)
		terms[weight] *= (double) weights[weight];
	terms[TERM_TRES] = sum_of_tres_terms(scale, request);
	terms[TERM_SITE] = (double) request->site;
	terms[TERM_NICE] = 0 - (double) request->nice;
}
