#include "postgres.h"

#include "pg/result.h"

PG_FUNCTION_INFO_V1(fairshare_priority);

Datum
fairshare_priority(PG_FUNCTION_ARGS)
{
	result_begin(fcinfo);
	return (Datum) 0;
}
