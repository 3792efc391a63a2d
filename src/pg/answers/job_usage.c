/*
 * job_usage.c
 *	  fairshare_job_usage(): an association's usage, taken apart run by run.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/site/association_columns.h"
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

typedef struct JobUsage
{
	ResultSet *result;
	Site *site;
	Seconds as_of;
	RunCharges *run_charges;
	const Tree *tree;
	bool *chosen;		   /* by node */
	LongDouble *explained; /* by node: what remains of the runs charged to it */

	/* One user can have tens of thousands of runs, so what they share is made once. */
	Datum kind;
	Datum cluster;
	text **keys; /* by node */
} JobUsage;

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
scan_condition(const JobUsage *usage, Names names)
{
	const SlotTable *slot_table = usage->site->slot_table;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "start_time < %s", source_time_literal(usage->as_of + 1));
	if (names.user && names.user[0] != '\0')
		appendStringInfo(&sql, " AND user_name = %s", quote_literal_cstr(names.user));
	else if (usage->site->viewer)
		appendStringInfo(&sql, " AND %s",
						 viewer_condition(usage->site->viewer, usage->site->cluster));
	else if (!usage->chosen[0] && !names.partition)
	{
		/* This includes accounts that have left the tree, whose usage has stayed behind. */
		appendStringInfoString(&sql, " AND account IN (NULL");
		for (int slot = 0; slot < slot_table->count; slot++)
			if (slot_table->slots[slot].user == NULL &&
				usage->chosen[trees_node_of(usage->site->trees, slot)])
				appendStringInfo(&sql, ", %s", quote_literal_cstr(slot_table->slots[slot].account));
		appendStringInfoChar(&sql, ')');
	}
	return sql.data;
}

static Datum
key_of(JobUsage *usage, int index)
{
	const TreeNode *node = &usage->tree->nodes[index];

	if (usage->keys[index] == NULL)
		usage->keys[index] = association_key(CurrentMemoryContext, usage->site->cluster,
											 node->account, node->user, node->partition);
	return PointerGetDatum(usage->keys[index]);
}

static void
write_run(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	static const RunColumn copied[] = {RUN_ACCOUNT, RUN_USER_NAME, RUN_PARTITION, RUN_QOS,
									   RUN_START_TIME};
	JobUsage *usage = arg;
	ResultSet *result = usage->result;
	RunValue value = run_charges_of(usage->run_charges, run);

	if (!usage->chosen[value.node] || !site_sees(usage->site, run->account, run->user))
		return;
	usage->explained[value.node] += value.remains;

	result_datum(result, usage->kind, false);
	result_datum(result, values[RUN_JOB_ID], nulls[RUN_JOB_ID]);
	result_datum(result, usage->cluster, false);
	for (size_t i = 0; i < lengthof(copied); i++)
		result_datum(result, values[copied[i]], nulls[copied[i]]);
	result_datum(result, values[RUN_END_TIME], run->end > usage->as_of);
	result_float8(result, value.rate);
	result_float8(result, value.factor);
	result_float8(result, value.charged);
	result_float8(result, value.remains);
	result_datum(result, key_of(usage, value.node), false);
	result_end_row(result);
}

static void
write_balance(JobUsage *usage, int index)
{
	const Tree *tree = usage->tree;
	const TreeNode *node = &tree->nodes[index];
	ResultSet *result = usage->result;
	LongDouble rest = tree_direct_usage(tree, index, usage->explained[index]);
	Seconds time;

	if (rest == 0)
		return;

	time = run_charges_balance_time(usage->run_charges, index);
	result_text(result, "balance");
	result_null(result);
	result_names(result, usage->site, node);
	result_null(result);
	result_timestamp(result, time, time == SECONDS_MIN);
	result_timestamp(result, time, time == SECONDS_MIN);
	result_null(result);
	result_null(result);
	result_null(result);
	result_float8(result, rest);
	result_datum(result, key_of(usage, index), false);
	result_end_row(result);
}

PG_FUNCTION_INFO_V1(fairshare_job_usage);

Datum
fairshare_job_usage(PG_FUNCTION_ARGS)
{
	Names names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT), ARG_STRING(ARG_PARTITION)};
	JobUsage usage = {.result = result_begin(fcinfo), .as_of = time_argument(fcinfo, ARG_AS_OF)};
	Site *site = check_what_if(site_open(&(SiteRequest){.cluster = ARG_STRING(ARG_CLUSTER),
														.what_if = ARG_STRING(ARG_WHAT_IF),
														.as_of = usage.as_of}));

	if (site == NULL)
		return (Datum) 0;
	lookup_check_access(site, names);
	if (site_only_user(site))
		names.user = site_only_user(site);

	usage.site = site;
	usage.run_charges = run_charges_create(site, usage.as_of, true);
	usage.tree = run_charges_tree(usage.run_charges);
	usage.chosen = choose_nodes(site, usage.tree, names);
	usage.explained = palloc0(usage.tree->count * sizeof(LongDouble));
	usage.kind = CStringGetTextDatum("run");
	usage.cluster = CStringGetTextDatum(site->cluster);
	usage.keys = palloc0(usage.tree->count * sizeof(text *));

	source_read(site, 0, scan_condition(&usage, names), write_run, &usage);
	for (int i = 0; i < usage.tree->count; i++)
		if (usage.chosen[i])
			write_balance(&usage, i);
	return (Datum) 0;
}
