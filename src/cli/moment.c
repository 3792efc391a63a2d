/*
 * moment.c
 *		Times on the command line. The server parses them.
 */
#include "postgres_fe.h"

#include <sys/time.h>
#include <unistd.h>

#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/terminal.h"

/* Fewer digits are a date, such as 20261025. */
#define MIN_UNIX_DIGITS 9
#define MAX_UNIX_DIGITS 10

char *
format_moment(time_t moment)
{
	char text[64];
	struct tm parts;

	if (!gmtime_r(&moment, &parts) || !strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts))
		fail("time " INT64_FORMAT " is out of range", (int64) moment);
	return pg_strdup(text);
}

char *
current_moment(void)
{
	struct timeval now;
	char *second;
	char *moment;

	gettimeofday(&now, NULL);
	second = format_moment(now.tv_sec);
	moment = psprintf("%.*s.%06dZ", (int) strcspn(second, "Z"), second, (int) now.tv_usec);
	pg_free(second);
	return moment;
}

char *
cluster_time_zone(const char *cluster)
{
	return query_value("SELECT fairshare.cluster_time_zone($1::text)", PARAMS(cluster));
}

char *
parse_moment(const char *option, const char *text, const char *zone, const char *cluster)
{
	size_t length = strlen(text);
	char *stored_zone;
	PGresult *parsed;
	char *moment;

	if (length >= MIN_UNIX_DIGITS && length <= MAX_UNIX_DIGITS &&
		strspn(text, "0123456789") == length)
		return format_moment((time_t) strtoll(text, NULL, 10));

	stored_zone = zone ? NULL : cluster_time_zone(cluster);
	execute("BEGIN", NO_PARAMS);
	/* With the year first, 01/02/2026 is refused and not guessed at. */
	execute("SELECT set_config('DateStyle', 'ISO, YMD', true),"
			" set_config('TimeZone', coalesce($1::text, current_setting('TimeZone')), true)",
			PARAMS(zone ? zone : stored_zone));
	parsed =
		try_query("SELECT t FROM CAST($1::text AS timestamptz) t WHERE isfinite(t)", PARAMS(text));
	if (query_failed(parsed) || PQntuples(parsed) == 0)
	{
		report_error("invalid time \"%s\" for %s", text, option);
		fail_with_hint("Write it as 2026-10-25, 2026-10-25T14:30, 2026-10-25T12:30Z or in Unix "
					   "seconds.");
	}
	execute("COMMIT", NO_PARAMS);

	moment = pg_strdup(PQgetvalue(parsed, 0, 0));
	PQclear(parsed);
	pg_free(stored_zone);
	return moment;
}

char *
moment_in_view(const char *text, const char *cluster)
{
	char *zone = cluster_time_zone(cluster);

	if (zone)
		execute("SELECT set_config('TimeZone', $1::text, false)", PARAMS(zone));
	pg_free(zone);
	return text ? parse_moment("--as-of", text, NULL, cluster)
				: query_value("SELECT date_trunc('second', now())", NO_PARAMS);
}

char *
machine_time_zone(void)
{
	static const char directory[] = "zoneinfo/";
	const char *name = getenv("TZ");
	char target[MAXPGPATH] = "";
	const char *found;

	if (name == NULL || strstr(name, "/etc/localtime"))
	{
		if (readlink("/etc/localtime", target, sizeof(target) - 1) < 0)
			return NULL;
		name = target;
	}
	found = strstr(name, directory);
	name = found ? found + strlen(directory) : name + (*name == ':');
	return *name && !is_absolute_path(name) ? pg_strdup(name) : NULL;
}

void
print_age_of_data(const char *cluster, const char *as_of)
{
	PGresult *age = query(
		"SELECT date_trunc('second', reach) AS reach, fairshare.rounded_age($2::timestamptz - reach) AS age"
		" FROM fairshare.data_through($1::text) reach WHERE reach < $2::timestamptz - interval '1 day'",
		PARAMS(cluster, as_of));

	if (PQntuples(age) > 0)
	{
		char *note = psprintf(
			"The data is stale: its jobs reach only to %s, %s earlier. Later jobs are missing.",
			field(age, 0, "reach"), field(age, 0, "age"));

		print_wrapped(0, note);
		pg_free(note);
	}
	PQclear(age);
}
