/*
 * run_charges.h
 *	  What single runs were charged, and what is left of it at one time.
 */
#ifndef FAIRSHARE_RUN_CHARGES_H
#define FAIRSHARE_RUN_CHARGES_H

#include "core/run.h"
#include "pg/site/site.h"

typedef struct Valuer Valuer;

typedef struct RunValue
{
	int node;		/* in valuer_tree() */
	double rate;	/* at its start, without the factor */
	double factor;	/* at its start */
	double charged; /* billing-seconds up to as_of, before any decay or reset */
	LongDouble remains;
} RunValue;

/*
 * With "remains", where there are balances, it takes one pass over all runs and its tree has usage:
 * what a node's runs leave unexplained of that is a balance. Without, it reads no run and
 * RunValue.remains is NaN.
 */
extern Valuer *valuer_create(Site *site, Seconds as_of, bool remains);
extern Tree *valuer_tree(const Valuer *valuer);
extern RunValue valuer_value(Valuer *valuer, const Run *run);

/* The time of the last balance that replaced the node's usage, or SECONDS_MIN. */
extern Seconds valuer_balance_time(Valuer *valuer, int node);

#endif
