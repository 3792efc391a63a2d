/*
 * health.c
 *	  What fairshare.health must ask the engine about a site's data.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/runs/source.h"
#include "pg/server/access.h"
#include "pg/views/health.h"

typedef struct RunawayCount
{
	const Eras *eras;
	Seconds as_of;
	int64 count;
} RunawayCount;

static Site *
open_named_site(FunctionCallInfo fcinfo, Seconds as_of)
{
	return site_open(&(SiteRequest){.cluster = ARG_STRING(0), .as_of = as_of});
}

static void
keep_latest(const Datum *values, const bool *nulls, void *arg)
{
	TimestampTz *latest = arg;

	if (!nulls[0])
		*latest = Max(*latest, DatumGetTimestampTz(values[0]));
}

TimestampTz
site_data_through(const Site *site)
{
	static Statement loaded = {"SELECT data_through FROM fairshare.cluster WHERE name = $1",
							   {TEXTOID}};
	Datum cluster = CStringGetTextDatum(site->cluster);
	TimestampTz latest = DT_NOBEGIN;

	if (run_source(site)->is_loaded)
		statement_read(&loaded, &cluster, keep_latest, &latest);
	/* Rows that were attached or written with SQL tell no more than their last end. */
	source_query(site,
				 psprintf("SELECT max(end_time) FROM (%s) run WHERE end_time <= %s",
						  source_sql(site), source_time_literal(transaction_time())),
				 keep_latest, &latest);
	return latest;
}

PG_FUNCTION_INFO_V1(fairshare_data_through);
Datum
fairshare_data_through(PG_FUNCTION_ARGS)
{
	TimestampTz latest = site_data_through(open_named_site(fcinfo, transaction_time()));

	if (TIMESTAMP_IS_NOBEGIN(latest))
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(latest);
}

static void
count_runaway(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	RunawayCount *runaways = arg;

	runaways->count += run_is_runaway(run, runaways->eras, runaways->as_of);
}

PG_FUNCTION_INFO_V1(fairshare_count_runaways);
Datum
fairshare_count_runaways(PG_FUNCTION_ARGS)
{
	RunawayCount runaways = {.as_of = transaction_time()};
	Site *site;

	access_require_read("the cluster's health");
	site = open_named_site(fcinfo, runaways.as_of);
	runaways.eras = site->eras;

	/* Raise what a ranking would: a broken tree, or a reset period without a time zone. */
	(void) trees_at(site->trees, runaways.as_of);
	(void) eras_last_reset(site->eras, runaways.as_of, site->zone);

	source_scan(site, "end_time IS NULL AND start_time IS NOT NULL", count_runaway, &runaways);
	PG_RETURN_INT64(runaways.count);
}
