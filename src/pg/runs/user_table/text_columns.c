/*
 * text_columns.c
 *	  Times and lengths that a user's table keeps as text, as sacct printed them.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "policy/duration.h"
#include "policy/typed_time.h"
#include "slurm/input/times.h"

PG_FUNCTION_INFO_V1(fairshare_time_from_text);
Datum
fairshare_time_from_text(PG_FUNCTION_ARGS)
{
	char *time = text_to_cstring(PG_GETARG_TEXT_PP(0));

	if (is_no_time(time) || strcmp(time, "0") == 0)
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(typed_time_parse(time, pg_tzset(text_to_cstring(PG_GETARG_TEXT_PP(1)))));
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
