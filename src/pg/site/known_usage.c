/*
 * known_usage.c
 *	  From when on a site's usage is known.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/seconds_text.h"
#include "pg/server/statement.h"
#include "pg/site/known_usage.h"

static void
take_time(const Datum *values, const bool *nulls, void *time)
{
	*(Seconds *) time = seconds_from_timestamp(DatumGetTimestampTz(values[0]));
}

Seconds
site_first_known_time(const Site *site, Seconds time)
{
	static Statement opening = {
		"SELECT at FROM (SELECT at FROM fairshare.balance WHERE cluster = $1 AND raw_usage > 0"
		" AND (provisional OR account = 'root' AND user_name IS NULL) ORDER BY at LIMIT 1) b"
		" WHERE CASE WHEN date_trunc('second', at) > $2 THEN"
		" at < coalesce((SELECT min(end_time) FROM fairshare.job WHERE cluster = $1), 'infinity')"
		" AND NOT EXISTS (SELECT FROM fairshare.job WHERE cluster = $1 AND start_time < at) END",
		{TEXTOID, TIMESTAMPTZOID}};

	time = Max(time, site->purged_before);
	if (!OidIsValid(site->jobs.table))
		statement_read(&opening,
					   (Datum[]){CStringGetTextDatum(site->cluster),
								 TimestampTzGetDatum(seconds_to_timestamp(time))},
					   take_time, &time);
	return time;
}

void
site_require_known_usage(const Site *site, Seconds time)
{
	Seconds first = site_first_known_time(site, time);

	if (first > time)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the usage of cluster \"%s\" before %s is not known", site->cluster,
				   seconds_text(first)),
			first == site->purged_before
				? errdetail("The jobs that ended before then have been purged.")
				: errdetail(
					  "The data begins with the sshare or balances of that time, and has no earlier job."),
			errhint("Ask for that time or a later one."));
}
