/*
 * gather.c
 *		The queries behind a report.
 */
#include "postgres_fe.h"

#include "cli/database.h"
#include "cli/impact.h"
#include "cli/message.h"
#include "cli/report/report.h"
#include "cli/report/svg.h"

/* Root's row comes first. $4 is the viewer. */
static const char delivery_query[] =
	"SELECT *, date_part('epoch', median_wait) AS wait,"
	" CASE WHEN $4::text IS NULL THEN coalesce(user_name, account)"
	"  ELSE concat_ws(', ', account, 'partition ' || partition) END AS name"
	" FROM @extschema@.fairshare_entitlement(" IN_PERIOD ")"
	" WHERE depth = 0 OR user_name = $4::text"
	"  OR $4 IS NULL AND depth = 1 AND (user_name IS NULL OR billing_hours > 0)"
	" ORDER BY depth > 0, billing_hours DESC, name";

/*
 * Billing-hours by day, week or month, for the series 1 to n of the keys $4, and as series 0 for
 * everything: the site, or the viewer $5. The days before the first usage are left out.
 */
static const char usage_query[] =
	"WITH step AS (SELECT CASE WHEN $3::timestamptz - $2::timestamptz <= '62 days' THEN 'day'"
	"  WHEN $3 - $2 <= '400 days' THEN 'week' ELSE 'month' END AS unit),"
	" wanted AS (SELECT key, series FROM unnest($4::text[]) WITH ORDINALITY k (key, series)"
	"  UNION ALL SELECT association_key, 0 FROM fairshare.tree"
	"  WHERE cluster = $1::text AND coalesce(user_name = $5::text, $5 IS NULL AND depth = 0)),"
	" used AS (SELECT date_trunc(unit, day)::date AS since, unit, series, sum(billing_hours) AS hours"
	"  FROM step, fairshare.daily d JOIN wanted ON key = association_key"
	"  WHERE cluster = $1 AND association_key = ANY (ARRAY(SELECT key FROM wanted))"
	"   AND day BETWEEN $2::date AND ($3 - interval '1 second')::date GROUP BY 1, 2, 3)"
	" SELECT *, dense_rank() OVER (ORDER BY since) - 1 AS place FROM used"
	" WHERE since >= (SELECT min(since) FROM used WHERE hours > 0) ORDER BY since, series";

/* The median wait in seconds for each size of job. A row without a name is that of all jobs. */
#define MEDIAN_WAIT "3600 * percentile_cont(0.5) WITHIN GROUP (ORDER BY wait_hours)"
static const char waits_query[] =
	"SELECT name, count(*) AS jobs, " MEDIAN_WAIT " AS all_sizes,"
	" " MEDIAN_WAIT " FILTER (WHERE gpus = 0 AND cpus <= 4) AS small,"
	" " MEDIAN_WAIT " FILTER (WHERE gpus = 0 AND cpus > 4 AND cpus <= 64) AS medium,"
	" " MEDIAN_WAIT " FILTER (WHERE gpus = 0 AND cpus > 64) AS large,"
	" " MEDIAN_WAIT " FILTER (WHERE gpus > 0) AS gpu"
	" FROM (SELECT CASE WHEN $4::text IS NULL THEN coalesce(t.level_1, j.user_name) ELSE j.account END AS name,"
	"   wait_hours, cpus, gpus"
	"  FROM fairshare.job_charge j LEFT JOIN fairshare.tree t USING (association_key)"
	"  WHERE j.cluster = $1::text AND start_time >= $2::timestamptz AND start_time < $3::timestamptz"
	"   AND (end_time >= $2 OR end_time IS NULL) AND j.user_name = coalesce($4, j.user_name)"
	"   AND wait_hours IS NOT NULL) runs"
	" GROUP BY ROLLUP (name) HAVING count(*) > 0 ORDER BY name IS NOT NULL, jobs DESC, name";

