/*
 * future.h
 *	  One way in which the queue may go on from now.
 */
#ifndef FAIRSHARE_FUTURE_H
#define FAIRSHARE_FUTURE_H

#include "core/start/runtime_guess.h"

/* The id of each job that is yet to be submitted. */
#define FUTURE_JOB_ID 0

typedef struct Future
{
	Workload workload; /* shares all but its jobs with the record */
	JobTime *runtimes; /* by job */
	int capacity;
} Future;

/* The record's open jobs and some new ones. Each "number" gives another future, the same each time.
 */
extern Future *future_create(const Workload *record, const RuntimeModel *model, Seconds now,
							 int number);

#endif
