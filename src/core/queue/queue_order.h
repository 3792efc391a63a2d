/*
 * queue_order.h
 *	  The order in which the scheduler takes jobs.
 */
#ifndef FAIRSHARE_QUEUE_ORDER_H
#define FAIRSHARE_QUEUE_ORDER_H

#include "nodes/pg_list.h"

#include "core/policy.h"
#include "core/tres_vector.h"

/* One partition and QOS of the jobs that share a QueuedJob.placements. */
typedef struct Placement
{
	const char *partition_name;
	const char *qos_name;
	const PartitionPolicy *partition;
	const QosPolicy *qos;
	const TresVector *tres;
	int number; /* from 0, among all placements */
	int line;	/* from 0, and the same for all placements in one partition */
} Placement;

/* All that decides when a job comes up in one of its placements. */
typedef struct Turn
{
	const Placement *placement;
	int64 priority; /* what the scheduler sorts by */
	bool expedited;
	Seconds submit;
	const char *job_id;
} Turn;

/* The partition's PriorityTier. An expedited job is above every tier. */
static inline int64
turn_tier(const Turn *turn)
{
	return turn->expedited ? PG_INT64_MAX : turn->placement->partition->tier;
}

/* By number, and an array's tasks by theirs. */
extern int job_id_compare(const char *a, const char *b);

/* Negative if the scheduler takes "a" first. */
extern int turn_compare(const Turn *a, const Turn *b);

/* For a list of anything that begins with a Turn. */
extern void turns_sort(List *turns);

#endif
