/*
 * run_charges.h
 *	  What single runs were charged, and what is left of it at one time.
 */
#ifndef FAIRSHARE_RUN_CHARGES_H
#define FAIRSHARE_RUN_CHARGES_H

#include "core/run.h"
#include "pg/site/site.h"

typedef struct RunCharges RunCharges;

typedef struct RunValue
{
	int node;		/* in run_charges_tree() */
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
extern RunCharges *run_charges_create(Site *site, Seconds as_of, bool remains);
extern Tree *run_charges_tree(const RunCharges *run_charges);
extern RunValue run_charges_of(RunCharges *run_charges, const Run *run);

/* The time of the last balance that replaced the node's usage, or SECONDS_MIN. */
extern Seconds run_charges_balance_time(RunCharges *run_charges, int node);

#endif
