#include "postgres.h"

#include "pg/result.h"

PG_FUNCTION_INFO_V1(fairshare_why_pending);

Datum
fairshare_why_pending(PG_FUNCTION_ARGS)
{
	result_begin(fcinfo);
	return (Datum) 0;
}
