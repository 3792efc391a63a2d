/*
 * pace.h
 *	  How fast each association has been using the cluster: lately, and usually.
 */
#ifndef FAIRSHARE_PACE_H
#define FAIRSHARE_PACE_H

#include "pg/site.h"

/* The usual rate is that of the median week among so many. */
#define USUAL_WEEKS 26

/* In billing units, with usage factors. An account's is what it adds to those of its children. */
typedef struct Pace
{
	double recent; /* the average of the last week */
	double usual;
} Pace;

typedef struct Paces
{
	const Tree *tree; /* in force at as_of */
	Pace *of_node;
	bool idle; /* no job at all is known from the last week */
} Paces;

/* As if "user" had never run anything: the accounts above them lose their part too. */
extern Paces paces_without(Site *site, const char *user, Seconds as_of);

#endif
