/*
 * association_columns.h
 *	  The columns that name an association, for every function that returns one.
 */
#ifndef FAIRSHARE_ASSOCIATION_COLUMNS_H
#define FAIRSHARE_ASSOCIATION_COLUMNS_H

#include "pg/server/result.h"
#include "pg/site/site.h"

/* The names are cluster, account, user_name and partition. */
extern void result_names(ResultSet *result, const Site *site, const TreeNode *node);
extern void result_shares(ResultSet *result, const TreeNode *node);

/* The names joined by slashes, with a backslash before any slash or backslash in them. */
extern text *association_key(MemoryContext context, const char *cluster, const char *account,
							 const char *user, const char *partition);

extern void result_association_key(ResultSet *result, const Site *site, const TreeNode *node);

#endif
