/*
 * limit_check.c
 *	  Which limits apply to a pending job, and which of them it does not fit.
 */
#include "postgres.h"

#include <math.h>

#include "core/queue/limit.h"
#include "core/queue/priority.h"

bool
limit_counts_reservations(const LimitBook *book, const SlurmLimit *limit)
{
	return limit->kind != LIMIT_GRP_TRES_MINS || (book->policy->settings.enforce & ENFORCE_SAFE);
}

double
limit_headroom(const LimitBook *book, const SlurmLimit *limit)
{
	return limit->value - limit->used -
		   (limit_counts_reservations(book, limit) ? limit->running : 0);
}

bool
limit_admits(const LimitBook *book, const SlurmLimit *limit, double used, double running,
			 double asked)
{
	if (limit->kind == LIMIT_GRP_TRES_MINS && used >= limit->value)
		return false;
	return !limit_counts_reservations(book, limit) || used + running + asked <= limit->value;
}

/* Whether a QOS already sets the same limit on the same TRES. */
static bool
is_replaced(List *limits, const SlurmLimit *limit)
{
	ListCell *cell;

	foreach(cell, limits)
	{
		const SlurmLimit *earlier = lfirst(cell);

		if (earlier->qos && earlier->kind == limit->kind &&
			(limit->tres == NULL || strcmp(earlier->tres, limit->tres) == 0))
			return true;
	}
	return false;
}

static List *
append_unless_replaced(List *limits, List *more)
{
	ListCell *cell;

	foreach(cell, more)
		if (!is_replaced(limits, lfirst(cell)))
			limits = lappend(limits, lfirst(cell));
	return limits;
}

/* The first QOS that sets a limit wins over the second, and over every association. */
static List *
limits_of_job(LimitBook *book, const Run *request)
{
	const QosPolicy *own = policy_qos(book->policy, request->qos);
	const QosPolicy *partitions =
		policy_qos(book->policy, policy_partition(book->policy, request->partition)->qos);
	bool own_first = (own->flags & QOS_OVER_PART_QOS) != 0;
	const QosPolicy *order[] = {own_first ? own : partitions, own_first ? partitions : own};
	const Tree *tree = limit_book_tree(book);
	int node =
		forest_node_of_job(book->forest, request->account, request->user, request->partition);
	List *limits = NIL;

	for (size_t i = 0; i < lengthof(order); i++)
	{
		limits = append_unless_replaced(limits, limits_of_qos(book, order[i]));
		limits = append_unless_replaced(limits, limits_of_qos_user(book, order[i], request->user));
	}
	for (; node != NO_NODE; node = tree->nodes[node].parent)
		limits = append_unless_replaced(limits, limits_of_node(book, node));
	return limits;
}

/* A counter costs a pass over all runs, and most jobs are far from their limits. */
static bool
surely_fits(LimitBook *book, SlurmLimit *limit, double asked)
{
	if (book->billing_ceiling == NULL || limit->kind != LIMIT_GRP_TRES_MINS || limit->qos ||
		strcmp(limit->tres, "billing") != 0)
		return false;
	limit_measure_holdings(book, limit);
	return limit_admits(book, limit, whole_minutes(book->billing_ceiling[limit->node]) + 1,
						limit->running, asked);
}

/* Returns NULL if the job fits. */
static Obstacle *
check_limit(LimitBook *book, SlurmLimit *limit, const Run *request, double minutes)
{
	double factor;
	double asked = tres_count_of_run(book, request, limit->tres, &factor);
	Obstacle *obstacle;
	bool too_large;

	if (asked == 0)
		return NULL;
	if (limit_is_in_minutes(limit))
	{
		bool scaled = policy_qos(book->policy, request->qos)->flags & QOS_USAGE_FACTOR_SAFE;

		asked *= scaled ? floor(minutes * factor) : minutes;
	}

	too_large = !limit_admits(book, limit, 0, 0, asked);
	/* What is taken does not count against a job that will be charged nothing. */
	if (!too_large && limit_is_in_minutes(limit) && factor == 0)
		return NULL;
	if (surely_fits(book, limit, asked))
		return NULL;
	limit_measure(book, limit);
	if (limit_admits(book, limit, limit->used, limit->running, asked))
		return NULL;

	obstacle = palloc(sizeof(Obstacle));
	*obstacle = (Obstacle){limit, asked, too_large};
	return obstacle;
}

/* With the nodes of running jobs unknown, only Slurm's word shows that such a limit is reached. */
static bool
is_certain(const Obstacle *obstacle, const QueuedJob *job)
{
	return obstacle->too_large || !limit_counts_distinct_nodes(obstacle->limit) ||
		   (job->reason && strcmp(job->reason, limit_reason(obstacle->limit)) == 0);
}

List *
job_obstacles(LimitBook *book, const QueuedJob *job, const char *partition, const char *qos)
{
	Run request = {.account = job->account,
				   .user = job->user,
				   .partition = partition,
				   .qos = qos,
				   .alloc_tres = job->tres,
				   .billing = NAN,
				   .usage_factor = NAN};
	double minutes = time_limit_minutes(job, policy_partition(book->policy, partition));
	List *on_jobs = NIL;
	List *on_tres = NIL;
	ListCell *cell;

	if (!(book->policy->settings.enforce & ENFORCE_LIMITS))
		return NIL;

	foreach(cell, limits_of_job(book, &request))
	{
		Obstacle *obstacle = check_limit(book, lfirst(cell), &request, minutes);

		if (obstacle == NULL || !is_certain(obstacle, job))
			continue;
		if (obstacle->limit->tres)
			on_tres = lappend(on_tres, obstacle);
		else
			on_jobs = lappend(on_jobs, obstacle);
	}
	return list_concat(on_jobs, on_tres);
}
