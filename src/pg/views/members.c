/*
 * members.c
 *	  Today's associations, as the flattened tree and the audits of members need them.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/answers/rank.h"
#include "pg/engine/usage.h"
#include "pg/server/statement.h"
#include "pg/site/visibility.h"
#include "pg/views/hours.h"

static void
result_known_time(ResultSet *result, Seconds time)
{
	result_datum(result, TimestampTzGetDatum(seconds_to_timestamp(time)),
				 time <= 0 || time >= SECONDS_MAX);
}

PG_FUNCTION_INFO_V1(fairshare_tree_rows);
Datum
fairshare_tree_rows(PG_FUNCTION_ARGS)
{
	Site *site = site_open(&(SiteRequest){.cluster = ARG_STRING(0), .as_of = transaction_time()});
	ResultSet *result = result_begin(fcinfo);
	const Tree *tree = current_tree(site);
	const bool *visible = site_visible_nodes(site, tree);
	const double *entitled = entitled_shares(tree);
	const char *levels[LEVEL_COLUMNS + 1] = {0};

	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		const TreeNode *parent = i > 0 ? &tree->nodes[node->parent] : NULL;
		int account_depth = node->user ? node->depth - 1 : node->depth;

		if (account_depth <= LEVEL_COLUMNS)
			levels[account_depth] = node->account;
		if (!visible[i])
			continue;
		result_association_key(result, site, node);
		if (parent)
			result_association_key(result, site, parent);
		else
			result_null(result);
		result_names(result, site, node);
		result_text(result, parent ? parent->account : NULL);
		result_datum(result, Int32GetDatum(node->depth), false);
		result_shares(result, node);
		result_float8(result, entitled[i]);
		for (int level = 1; level <= Min(account_depth, LEVEL_COLUMNS); level++)
			result_text(result, levels[level]);
		result_end_row(result);
	}
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(fairshare_ranked_members);
Datum
fairshare_ranked_members(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);
	ResultSet *result = result_begin(fcinfo);
	const Tree *tree = site_rank(site, transaction_time());
	const double *entitled = entitled_shares(tree);

	for (int i = 1; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];

		result_names(result, site, node);
		result_shares(result, node);
		result_text(result, tree->nodes[node->effective_parent].account);
		result_datum(result, Int32GetDatum(node->user_count), false);
		result_float8(result, entitled[i]);
		result_float8(result, usage_ratio(node->usage, tree->nodes[0].usage));
		result_float8(result, usage_ratio(node->effective_usage, node->norm_shares));
		result_float8(result, node->fairshare);
		result_datum(result, Int32GetDatum(node->rank), node->user == NULL);
		result_end_row(result);
	}
	return (Datum) 0;
}

/* By slot, when it first appeared; SECONDS_MIN if it is as old as what we know of the tree. */
static Seconds *
joining_times(const Forest *forest)
{
	Seconds *joined = palloc(forest->ledger->count * sizeof(Seconds));

	for (int slot = 0; slot < forest->ledger->count; slot++)
		joined[slot] = SECONDS_MAX;
	for (int i = 0; i < forest->count; i++)
	{
		const Membership *row = &forest->memberships[i];

		joined[row->slot] =
			Min(joined[row->slot], row->from > forest->first_snapshot ? row->from : SECONDS_MIN);
	}
	return joined;
}

PG_FUNCTION_INFO_V1(fairshare_member_activity);
Datum
fairshare_member_activity(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);
	ResultSet *result = result_begin(fcinfo);
	const Tree *tree = current_tree(site);
	BySlot times = last_run_times(site, transaction_time());
	const Seconds *joined = joining_times(site->forest);
	Seconds *last_run = palloc0(tree->count * sizeof(Seconds));
	Seconds latest = 0;

	for (int slot = 0; slot < times.count; slot++)
	{
		int node = forest_node_of(site->forest, slot);

		last_run[node] = Max(last_run[node], (Seconds) times.amounts[slot]);
		latest = Max(latest, (Seconds) times.amounts[slot]);
	}

	for (int i = 1; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		const TreeNode *level = &tree->nodes[node->effective_parent];

		if (node->user == NULL)
			continue;
		result_association_key(result, site, node);
		result_names(result, site, node);
		result_shares(result, node);
		result_text(result, level->account);
		result_datum(result, Int64GetDatum(level->level_shares), false);
		result_known_time(result, joined[node->slot]);
		result_known_time(result, last_run[i]);
		result_known_time(result, latest);
		result_end_row(result);
	}
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(fairshare_unmatched_usage);
Datum
fairshare_unmatched_usage(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);
	ResultSet *result = result_begin(fcinfo);
	BySlot charged = usage_by_slot(site, hour_measures[HOURS_BILLING], 0, transaction_time());
	BySlot remains = {0};
	const Seconds *joined = joining_times(site->forest);

	for (int i = 0; i < charged.count; i++)
	{
		int index = forest_node_of(site->forest, i);
		const TreeNode *node = &site->forest->tree->nodes[index];
		const Slot *slot;

		if (charged.amounts[i] == 0 || node->slot == i || node->user)
			continue;
		if (remains.amounts == NULL)
			remains = usage_by_slot(site, (Measure){0}, 0, transaction_time());
		node = &site->forest->tree->nodes[index];
		slot = &site->ledger->slots[i];
		result_text(result, slot->account);
		result_text(result, slot->user);
		result_text(result, node->account);
		result_association_key(result, site, node);
		result_float8(result, charged.amounts[i]);
		result_float8(result, slot_amount(remains, i));
		result_datum(result, BoolGetDatum(joined[i] != SECONDS_MAX), false);
		result_end_row(result);
	}
	return (Datum) 0;
}
