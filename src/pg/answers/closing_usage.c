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

static void
write_usage(ResultSet *result, const Slot *name, LongDouble usage)
{
	result_text(result, name->account);
	result_text(result, name->user);
	result_text(result, name->partition);
	result_float8(result, usage);
	result_end_row(result);
}

/*
 * Users are listed by name and not by node, so that the balance of one who joins the tree later
 * follows them as their runs would have.
 */
static void
list_usage(Site *site, Tree *tree, int index, void *result)
{
	for (int slot = 0; slot < site->trees->slot_usage_count; slot++)
		write_usage(result, &site->slot_table->slots[slot], site->trees->slot_usage[slot]);
}

static void
list_total(Site *site, Tree *tree, int index, void *result)
{
	write_usage(result, &site->slot_table->slots[ROOT_SLOT], tree->nodes[0].usage);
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
						.callback = PG_ARGISNULL(3) ? list_usage : list_total,
						.arg = result_begin(fcinfo)};
	Site *site;

	access_require_read("everyone's usage");
	site = site_open(&request);
	if (site)
		usage_compute(site, &query);
	return (Datum) 0;
}
