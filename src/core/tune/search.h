/*
 * search.h
 *	  Seeks the lowest value of a costly, noisy function of a few settings.
 */
#ifndef FAIRSHARE_SEARCH_H
#define FAIRSHARE_SEARCH_H

#define MOST_SETTINGS 16

/* For each setting, the number of one of its choices. */
typedef struct Choices
{
	int of[MOST_SETTINGS];
} Choices;

typedef struct SearchAxis
{
	int count;		 /* of choices */
	bool is_ordered; /* neighbouring choices act alike */
} SearchAxis;

typedef struct Search Search;

/* "budget" is the most values that will be told. The same arguments give the same search. */
extern Search *search_create(int axis_count, const SearchAxis *axes, int budget);

/* The most promising choices that have not been told. Returns false if none are left. */
extern bool search_next(Search *search, Choices *next);
extern void search_tell(Search *search, const Choices *choices, double value);

#endif