/* The rows from "first" to just before "end". */
static PGresult *
copy_rows(const PGresult *result, int first, int end)
{
	PGresult *copy = PQcopyResult(result, PG_COPYRES_ATTRS);

	for (int row = first; row < Min(end, PQntuples(result)); row++)
		for (int column = 0; column < PQnfields(result); column++)
			if (!PQsetvalue(copy, row - first, column, PQgetvalue(result, row, column),
							PQgetisnull(result, row, column) ? -1
															 : PQgetlength(result, row, column)))
				fail("out of memory");
	return copy;
}

/* The keys of the rows that get a colour of their own, as an array. */
static char *
charted_keys(const PGresult *delivery)
{
	StringInfoData keys;

	initStringInfo(&keys);
	appendStringInfoChar(&keys, '{');
	for (int row = 0; row < Min(PQntuples(delivery), MOST_SERIES - 1); row++)
	{
		appendStringInfoString(&keys, row > 0 ? ",\"" : "\"");
		for (const char *c = field(delivery, row, "association_key"); *c; c++)
			appendStringInfo(&keys, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
		appendStringInfoChar(&keys, '"');
	}
	appendStringInfoChar(&keys, '}');
	return keys.data;
}

/* A replay that fails without a what-if costs the report only the figure of its error. */
static void
run_trial(const Report *report, Trial *trial, const char *what_if)
{
	trial->what_if = what_if;
	execute("SAVEPOINT trial", NO_PARAMS);
	collect_warnings(&trial->warnings);
	trial->impact = try_impact(&report->period, what_if);
	collect_warnings(NULL);
	if (what_if)
		exit_if_failed(trial->impact);
	execute("ROLLBACK TO trial", NO_PARAMS);
}

static void
gather_for_site(Report *report, const SimpleStringList *what_ifs)
{
	const char *cluster = report->period.cluster;
	int count = 0;

	for (const SimpleStringListCell *cell = what_ifs->head; cell; cell = cell->next)
		count++;
	report->trials = pg_malloc0(Max(count, 1) * sizeof(Trial));
	for (const SimpleStringListCell *cell = what_ifs->head; cell; cell = cell->next)
		run_trial(report, &report->trials[report->trial_count++], cell->val);
	if (count == 0)
		run_trial(report, &report->trials[report->trial_count++], NULL);

	report->weak_points = query("SELECT * FROM fairshare.audit_policy WHERE cluster = $1::text"
								" ORDER BY severity = 'info', finding",
								PARAMS(cluster));
	/* Whether the standing is fresh, or a schedule runs, has no bearing on this report. */
	report->health = query("SELECT * FROM fairshare.health WHERE cluster = $1::text"
						   " AND topic NOT IN ('standing', 'schedule')"
						   " ORDER BY severity <> 'error', severity = 'info', topic",
						   PARAMS(cluster));
	report->agreement =
		query("SELECT count(*) AS compared, count(*) FILTER (WHERE agrees) AS agreeing,"
			  " max(as_of)::date AS day FROM fairshare.audit_reconcile"
			  " WHERE cluster = $1::text",
			  PARAMS(cluster));
}

void
report_gather(Report *report, const SimpleStringList *what_ifs)
{
	const Period *period = &report->period;
	PGresult *rows;

	begin_reading();
	if (report->viewer == NULL)
		gather_for_site(report, what_ifs);

	rows = query(delivery_query, PARAMS(PERIOD_PARAMS(period), report->viewer));
	if (PQntuples(rows) < 2 && report->viewer)
		fail("you are connected as \"%s\", and the tree has no Slurm user of that name",
			 report->viewer);
	if (PQntuples(rows) < 2)
		fail("cluster \"%s\" has no account to report on", period->cluster);
	report->total = copy_rows(rows, 0, 1);
	report->delivery = copy_rows(rows, 1, PQntuples(rows));
	PQclear(rows);

	report->usage = query(
		usage_query, PARAMS(PERIOD_PARAMS(period), charted_keys(report->delivery), report->viewer));
	report->waits = query(waits_query, PARAMS(PERIOD_PARAMS(period), report->viewer));
	execute("COMMIT", NO_PARAMS);
}
