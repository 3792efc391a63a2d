/*
 * tree_view.c
 *	  The rows of fairshare.tree: today's associations, with the accounts above them as columns.
 */
#include "postgres.h"

#include "pg/server/statement.h"
#include "pg/site/association_columns.h"
#include "pg/site/visibility.h"
#include "pg/views/current_tree.h"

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
