/*
 * limit_usage.c
 *	  The limits of a cluster at one time, and how much of each is taken.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/queue/limit.h"
#include "core/queue/priority.h"
#include "core/usage/billing.h"

typedef int (*JobOrder)(const void *a, const void *b);

static int
compare_nodes(const void *a, const void *b)
{
	return (*(RunningJob *const *) a)->node - (*(RunningJob *const *) b)->node;
}

static int
compare_users(const void *a, const void *b)
{
	return strcmp((*(RunningJob *const *) a)->run.user, (*(RunningJob *const *) b)->run.user);
}

static RunningJob **
sorted_jobs(List *jobs, JobOrder order)
{
	RunningJob **sorted = palloc(list_length(jobs) * sizeof(RunningJob *));

	for (int i = 0; i < list_length(jobs); i++)
		sorted[i] = list_nth(jobs, i);
	qsort(sorted, list_length(jobs), sizeof(RunningJob *), order);
	return sorted;
}

/* The first of the sorted jobs that is not before "key"; with "past", the first after it. */
static RunningJob **
search_jobs(const LimitBook *book, RunningJob **jobs, JobOrder order, RunningJob key, bool past)
{
	const RunningJob *pointer = &key;
	int low = 0;
	int high = list_length(book->running);

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (order(&jobs[middle], &pointer) < (past ? 1 : 0))
			low = middle + 1;
		else
			high = middle;
	}
	return &jobs[low];
}

RunningJob **
running_jobs_of_user(const LimitBook *book, const char *user, int *count)
{
	RunningJob key = {.run.user = user};
	RunningJob **first = search_jobs(book, book->by_user, compare_users, key, false);

	*count = (int) (search_jobs(book, book->by_user, compare_users, key, true) - first);
	return first;
}

/* The nodes below a node follow it, so their jobs are adjacent too. */
static RunningJob **
running_jobs_below(const LimitBook *book, int node, int *count)
{
	RunningJob from = {.node = node};
	RunningJob until = {.node = limit_book_tree(book)->nodes[node].end};
	RunningJob **first = search_jobs(book, book->by_node, compare_nodes, from, false);

	*count = (int) (search_jobs(book, book->by_node, compare_nodes, until, false) - first);
	return first;
}

const Tree *
limit_book_tree(const LimitBook *book)
{
	return forest_tree_at(book->forest, book->as_of);
}

void
limit_book_open(LimitBook *book)
{
	int node_count = limit_book_tree(book)->count;
	ListCell *cell;

	book->policy = eras_policy_at(book->eras, book->as_of);
	book->tick = eras_last_tick(book->eras, book->as_of);
	book->context = CurrentMemoryContext;
	book->node_limits = palloc0(node_count * sizeof(List *));
	book->qos_limits = palloc0(book->policy->qos_count * sizeof(List *));
	book->user_limits = palloc0(book->policy->qos_count * sizeof(List *));

	foreach(cell, book->running)
	{
		RunningJob *job = lfirst(cell);

		job->node =
			forest_node_of_job(book->forest, job->run.account, job->run.user, job->run.partition);
	}
	book->by_node = sorted_jobs(book->running, compare_nodes);
	book->by_user = sorted_jobs(book->running, compare_users);
}

static bool
is_per_user(LimitKind kind)
{
	return kind == LIMIT_MAX_JOBS || kind == LIMIT_MAX_TRES_PER_USER;
}

/* A user takes MaxJobs from the nearest account that sets it. Grp limits are not inherited. */
static List *
append_node_limits(List *limits, const Tree *tree, int index, LimitKind kind)
{
	const TreeNode *node = &tree->nodes[index];
	SlurmLimit model = {.kind = kind, .node = index, .user = node->user};
	int count = list_length(limits);

	if (is_per_user(kind) && node->user == NULL)
		return limits;
	for (;;)
	{
		if (node->policy)
			limits = limit_parse(limits, node->policy->limits[kind], model);
		if (!is_per_user(kind) || list_length(limits) > count || node->parent == NO_NODE)
			return limits;
		node = &tree->nodes[node->parent];
	}
}

List *
limits_of_node(LimitBook *book, int node)
{
	if (book->node_limits[node] == NIL)
	{
		const Tree *tree = limit_book_tree(book);
		MemoryContext old = MemoryContextSwitchTo(book->context);
		List *limits = NIL;

		for (LimitKind kind = 0; kind < LIMIT_COUNT; kind++)
			limits = append_node_limits(limits, tree, node, kind);
		MemoryContextSwitchTo(old);
		book->node_limits[node] = limits;
	}
	return book->node_limits[node];
}

