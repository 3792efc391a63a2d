/*
 * rank_columns.h
 *	  The columns of fairshare_rank(), for every function that returns them.
 */
#ifndef FAIRSHARE_RANK_COLUMNS_H
#define FAIRSHARE_RANK_COLUMNS_H

#include "pg/site/association_columns.h"

/* They are listed in sql/columns/rank.sql. */
#define RANK_COLUMNS 16

extern void result_ranked_node(ResultSet *result, const Site *site, const Tree *tree,
							   const TreeNode *node);

/* For a user who has usage, but no place in the tree. */
extern void result_unranked_user(ResultSet *result, const Site *site, const TreeNode *user);

#endif
