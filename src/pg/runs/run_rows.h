/*
 * run_rows.h
 *	  A site's runs row by row, from fairshare.job or from a user's table alike.
 */
#ifndef FAIRSHARE_RUN_ROWS_H
#define FAIRSHARE_RUN_ROWS_H

#include "lib/stringinfo.h"

#include "core/run.h"
#include "pg/server/statement.h"
#include "pg/site/site.h"

/* The columns of source_sql(). Those that a table lacks are NULL. */
typedef enum RunColumn
{
	RUN_ACCOUNT,	  /* account text */
	RUN_USER_NAME,	  /* user_name text */
	RUN_PARTITION,	  /* partition text */
	RUN_QOS,		  /* qos text */
	RUN_ALLOC_TRES,	  /* alloc_tres text */
	RUN_BILLING,	  /* billing float8 */
	RUN_USAGE_FACTOR, /* usage_factor float8 */
	RUN_START_TIME,	  /* start_time timestamptz */
	RUN_END_TIME,	  /* end_time timestamptz */
	RUN_TIME_LIMIT,	  /* time_limit interval */
	RUN_JOB_ID,		  /* job_id text */
	RUN_LAST_SEEN,	  /* last_seen timestamptz */
	RUN_SUSPENDED,	  /* suspended interval */
	RUN_LOST,		  /* lost boolean */
	RUN_SUBMIT_TIME,  /* submit_time timestamptz */
	RUN_TOTAL_CPU,	  /* total_cpu interval */
	RUN_MAX_RSS,	  /* max_rss int8 */
	RUN_COLUMN_COUNT
} RunColumn;

/*
 * A SELECT of all of the site's runs, to use as a subquery with
 * statement_read_as(source_role()).
 */
extern char *source_sql(const Site *site);
extern Oid source_role(const Site *site);

/* The run lasts only until the callback returns. "values" are indexed by RunColumn. */
typedef void (*RunCallback)(const Run *run, const Datum *values, const bool *nulls, void *arg);

/* "condition" is SQL on those columns, with values quoted by quote_literal_cstr(); or NULL. */
extern void source_scan(const Site *site, const char *condition, RunCallback callback, void *arg);

/*
 * Converts and checks the first "count" of those columns. The run's strings are in "buffer", which
 * is emptied first.
 */
extern void run_from_values(Run *run, const Datum *values, const bool *nulls, int count,
							StringInfo buffer);

/* A RowCallback that does so for each row, and its argument. */
typedef struct RunScan RunScan;

extern void pass_run(const Datum *values, const bool *nulls, void *arg);
extern RunScan *run_scan(int column_count, RunCallback callback, void *arg);

/* The columns that make a Run, as fairshare.job gives them. */
#define JOB_RUN_COLUMNS                                                                                       \
	"account, user_name, partition, qos, alloc_tres, NULL::float8 AS billing, NULL::float8 AS usage_factor, " \
	"start_time, end_time, time_limit, job_id, last_seen, suspended, lost"

/* A timestamptz constant for such a condition. */
extern char *source_time_literal(Seconds time);

#endif
