/*
 * priority.c
 *	  Slurm's multifactor priority, and the order in which the scheduler takes jobs.
 *
 *		priority = sum of weight * factor  +  TRES terms  +  site  -  nice
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "core/priority.h"
#include "core/tres.h"

/* What a TRES list amounts to in a partition. Most jobs of a queue ask for the same few things. */
typedef struct RequestKey
{
	const char *tres;
	const PartitionPolicy *partition;
} RequestKey;

typedef struct Request
{
	RequestKey key;
	char status;
	double cpus;
	double nodes;
	double term;
	const char *printed;
} Request;

#define SH_PREFIX request_map
#define SH_ELEMENT_TYPE Request
#define SH_KEY_TYPE RequestKey
#define SH_KEY key
#define SH_HASH_KEY(map, key)                                                                      \
	hash_combine(hash_bytes((const unsigned char *) (key).tres, (int) strlen((key).tres)),         \
				 murmurhash32((uint32) (uintptr_t) (key).partition))
#define SH_EQUAL(map, a, b) ((a).partition == (b).partition && strcmp((a).tres, (b).tres) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct PriorityScale
{
	Forest *forest;
	const Tree *tree;
	const Policy *policy;
	Seconds as_of;
	Seconds tick;

	int64 *association_priorities; /* by node, after inheritance */
	int64 highest_association;
	int64 highest_partition;
	int64 highest_qos;
	double cpus;
	double nodes;

	TresList tres_weights;
	request_map_hash *requests;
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
scale_associations(PriorityScale *scale)
{
	int64 *priorities = palloc0(scale->tree->count * sizeof(int64));

	for (int i = 0; i < scale->tree->count; i++)
	{
		const TreeNode *node = &scale->tree->nodes[i];

		if (node->policy && node->policy->priority >= 0)
			priorities[i] = node->policy->priority;
		else if (node->parent != NO_NODE)
			priorities[i] = priorities[node->parent];
		scale->highest_association = Max(scale->highest_association, priorities[i]);
	}
	scale->association_priorities = priorities;
}

/* Where the cluster's size is unknown, the largest partition stands in for it. */
static void
scale_partitions(PriorityScale *scale)
{
	const Policy *policy = scale->policy;
	TresList total;

	for (int i = 0; i < policy->partition_count; i++)
	{
		const PartitionPolicy *partition = &policy->partitions[i];

		/* Without any known partition, all have the default factor, which is then the highest. */
		if (!partition->exists && policy->partition_count > 1)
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
	scale->tree = forest_tree_at(forest, as_of);
	scale->policy = policy;
	scale->as_of = as_of;
	scale->tick = eras_last_tick(eras, as_of);
	scale->requests = request_map_create(CurrentMemoryContext, 256, NULL);
	tres_parse(policy->settings.tres_weights, TRES_PRIORITY_WEIGHTS, &scale->tres_weights);

	scale_associations(scale);
	scale_partitions(scale);
	for (int i = 0; i < policy->qos_count; i++)
		if (policy->qos[i].exists)
			scale->highest_qos = Max(scale->highest_qos, policy->qos[i].priority);
	return scale;
}

static void
weigh_tres(const PriorityScale *scale, const TresList *asked, Request *request)
{
	TresList total;
	StringInfoData printed;

	tres_parse(request->key.partition->total_tres, TRES_COUNTS, &total);
	initStringInfo(&printed);
	for (int i = 0; i < asked->count; i++)
	{
		const Tres *tres = &asked->items[i];
		const Tres *weight = tres_find(&scale->tres_weights, tres->name, tres->length);
		const Tres *whole = tres_find(&total, tres->name, tres->length);
		double term;

		if (weight == NULL)
			continue;
		term = weight->value *
			   normalise(scale, FLAG_NO_NORMAL_TRES, tres->value, whole ? whole->value : 0);
		if (term != 0)
			appendStringInfo(&printed, "%s%.*s=%.0f", printed.len > 0 ? "," : "", tres->length,
							 tres->name, term);
		request->term += term;
	}
	request->printed = pstrdup(printed.data);
	pfree(printed.data);
}

static const Request *
find_request(PriorityScale *scale, const char *tres, const PartitionPolicy *partition)
{
	RequestKey key = {tres ? tres : "", partition};
	bool found;
	Request *request = request_map_insert(scale->requests, key, &found);
	TresList asked;

	if (found)
		return request;

	tres_parse(tres, TRES_COUNTS, &asked);
	request->cpus = tres_count(&asked, "cpu");
	request->nodes = fmax(tres_count(&asked, "node"), 1);
	request->term = 0;
	request->printed = "";
	if (scale->tres_weights.count > 0)
		weigh_tres(scale, &asked, request);
	return request;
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
size_factor(PriorityScale *scale, const QueuedJob *job, const PartitionPolicy *partition)
{
	const Settings *settings = &scale->policy->settings;
	const Request *request = find_request(scale, job->tres, partition);
	double size;

	if (scale->cpus == 0 || scale->nodes == 0)
		return 0;
	if (settings->flags & FLAG_SMALL_RELATIVE_TO_TIME)
		size = fraction(fmax(request->cpus, request->nodes * scale->cpus / scale->nodes),
						time_limit_minutes(job, partition)) /
			   scale->cpus;
	else
		size = (request->nodes / scale->nodes + request->cpus / scale->cpus) / 2;
	return clamp_factor(settings->favor_small ? 1 - size : size);
}

/* The terms that are the same in all of a job's partitions and QOS; the first partition sets them.
 */
static void
weigh_job(PriorityScale *scale, const QueuedJob *job, const char *partition, double *terms)
{
	const int64 *weights = scale->policy->settings.weights;
	int index = forest_node_of_job(scale->forest, job->account, job->user, partition);
	double fairshare = scale->tree->nodes[index].fairshare;

	terms[TERM_AGE] = age_factor(scale, job);
	terms[TERM_ASSOC] =
		normalise(scale, FLAG_NO_NORMAL_ASSOC, (double) scale->association_priorities[index],
				  (double) scale->highest_association);
	terms[TERM_FAIRSHARE] = isnan(fairshare) ? 0 : fairshare;
	terms[TERM_JOB_SIZE] = size_factor(scale, job, policy_partition(scale->policy, partition));
	for (int term = TERM_AGE; term <= TERM_JOB_SIZE; term++)
		terms[term] *= (double) weights[term];
	terms[TERM_SITE] = (double) job->site;
	terms[TERM_NICE] = (double) -job->nice;
}

static void
weigh_placement(PriorityScale *scale, Priority *priority)
{
	const int64 *weights = scale->policy->settings.weights;
	const QosPolicy *qos = policy_qos(scale->policy, priority->qos_name);
	const Request *request = find_request(scale, priority->job->tres, priority->partition);
	double sum = 0;

	priority->terms[TERM_PARTITION] =
		(double) weights[WEIGHT_PARTITION] * normalise(scale, FLAG_NO_NORMAL_PART,
													   (double) priority->partition->job_factor,
													   (double) scale->highest_partition);
	priority->terms[TERM_QOS] =
		(double) weights[WEIGHT_QOS] *
		normalise(scale, FLAG_NO_NORMAL_QOS, (double) qos->priority, (double) scale->highest_qos);
	priority->terms[TERM_TRES] = request->term;
	priority->tres_terms = request->printed;

	for (int term = 0; term < TERM_COUNT; term++)
		sum += priority->terms[term];
	priority->priority = (int64) Max(1, Min(sum, PG_UINT32_MAX));
}

static void
set_priority(PriorityScale *scale, Priority *priority)
{
	const Settings *settings = &scale->policy->settings;
	const QueuedJob *job = priority->job;

	if (job->fixed_priority != NO_PRIORITY || !settings->multifactor)
	{
		/* priority/basic counts down from job to job, as the order of submission does. */
		int64 given = settings->multifactor ? job->fixed_priority : job->reported_priority;

		memset(priority->terms, 0, sizeof(priority->terms));
		priority->tres_terms = "";
		priority->priority = priority->queue_priority = Max(1, given);
		priority->terms[TERM_MANUAL] = (double) priority->priority;
		return;
	}

	weigh_placement(scale, priority);
	priority->queue_priority = priority->priority;
	/* squeue prints one priority for all of a job's partitions, and does not say whose it is. */
	if ((settings->flags & FLAG_INCR_ONLY) && priority->partition_name == job->partitions)
		priority->queue_priority = Max(priority->priority, job->reported_priority);
	priority->terms[TERM_MANUAL] = (double) (priority->queue_priority - priority->priority);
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

List *
name_list(const char *names)
{
	List *list = NIL;
	const char *comma;

	while (names && (comma = strchr(names, ',')) != NULL)
	{
		list = lappend(list, pnstrdup(names, comma - names));
		names = comma + 1;
	}
	return lappend(list, unconstify(char *, names));
}

List *
priority_append(List *priorities, PriorityScale *scale, const QueuedJob *job)
{
	Priority common = {.job = job, .competes = job_is_eligible(job, scale->as_of)};
	List *partitions;
	List *qos_names;
	ListCell *partition;
	ListCell *qos;

	if (!has_priority(scale, job))
		return priorities;

	partitions = name_list(job->partitions);
	qos_names = name_list(job->qos);
	weigh_job(scale, job, linitial(partitions), common.terms);
	foreach(partition, partitions)
		foreach(qos, qos_names)
		{
			Priority *priority = palloc(sizeof(Priority));

			CHECK_FOR_INTERRUPTS();
			*priority = common;
			priority->partition_name = lfirst(partition);
			priority->qos_name = lfirst(qos);
			priority->partition = policy_partition(scale->policy, priority->partition_name);
			set_priority(scale, priority);
			priorities = lappend(priorities, priority);
		}
	list_free(partitions);
	list_free(qos_names);
	return priorities;
}

int
job_id_compare(const char *a, const char *b)
{
	size_t a_digits = strspn(a, "0123456789");
	size_t b_digits = strspn(b, "0123456789");
	int order = a_digits == b_digits ? strncmp(a, b, a_digits) : (int) a_digits - (int) b_digits;

	if (order == 0)
		order = (int) strlen(a) - (int) strlen(b);
	return order != 0 ? order : strcmp(a, b);
}

int
priority_compare(const Priority *a, const Priority *b)
{
	if (a->partition->tier != b->partition->tier)
		return a->partition->tier > b->partition->tier ? -1 : 1;
	if (a->queue_priority != b->queue_priority)
		return a->queue_priority > b->queue_priority ? -1 : 1;
	if (a->job->submit != b->job->submit)
		return a->job->submit < b->job->submit ? -1 : 1;
	if (a->job != b->job)
		return job_id_compare(a->job->id, b->job->id);
	if (a->partition != b->partition)
		return a->partition < b->partition ? -1 : 1;
	return a->qos_name && b->qos_name ? strcmp(a->qos_name, b->qos_name) : 0;
}

/* Carries the leading keys, so that most comparisons follow no pointer. */
typedef struct SortItem
{
	uint64 key;
	Priority *priority;
} SortItem;

#define ST_SORT sort_items
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE(a, b)                                                                           \
	((a)->key > (b)->key   ? -1                                                                    \
	 : (a)->key < (b)->key ? 1                                                                     \
						   : priority_compare((a)->priority, (b)->priority))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
priority_sort(List *priorities)
{
	int count = list_length(priorities);
	SortItem *items = palloc(count * sizeof(SortItem));

	for (int i = 0; i < count; i++)
	{
		Priority *priority = list_nth(priorities, i);

		items[i].key = (uint64) priority->partition->tier << 32 | (uint32) priority->queue_priority;
		items[i].priority = priority;
	}
	sort_items(items, count);
	for (int i = 0; i < count; i++)
		lfirst(list_nth_cell(priorities, i)) = items[i].priority;
	pfree(items);
}
