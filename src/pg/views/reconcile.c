/*
 * reconcile.c
 *	  What the comparison with sshare asks of the engine, other than rankings.
 */
#include "postgres.h"

#include <math.h>

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "core/usage/billing.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"
#include "pg/site/known_usage.h"
#include "pg/site/site.h"

/* The first two arguments of each function are a time and a cluster. */
static const Site *
open_site(FunctionCallInfo fcinfo, Seconds *as_of)
{
	SiteRequest request = {
		.as_of = time_argument(fcinfo, 0),
		.cluster = text_to_cstring(PG_GETARG_TEXT_PP(1)),
	};

	*as_of = request.as_of;
	return site_open(&request);
}

PG_FUNCTION_INFO_V1(fairshare_last_calculation);
Datum
fairshare_last_calculation(PG_FUNCTION_ARGS)
{
	Seconds as_of;
	const Site *site = open_site(fcinfo, &as_of);

	PG_RETURN_TIMESTAMPTZ(seconds_to_timestamp(eras_last_tick(site->eras, as_of)));
}

PG_FUNCTION_INFO_V1(fairshare_first_known_time);
Datum
fairshare_first_known_time(PG_FUNCTION_ARGS)
{
	Seconds as_of;
	const Site *site = open_site(fcinfo, &as_of);

	PG_RETURN_TIMESTAMPTZ(seconds_to_timestamp(site_first_known_time(site, as_of)));
}

/* fairshare.price_runs(as_of, cluster, partitions, alloc_tres) */
PG_FUNCTION_INFO_V1(fairshare_price_runs);
Datum
fairshare_price_runs(PG_FUNCTION_ARGS)
{
	Seconds as_of;
	const Site *site = open_site(fcinfo, &as_of);
	const Policy *policy = eras_policy_at(site->eras, as_of);
	ResultSet *result = result_begin(fcinfo);
	ArrayIterator partitions = array_create_iterator(PG_GETARG_ARRAYTYPE_P(2), 0, NULL);
	ArrayIterator lists = array_create_iterator(PG_GETARG_ARRAYTYPE_P(3), 0, NULL);
	Datum values[2];
	bool nulls[2];

	while (array_iterate(partitions, &values[0], &nulls[0]) &&
		   array_iterate(lists, &values[1], &nulls[1]))
	{
		Run run = {.partition = string_or_null(values[0], nulls[0]),
				   .alloc_tres = nulls[1] ? "" : TextDatumGetCString(values[1]),
				   .billing = NAN};
		const PartitionPolicy *partition =
			run.partition ? policy_partition(policy, run.partition) : NULL;
		double rate = run_base_rate(&run, policy, &(Measure){0});
		double weighted = billing_rate(
			run.alloc_tres, partition ? partition->billing_weights : NULL, policy->settings.flags);

		result_datum(result, Float8GetDatum(rate), false);
		result_datum(result, BoolGetDatum(rate != weighted), false);
		result_datum(result, BoolGetDatum(partition && partition->exists), false);
		result_end_row(result);
	}
	return (Datum) 0;
}
