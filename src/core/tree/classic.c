/*
 * classic.c
 *	  The classic algorithm and its depth-oblivious variant.
 *
 * Both give every row a factor of 2^(-E / S / D), from its effective usage E, its share S of the
 * whole cluster and the dampening D. They differ in how much of the parent's usage enters E.
 */
#include "postgres.h"

#include <math.h>

#include "core/tree/classic.h"

typedef struct RankedUser
{
	double factor;
	TreeNode *node;
} RankedUser;

#define ST_SORT sort_by_factor
#define ST_ELEMENT_TYPE RankedUser
#define ST_COMPARE(a, b) (((a)->factor < (b)->factor) - ((a)->factor > (b)->factor))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

double
classic_factor(LongDouble effective_usage, double norm_shares, double dampening)
{
	return norm_shares > 0 ? exp2((double) (-effective_usage / norm_shares / dampening)) : 0;
}

/*
 * E = S * r * q^k, where r is how far the parent is over its share and q how far the row is over
 * its siblings. When the two point opposite ways, k shrinks q's say.
 */
static LongDouble
oblivious_usage(const TreeNode *node, const TreeNode *parent, LongDouble usage,
				LongDouble level_usage)
{
	LongDouble r;
	LongDouble q;

	if (node->norm_shares == 0 || parent->effective_usage == 0 || usage == 0)
		return usage;
	r = parent->effective_usage / parent->norm_shares;
	q = (usage / node->norm_shares) / (level_usage / parent->norm_shares);
	if ((r > 1 && q < 1) || (r < 1 && q > 1))
	{
		LongDouble pull = 5 * logl(r);

		q = expl(logl(q) / (1 + pull * pull));
	}
	return node->norm_shares * r * q;
}

LongDouble
classic_level_usage(const Tree *tree, const TreeNode *parent)
{
	const int *group = &tree->competitors[parent->first_competitor];
	LongDouble usage = 0;

	for (int i = 0; i < parent->competitor_count; i++)
		if (tree->nodes[group[i]].shares != SHARES_PARENT)
			usage += usage_ratio(tree->nodes[group[i]].usage, tree->nodes[0].usage);
	return usage;
}

void
classic_rate(const Tree *tree, TreeNode *node, Algorithm algorithm, LongDouble level_usage)
{
	bool oblivious = algorithm == ALGORITHM_DEPTH_OBLIVIOUS;
	LongDouble usage = usage_ratio(node->usage, tree->nodes[0].usage);
	const TreeNode *parent;
	double part;

	if (node == tree->nodes)
	{
		node->norm_shares = 1;
		node->effective_usage = 1;
		return;
	}
	parent = &tree->nodes[node->effective_parent];
	part = node->shares == SHARES_PARENT ? 1 : tree_part(tree, node);
	node->norm_shares = part * parent->norm_shares;
	if (parent == tree->nodes)
		node->effective_usage = usage;
	else if (node->shares == SHARES_PARENT || (!oblivious && parent->level_shares == 0))
		node->effective_usage = parent->effective_usage;
	else if (oblivious)
		node->effective_usage = oblivious_usage(node, parent, usage, level_usage);
	else
		node->effective_usage = usage + (parent->effective_usage - usage) * part;
}

static void
rate_level(Tree *tree, const TreeNode *parent, Algorithm algorithm)
{
	const int *group = &tree->competitors[parent->first_competitor];
	LongDouble level_usage =
		algorithm == ALGORITHM_DEPTH_OBLIVIOUS ? classic_level_usage(tree, parent) : 0;

	for (int i = 0; i < parent->competitor_count; i++)
		classic_rate(tree, &tree->nodes[group[i]], algorithm, level_usage);
}

/*
 * Factors that are equal on paper, such as a "parent" user's and an idle sibling's, are reached by
 * different steps. Rounding must not part them. Only those without usage share the factor 1.
 */
static bool
factors_tie(double higher, double lower)
{
	return higher == 1 ? lower == 1 : higher - lower <= 1e-12 * higher;
}

void
classic_rank(Tree *tree, const Settings *settings)
{
	TreeNode *root = &tree->nodes[0];
	RankedUser *users = palloc(root->user_count * sizeof(RankedUser));
	int count = 0;

	classic_rate(tree, root, settings_algorithm(settings), 0);
	for (TreeNode *node = root; node < root + tree->count; node++)
	{
		node->level_fs = NAN;
		node->rank = node->position = 0;
		node->joined = false;
		node->fairshare =
			classic_factor(node->effective_usage, node->norm_shares, (double) settings->dampening);
		if (node->user)
			users[count++] = (RankedUser){node->fairshare, node};
		else
			rate_level(tree, node, settings_algorithm(settings));
	}

	sort_by_factor(users, count);
	for (int i = 0, first = 0; i < count; i++)
	{
		if (!factors_tie(users[first].factor, users[i].factor))
			first = i;
		users[i].node->rank = first + 1;
		users[i].node->fairshare = users[first].factor;
	}
	pfree(users);
}
