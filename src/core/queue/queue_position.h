/*
 * queue_position.h
 *	  The jobs that go before a job, and what puts them there.
 */
#ifndef FAIRSHARE_QUEUE_POSITION_H
#define FAIRSHARE_QUEUE_POSITION_H

#include "core/queue/priority.h"

/* In place of a term: the priorities are equal, and the earlier job goes first; or it is expedited.
 */
#define TERM_NONE TERM_COUNT
#define TERM_EXPEDITED (TERM_COUNT + 1)

/* The term in which "first" has its largest lead. */
extern Term leading_term(const Priority *first, const Priority *second);

static inline bool
share_partition(const Priority *a, const Priority *b)
{
	return a->turn.placement->line == b->turn.placement->line;
}

static inline int64
priority_tier(const Priority *priority)
{
	return priority->turn.placement->partition->tier;
}

/* Where a job stands, in the partition where it stands best. */
typedef struct Place
{
	const Priority *priority; /* NULL if it does not compete */
	int jobs_ahead;
	int in_higher_tiers; /* jobs that wait in partitions with a higher PriorityTier */
	Term term;			 /* the one in which most of the jobs ahead have their largest lead */
	double points;		 /* what those have in it, on average */
} Place;

/* Finds one job's place from the others' priorities, which are shown to it once, in any order. */
typedef struct Survey Survey;

extern Survey *survey_begin(List *priorities);
extern void survey_add(Survey *survey, const Priority *other);
extern Place survey_end(Survey *survey);

/* For all, by their "index". It sorts the priorities, and judges long lines by a sample. */
extern void places_of_all(List *priorities, Place *places);

#endif
