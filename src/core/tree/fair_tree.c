/*
 * fair_tree.c
 *	  Fair Tree, Slurm's default algorithm.
 */
#include "postgres.h"

#include "core/tree/fair_tree.h"

#define ST_SORT sort_competitors
#define ST_ELEMENT_TYPE Competitor
#define ST_COMPARE(a, b) compare_competitors(a, b)
#define ST_SCOPE
#define ST_DEFINE
#include "lib/sort_template.h"

static Competitor
enter_competition(Tree *tree, int index)
{
	TreeNode *node = &tree->nodes[index];
	const TreeNode *parent = &tree->nodes[node->effective_parent];
	Competitor competitor = competitor_of(tree, index);
	bool has_shares = node->shares != SHARES_PARENT;

	node->effective_usage = usage_ratio(node->usage, parent->usage);
	competitor_rate(&competitor, node->effective_usage);
	node->norm_shares = has_shares ? competitor.norm_shares : parent->norm_shares;
	node->level_fs = has_shares ? competitor.level_fs : NAN;
	return competitor;
}

/* Sorts the rows that compete below "parent", and gives each its position in the walk. */
static void
order_level(Tree *tree, const TreeNode *parent, Competitor *sorted)
{
	int *group = &tree->competitors[parent->first_competitor];
	int position = parent->position;

	for (int i = 0; i < parent->competitor_count; i++)
		sorted[i] = enter_competition(tree, group[i]);
	sort_competitors(sorted, parent->competitor_count);

	for (int i = 0; i < parent->competitor_count; i++)
	{
		TreeNode *node = &tree->nodes[sorted[i].node];

		group[i] = sorted[i].node;
		node->joined = i == 0 ? parent->joined : sorted[i].level_fs == sorted[i - 1].level_fs;
		node->position = position;
		position += node->user_count;
	}
}

/* Sorts the levels on the way from root to "top", which gives that its position. */
static void
order_levels_above(Tree *tree, const TreeNode *top, Competitor *sorted)
{
	for (TreeNode *node = tree->nodes; node < top;)
		if (top >= &tree->nodes[node->end])
			node = &tree->nodes[node->end];
		else
			order_level(tree, node++, sorted);
}

void
fair_tree_rank(Tree *tree, int account)
{
	TreeNode *root = &tree->nodes[0];
	TreeNode *top = &tree->nodes[account];
	int users = root->user_count;
	Competitor *sorted = palloc(tree->count * sizeof(Competitor));
	TreeNode **walk = palloc(users * sizeof(TreeNode *));
	int rank = 1;

	root->norm_shares = 0;
	root->effective_usage = 1;
	root->level_fs = NAN;
	root->position = 0;
	root->joined = false;

	/* A parent comes before its children, so no recursion limits the depth. */
	order_levels_above(tree, top, sorted);
	for (TreeNode *node = top; node < root + top->end; node++)
	{
		if (node->user)
			walk[node->position] = node;
		else
		{
			node->rank = 0;
			node->fairshare = NAN;
			order_level(tree, node, sorted);
		}
	}

	/*
	 * A joined user takes the rank of whoever the walk met last. So tied accounts are not merged,
	 * whatever Slurm's manual says: the second one's best user ties with the first one's worst.
	 */
	for (int i = top->position; i < top->position + top->user_count; i++)
	{
		if (!walk[i]->joined)
			rank = i + 1;
		walk[i]->rank = rank;
		walk[i]->fairshare = fair_tree_factor(rank, users);
	}

	/* The first user's tie reaches out of the branch, to someone who has not been ranked. */
	if (top != root && top->user_count > 0 && walk[top->position]->joined)
		fair_tree_rank(tree, 0);
	pfree(sorted);
	pfree(walk);
}
