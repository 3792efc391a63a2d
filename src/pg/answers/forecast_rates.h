/*
 * forecast_rates.h
 *	  The rate at which each association can be expected to go on using the cluster.
 */
#ifndef FAIRSHARE_FORECAST_RATES_H
#define FAIRSHARE_FORECAST_RATES_H

#include "pg/site/site.h"

#define WEEKS_OF_RECORD 26

typedef struct ExpectedRates
{
	const Tree *tree; /* in force at as_of */
	bool idle;		  /* no job at all is known from the last week */

	/* In billing units, with usage factors. An account's is what it adds to its children's. */
	double *of_node;
} ExpectedRates;

/* As if "user" had never run anything: the accounts above them lose their part too. */
extern ExpectedRates expected_rates_without(Site *site, const char *user, Seconds as_of);

#endif
