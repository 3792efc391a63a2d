/*
 * audit_policy.c
 *	  What the audit of the policy judges: today's settings with overrides, and the jobs' reach.
 */
#include "postgres.h"

#include <math.h>

#include "utils/timestamp.h"

#include "pg/runs/source.h"
#include "pg/server/access.h"
#include "pg/views/audit.h"
#include "policy/policy_keys.h"

/* The lowest and highest of the numbers that one priority factor is made from. */
typedef struct Spread
{
	int count;
	int64 low;
	int64 high;
} Spread;

static void
spread_add(Spread *spread, int64 value)
{
	spread->low = spread->count ? Min(spread->low, value) : value;
	spread->high = Max(spread->high, value);
	spread->count++;
}

/* How far the factor can differ between two jobs. If nothing is known, it can do all it may. */
static double
spread_width(Spread spread, bool unnormalized)
{
	if (spread.count == 0)
		return 1;
	return (double) (spread.high - spread.low) / (double) (unnormalized ? 1 : Max(spread.high, 1));
}

/* For each term of the priority other than fair-share: the points by which it can part two jobs. */
static void
result_ranges(ResultSet *result, const Policy *policy, const Tree *tree)
{
	const Settings *settings = &policy->settings;
	Spread partitions = {0};
	Spread qos = {0};
	Spread associations = {0};
	TresList weights;
	double tres = 0;

	for (int i = 0; i < policy->partition_count; i++)
		if (policy_partition_at(policy, i)->exists)
			spread_add(&partitions, policy_partition_at(policy, i)->job_factor);
	for (int i = 0; i < policy->qos_count; i++)
		if (policy_qos_at(policy, i)->exists)
			spread_add(&qos, Max(policy_qos_at(policy, i)->priority, 0));
	for (int i = 0; i < tree->count; i++)
		spread_add(&associations,
				   tree->nodes[i].policy ? Max(tree->nodes[i].policy->priority, 0) : 0);
	tres_parse(settings->tres_weights, TRES_PRIORITY_WEIGHTS, &weights);
	for (int i = 0; i < weights.count; i++)
		tres += fabs(weights.items[i].value);

	result_float8(result, settings->weights[WEIGHT_AGE]);
	result_float8(result, (double) settings->weights[WEIGHT_ASSOC] *
							  spread_width(associations, settings->flags & FLAG_NO_NORMAL_ASSOC));
	result_float8(result, settings->weights[WEIGHT_JOB_SIZE]);
	result_float8(result, (double) settings->weights[WEIGHT_PARTITION] *
							  spread_width(partitions, settings->flags & FLAG_NO_NORMAL_PART));
	result_float8(result, (double) settings->weights[WEIGHT_QOS] *
							  spread_width(qos, settings->flags & FLAG_NO_NORMAL_QOS));
	result_float8(result, tres);
}

/* What a site's stored settings leave out is Slurm's default. Without any, it is just unknown. */
static bool
setting_is_known(const Site *site, const char *name)
{
	ListCell *cell;

	foreach(cell, site->changes)
	{
		const Change *change = lfirst(cell);

		if (change->key->subject == SUBJECT_SETTINGS && change->origin == ORIGIN_STORED)
			return true;
		if (strcmp(change->key->name, name) == 0)
			return true;
	}
	return false;
}

PG_FUNCTION_INFO_V1(fairshare_current_settings);
Datum
fairshare_current_settings(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, true);
	ResultSet *result = result_begin(fcinfo);
	const Policy *policy = eras_policy_at(site->eras, transaction_time());
	const Settings *settings = &policy->settings;

	result_datum(result, BoolGetDatum(settings->multifactor), false);
	result_datum(result, BoolGetDatum(settings_algorithm(settings) == ALGORITHM_FAIR_TREE), false);
	result_datum(result, Int64GetDatum(settings->dampening), false);
	result_datum(result,
				 BoolGetDatum(settings->half_life > 0 || settings->reset_period != RESET_NONE),
				 false);
	result_datum(result, Int64GetDatum(settings->calc_period), false);
	result_timestamp(result, settings->boot_time, false);
	result_datum(result, BoolGetDatum(settings->enforce & ENFORCE_LIMITS),
				 !setting_is_known(site, "AccountingStorageEnforce"));
	result_datum(result, Int64GetDatum(settings->weights[WEIGHT_FAIRSHARE]),
				 !setting_is_known(site, "PriorityWeightFairshare"));
	result_ranges(result, policy, trees_at(site->trees, transaction_time()));
	result_end_row(result);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(fairshare_current_partitions);
Datum
fairshare_current_partitions(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, true);
	ResultSet *result = result_begin(fcinfo);
	const Policy *policy = eras_policy_at(site->eras, transaction_time());

	for (int i = 0; i < policy->partition_count; i++)
	{
		const PartitionPolicy *partition = policy_partition_at(policy, i);

		if (!partition->exists && !partition->billing_weights)
			continue;
		result_text(result, partition->name);
		result_text(result, partition->billing_weights);
		result_text(result, partition->total_tres);
		result_end_row(result);
	}
	return (Datum) 0;
}

static void
write_span(const Datum *values, const bool *nulls, void *arg)
{
	result_datum(arg, values[0], nulls[0]);
	result_datum(arg, values[1], nulls[1]);
	result_end_row(arg);
}

/* An aggregate over fairshare.run would fetch every row of an attached table. */
PG_FUNCTION_INFO_V1(fairshare_run_span);
Datum
fairshare_run_span(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);

	source_query(site,
				 psprintf("SELECT min(end_time), max(end_time) FROM (%s) r "
						  "WHERE end_time > 'epoch' AND end_time <= now()",
						  source_sql(site)),
				 write_span, result_begin(fcinfo));
	return (Datum) 0;
}
