/*
 * fair_tree.h
 *	  Fair Tree, Slurm's default algorithm.
 *
 * Siblings are sorted by Level FS, the sorted tree is walked depth first, and users are ranked as
 * the walk meets them. Ties go by exact equality, so the number types here are Slurm's: shares are
 * doubles, and usage is long double.
 */
#ifndef FAIRSHARE_FAIR_TREE_H
#define FAIRSHARE_FAIR_TREE_H

#include <math.h>

#include "core/tree/tree.h"

/* What a "parent" account competes with. It has no children of its own, but it can break a tie. */
#define LEVEL_FS_OF_PARENT_ACCOUNT 4294967294.0L

/* A row in the competition among its siblings. */
typedef struct Competitor
{
	LongDouble level_fs;
	double norm_shares; /* NaN with Fairshare=parent, whose Level FS is fixed */
	int node;
	int user_count : 31;
	bool is_account : 1;
} Competitor;

static inline LongDouble
level_fs(double norm_shares, LongDouble effective_usage)
{
	if (norm_shares == 0)
		return 0;
	return effective_usage == 0 ? INFINITY : norm_shares / effective_usage;
}

static inline Competitor
competitor_of(const Tree *tree, int index)
{
	const TreeNode *node = &tree->nodes[index];

	return (Competitor){node->user ? INFINITY : LEVEL_FS_OF_PARENT_ACCOUNT,
						node->shares == SHARES_PARENT ? NAN : tree_part(tree, node), index,
						node->user_count, node->user == NULL};
}

static inline void
competitor_rate(Competitor *competitor, LongDouble effective_usage)
{
	if (!isnan(competitor->norm_shares))
		competitor->level_fs = level_fs(competitor->norm_shares, effective_usage);
}

/* The better row first. In a tie, users come before accounts. */
static inline int
compare_competitors(const Competitor *a, const Competitor *b)
{
	if (a->level_fs != b->level_fs)
		return a->level_fs > b->level_fs ? -1 : 1;
	return a->is_account != b->is_account ? a->is_account - b->is_account : a->node - b->node;
}

static inline double
fair_tree_factor(int rank, int user_count)
{
	return (double) (user_count - rank + 1) / user_count;
}

extern void sort_competitors(Competitor *competitors, size_t count);

/* Ranks the users below one account. */
extern void fair_tree_rank(Tree *tree, int account);

#endif
