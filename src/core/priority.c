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
	uint32 hash;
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
#define SH_STORE_HASH
#define SH_GET_HASH(map, request) ((request)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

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
	request_map_hash *requests;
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
		any_known |= policy->partitions[i].exists;
	for (int i = 0; i < policy->partition_count; i++)
	{
		const PartitionPolicy *partition = &policy->partitions[i];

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
	scale->requests = request_map_create(CurrentMemoryContext, 256, NULL);
	tres_parse(policy->settings.tres_weights, TRES_PRIORITY_WEIGHTS, &scale->tres_weights);

	scale_associations(scale, forest_tree_at(forest, as_of));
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
	request->printed = MemoryContextStrdup(scale->context, printed.data);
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

	request->key.tres = MemoryContextStrdup(scale->context, key.tres);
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
size_factor(const PriorityScale *scale, const QueuedJob *job, const Request *request)
{
	const Settings *settings = &scale->policy->settings;
	double size;

	if (scale->cpus == 0 || scale->nodes == 0)
		return 0;
	if (settings->flags & FLAG_SMALL_RELATIVE_TO_TIME)
		size = fraction(fmax(request->cpus, request->nodes * scale->cpus / scale->nodes),
						time_limit_minutes(job, request->key.partition)) /
			   scale->cpus;
	else
		size = (request->nodes / scale->nodes + request->cpus / scale->cpus) / 2;
	return clamp_factor(settings->favor_small ? 1 - size : size);
}

/* The terms that are the same in all of a job's partitions and QOS; the first partition sets them.
 */
static void
weigh_job(const PriorityScale *scale, Priority *priority, const Request *request)
{
	const QueuedJob *job = priority->job;
	double *terms = priority->terms;
	const int64 *weights = scale->policy->settings.weights;
	int index =
		forest_node_of_job(scale->forest, job->account, job->user, priority->partition_name);

	terms[TERM_AGE] = age_factor(scale, job);
	terms[TERM_ASSOC] =
		normalise(scale, FLAG_NO_NORMAL_ASSOC, (double) scale->associations[index].priority,
				  (double) scale->highest_association);
	terms[TERM_FAIRSHARE] = scale->associations[index].fairshare;
	terms[TERM_JOB_SIZE] = size_factor(scale, job, request);
	for (int term = TERM_AGE; term <= TERM_JOB_SIZE; term++)
		terms[term] *= (double) weights[term];
	terms[TERM_SITE] = (double) job->site;
	terms[TERM_NICE] = 0 - (double) job->nice;
}

static void
weigh_placement(const PriorityScale *scale, Priority *priority, const Request *request)
{
	const int64 *weights = scale->policy->settings.weights;
	const QosPolicy *qos = policy_qos(scale->policy, priority->qos_name);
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
set_priority(const PriorityScale *scale, Priority *priority, const Request *request)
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

	weigh_placement(scale, priority, request);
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

void
job_priorities(PriorityScale *scale, const QueuedJob *job, PriorityCallback callback, void *arg)
{
	Priority common = {.job = job, .competes = job_is_eligible(job, scale->as_of)};
	const char *partitions = job->partitions;

	if (!has_priority(scale, job))
		return;
	do
	{
		bool is_first = common.partition == NULL;
		const char *qos = job->qos;
		const Request *request;

		common.partition_name = next_name(&partitions);
		common.partition = policy_partition(scale->policy, common.partition_name);
		request = find_request(scale, job->tres, common.partition);
		if (is_first)
			weigh_job(scale, &common, request);
		do
		{
			Priority priority = common;

			CHECK_FOR_INTERRUPTS();
			priority.qos_name = next_name(&qos);
			set_priority(scale, &priority, request);
			callback(&priority, arg);
		} while (qos);
	} while (partitions);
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
		job_priorities(scale, lfirst(cell), keep_priority, &priorities);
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
	Seconds submit;
	Priority *priority;
} SortItem;

static inline int
compare_items(const SortItem *a, const SortItem *b)
{
	if (a->key != b->key)
		return a->key > b->key ? -1 : 1;
	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	return priority_compare(a->priority, b->priority);
}

#define ST_SORT sort_items
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE(a, b) compare_items(a, b)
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
		items[i].submit = priority->job->submit;
		items[i].priority = priority;
	}
	sort_items(items, count);
	for (int i = 0; i < count; i++)
		lfirst(list_nth_cell(priorities, i)) = items[i].priority;
	pfree(items);
}
