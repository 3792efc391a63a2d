/*
 * compare.c
 *	  fairshare_compare(): two rankings side by side, without and with a what-if.
 */
#include "postgres.h"

#include <math.h>

#include "pg/access.h"
#include "pg/rank.h"
#include "pg/statement.h"
#include "pg/usage.h"

enum
{
	ARG_WHAT_IF,
	ARG_AS_OF,
	ARG_CLUSTER
};

/* Stands for an association on the side where it does not exist. Each of its cells is NULL. */
static const TreeNode absent = {
	.usage = NAN, .level_fs = NAN, .norm_shares = NAN, .fairshare = NAN, .parent = NO_NODE};

/* The names and the place in the tree are those of "node", which is one of the two sides. */
static void
write_pair(ResultSet *result, const Site *site, const Tree *tree, const TreeNode *before,
		   const TreeNode *after)
{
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
	result_end_row(result);
}

/* A what-if on the tree or the algorithm charges the same, so the runs need not be read again. */
static const Tree *
rank_stored(Site *stored, const Site *changed, Seconds as_of)
{
	Tree *tree;

	if (changed->stored_eras || changed->ledger != stored->ledger)
		return site_rank(stored, as_of);
	tree = forest_tree_at(stored->forest, as_of);
	forest_roll_up(stored->forest, changed->forest->slot_usage, changed->forest->slot_usage_count);
	tree_rank(tree, &eras_policy_at(stored->eras, as_of)->settings);
	return tree;
}

PG_FUNCTION_INFO_V1(fairshare_compare);

Datum
fairshare_compare(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	SiteRequest request = {.cluster = ARG_STRING(ARG_CLUSTER),
						   .what_if = ARG_STRING(ARG_WHAT_IF),
						   .as_of = time_argument(fcinfo, ARG_AS_OF)};
	Site *changed;
	Site *stored;
	const Tree *before;
	const Tree *after;
	const TreeNode **unpaired; /* the nodes of "before", by slot */

	access_require_read("fairshare_compare()");
	changed = site_open(&request);
	if (changed == NULL)
		return (Datum) 0;
	after = site_rank(changed, request.as_of);
	stored = site_without_what_if(changed);
	before = rank_stored(stored, changed, request.as_of);

	unpaired = palloc0(stored->ledger->count * sizeof(TreeNode *));
	for (int i = 0; i < before->count; i++)
		unpaired[before->nodes[i].slot] = &before->nodes[i];

	for (int i = 0; i < after->count; i++)
	{
		const TreeNode *node = &after->nodes[i];
		int slot = stored->ledger == changed->ledger
					   ? node->slot
					   : ledger_find(stored->ledger, node->account, node->user, node->partition);

		if (slot != NO_SLOT && unpaired[slot])
		{
			write_pair(result, changed, after, unpaired[slot], node);
			unpaired[slot] = NULL;
		}
		else
			write_pair(result, changed, after, &absent, node);
	}
	for (int i = 0; i < before->count; i++)
		if (unpaired[before->nodes[i].slot])
			write_pair(result, stored, before, &before->nodes[i], &absent);
	return (Datum) 0;
}
