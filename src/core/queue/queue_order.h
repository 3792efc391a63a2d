/*
 * queue_order.h
 *	  The order in which the scheduler takes jobs.
 */
#ifndef FAIRSHARE_QUEUE_ORDER_H
#define FAIRSHARE_QUEUE_ORDER_H

#include "nodes/pg_list.h"

#include "core/policy.h"

/* One partition and QOS of the jobs that share a QueuedJob.placements, and what they get there. */
typedef struct Placement
{
	struct Placement *next; /* of the same jobs */
	const char *partition_name;
	const char *qos_name;
	const PartitionPolicy *partition;
	int number; /* from 0, among all placements */
	int line;	/* from 0, and the same for all placements in one partition */

	double cpus;
	double nodes;
	double partition_term;
	double qos_term;
	double tres_term;
	const char *tres_terms; /* as sprio prints them */
} Placement;

/* All that decides when a job comes up in one of its placements. */
typedef struct Turn
{
	const Placement *placement;
	int64 priority; /* what the scheduler sorts by */
	Seconds submit;
	const char *job_id;
} Turn;

/* By number, and an array's tasks by theirs. */
extern int job_id_compare(const char *a, const char *b);

/* Negative if the scheduler takes "a" first. */
extern int turn_compare(const Turn *a, const Turn *b);

/* For a list of anything that begins with a Turn. */
extern void turns_sort(List *turns);

#endif
