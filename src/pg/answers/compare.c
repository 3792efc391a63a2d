/*
 * compare.c
 *	  fairshare_compare(): two rankings side by side, without and with a what-if.
 */
#include "postgres.h"

#include <math.h>

#include "pg/site/association_columns.h"
#include "pg/engine/usage.h"
#include "pg/server/access.h"
#include "pg/server/row_stream.h"
#include "pg/server/statement.h"
#include "pg/engine/check_what_if.h"

#define COMPARISON_COLUMNS 21

enum
{
	ARG_WHAT_IF,
	ARG_AS_OF,
	ARG_CLUSTER
};

/* Stands for an association on the side where it does not exist. Each of its cells is NULL. */
static const TreeNode absent = {
	.usage = NAN, .level_fs = NAN, .norm_shares = NAN, .fairshare = NAN, .parent = NO_NODE};

typedef struct Pair
{
	const TreeNode *before;
	const TreeNode *after;
} Pair;

typedef struct Comparison
{
	const Site *site;
	const Tree *before;
	const Tree *after;
	Pair *pairs;
	int count;
	int next;
} Comparison;

/* The names and the place in the tree are those after the change, where there are any. */
static void
write_pair(ResultSet *result, const Comparison *comparison, const TreeNode *before,
		   const TreeNode *after)
{
	const Site *site = comparison->site;
	const Tree *tree = after != &absent ? comparison->after : comparison->before;
	const TreeNode *node = after != &absent ? after : before;

	result_names(result, site, node);
	result_text(result, node->parent == NO_NODE ? NULL : tree->nodes[node->parent].account);
	result_datum(result, Int32GetDatum(node->depth), false);
	result_shares(result, before);
	result_shares(result, after);
	result_float8(result, before->norm_shares);
	result_float8(result, after->norm_shares);
	result_float8(result, before->usage);
	result_float8(result, after->usage);
	result_float8(result, before->level_fs);
	result_float8(result, after->level_fs);
	result_float8(result, before->fairshare);
	result_float8(result, after->fairshare);
	result_datum(result, Int32GetDatum(before->rank), before->rank == 0);
	result_datum(result, Int32GetDatum(after->rank), after->rank == 0);
	result_float8(result, after->fairshare - before->fairshare);
	result_datum(result, Int32GetDatum(before->rank - after->rank),
				 before->rank == 0 || after->rank == 0);
	result_association_key(result, site, node);
}

/* A what-if on the tree or the algorithm charges the same, so the runs need not be read again. */
static const Tree *
rank_stored(Site *stored, const Site *changed, Seconds as_of)
{
	Tree *tree;

	if (changed->stored_eras || changed->slot_table != stored->slot_table)
		return site_rank(stored, as_of);
	tree = trees_at(stored->trees, as_of);
	trees_roll_up(stored->trees, changed->trees->slot_usage, changed->trees->slot_usage_count);
	tree_rank(tree, &eras_policy_at(stored->eras, as_of)->settings);
	return tree;
}

static void *
compare_rankings(FunctionCallInfo fcinfo)
{
	Comparison *comparison = palloc0(sizeof(Comparison));
	SiteRequest request = {.cluster = ARG_STRING(ARG_CLUSTER),
						   .what_if = ARG_STRING(ARG_WHAT_IF),
						   .as_of = time_argument(fcinfo, ARG_AS_OF)};
	Site *changed;
	Site *stored;
	const Tree *before;
	const Tree *after;
	const TreeNode **unpaired; /* the nodes of "before", by slot */

	access_require_read("fairshare_compare()");
	changed = check_what_if(site_open(&request));
	if (changed == NULL)
		return comparison;
	after = site_rank(changed, request.as_of);
	stored = changed->stored;
	before = rank_stored(stored, changed, request.as_of);

	*comparison =
		(Comparison){changed, before, after, palloc((before->count + after->count) * sizeof(Pair))};
	unpaired = palloc0(stored->slot_table->count * sizeof(TreeNode *));
	for (int i = 0; i < before->count; i++)
		unpaired[before->nodes[i].slot] = &before->nodes[i];

	for (int i = 0; i < after->count; i++)
	{
		const TreeNode *node = &after->nodes[i];
		int slot =
			stored->slot_table == changed->slot_table
				? node->slot
				: slot_table_find(stored->slot_table, node->account, node->user, node->partition);
		bool is_paired = slot != NO_SLOT && unpaired[slot];

		comparison->pairs[comparison->count++] = (Pair){is_paired ? unpaired[slot] : &absent, node};
		if (is_paired)
			unpaired[slot] = NULL;
	}
	for (int i = 0; i < before->count; i++)
		if (unpaired[before->nodes[i].slot])
			comparison->pairs[comparison->count++] = (Pair){&before->nodes[i], &absent};
	return comparison;
}

static void
rewind_pairs(void *state)
{
	((Comparison *) state)->next = 0;
}

static bool
next_pair(void *state, Datum *values, bool *nulls)
{
	Comparison *comparison = state;
	ResultSet row = result_row(values, nulls, COMPARISON_COLUMNS);
	const Pair *pair;

	if (comparison->next == comparison->count)
		return false;
	pair = &comparison->pairs[comparison->next++];
	write_pair(&row, comparison, pair->before, pair->after);
	return true;
}

PG_FUNCTION_INFO_V1(fairshare_compare_rows);
Datum
fairshare_compare_rows(PG_FUNCTION_ARGS)
{
	static const RowSource source = {COMPARISON_COLUMNS, compare_rankings, rewind_pairs, next_pair};

	return row_stream(fcinfo, &source);
}
