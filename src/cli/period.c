/*
 * period.c
 *		The period that a command studies, and lengths of time for people.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/period.h"
#include "cli/subject.h"

#define MINUTE 60.0
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Days without data would pass for idle ones. A role that sees only its own jobs cannot tell. */
static const char *
skip_unknown_time(const Period *period)
{
	if (restricted_role())
		return period->since;
	return query_value(
		"SELECT coalesce(CASE WHEN first < $3::timestamptz THEN first END, $2::timestamptz) FROM greatest($2,"
		" (SELECT purged_before FROM fairshare.cluster WHERE name = $1::text),"
		" (SELECT min(coalesce(nullif(submit_time, 'epoch'), start_time)) FROM fairshare.run WHERE cluster = $1"
		"  AND NOT EXISTS (SELECT FROM fairshare.run WHERE cluster = $1 AND end_time <= $2"
		"   AND end_time > $2 - interval '1 day'))) first",
		PARAMS(PERIOD_PARAMS(period)));
}

void
period_settle(Period *period)
{
	const char *cluster = common_options.cluster;
	const char *now = moment_in_view(NULL, cluster);
	const char *since =
		period->since ? parse_moment("--since", period->since, NULL, cluster) : NULL;
	const char *until =
		period->until ? parse_moment("--until", period->until, NULL, cluster) : NULL;
	PGresult *settled = query(
		"SELECT cluster, coalesce($2::timestamptz, until - interval '30 days') AS since, until,"
		" $2 >= until AS is_empty"
		" FROM fairshare.only_cluster($1::text) cluster,"
		" coalesce($3::timestamptz, least(fairshare.data_through(cluster), $4::timestamptz)) until",
		PARAMS(cluster, since, until, now));

	*period = (Period){field(settled, 0, "cluster"), field(settled, 0, "since"),
					   field(settled, 0, "until")};
	if (period->cluster == NULL)
		fail("the database has no cluster yet");
	if (field_is_true(settled, 0, "is_empty"))
		fail("the period is empty: it begins at %s and ends at %s", period->since, period->until);
	if (since == NULL)
		period->since = skip_unknown_time(period);
}

char *
period_text(const Period *period)
{
	return psprintf("%.16s to %.16s", period->since, period->until);
}

char *
length_text(double seconds)
{
	double size = fabs(seconds);

	if (isnan(seconds))
		return pg_strdup("-");
	if (size < MINUTE)
		return psprintf("%.0f s", seconds);
	if (size < 100 * MINUTE)
		return psprintf("%.0f min", seconds / MINUTE);
	if (size < 3 * DAY)
		return psprintf("%.1f h", seconds / HOUR);
	return psprintf("%.1f days", seconds / DAY);
}
