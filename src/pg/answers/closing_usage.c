/*
 * closing_usage.c
 *	  Usage in the form that a balance states it, for fairshare_purge().
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/engine/usage.h"
#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"

/*
 * Users are listed by name and not by node, so that the balance of one who joins the tree later
 * follows them as their runs would have.
 */
static void
list_usage(Site *site, Tree *tree, int index, void *arg)
{
	ResultSet *result = arg;
	Forest *forest = site->forest;
	bool *has_own = palloc0(tree->count * sizeof(bool));

	for (int slot = 0; slot < forest->slot_usage_count; slot++)
		if (site->ledger->slots[slot].user == NULL && forest->slot_usage[slot] > 0)
			has_own[forest_node_of(forest, slot)] = true;

	for (int slot = 0; slot < forest->slot_usage_count; slot++)
	{
		const Slot *name = &site->ledger->slots[slot];
		int node = forest_node_of(forest, slot);

		if (name->user == NULL && tree->nodes[node].slot != slot)
			continue;
		result_text(result, name->account);
		result_text(result, name->user);
		result_text(result, name->partition);
		result_float8(result, name->user ? forest->slot_usage[slot] : tree->nodes[node].usage);
		result_datum(result, BoolGetDatum(name->user || has_own[node]), false);
		result_end_row(result);
	}
}

PG_FUNCTION_INFO_V1(fairshare_closing_usage);
Datum
fairshare_closing_usage(PG_FUNCTION_ARGS)
{
	SiteRequest request = {
		.cluster = ARG_STRING(0), .as_of = time_argument(fcinfo, 1), .for_queue = true};
	UsageQuery query = {.times = &request.as_of,
						.count = 1,
						.measure = {.tres = ARG_STRING(2), .qos = ARG_STRING(3)},
						.live = true,
						.callback = list_usage,
						.arg = result_begin(fcinfo)};
	Site *site;

	access_require_read("everyone's usage");
	site = site_open(&request);
	if (site)
		usage_compute(site, &query);
	return (Datum) 0;
}
