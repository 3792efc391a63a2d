/*
 * typed_time.c
 *	  A time that someone has typed into a what-if or a text column.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/seconds.h"
#include "policy/typed_time.h"

TimestampTz
typed_time_parse(const char *text, pg_tz *zone)
{
	pg_tz *session = session_timezone;
	size_t digits = strspn(text, "0123456789");
	TimestampTz time;

	if (text[digits] == '\0' && digits >= 9 && digits <= 11)
		return seconds_to_timestamp(strtoll(text, NULL, 10));
	if (digits != 4)
		ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				errmsg("invalid or ambiguous time: \"%s\"", text),
				errhint("Begin with the year, as in 2026-09-01 or 2026-09-01T14:30:00."));

	PG_TRY();
	{
		session_timezone = zone ? zone : session;
		time = DatumGetTimestampTz(DirectFunctionCall3(timestamptz_in, CStringGetDatum(text),
													   InvalidOid, Int32GetDatum(-1)));
	}
	PG_FINALLY();
	{
		session_timezone = session;
	}
	PG_END_TRY();
	return time;
}
