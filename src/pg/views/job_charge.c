/*
 * job_charge.c
 *	  What one run has cost, for a query that has already chosen its runs.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/site/association_columns.h"
#include "pg/engine/run_charges.h"
#include "pg/runs/source.h"
#include "pg/server/access.h"
#include "pg/server/schema_version.h"
#include "pg/server/statement.h"
#include "pg/site/visibility.h"
#include "pg/views/hours.h"

/* The attributes of fairshare.charge */
enum
{
	CHARGE_KEY,
	CHARGE_RATE,
	CHARGE_FACTOR,
	CHARGE_CHARGED,
	CHARGE_UNTIL,
	CHARGE_DEADLINE,
	CHARGE_RUNAWAY,
	CHARGE_CPUS,
	CHARGE_GPUS,
	CHARGE_HOURS,
	CHARGE_BILLING_HOURS,
	CHARGE_COLUMNS
};

typedef struct OpenCluster
{
	Site *site;
	RunCharges *run_charges;
	PricePeriods periods;
} OpenCluster;

/* Kept from one row to the next. */
typedef struct CallState
{
	Oid role;
	TupleDesc columns;
	List *clusters;
	StringInfo strings;
} CallState;

static CallState *
call_state(FunctionCallInfo fcinfo)
{
	CallState *state = fcinfo->flinfo->fn_extra;

	/* A cursor, or an expression in PL/pgSQL, can outlive a SET ROLE. */
	if (state == NULL || state->role != GetUserId())
	{
		(void) access_viewer();
		state = palloc(sizeof(CallState));
		*state = (CallState){.role = GetUserId(), .strings = makeStringInfo()};
		if (get_call_result_type(fcinfo, NULL, &state->columns) != TYPEFUNC_COMPOSITE ||
			state->columns->natts != CHARGE_COLUMNS)
			report_other_layout();
		BlessTupleDesc(state->columns);
		fcinfo->flinfo->fn_extra = state;
	}
	return state;
}

static OpenCluster *
open_cluster(CallState *state, const char *name)
{
	OpenCluster *cluster;
	ListCell *cell;

	foreach(cell, state->clusters)
		if (strcmp(((OpenCluster *) lfirst(cell))->site->cluster, name) == 0)
			return lfirst(cell);

	cluster = palloc(sizeof(OpenCluster));
	cluster->site =
		site_open(&(SiteRequest){.cluster = pstrdup(name), .as_of = transaction_time()});
	cluster->run_charges = run_charges_create(cluster->site, transaction_time(), false);
	cluster->periods = price_periods(cluster->site);
	state->clusters = lappend(state->clusters, cluster);
	return cluster;
}

/* Most runs have one rate throughout, which is the one that they started with. */
static double
billed_seconds(OpenCluster *cluster, const Run *run, Seconds end, double first_rate)
{
	double billed = 0;

	for (Seconds start = run->start; start < end;)
	{
		const PricePeriod *period = price_period_at(&cluster->periods, start);
		double rate = first_rate;
		double factor = 1;

		if (period->until < end || start > run->start)
			rate = run_rate(run, period->prices, &hour_measures[HOURS_BILLING], &factor);
		billed += rate * factor * (double) (Min(end, period->until) - start);
		start = period->until;
	}
	return billed;
}

static Datum
charge_of(OpenCluster *cluster, const Run *run, TupleDesc columns)
{
	const Eras *eras = cluster->site->eras;
	Seconds now = transaction_time();
	Seconds until = Min(held_until(cluster->site, run, now), now);
	Seconds deadline = run_deadline(run, eras);
	RunValue value = run_charges_of(cluster->run_charges, run);
	const TreeNode *node = &run_charges_tree(cluster->run_charges)->nodes[value.node];
	bool nulls[CHARGE_COLUMNS] = {0};
	Datum values[CHARGE_COLUMNS];
	double amounts[HOUR_KINDS];
	TresList tres;

	tres_parse(run->alloc_tres, TRES_COUNTS, &tres);
	count_processors(&tres, amounts);
	values[CHARGE_KEY] = PointerGetDatum(association_key(
		CurrentMemoryContext, cluster->site->cluster, node->account, node->user, node->partition));
	values[CHARGE_RATE] = Float8GetDatum(value.rate);
	values[CHARGE_FACTOR] = Float8GetDatum(value.factor);
	values[CHARGE_CHARGED] = Float8GetDatum(value.charged);
	values[CHARGE_UNTIL] = TimestampTzGetDatum(seconds_to_timestamp(until));
	values[CHARGE_DEADLINE] = TimestampTzGetDatum(seconds_to_timestamp(deadline));
	values[CHARGE_RUNAWAY] = BoolGetDatum(run_is_runaway(run, eras, now));
	values[CHARGE_CPUS] = Float8GetDatum(amounts[HOURS_CPU]);
	values[CHARGE_GPUS] = Float8GetDatum(amounts[HOURS_GPU]);
	values[CHARGE_HOURS] = Float8GetDatum((double) Max(until - run->start, 0) / SECS_PER_HOUR);
	values[CHARGE_BILLING_HOURS] = Float8GetDatum(
		billed_seconds(cluster, run, until, value.rate * value.factor) / SECS_PER_HOUR);
	/* Where a stray run is charged would tell which accounts exist. */
	nulls[CHARGE_KEY] = !site_sees(cluster->site, node->account, node->user);
	nulls[CHARGE_UNTIL] = run->start == SECONDS_MAX;
	nulls[CHARGE_DEADLINE] = deadline == SECONDS_MAX;
	nulls[CHARGE_CPUS] = isnan(amounts[HOURS_CPU]);
	nulls[CHARGE_GPUS] = isnan(amounts[HOURS_GPU]);
	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}

/* After the cluster, the arguments are a source's columns, as far as they bear on the price. */
PG_FUNCTION_INFO_V1(fairshare_charge_of);
Datum
fairshare_charge_of(PG_FUNCTION_ARGS)
{
	const char *name = ARG_STRING(0);
	MemoryContext old = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	CallState *state = call_state(fcinfo);
	OpenCluster *cluster = name ? open_cluster(state, name) : NULL;
	Datum values[RUN_COLUMN_COUNT];
	bool nulls[RUN_COLUMN_COUNT];
	Run run;

	MemoryContextSwitchTo(old);
	if (cluster == NULL)
		PG_RETURN_NULL();
	for (int i = 0; i < RUN_COLUMN_COUNT; i++)
	{
		nulls[i] = i + 1 >= PG_NARGS() || PG_ARGISNULL(i + 1);
		values[i] = nulls[i] ? 0 : PG_GETARG_DATUM(i + 1);
	}
	run_from_values(&run, values, nulls, RUN_COLUMN_COUNT, state->strings);

	/* The key would tell whether another user exists. */
	if (!site_sees(cluster->site, run.account, run.user))
		PG_RETURN_NULL();
	return charge_of(cluster, &run, state->columns);
}
