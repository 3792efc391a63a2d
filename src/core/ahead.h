/*
 * ahead.h
 *	  The jobs that go before a job, and what puts them there.
 */
#ifndef FAIRSHARE_AHEAD_H
#define FAIRSHARE_AHEAD_H

#include "core/priority.h"

/* In place of a term: the priorities are equal, and the earlier job goes first. */
#define TERM_NONE TERM_COUNT

/* The term in which "first" has its largest lead. */
extern Term leading_term(const Priority *first, const Priority *second);

/* The competing jobs of one partition. */
typedef struct Line
{
	const char *partition;
	List *priorities;
} Line;

/* Puts a job at the end of its partition's line, which is made if the list lacks it. */
extern const Line *line_join(List **lines, const Priority *priority);

/* Where a job stands, in the partition where it stands best. */
typedef struct Place
{
	const Priority *priority; /* NULL if it does not compete */
	int jobs_ahead;
	int in_higher_tiers; /* jobs that wait in partitions with a higher PriorityTier */
	Term term;			 /* the one in which most of the jobs ahead have their largest lead */
	double points;		 /* what those have in it, on average */
} Place;

/* For one job, without sorting. */
extern Place place_of_job(List *priorities, const QueuedJob *job);

/* For all, by their "index". It sorts the priorities, and judges long lines by a sample. */
extern void places_of_all(List *priorities, Place *places);

#endif
