/*
 * rate.c
 *	  fairshare_rate(): what a job would cost for each second, under a cluster's own policy.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"

#include "core/usage/billing.h"
#include "pg/engine/check_what_if.h"
#include "pg/server/statement.h"
#include "pg/site/find_association.h"

static double
charged_rate(const Run *run, const Policy *policy)
{
	return run_base_rate(run, policy, &(Measure){0}) * run_factor(run, policy, &(Measure){0});
}

/* Without a partition there is an answer only if all of them give the same. */
static double
rate_in_any_partition(Run run, const Policy *policy)
{
	double rate = NAN;
	bool differ = false;
	StringInfoData rates;

	initStringInfo(&rates);
	for (int i = 0; i < policy->partition_count; i++)
		if (policy_partition_at(policy, i)->exists &&
			policy_partition_at(policy, i)->name[0] != '\0')
		{
			double before = rate;

			run.partition = policy_partition_at(policy, i)->name;
			rate = charged_rate(&run, policy);
			differ |= !isnan(before) && before != rate;
			appendStringInfo(&rates, "%s%g in %s", rates.len > 0 ? ", " : "", rate, run.partition);
		}
	if (differ)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
				errmsg("the job's rate depends on its partition"),
				errdetail("It is %s.", rates.data), errhint("Name the partition."));
	return isnan(rate) ? charged_rate(&run, policy) : rate;
}

static void
check_partition(const Site *site, const Policy *policy, const char *name)
{
	/* With no partitions loaded, any name may be right. */
	if (policy->partition_count > 1 && !policy_partition(policy, name)->exists)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cluster \"%s\" has no partition \"%s\"", site->cluster, name));
}

PG_FUNCTION_INFO_V1(fairshare_rate);
Datum
fairshare_rate(PG_FUNCTION_ARGS)
{
	Run run = {.alloc_tres = ARG_STRING(0),
			   .partition = ARG_STRING(1),
			   .qos = ARG_STRING(2),
			   .billing = NAN,
			   .usage_factor = NAN};
	Seconds as_of = time_argument(fcinfo, 3);
	Site *site = check_what_if(lookup_site(
		&(SiteRequest){.cluster = ARG_STRING(4), .what_if = ARG_STRING(5), .as_of = as_of}));
	const Policy *policy = eras_policy_at(site->eras, as_of);

	if (run.alloc_tres == NULL)
		PG_RETURN_NULL();
	if (run.partition == NULL)
		PG_RETURN_FLOAT8(rate_in_any_partition(run, policy));
	check_partition(site, policy, run.partition);
	PG_RETURN_FLOAT8(charged_rate(&run, policy));
}
