/*
 * time_series.h
 *	  The times at which a history or a forecast has a point.
 */
#ifndef FAIRSHARE_TIME_SERIES_H
#define FAIRSHARE_TIME_SERIES_H

#include "fmgr.h"

#include "pg/site/site.h"

/* Over a year of Slurm's five-minute calculations. */
#define MAX_STEPS 200000

typedef struct Steps
{
	int count;
	TimestampTz *at; /* as the caller will see them */
	Seconds *times;
} Steps;

/* "first", and each multiple of "step" after it up to "last". */
extern Steps steps_between(TimestampTz first, TimestampTz last, const Interval *step);

/* Leaves out the points before "first", but never the last one. */
extern Steps steps_from(Steps steps, Seconds first);

/* Refuses more points than the caller may have a cluster of this size ranked at. */
extern void steps_check_work(Steps steps, const Site *site);

/* In the session's time zone, as in SQL. */
extern TimestampTz time_plus(TimestampTz time, const Interval *interval);

/* A length of time from 0 to 100 years; NULL stands for so many days. */
extern Interval interval_argument(FunctionCallInfo fcinfo, int n, const char *name, int days);

#endif
