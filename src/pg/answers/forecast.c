/*
 * forecast.c
 *	  fairshare_forecast(): the engine, run on over imagined jobs.
 */
#include "postgres.h"

#include "utils/float.h"
#include "utils/timestamp.h"

#include "pg/answers/forecast_runs.h"
#include "pg/site/association_columns.h"
#include "pg/answers/time_series.h"
#include "pg/server/statement.h"
#include "pg/site/find_association.h"
#include "pg/engine/check_what_if.h"

#define DEFAULT_DAYS 30

enum
{
	ARG_USER_NAME,
	ARG_ACCOUNT,
	ARG_HORIZON,
	ARG_STEP,
	ARG_PLANNED_BILLING,
	ARG_PLANNED_TIME,
	ARG_AS_OF,
	ARG_CLUSTER,
	ARG_WHAT_IF,
	ARG_PARTITION
};

typedef struct Forecast
{
	ResultSet *result;
	Steps steps;
	int slot;
	const char *assumption;
	Seconds first_reset; /* the last one before the forecast */
} Forecast;

/* The planned job, without its slot. With none, its rate is 0. */
static ImaginedRun
planned_job(FunctionCallInfo fcinfo, Seconds as_of)
{
	double rate = PG_ARGISNULL(ARG_PLANNED_BILLING) ? 0 : PG_GETARG_FLOAT8(ARG_PLANNED_BILLING);
	Interval time = interval_argument(fcinfo, ARG_PLANNED_TIME, "planned_time", 0);
	Seconds length = (Seconds) interval_seconds(&time);

	if (!(rate >= 0 && rate <= TRES_MAX_VALUE))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("planned_billing %s is out of range", float8out_internal(rate)),
				errhint("It is the job's rate in billing units, as fairshare_billing() gives it."));
	if ((rate > 0 && PG_ARGISNULL(ARG_PLANNED_TIME)) ||
		(length > 0 && PG_ARGISNULL(ARG_PLANNED_BILLING)))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a planned job needs both planned_billing and planned_time"),
				errhint("For example: planned_billing => 64, planned_time => '2 days'."));
	return (ImaginedRun){NO_SLOT, length > 0 ? rate : 0, as_of, as_of + length};
}

static char *
describe_assumption(const FutureRuns *future, const ExpectedRates *rates, ImaginedRun planned)
{
	StringInfoData text;

	initStringInfo(&text);
	if (planned.rate > 0)
		appendStringInfo(&text, "You start one job of %g billing units for %g hours, and no other",
						 planned.rate, (double) (planned.end - planned.start) / SECS_PER_HOUR);
	else
		appendStringInfoString(&text, "You start no new job");
	if (future->still_running > 0)
		appendStringInfo(&text, " (%d of yours %s still running)", future->still_running,
						 future->still_running == 1 ? "is" : "are");
	appendStringInfoString(&text,
						   ". Others go on using the cluster about as much as in recent weeks. "
						   "Running jobs end by their time limits.");
	if (rates->idle)
		appendStringInfoString(
			&text, " No job at all is known from the last week: the data may be stale.");
	return text.data;
}

static void
write_point(Site *site, Tree *tree, int index, void *arg)
{
	const Forecast *forecast = arg;
	ResultSet *result = forecast->result;
	Seconds time = forecast->steps.times[index];
	int position = trees_node_of(site->trees, forecast->slot);
	const TreeNode *node = &tree->nodes[position];
	bool was_reset = eras_last_reset(site->eras, time, site->zone) > forecast->first_reset;

	/* A later snapshot of the tree, or a what-if, can take the association away. */
	if (node->slot != forecast->slot)
		return;

	tree_rank_range(tree, &eras_policy_at(site->eras, time)->settings, position, position);
	result_datum(result, TimestampTzGetDatum(forecast->steps.at[index]), false);
	result_float8(result, node->usage);
	result_float8(result, node->fairshare);
	result_datum(result, Int32GetDatum(node->rank), false);
	result_text(result, was_reset
							? psprintf("%s A periodic reset has cleared all usage on the way.",
									   forecast->assumption)
							: forecast->assumption);
	result_datum(result, Int32GetDatum(tree->nodes[0].user_count), false);
	result_names(result, site, node);
	result_association_key(result, site, node);
	result_end_row(result);
}

PG_FUNCTION_INFO_V1(fairshare_forecast);

Datum
fairshare_forecast(PG_FUNCTION_ARGS)
{
	Names names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT), ARG_STRING(ARG_PARTITION)};
	TimestampTz start = timestamp_argument(fcinfo, ARG_AS_OF);
	Interval horizon = interval_argument(fcinfo, ARG_HORIZON, "horizon", DEFAULT_DAYS);
	Interval step = interval_argument(fcinfo, ARG_STEP, "step", 1);
	Steps steps = steps_between(start, Max(start, time_plus(start, &horizon)), &step);
	Seconds as_of = steps.times[0];
	Seconds last = steps.times[steps.count - 1];
	ImaginedRun planned = planned_job(fcinfo, as_of);
	Site *site = check_what_if(lookup_site(&(SiteRequest){.cluster = ARG_STRING(ARG_CLUSTER),
														  .what_if = ARG_STRING(ARG_WHAT_IF),
														  .as_of = last,
														  .span = last - as_of}));
	ExpectedRates rates = expected_rates_without(site, lookup_user_name(site, names), as_of);
	const TreeNode *node = &rates.tree->nodes[lookup_user(site, rates.tree, names)];
	FutureRuns future = future_runs_imagine(site, &rates, node->user, as_of, last);
	Forecast forecast = {.result = result_begin(fcinfo),
						 .steps = steps,
						 .slot = node->slot,
						 .assumption = describe_assumption(&future, &rates, planned),
						 .first_reset = eras_last_reset(site->eras, as_of, site->zone)};

	steps_check_work(steps, site);
	planned.slot = node->slot;
	future_runs_add(&future, planned);
	usage_compute(site, &(UsageQuery){.times = steps.times,
									  .count = steps.count,
									  .until = as_of,
									  .imagined = future.runs,
									  .imagined_count = future.count,
									  .callback = write_point,
									  .arg = &forecast});
	return (Datum) 0;
}
