/*
 * last_calculation.c
 *	  The times at which the comparison with sshare can rank.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/site/known_usage.h"
#include "pg/site/site.h"

PG_FUNCTION_INFO_V1(fairshare_last_calculation);

Datum
fairshare_last_calculation(PG_FUNCTION_ARGS)
{
	SiteRequest request = {
		.as_of = time_argument(fcinfo, 0),
		.cluster = text_to_cstring(PG_GETARG_TEXT_PP(1)),
	};
	const Site *site = site_open(&request);

	PG_RETURN_TIMESTAMPTZ(seconds_to_timestamp(eras_last_tick(site->eras, request.as_of)));
}

PG_FUNCTION_INFO_V1(fairshare_first_known_time);

Datum
fairshare_first_known_time(PG_FUNCTION_ARGS)
{
	SiteRequest request = {
		.as_of = time_argument(fcinfo, 0),
		.cluster = text_to_cstring(PG_GETARG_TEXT_PP(1)),
	};

	PG_RETURN_TIMESTAMPTZ(
		seconds_to_timestamp(site_first_known_time(site_open(&request), request.as_of)));
}
