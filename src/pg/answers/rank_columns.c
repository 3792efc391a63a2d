/*
 * rank_columns.c
 *	  The columns of fairshare_rank(), for every function that returns them.
 */
#include "postgres.h"

#include "pg/answers/rank_columns.h"

#define COLUMNS_BEFORE_USAGE 3 /* depth to norm_shares */
#define COLUMNS_AFTER_USAGE 6  /* norm_usage to user_count */

void
result_ranked_node(ResultSet *result, const Site *site, const Tree *tree, const TreeNode *node)
{
	const TreeNode *root = tree->nodes;

	result_names(result, site, node);
	result_text(result, node == root ? NULL : root[node->parent].account);
	result_datum(result, Int32GetDatum(node->depth), false);
	result_shares(result, node);
	result_float8(result, node->norm_shares);
	result_float8(result, node->usage);
	result_float8(result, node == root ? NAN : usage_ratio(node->usage, root->usage));
	result_float8(result, node->effective_usage);
	result_float8(result, node->level_fs);
	result_float8(result, node->fairshare);
	result_datum(result, Int32GetDatum(node->rank), node->user == NULL);
	result_datum(result, Int32GetDatum(root->user_count), false);
	result_association_key(result, site, node);
}

void
result_unranked_user(ResultSet *result, const Site *site, const TreeNode *user)
{
	result_names(result, site, user);
	result_text(result, user->account);
	for (int i = 0; i < COLUMNS_BEFORE_USAGE; i++)
		result_null(result);
	result_float8(result, user->usage);
	for (int i = 0; i < COLUMNS_AFTER_USAGE; i++)
		result_null(result);
	result_association_key(result, site, user);
}
