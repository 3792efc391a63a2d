/*
 * fair_tree.c
 *	  Fair Tree, Slurm's default algorithm.
 *
 * Siblings are sorted by Level FS, the sorted tree is walked depth first, and users are ranked as
 * the walk meets them. Ties go by exact equality, so the number types here are Slurm's: shares are
 * doubles, and usage is long double.
 */
#include "postgres.h"

#include <math.h>

#include "core/tree/tree.h"

/* What a "parent" account competes with. It has no children of its own, but it can break a tie. */
#define LEVEL_FS_OF_PARENT_ACCOUNT 4294967294.0L

typedef struct Competitor
{
	LongDouble level_fs;
	int node;
	bool is_account;
} Competitor;

static inline int
compare_competitors(const Competitor *a, const Competitor *b)
{
	if (a->level_fs != b->level_fs)
		return a->level_fs > b->level_fs ? -1 : 1;
	return a->is_account != b->is_account ? a->is_account - b->is_account : a->node - b->node;
}

#define ST_SORT sort_competitors
#define ST_ELEMENT_TYPE Competitor
#define ST_COMPARE(a, b) compare_competitors(a, b)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

LongDouble
level_fs(double norm_shares, LongDouble effective_usage)
{
	if (norm_shares == 0)
		return 0;
	return effective_usage == 0 ? INFINITY : norm_shares / effective_usage;
}

static Competitor
enter_competition(Tree *tree, int index)
{
	TreeNode *node = &tree->nodes[index];
	const TreeNode *parent = &tree->nodes[node->effective_parent];
	Competitor competitor = {0, index, node->user == NULL};

	node->effective_usage = usage_ratio(node->usage, parent->usage);
	if (node->shares == SHARES_PARENT)
	{
		node->norm_shares = parent->norm_shares;
		node->level_fs = NAN;
		competitor.level_fs = node->user ? INFINITY : LEVEL_FS_OF_PARENT_ACCOUNT;
	}
	else
	{
		node->norm_shares = tree_part(tree, node);
		competitor.level_fs = node->level_fs = level_fs(node->norm_shares, node->effective_usage);
	}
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
		walk[i]->fairshare = (double) (users - rank + 1) / users;
	}

	/* The first user's tie reaches out of the branch, to someone who has not been ranked. */
	if (top != root && top->user_count > 0 && walk[top->position]->joined)
		fair_tree_rank(tree, 0);
	pfree(sorted);
	pfree(walk);
}