static List *
cached_qos_limits(LimitBook *book, List **cache, const QosPolicy *qos, const char *user)
{
	List **limits = &cache[qos->number];

	if (*limits == NIL)
	{
		MemoryContext old = MemoryContextSwitchTo(book->context);

		for (LimitKind kind = 0; kind < LIMIT_COUNT; kind++)
			if (is_per_user(kind) == (user != NULL))
				*limits = limit_parse(
					*limits, qos->limits[kind],
					(SlurmLimit){.kind = kind, .node = NO_NODE, .qos = qos, .user = user});
		MemoryContextSwitchTo(old);
	}
	return *limits;
}

List *
limits_of_qos(LimitBook *book, const QosPolicy *qos)
{
	return cached_qos_limits(book, book->qos_limits, qos, NULL);
}

List *
limits_of_qos_user(LimitBook *book, const QosPolicy *qos, const char *user)
{
	if (user == NULL)
		return NIL;
	if (book->user == NULL || strcmp(book->user, user) != 0)
	{
		book->user = MemoryContextStrdup(book->context, user);
		memset(book->user_limits, 0, book->policy->qos_count * sizeof(List *));
	}
	return cached_qos_limits(book, book->user_limits, qos, book->user);
}

double
tres_count_of_run(const LimitBook *book, const Run *run, const char *tres, double *factor)
{
	Measure measure = {.tres = tres};

	*factor = 1;
	return tres ? run_rate(run, book->policy, &measure, factor) : 1;
}

static bool
counts_toward(const Policy *policy, const Run *run, const QosPolicy *qos)
{
	return policy_qos(policy, run->qos) == qos ||
		   policy_qos(policy, policy_partition(policy, run->partition)->qos) == qos;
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
compare_holdings(const void *a, const void *b)
{
	return running_job_compare(((const Holding *) a)->job, ((const Holding *) b)->job);
}

static void
find_holdings(const LimitBook *book, SlurmLimit *limit)
{
	int count = list_length(book->running);
	RunningJob **jobs = book->by_node;

	if (limit->node != NO_NODE)
		jobs = running_jobs_below(book, limit->node, &count);
	else if (limit->user)
		jobs = running_jobs_of_user(book, limit->user, &count);

	limit->holdings = MemoryContextAlloc(book->context, count * sizeof(Holding));
	for (int i = 0; i < count; i++)
	{
		Holding holding = {.job = jobs[i]};

		CHECK_FOR_INTERRUPTS();
		if (limit->qos && !counts_toward(book->policy, &jobs[i]->run, limit->qos))
			continue;
		holding.count = tres_count_of_run(book, &jobs[i]->run, limit->tres, &holding.factor);
		if (holding.count > 0)
			limit->holdings[limit->holding_count++] = holding;
	}
	qsort(limit->holdings, limit->holding_count, sizeof(Holding), compare_holdings);
}

double
limit_reserved_seconds(const SlurmLimit *limit, Seconds tick)
{
	double sum = 0;

	for (int i = 0; i < limit->holding_count; i++)
	{
		const Holding *holding = &limit->holdings[i];
		const RunningJob *job = holding->job;
		double end = job->deadline < SECONDS_MAX
						 ? (double) job->deadline
						 : (double) job->run.start + UNLIMITED_MINUTES * SECS_PER_MINUTE;

		sum += holding->count * holding->factor * fmax(0, end - (double) Max(tick, job->run.start));
	}
	return sum;
}

/* The margin keeps a sum that is a whole number on paper from falling to the one below. */
double
whole_minutes(double seconds)
{
	return floor(seconds / SECS_PER_MINUTE + 1e-6);
}

void
limit_measure_holdings(LimitBook *book, SlurmLimit *limit)
{
	if (limit->holdings)
		return;
	find_holdings(book, limit);
	if (limit_is_in_minutes(limit))
		limit->running = whole_minutes(limit_reserved_seconds(limit, book->tick));
	else
		for (int i = 0; i < limit->holding_count; i++)
			limit->used += limit->holdings[i].count;
}

void
limit_measure(LimitBook *book, SlurmLimit *limit)
{
	int64 cluster_nodes = book->policy->settings.cluster_nodes;

	if (limit->measured)
		return;
	limit->measured = true;
	/* Slurm counts minutes only where it enforces limits. */
	if (limit_is_in_minutes(limit) && !(book->policy->settings.enforce & ENFORCE_LIMITS))
		return;
	limit_measure_holdings(book, limit);

	if (limit->kind == LIMIT_GRP_TRES_MINS)
	{
		MemoryContext old = MemoryContextSwitchTo(book->context);
		const double *counter =
			book->counter(limit->tres, limit->qos ? limit->qos->name : NULL, book->counter_arg);

		MemoryContextSwitchTo(old);
		limit->used_seconds = counter[limit->qos ? 0 : limit->node];
		limit->used = whole_minutes(limit->used_seconds);
	}
	else if (limit_counts_distinct_nodes(limit) && cluster_nodes > 0)
		limit->used = fmin(limit->used, (double) cluster_nodes);
}
