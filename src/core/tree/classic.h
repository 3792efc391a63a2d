/*
 * classic.h
 *	  The classic algorithm and its depth-oblivious variant.
 */
#ifndef FAIRSHARE_CLASSIC_H
#define FAIRSHARE_CLASSIC_H

#include "core/tree/tree.h"

extern double classic_factor(LongDouble effective_usage, double norm_shares, double dampening);

/* The part of all usage that the rows with shares below "parent" have. */
extern LongDouble classic_level_usage(const Tree *tree, const TreeNode *parent);

/*
 * Sets a node's norm_shares and effective_usage from those of its effective parent. Only the
 * depth-oblivious algorithm reads "level_usage".
 */
extern void classic_rate(const Tree *tree, TreeNode *node, Algorithm algorithm,
						 LongDouble level_usage);

extern void classic_rank(Tree *tree, const Settings *settings);

#endif
