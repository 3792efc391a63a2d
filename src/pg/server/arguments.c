/*
 * arguments.c
 *	  The times that SQL functions take as arguments.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/timestamp.h"

#include "pg/server/arguments.h"

/* The years 1 to 9999 */
#define EARLIEST_TIME INT64CONST(-62135596800)
#define LATEST_TIME INT64CONST(253402300799)

Seconds
transaction_time(void)
{
	return seconds_from_timestamp(GetCurrentTransactionStartTimestamp());
}

TimestampTz
timestamp_argument(FunctionCallInfo fcinfo, int n)
{
	TimestampTz timestamp =
		PG_ARGISNULL(n) ? GetCurrentTransactionStartTimestamp() : PG_GETARG_TIMESTAMPTZ(n);
	Seconds time = seconds_from_timestamp(timestamp);

	if (time < EARLIEST_TIME || time > LATEST_TIME)
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("time out of range: \"%s\"", timestamptz_to_str(timestamp)),
				errhint("It must lie in the years 1 to 9999."));
	return timestamp;
}

Seconds
time_argument(FunctionCallInfo fcinfo, int n)
{
	return seconds_from_timestamp(timestamp_argument(fcinfo, n));
}
