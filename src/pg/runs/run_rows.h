/*
 * run_rows.h
 *	  A run as a row: its columns, and their conversion to a Run.
 */
#ifndef FAIRSHARE_RUN_ROWS_H
#define FAIRSHARE_RUN_ROWS_H

#include "lib/stringinfo.h"
#include "utils/timestamp.h"

#include "core/run.h"
#include "pg/server/statement.h"
#include "pg/site/user_table.h"

/* run_columns[] has their names and types. The order is that of fairshare.tally()'s arguments. */
typedef enum RunColumn
{
	RUN_ACCOUNT,
	RUN_USER_NAME,
	RUN_PARTITION,
	RUN_QOS,
	RUN_ALLOC_TRES,
	RUN_BILLING,
	RUN_USAGE_FACTOR,
	RUN_START_TIME,
	RUN_END_TIME,
	RUN_TIME_LIMIT,
	RUN_JOB_ID,
	RUN_LAST_SEEN,
	RUN_SUSPENDED,
	RUN_LOST,
	RUN_SUBMIT_TIME,
	RUN_TOTAL_CPU,
	RUN_MAX_RSS,
	RUN_RAW_JOB_ID,
	RUN_STATE,
	RUN_ELIGIBLE_TIME,
	RUN_REQ_TRES,
	RUN_NODE_LIST,
	RUN_CONSTRAINTS,
	RUN_RESERVATION,
	RUN_NICE,
	RUN_COLUMN_COUNT
} RunColumn;

extern const ExpectedColumn run_columns[RUN_COLUMN_COUNT];

/* A set of them. */
typedef uint32 RunColumns;

#define RUN_BIT(column) ((RunColumns) 1 << (column))
#define RUN_COLUMNS_THROUGH(column) (RUN_BIT((column) + 1) - 1)

/* Those that make a Run */
#define CHARGED_COLUMNS RUN_COLUMNS_THROUGH(RUN_LOST)

/* All but those that only a scheduler cares for */
#define USUAL_COLUMNS RUN_COLUMNS_THROUGH(RUN_MAX_RSS)

/*
 * A select list for "table", indexed by RunColumn. It ends with the last of "columns". Those that
 * are not among them, or that the table lacks, are NULL.
 */
extern char *run_select_list(Oid table, RunColumns columns, pg_tz *zone);

/* The run lasts only until the callback returns. "values" are indexed by RunColumn. */
typedef void (*RunCallback)(const Run *run, const Datum *values, const bool *nulls, void *arg);

/*
 * Converts and checks the first "count" of those columns. The run's strings are in "buffer", which
 * is emptied first.
 */
extern void run_from_values(Run *run, const Datum *values, const bool *nulls, int count,
							StringInfo buffer);

/* A timestamptz column of a row, or "absent" for NULL. */
static inline Seconds
run_time_or(const Datum *values, const bool *nulls, int column, Seconds absent)
{
	return nulls[column] ? absent : seconds_from_timestamp(DatumGetTimestampTz(values[column]));
}

/* SECONDS_MAX for each way to write that a job has no limit of its own. */
extern Seconds run_time_limit(Datum interval, bool is_null);

/* A RowCallback that does so for each row of CHARGED_COLUMNS or more, and its argument. */
typedef struct RunScan RunScan;

extern void pass_run(const Datum *values, const bool *nulls, void *arg);
extern RunScan *run_scan(RunCallback callback, void *arg);

/* A timestamptz constant for a condition on these columns. */
extern char *source_time_literal(Seconds time);

#endif
