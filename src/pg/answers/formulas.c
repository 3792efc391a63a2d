/*
 * formulas.c
 *	  The engine's formulas as functions, for those who write their own queries.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"

#include "core/usage/billing.h"
#include "core/tree/classic.h"
#include "core/tree/fair_tree.h"
#include "pg/answers/formulas.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"
#include "policy/policy_keys.h"

void
refuse_amount(const char *name, double value)
{
	ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("%s must be finite and not negative, but is %g", name, value));
}

static LongDouble
part_argument(FunctionCallInfo fcinfo, int n, const char *name)
{
	double part = amount_argument(fcinfo, n, name);
	double total = amount_argument(fcinfo, n + 1, psprintf("sibling_%s", name));

	/* A total that was summed in another order can fall short of its only term by a last bit. */
	if (part > total * (1 + 1e-9))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("%s %g is more than sibling_%s %g", name, part, name, total),
				errhint("The total includes the row itself."));
	return usage_ratio(part, total);
}

PG_FUNCTION_INFO_V1(fairshare_level_fs);
Datum
fairshare_level_fs(PG_FUNCTION_ARGS)
{
	double shares = (double) part_argument(fcinfo, 0, "shares");

	PG_RETURN_FLOAT8(to_float8(level_fs(shares, part_argument(fcinfo, 2, "usage"))));
}

PG_FUNCTION_INFO_V1(fairshare_fair_tree_factor);
Datum
fairshare_fair_tree_factor(PG_FUNCTION_ARGS)
{
	int rank = PG_GETARG_INT32(0);
	int user_count = PG_GETARG_INT32(1);

	if (rank < 1 || rank > user_count)
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(fair_tree_factor(rank, user_count));
}

PG_FUNCTION_INFO_V1(fairshare_classic_factor);
Datum
fairshare_classic_factor(PG_FUNCTION_ARGS)
{
	double dampening = amount_argument(fcinfo, 2, "dampening");

	if (dampening == 0)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("dampening must be more than 0"));
	PG_RETURN_FLOAT8(classic_factor(amount_argument(fcinfo, 0, "effective_usage"),
									amount_argument(fcinfo, 1, "norm_shares"), dampening));
}

PG_FUNCTION_INFO_V1(fairshare_billing);
Datum
fairshare_billing(PG_FUNCTION_ARGS)
{
	Change flags = {policy_key_find(SUBJECT_SETTINGS, "PriorityFlags"), '=', ARG_STRING(2),
					.origin = ORIGIN_WHAT_IF};
	Settings settings = {0};
	const char *weights = ARG_STRING(1);
	TresList checked;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	tres_parse_typed(weights, TRES_BILLING_WEIGHTS, &checked);
	if (flags.value)
		change_apply(&flags, &settings);
	PG_RETURN_FLOAT8(billing_rate(ARG_STRING(0), weights, settings.flags));
}

PG_FUNCTION_INFO_V1(fairshare_tres);
Datum
fairshare_tres(PG_FUNCTION_ARGS)
{
	TresList list;

	tres_parse(ARG_STRING(0), TRES_COUNTS, &list);
	PG_RETURN_FLOAT8(tres_count(&list, text_to_cstring(PG_GETARG_TEXT_PP(1))));
}
