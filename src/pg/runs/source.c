/*
 * source.c
 *	  Where a site's runs come from: fairshare.job with its packed copy, or a user's table.
 */
#include "postgres.h"

#include "pg/runs/pack/loaded_runs.h"
#include "pg/runs/source.h"
#include "pg/runs/user_table/tally_query.h"

static void
visit_rows(const Site *site, const RunVisitor *visitor, void *arg)
{
	const char *condition = "start_time IS NOT NULL";

	if (visitor->until != 0)
		condition =
			psprintf("start_time < %s AND (end_time > %s OR end_time IS NULL)",
					 source_time_literal(visitor->until), source_time_literal(visitor->since));
	source_read(site, 0, condition, visitor->row, arg);
}

static Seconds
no_known_end(const Site *site, Seconds time)
{
	return SECONDS_MAX;
}

const RunSource *
run_source(const Site *site)
{
	static const RunSource loaded = {true, loaded_runs_tally, loaded_runs_visit,
									 loaded_runs_ended_by};
	static const RunSource user_table = {false, user_table_tally, visit_rows, no_known_end};

	return OidIsValid(site->jobs.table) ? &user_table : &loaded;
}

/* Row by row, fairshare.job is read like any other table that has a run's columns. */
static Oid
source_table(const Site *site)
{
	return run_source(site)->is_loaded ? extension_relation("job") : site->jobs.table;
}

bool
source_has(const Site *site, RunColumn column)
{
	return user_table_has(source_table(site), run_columns[column].name);
}

uint64
source_query(const Site *site, const char *sql, RowCallback callback, void *arg)
{
	return run_source(site)->is_loaded ? statement_read_as(extension_owner(), sql, callback, arg)
									   : user_table_read(&site->jobs, "jobs", sql, callback, arg);
}

char *
source_select(const Site *site, RunColumns columns)
{
	Oid table = source_table(site);

	return psprintf("SELECT %s %s", run_select_list(table, columns, site->zone),
					user_table_from(table, site->cluster));
}

char *
source_sql(const Site *site)
{
	return source_select(site, USUAL_COLUMNS);
}

void
source_read(const Site *site, RunColumns columns, const char *clauses, RunCallback callback,
			void *arg)
{
	source_query(site,
				 psprintf("SELECT * FROM (%s) run WHERE %s",
						  source_select(site, columns | CHARGED_COLUMNS), clauses),
				 pass_run, run_scan(callback, arg));
}

void
source_scan(const Site *site, const char *clauses, RunCallback callback, void *arg)
{
	source_read(site, USUAL_COLUMNS, clauses, callback, arg);
}

void
source_scan_running(const Site *site, Seconds after, Seconds through, const char *condition,
					RunCallback callback, void *arg)
{
	/* Seen from long ago, nearly every job ends later; the upper bound lets the index skip them. */
	Seconds ended = run_source(site)->ended_by(site, through);

	source_scan(
		site,
		psprintf("start_time < %s AND (end_time IS NULL OR end_time BETWEEN %s AND %s) AND %s",
				 source_time_literal(through + 1), source_time_literal(after + 1),
				 source_time_literal(ended + 1), condition ? condition : "true"),
		callback, arg);
}
