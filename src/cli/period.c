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

#define MINUTE 60.0
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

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
