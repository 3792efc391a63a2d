/*
 * tree.h
 *	  The tree of associations at one time, and its ranking.
 */
#ifndef FAIRSHARE_TREE_H
#define FAIRSHARE_TREE_H

#include "core/policy.h"

#define SHARES_PARENT (-1)
#define SHARES_PARENT_IN_SLURM PG_INT32_MAX
#define NO_NODE (-1)

/* Two sums of the same doubles, taken in different ways, differ by less than this part. */
#define USAGE_ROUNDING 1e-11

/* What an association has besides its place and shares. Only sites opened for the queue have it. */
typedef struct AssociationPolicy
{
	int64 priority; /* -1: inherited */
	const char *qos;
	const char *limits[ASSOCIATION_LIMIT_COUNT];
} AssociationPolicy;

typedef struct TreeNode
{
	LongDouble usage; /* with all that lies below it */

	/* Set by tree_rank(). NaN stands for a cell that sshare leaves blank. */
	LongDouble effective_usage;
	LongDouble level_fs;
	double norm_shares;
	double fairshare;
	int rank;	  /* 1 goes first; 0 for an account */
	int position; /* Fair Tree: how many users the walk has passed before this row */
	bool joined;  /* Fair Tree: tied with the sibling before it, or first below such a row */

	const char *account;
	const char *user; /* NULL for an account */
	const char *partition;
	int64 shares;
	const AssociationPolicy *policy; /* or NULL */

	int slot;	/* in the site's slot table */
	int parent; /* NO_NODE for root */
	int depth;
	int end; /* the nodes below it end just before this one */

	/* Who competes with whom, after Fairshare=parent has lifted rows to a higher level. */
	int effective_parent;
	int first_competitor; /* its effective children, in Tree.competitors */
	int competitor_count;
	int64 level_shares; /* the sum of their shares */
	int user_count;		/* users that the walk passes in this row: 1 for a user */
} TreeNode;

typedef struct Tree
{
	int count;
	TreeNode *nodes;  /* in sshare's order: root first, and a parent before its children */
	int *competitors; /* group by group; Fair Tree sorts each, best first */
} Tree;

/* Derives "end" and the fields below it from the nodes' parents and shares. */
extern void tree_link(Tree *tree);

/* Ranks by each node's usage. It may be called again after the usage has changed. */
extern void tree_rank(Tree *tree, const Settings *settings);

/* The same, but only the nodes from "first" to "last" need to come out right. */
extern void tree_rank_range(Tree *tree, const Settings *settings, int first, int last);

/* Shares over the level's total, and usage over other usage; 0 where the divisor is 0. */
extern double tree_part(const Tree *tree, const TreeNode *node);

/* The usage charged to a node itself and not below it, less "known"; 0 if only rounding is left. */
extern LongDouble tree_direct_usage(const Tree *tree, int index, LongDouble known);

static inline LongDouble
usage_ratio(LongDouble usage, LongDouble total)
{
	return total > 0 ? usage / total : 0;
}

#endif
