/*
 * current_tree.h
 *	  Today's tree, and the part of the cluster that each node of a tree is entitled to.
 */
#ifndef FAIRSHARE_CURRENT_TREE_H
#define FAIRSHARE_CURRENT_TREE_H

#include "pg/site/site.h"

/* The columns level_1 and so on */
#define LEVEL_COLUMNS 6

/* Today's tree, without usage. */
extern Tree *current_tree(Site *site);

/* By node, its part of the whole cluster; NaN for a "parent" user. */
extern double *entitled_shares(const Tree *tree);

#endif
