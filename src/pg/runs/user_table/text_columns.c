/*
 * text_columns.c
 *	  Times and lengths that a user's table keeps as text, as sacct printed them.
 */
#include "postgres.h"

#include <ctype.h>

#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/timestamp.h"

#include "policy/duration.h"
#include "policy/typed_time.h"
#include "slurm/input/times.h"

#define DIGITS_AND_SIGNS "0123456789-+:./ \t\r\n"

static pg_tz *
find_zone(const char *name)
{
	pg_tz *zone = pg_tzset(name);

	if (zone == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown time zone \"%s\"", name));
	return zone;
}

/* What an abbreviation such as IST means elsewhere is a setting of the session, which must have no
 * say. */
static TimestampTz
time_in_named_zone(const char *digits, const char *name, pg_tz *zone)
{
	TimestampTz as_utc = typed_time_parse(digits, find_zone("UTC"));
	pg_time_t near = timestamptz_to_time_t(as_utc);
	long offset;
	int is_summer;

	if (strcmp(name, "Z") == 0 || strcmp(name, "UTC") == 0 || strcmp(name, "GMT") == 0)
		return as_utc;
	if (strchr(name, '/'))
		return typed_time_parse(digits, find_zone(name));
	if (!pg_interpret_timezone_abbrev(name, &near, &offset, &is_summer, zone))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("invalid or ambiguous time: \"%s%s\"", digits, name),
			errdetail("Time zone %s has no abbreviation \"%s\".", pg_get_timezone_name(zone), name),
			errhint("Write it in digits, as in 2026-09-01T14:30:00 or 2026-09-01 14:30:00+02."));
	return as_utc - offset * USECS_PER_SEC;
}

PG_FUNCTION_INFO_V1(fairshare_time_from_text);
Datum
fairshare_time_from_text(PG_FUNCTION_ARGS)
{
	char *time = text_to_cstring(PG_GETARG_TEXT_PP(0));
	pg_tz *zone = find_zone(text_to_cstring(PG_GETARG_TEXT_PP(1)));
	size_t length = strspn(time, DIGITS_AND_SIGNS);

	if (is_no_time(time) || strcmp(time, "0") == 0)
		PG_RETURN_NULL();
	if (pg_ascii_toupper(time[length]) == 'T' && isdigit((unsigned char) time[length + 1]))
		length += 1 + strspn(time + length + 1, DIGITS_AND_SIGNS);
	if (length == 0 || time[length] == '\0')
		PG_RETURN_TIMESTAMPTZ(typed_time_parse(time, zone));
	PG_RETURN_TIMESTAMPTZ(time_in_named_zone(
		pnstrdup(time, length), asc_toupper(time + length, strcspn(time + length, "\r\n")), zone));
}

/* A bare number is minutes, or seconds if the second argument says so. */
PG_FUNCTION_INFO_V1(fairshare_interval_from_text);
Datum
fairshare_interval_from_text(PG_FUNCTION_ARGS)
{
	char *length = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Interval *interval = palloc0(sizeof(Interval));
	double seconds;

	if (!duration_parse(length, (int) strlen(length), &seconds))
		ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				errmsg("invalid length of time: \"%s\"", length),
				errhint("Write it as Slurm does, such as 90, 12:00:00 or 2-12:00:00."));
	if (seconds < 0)
		PG_RETURN_NULL();
	if (PG_GETARG_BOOL(1) && strpbrk(length, ":-") == NULL)
		seconds /= SECS_PER_MINUTE;
	interval->time = (int64) (seconds * USECS_PER_SEC);
	PG_RETURN_INTERVAL_P(interval);
}
