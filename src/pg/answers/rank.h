/*
 * rank.h
 *	  The columns of fairshare_rank(), for every function that returns them.
 */
#ifndef FAIRSHARE_RANK_H
#define FAIRSHARE_RANK_H

#include "pg/server/result.h"
#include "pg/site/site.h"

/* Writes the 16 columns of a ranked node, from cluster to association_key. */
extern void result_ranked_node(ResultSet *result, const Site *site, const Tree *tree,
							   const TreeNode *node);

/* Some of them. The names are cluster, account, user_name and partition. */
extern void result_names(ResultSet *result, const Site *site, const TreeNode *node);
extern void result_shares(ResultSet *result, const TreeNode *node);

/* The names joined by slashes, with a backslash before any slash or backslash in them. */
extern text *association_key(MemoryContext context, const char *cluster, const char *account,
							 const char *user, const char *partition);

extern void result_association_key(ResultSet *result, const Site *site, const TreeNode *node);

#endif
