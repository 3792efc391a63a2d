/*
 * forecast_runs.h
 *	  What a forecast takes everyone to do, from nothing but what was known at its start.
 */
#ifndef FAIRSHARE_FORECAST_RUNS_H
#define FAIRSHARE_FORECAST_RUNS_H

#include "pg/answers/forecast_rates.h"
#include "pg/engine/usage.h"

typedef struct FutureRuns
{
	ImaginedRun *runs;
	int count;
	int capacity;
	int still_running; /* the jobs of the user who stops that still go on */
} FutureRuns;

/* The runs from as_of to "last", if "user" starts nothing new and all others go on. */
extern FutureRuns future_runs_imagine(Site *site, const ExpectedRates *rates, const char *user,
									  Seconds as_of, Seconds last);

extern void future_runs_add(FutureRuns *future, ImaginedRun run);

#endif
