/*
 * job_usage.c
 *	  fairshare_job_usage(): an association's usage, taken apart run by run.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/answers/rank.h"
#include "pg/engine/check_what_if.h"
#include "pg/engine/run_charges.h"
#include "pg/runs/source.h"
#include "pg/site/find_association.h"
#include "pg/site/visibility.h"

enum
{
	ARG_USER_NAME,
	ARG_ACCOUNT,
	ARG_AS_OF,
	ARG_CLUSTER,
	ARG_WHAT_IF,
	ARG_PARTITION
};

typedef struct Itemizer
{
	ResultSet *result;
	Site *site;
	Seconds as_of;
	Valuer *valuer;
	const Tree *tree;
	bool *chosen;		   /* by node */
	LongDouble *explained; /* by node: what remains of the runs charged to it */

	/* One user can have tens of thousands of runs, so what they share is made once. */
	Datum kind;
	Datum cluster;
	text **keys; /* by node */
} Itemizer;

/* Without a user, an account stands for all that its usage includes. */
static bool *
choose_nodes(const Site *site, const Tree *tree, Names names)
{
	bool *chosen = palloc0(tree->count * sizeof(bool));
	ListCell *cell;

	lookup_check(site, tree, names);
	foreach(cell, lookup_nodes(site, tree, names))
		chosen[lfirst_int(cell)] = true;
	for (int i = 1; i < tree->count; i++)
		chosen[i] |= chosen[tree->nodes[i].parent];
	for (int i = 0; site->viewer && i < tree->count; i++)
		chosen[i] &= site_sees(site, tree->nodes[i].account, tree->nodes[i].user);
	return chosen;
}

/* Narrows the scan, so that it can use an index; write_run() has the last word. */
static char *
scan_condition(const Itemizer *itemizer, Names names)
{
	const Ledger *ledger = itemizer->site->ledger;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "start_time < %s", source_time_literal(itemizer->as_of + 1));
	if (names.user && names.user[0] != '\0')
		appendStringInfo(&sql, " AND user_name = %s", quote_literal_cstr(names.user));
	else if (itemizer->site->viewer)
		appendStringInfo(&sql, " AND %s",
						 viewer_condition(itemizer->site->viewer, itemizer->site->cluster));
	else if (!itemizer->chosen[0] && !names.partition)
	{
		/* This includes accounts that have left the tree, whose usage has stayed behind. */
		appendStringInfoString(&sql, " AND account IN (NULL");
		for (int slot = 0; slot < ledger->count; slot++)
			if (ledger->slots[slot].user == NULL &&
				itemizer->chosen[forest_node_of(itemizer->site->forest, slot)])
				appendStringInfo(&sql, ", %s", quote_literal_cstr(ledger->slots[slot].account));
		appendStringInfoChar(&sql, ')');
	}
	return sql.data;
}

static Datum
key_of(Itemizer *itemizer, int index)
{
	const TreeNode *node = &itemizer->tree->nodes[index];

	if (itemizer->keys[index] == NULL)
		itemizer->keys[index] = association_key(CurrentMemoryContext, itemizer->site->cluster,
												node->account, node->user, node->partition);
	return PointerGetDatum(itemizer->keys[index]);
}

static void
write_run(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	static const RunColumn copied[] = {RUN_ACCOUNT, RUN_USER_NAME, RUN_PARTITION, RUN_QOS,
									   RUN_START_TIME};
	Itemizer *itemizer = arg;
	ResultSet *result = itemizer->result;
	RunValue value = valuer_value(itemizer->valuer, run);

	if (!itemizer->chosen[value.node] || !site_sees(itemizer->site, run->account, run->user))
		return;
	itemizer->explained[value.node] += value.remains;

	result_datum(result, itemizer->kind, false);
	result_datum(result, values[RUN_JOB_ID], nulls[RUN_JOB_ID]);
	result_datum(result, itemizer->cluster, false);
	for (size_t i = 0; i < lengthof(copied); i++)
		result_datum(result, values[copied[i]], nulls[copied[i]]);
	result_datum(result, values[RUN_END_TIME], run->end > itemizer->as_of);
	result_float8(result, value.rate);
	result_float8(result, value.factor);
	result_float8(result, value.charged);
	result_float8(result, value.remains);
	result_datum(result, key_of(itemizer, value.node), false);
	result_end_row(result);
}

static void
write_balance(Itemizer *itemizer, int index)
{
	const Tree *tree = itemizer->tree;
	const TreeNode *node = &tree->nodes[index];
	ResultSet *result = itemizer->result;
	LongDouble rest = tree_own_usage(tree, index, itemizer->explained[index]);
	Seconds time;

	if (rest == 0)
		return;

	time = valuer_balance_time(itemizer->valuer, index);
	result_text(result, "balance");
	result_null(result);
	result_names(result, itemizer->site, node);
	result_null(result);
	result_datum(result, TimestampTzGetDatum(seconds_to_timestamp(time)), time == SECONDS_MIN);
	result_datum(result, TimestampTzGetDatum(seconds_to_timestamp(time)), time == SECONDS_MIN);
	result_null(result);
	result_null(result);
	result_null(result);
	result_float8(result, rest);
	result_datum(result, key_of(itemizer, index), false);
	result_end_row(result);
}

PG_FUNCTION_INFO_V1(fairshare_job_usage);

Datum
fairshare_job_usage(PG_FUNCTION_ARGS)
{
	Names names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT), ARG_STRING(ARG_PARTITION)};
	Itemizer itemizer = {.result = result_begin(fcinfo), .as_of = time_argument(fcinfo, ARG_AS_OF)};
	Site *site = check_what_if(site_open(&(SiteRequest){.cluster = ARG_STRING(ARG_CLUSTER),
														.what_if = ARG_STRING(ARG_WHAT_IF),
														.as_of = itemizer.as_of}));

	if (site == NULL)
		return (Datum) 0;
	lookup_check_access(site, names);
	if (site_only_user(site))
		names.user = site_only_user(site);

	itemizer.site = site;
	itemizer.valuer = valuer_create(site, itemizer.as_of, true);
	itemizer.tree = valuer_tree(itemizer.valuer);
	itemizer.chosen = choose_nodes(site, itemizer.tree, names);
	itemizer.explained = palloc0(itemizer.tree->count * sizeof(LongDouble));
	itemizer.kind = CStringGetTextDatum("run");
	itemizer.cluster = CStringGetTextDatum(site->cluster);
	itemizer.keys = palloc0(itemizer.tree->count * sizeof(text *));

	source_scan(site, scan_condition(&itemizer, names), write_run, &itemizer);
	for (int i = 0; i < itemizer.tree->count; i++)
		if (itemizer.chosen[i])
			write_balance(&itemizer, i);
	return (Datum) 0;
}
