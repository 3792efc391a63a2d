/*
 * tree.c
 *	  Who competes with whom in the tree of associations.
 */
#include "postgres.h"

#include "core/tree/classic.h"
#include "core/tree/fair_tree.h"

/* Each group in the order of the nodes, filled from its end. */
static void
group_competitors(Tree *tree)
{
	TreeNode *nodes = tree->nodes;
	int placed = 0;

	for (int i = 0; i < tree->count; i++)
	{
		placed += nodes[i].competitor_count;
		nodes[i].first_competitor = placed;
	}
	for (int i = tree->count - 1; i > 0; i--)
		tree->competitors[--nodes[nodes[i].effective_parent].first_competitor] = i;
}

void
tree_link(Tree *tree)
{
	TreeNode *nodes = tree->nodes;

	for (int i = 0; i < tree->count; i++)
	{
		TreeNode *node = &nodes[i];
		int parent = node->parent;

		node->end = i + 1;
		node->competitor_count = 0;
		node->level_shares = 0;
		node->user_count = node->user != NULL;
		if (parent > 0 && nodes[parent].shares == SHARES_PARENT)
			parent = nodes[parent].effective_parent;
		node->effective_parent = parent;
		if (parent != NO_NODE)
		{
			nodes[parent].competitor_count++;
			nodes[parent].level_shares += Max(node->shares, 0);
		}
	}

	/* Backwards, so that children come before their parents. */
	for (int i = tree->count - 1; i > 0; i--)
	{
		nodes[nodes[i].effective_parent].user_count += nodes[i].user_count;
		nodes[nodes[i].parent].end = Max(nodes[nodes[i].parent].end, nodes[i].end);
	}
	tree->competitors = palloc(tree->count * sizeof(int));
	group_competitors(tree);
}

double
tree_part(const Tree *tree, const TreeNode *node)
{
	int64 total = tree->nodes[node->effective_parent].level_shares;

	return total > 0 ? (double) node->shares / (double) total : 0;
}

LongDouble
tree_direct_usage(const Tree *tree, int index, LongDouble known)
{
	const TreeNode *node = &tree->nodes[index];
	LongDouble rest = node->usage - known;

	for (int child = index + 1; child < node->end; child = tree->nodes[child].end)
		rest -= tree->nodes[child].usage;
	return rest > USAGE_ROUNDING * node->usage ? rest : 0;
}

void
tree_rank(Tree *tree, const Settings *settings)
{
	tree_rank_range(tree, settings, 0, tree->count - 1);
}

void
tree_rank_range(Tree *tree, const Settings *settings, int first, int last)
{
	const TreeNode *nodes = tree->nodes;
	int account = first;

	while (account > 0 && (nodes[account].user || nodes[account].shares == SHARES_PARENT ||
						   nodes[account].end <= last))
		account = nodes[account].parent;
	if (settings_algorithm(settings) == ALGORITHM_FAIR_TREE)
		fair_tree_rank(tree, account);
	else
	{
		/* An earlier Fair Tree ranking must not decide the order of a sum. */
		group_competitors(tree);
		classic_rank(tree, settings);
	}
}
