/*
 * time_series.c
 *	  The times at which a history or a forecast has a point.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/answers/time_series.h"
#include "pg/site/site.h"

#define MAX_YEARS 100

/* Points in time, times the associations that the cluster has ever had. */
#define MAX_WORK 1000000000
#define MAX_WORK_OF_VIEWER 50000000

/* However small the tree is, each point has its part of a pass over the runs. */
#define LEAST_WORK_OF_STEP 2500

static char *
interval_text(const Interval *interval)
{
	return DatumGetCString(DirectFunctionCall1(interval_out, PointerGetDatum(interval)));
}

TimestampTz
time_plus(TimestampTz time, const Interval *interval)
{
	return DatumGetTimestampTz(DirectFunctionCall2(
		timestamptz_pl_interval, TimestampTzGetDatum(time), PointerGetDatum(interval)));
}

Interval
interval_argument(FunctionCallInfo fcinfo, int n, const char *name, int days)
{
	Interval interval = PG_ARGISNULL(n) ? (Interval){.day = days} : *PG_GETARG_INTERVAL_P(n);
	double seconds = interval_seconds(&interval);

	if (seconds < 0 || seconds > (double) MAX_YEARS * SECS_PER_YEAR)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s \"%s\" is out of range", name, interval_text(&interval)),
				errhint("It must lie between 0 and %d years.", MAX_YEARS));
	return interval;
}

static void
report_short_step(const Interval *step)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("step \"%s\" is too short", interval_text(step)),
			errhint("Each step must go forward by at least a second."));
}

static void
report_too_many(double count)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("%.0f points in time are too many", count),
			errdetail("The limit is %d.", MAX_STEPS),
			errhint("Use a longer step or a shorter period."));
}

Steps
steps_between(TimestampTz first, TimestampTz last, const Interval *step)
{
	double expected;
	int capacity = 64;
	Steps steps = {0, palloc(capacity * sizeof(TimestampTz))};

	if (interval_seconds(step) < 1)
		report_short_step(step);
	expected = floor((double) (last - first) / USECS_PER_SEC / interval_seconds(step)) + 1;
	if (expected > MAX_STEPS)
		report_too_many(expected);

	/* Adding step after step would stay on the 28th once a monthly series has met February. */
	for (TimestampTz at = first; at <= last;)
	{
		Datum offset;

		if (steps.count == capacity)
		{
			capacity *= 2;
			steps.at = repalloc(steps.at, capacity * sizeof(TimestampTz));
		}
		steps.at[steps.count++] = at;
		offset =
			DirectFunctionCall2(interval_mul, PointerGetDatum(step), Float8GetDatum(steps.count));
		at = time_plus(first, DatumGetIntervalP(offset));
		if (at < steps.at[steps.count - 1])
			report_short_step(step);
		/* With parts of both signs, a step can be much shorter than it seems. */
		if (steps.count > 2 * MAX_STEPS)
			report_too_many(steps.count);
	}

	steps.times = palloc(steps.count * sizeof(Seconds));
	for (int i = 0; i < steps.count; i++)
		steps.times[i] = seconds_from_timestamp(steps.at[i]);
	return steps;
}

Steps
steps_from(Steps steps, Seconds first)
{
	while (steps.count > 1 && steps.times[0] < first)
		steps = (Steps){steps.count - 1, steps.at + 1, steps.times + 1};
	return steps;
}

void
steps_check_work(Steps steps, const Site *site)
{
	int64 limit = site->viewer ? MAX_WORK_OF_VIEWER : MAX_WORK;
	int64 most_steps = Max(limit / Max(site->slot_table->count, LEAST_WORK_OF_STEP), 1);

	if (steps.count > most_steps)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%d points in time are too many for a cluster of this size", steps.count),
				errdetail("Each point ranks the whole cluster, and your role may ask for %lld.",
						  (long long) most_steps),
				errhint("Use a longer step or a shorter period."));
}
