/*
 * forecast_runs.h
 *	  What a forecast takes everyone to do, from nothing but what was known at its start.
 */
#ifndef FAIRSHARE_FORECAST_RUNS_H
#define FAIRSHARE_FORECAST_RUNS_H

#include "pg/answers/forecast_rates.h"
#include "pg/engine/usage.h"

typedef struct Outlook
{
	ImaginedRun *runs;
	int count;
	int capacity;
	int own_running; /* the jobs of the user who stops that still go on */
} Outlook;

/* The runs from as_of to "last", if "user" starts nothing new and all others go on. */
extern Outlook outlook_imagine(Site *site, const Paces *paces, const char *user, Seconds as_of,
							   Seconds last);

extern void outlook_add(Outlook *outlook, ImaginedRun run);

#endif
