/*
 * start_estimate.h
 *	  When the waiting jobs may start, from replays of several possible futures.
 */
#ifndef FAIRSHARE_START_ESTIMATE_H
#define FAIRSHARE_START_ESTIMATE_H

#include "core/replay/replay.h"

/* How far ahead the futures reach, and how far back the jobs from which they are made. */
#define ESTIMATE_HORIZON ((Seconds) 30 * SECS_PER_DAY)
#define ESTIMATE_HISTORY ((Seconds) 14 * SECS_PER_DAY)

/* Each is SECONDS_MAX if it lies beyond the horizon, or the job cannot start at all. */
typedef struct StartEstimate
{
	Seconds expected;
	Seconds earliest; /* four starts in five should lie between these two */
	Seconds latest;
} StartEstimate;

/*
 * The request's workload is the record as it was known just before its "since". The jobs in it that
 * wait have the ids 1 to "count", and the result is in that order. Tasks of an array share an id.
 */
extern StartEstimate *estimate_starts(ReplayRequest *request, int count);

#endif
