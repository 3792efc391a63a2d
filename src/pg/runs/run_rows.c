/*
 * run_rows.c
 *	  A site's runs row by row, from fairshare.job or from a user's table alike.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "core/tres.h"
#include "pg/runs/run_rows.h"
#include "pg/server/text_buffer.h"
#include "pg/site/user_table.h"

#define TEXT_COLUMNS (RUN_ALLOC_TRES + 1)

char *
source_sql(const Site *site)
{
	if (OidIsValid(site->jobs.table))
		return own_jobs_sql(site, site->jobs.table);
	return psprintf("SELECT " JOB_RUN_COLUMNS
					", submit_time, total_cpu, max_rss FROM fairshare.job WHERE cluster = %s",
					quote_literal_cstr(site->cluster));
}

Oid
source_role(const Site *site)
{
	return OidIsValid(site->jobs.table) ? site->jobs.role : extension_owner();
}

char *
source_time_literal(Seconds time)
{
	/* The planner folds this, and no DateStyle or zone abbreviation can be misread. */
	if (TIMESTAMP_NOT_FINITE(seconds_to_timestamp(time)))
		return time > 0 ? "'infinity'::timestamptz" : "'-infinity'::timestamptz";
	return psprintf("to_timestamp(" INT64_FORMAT ")", time);
}

static int
errdetail_run(const Run *run, const Datum *values, const bool *nulls, int count)
{
	if (count > RUN_JOB_ID && !nulls[RUN_JOB_ID])
		return errdetail("This is job %s of user \"%s\".", TextDatumGetCString(values[RUN_JOB_ID]),
						 run->user);
	return errdetail("This is a job of user \"%s\" in account \"%s\".", run->user, run->account);
}

static inline double
read_rate(const Run *run, const Datum *values, const bool *nulls, int count, RunColumn column)
{
	double rate = nulls[column] ? NAN : DatumGetFloat8(values[column]);

	if (unlikely(!nulls[column] && !(rate >= 0 && rate <= TRES_MAX_VALUE)))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("%s must be a number from 0 to %g, not %g",
					   column == RUN_BILLING ? "billing" : "usage_factor", TRES_MAX_VALUE, rate),
				errdetail_run(run, values, nulls, count));
	return rate;
}

static inline Seconds
read_time(const Datum *values, const bool *nulls, int count, RunColumn column)
{
	return (int) column >= count || nulls[column]
			   ? SECONDS_MAX
			   : seconds_from_timestamp(DatumGetTimestampTz(values[column]));
}

static inline Seconds
read_length(const Datum *values, const bool *nulls, int count, RunColumn column, Seconds absent)
{
	double seconds = (int) column >= count || nulls[column]
						 ? 0
						 : interval_seconds(DatumGetIntervalP(values[column]));

	/* slurmdbd writes "no limit" as 2^32 - 2 or 2^32 - 1 minutes, or as 0. */
	return seconds <= 0 || seconds >= (double) (PG_UINT32_MAX - 1) * SECS_PER_MINUTE
			   ? absent
			   : (Seconds) seconds;
}

static inline void
read_strings(Run *run, const Datum *values, const bool *nulls, StringInfo buffer)
{
	int offsets[TEXT_COLUMNS];

	buffer->len = 0;
	for (int i = 0; i < TEXT_COLUMNS; i++)
		offsets[i] = append_text(buffer, values[i], nulls[i]);
	run->account = offsets[RUN_ACCOUNT] < 0 ? "" : buffer->data + offsets[RUN_ACCOUNT];
	run->user = offsets[RUN_USER_NAME] < 0 ? "" : buffer->data + offsets[RUN_USER_NAME];
	run->partition = offsets[RUN_PARTITION] < 0 ? NULL : buffer->data + offsets[RUN_PARTITION];
	run->qos = offsets[RUN_QOS] < 0 ? NULL : buffer->data + offsets[RUN_QOS];
	run->alloc_tres = offsets[RUN_ALLOC_TRES] < 0 ? NULL : buffer->data + offsets[RUN_ALLOC_TRES];
}

void
run_from_values(Run *run, const Datum *values, const bool *nulls, int count, StringInfo buffer)
{
	read_strings(run, values, nulls, buffer);
	run->billing = read_rate(run, values, nulls, count, RUN_BILLING);
	run->usage_factor = read_rate(run, values, nulls, count, RUN_USAGE_FACTOR);
	run->start = read_time(values, nulls, count, RUN_START_TIME);
	run->end = read_time(values, nulls, count, RUN_END_TIME);
	run->last_seen = read_time(values, nulls, count, RUN_LAST_SEEN);
	run->time_limit = read_length(values, nulls, count, RUN_TIME_LIMIT, SECONDS_MAX);
	run->suspended = read_length(values, nulls, count, RUN_SUSPENDED, 0);
	run->lost = count > RUN_LOST && !nulls[RUN_LOST] && DatumGetBool(values[RUN_LOST]);

	if (unlikely(run->end < run->start && run->start != SECONDS_MAX))
	{
		char *start = pstrdup(timestamptz_to_str(DatumGetTimestampTz(values[RUN_START_TIME])));

		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("end_time %s is before start_time %s",
					   timestamptz_to_str(DatumGetTimestampTz(values[RUN_END_TIME])), start),
				errdetail_run(run, values, nulls, count));
	}
	if (unlikely(nulls[RUN_BILLING] && nulls[RUN_ALLOC_TRES] && run->start < run->end))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("a job that ran has neither billing nor alloc_tres"),
				errdetail_run(run, values, nulls, count),
				errhint("For a job that costs nothing, give 0 or an empty list."));
	if (unlikely(run->start == SECONDS_MIN))
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("start_time must not be -infinity"),
				errdetail_run(run, values, nulls, count));
}

struct RunScan
{
	int column_count;
	RunCallback callback;
	void *arg;
	StringInfoData buffer;
};

RunScan *
run_scan(int column_count, RunCallback callback, void *arg)
{
	RunScan *scan = palloc(sizeof(RunScan));

	*scan = (RunScan){column_count, callback, arg};
	initStringInfo(&scan->buffer);
	return scan;
}

void
pass_run(const Datum *values, const bool *nulls, void *arg)
{
	RunScan *scan = arg;
	Run run;

	run_from_values(&run, values, nulls, scan->column_count, &scan->buffer);
	scan->callback(&run, values, nulls, scan->arg);
}

void
source_scan(const Site *site, const char *condition, RunCallback callback, void *arg)
{
	statement_read_as(source_role(site),
					  psprintf("SELECT * FROM (%s) run WHERE %s", source_sql(site),
							   condition ? condition : "true"),
					  pass_run, run_scan(RUN_COLUMN_COUNT, callback, arg));
}
