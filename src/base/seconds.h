/*
 * seconds.h
 *	  Time as Slurm keeps it: whole seconds since 1970.
 */
#ifndef FAIRSHARE_SECONDS_H
#define FAIRSHARE_SECONDS_H

#include "datatype/timestamp.h"

typedef int64 Seconds;

/* These stand for the infinities: 8,700 years away, and safe in arithmetic. */
#define SECONDS_MAX (INT64CONST(1) << 38)
#define SECONDS_MIN (-SECONDS_MAX)

#define SECS_PER_WEEK ((Seconds) 7 * SECS_PER_DAY)
#define POSTGRES_EPOCH_SECONDS ((Seconds) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

static inline int64
floor_divide(int64 dividend, int64 divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

static inline Seconds
seconds_from_timestamp(TimestampTz timestamp)
{
	Seconds seconds = floor_divide(timestamp, USECS_PER_SEC) + POSTGRES_EPOCH_SECONDS;

	return Max(SECONDS_MIN, Min(seconds, SECONDS_MAX));
}

static inline TimestampTz
seconds_to_timestamp(Seconds seconds)
{
	if (seconds >= SECONDS_MAX)
		return DT_NOEND;
	if (seconds < -(Seconds) UNIX_EPOCH_JDATE * SECS_PER_DAY)
		return DT_NOBEGIN;
	return (seconds - POSTGRES_EPOCH_SECONDS) * USECS_PER_SEC;
}

/* A month counts 30 days, as it does when PostgreSQL compares intervals. */
static inline double
interval_seconds(const Interval *interval)
{
	return ((double) interval->month * DAYS_PER_MONTH + interval->day) * SECS_PER_DAY +
		   (double) interval->time / USECS_PER_SEC;
}

#endif
