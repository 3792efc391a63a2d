/*
 * impact.c
 *		What a what-if does to the top accounts, for fairshare try and fairshare report.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/database.h"
#include "cli/impact.h"

PGresult *
try_impact(const Period *period, const char *what_if)
{
	return try_query_with_progress(
		"SELECT *, abs(wait_after - wait_before) <= wait_noise AS within_noise"
		" FROM (SELECT CASE WHEN depth = 0 THEN 'whole site' ELSE coalesce(user_name, account) END AS name, *,"
		"  date_part('epoch', mean_wait_before) AS wait_before,"
		"  date_part('epoch', mean_wait_after) AS wait_after, date_part('epoch', noise) AS wait_noise"
		"  FROM @extschema@.fairshare_impact(" IN_PERIOD ", what_if => $4::text)"
		"  WHERE depth = 0 OR depth = 1 AND (jobs > 0 OR billing_hours_before > 0)) i"
		" ORDER BY depth, billing_hours_before DESC, name",
		PARAMS(PERIOD_PARAMS(period), what_if));
}

char *
wait_change_text(const PGresult *impact, int row)
{
	double change =
		field_number(impact, row, "wait_after") - field_number(impact, row, "wait_before");

	if (change == 0)
		return pg_strdup("none");
	return psprintf("%s%s", change > 0 ? "+" : "", length_text(change));
}

char *
replay_error_text(const PGresult *impact)
{
	double error = PQntuples(impact) > 0 ? field_number(impact, 0, "replay_error") : NAN;

	if (isnan(error))
		return pg_strdup("No job waited in this period, so the replay cannot be checked.");
	return psprintf("Under the present policy, the replay's waits differ from the recorded ones by "
					"%.0f%%%s.",
					100 * error,
					error > TRUSTED_REPLAY_ERROR ? ": too much to take its results for findings"
												 : "");
}
