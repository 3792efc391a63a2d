/*
 * versus.h
 *	  The priorities of single jobs, and two of them side by side.
 */
#ifndef FAIRSHARE_VERSUS_H
#define FAIRSHARE_VERSUS_H

#include "pg/queue/queue.h"

/* The caller sets the first two. The rest costs a ranking, so it is made when first needed. */
typedef struct QueueRanking
{
	Site *site;
	Seconds as_of;
	PrioritySnapshot *priorities;
	SprioOverrides *overrides;
} QueueRanking;

extern void queue_ranking_prepare(QueueRanking *ranking);

/* The Priorities under which a job waits for its turn, best first. */
extern List *competing_priorities(QueueRanking *ranking, QueuedJob *job);

/* Two jobs in a partition where both wait, if there is one; else each where it stands best. */
typedef struct Comparison
{
	const Priority *job;
	const Priority *rival;
	const QueuedJob *not_competing; /* if one of them is not; the others are then NULL */
} Comparison;

extern Comparison compare_jobs(QueueRanking *ranking, QueuedJob *job, const char *rival_id);

#endif
