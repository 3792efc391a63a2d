/*
 * run_rows.c
 *	  A run as a row: its columns, and their conversion to a Run.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "core/tres.h"
#include "pg/runs/run_rows.h"
#include "pg/server/text_buffer.h"

#define TEXT_COLUMNS (RUN_ALLOC_TRES + 1)

const ExpectedColumn run_columns[RUN_COLUMN_COUNT] = {
	[RUN_ACCOUNT] = {"account", COLUMN_TEXT, .required = true},
	[RUN_USER_NAME] = {"user_name", COLUMN_TEXT, .required = true},
	[RUN_PARTITION] = {"partition", COLUMN_TEXT},
	[RUN_QOS] = {"qos", COLUMN_TEXT},
	[RUN_ALLOC_TRES] = {"alloc_tres", COLUMN_TEXT},
	[RUN_BILLING] = {"billing", COLUMN_FLOAT},
	[RUN_USAGE_FACTOR] = {"usage_factor", COLUMN_FLOAT},
	[RUN_START_TIME] = {"start_time", COLUMN_TIME, .required = true},
	[RUN_END_TIME] = {"end_time", COLUMN_TIME, .required = true},
	[RUN_TIME_LIMIT] = {"time_limit", COLUMN_MINUTES},
	[RUN_JOB_ID] = {"job_id", COLUMN_TEXT},
	[RUN_LAST_SEEN] = {"last_seen", COLUMN_TIME},
	[RUN_SUSPENDED] = {"suspended", COLUMN_SECONDS},
	[RUN_LOST] = {"lost", COLUMN_BOOLEAN},
	[RUN_SUBMIT_TIME] = {"submit_time", COLUMN_TIME},
	[RUN_TOTAL_CPU] = {"total_cpu", COLUMN_SECONDS},
	[RUN_MAX_RSS] = {"max_rss", COLUMN_INTEGER},
	[RUN_RAW_JOB_ID] = {"raw_job_id", COLUMN_TEXT},
	[RUN_STATE] = {"state", COLUMN_TEXT},
	[RUN_ELIGIBLE_TIME] = {"eligible_time", COLUMN_TIME},
	[RUN_REQ_TRES] = {"req_tres", COLUMN_TEXT},
	[RUN_NODE_LIST] = {"node_list", COLUMN_TEXT},
	[RUN_CONSTRAINTS] = {"constraints", COLUMN_TEXT},
	[RUN_RESERVATION] = {"reservation", COLUMN_TEXT},
	[RUN_NICE] = {"nice", COLUMN_INTEGER},
};

char *
run_select_list(Oid table, RunColumns columns, pg_tz *zone)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; columns >> i; i++)
		appendStringInfo(&list, "%s%s AS %s", i ? ", " : "",
						 columns & RUN_BIT(i) ? user_table_column(table, &run_columns[i], zone)
											  : "NULL",
						 run_columns[i].name);
	if (!user_table_has(table, "alloc_tres") && !user_table_has(table, "billing"))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("%s has neither a column \"billing\" nor \"alloc_tres\"",
					   user_table_name(table)),
				errhint("A view can name a count of CPUs \"billing\"."));
	return list.data;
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

Seconds
run_time_limit(Datum interval, bool is_null)
{
	double seconds = is_null ? 0 : interval_seconds(DatumGetIntervalP(interval));

	/* slurmdbd writes "no limit" as 2^32 - 2 or 2^32 - 1 minutes, or as 0. */
	return seconds <= 0 || seconds >= (double) (PG_UINT32_MAX - 1) * SECS_PER_MINUTE
			   ? SECONDS_MAX
			   : (Seconds) seconds;
}

static inline Seconds
read_length(const Datum *values, const bool *nulls, int count, RunColumn column, Seconds absent)
{
	Seconds length =
		(int) column < count ? run_time_limit(values[column], nulls[column]) : SECONDS_MAX;

	return length == SECONDS_MAX ? absent : length;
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
	RunCallback callback;
	void *arg;
	StringInfoData buffer;
};

RunScan *
run_scan(RunCallback callback, void *arg)
{
	RunScan *scan = palloc(sizeof(RunScan));

	*scan = (RunScan){callback, arg};
	initStringInfo(&scan->buffer);
	return scan;
}

void
pass_run(const Datum *values, const bool *nulls, void *arg)
{
	RunScan *scan = arg;
	Run run;

	run_from_values(&run, values, nulls, RUN_LOST + 1, &scan->buffer);
	scan->callback(&run, values, nulls, scan->arg);
}
