/*
 * find_association.h
 *	  From the names that a caller gives to the nodes of a tree.
 *
 * Errors name the nearest known user or account, but never one that the site's viewer may not see.
 */
#ifndef FAIRSHARE_FIND_ASSOCIATION_H
#define FAIRSHARE_FIND_ASSOCIATION_H

#include "pg/site/site.h"

/* NULL leaves a name open. */
typedef struct Names
{
	const char *user;
	const char *account;
	const char *partition;
} Names;

/*
 * The one association of a user, by default the current role; if several fit, the error lists them.
 * Given an account, a missing or unknown partition leads to the association that has none, as it
 * does for a job.
 */
extern int lookup_user(const Site *site, const Tree *tree, Names names);

/* The part of that which needs no tree: who is meant, if the viewer may ask. */
extern const char *lookup_user_name(const Site *site, Names names);

/* As filters: whether a node has all the names that are given. */
extern bool names_match(Names names, const TreeNode *node);

/* The indexes of those nodes, as far as the viewer may see them. */
extern List *lookup_nodes(const Site *site, const Tree *tree, Names names);

/* Whether they belong to anything in any version of the tree, or in the runs read so far. */
extern bool lookup_was_known(const Site *site, Names names);

/* Raises an error unless the viewer may ask for these names, and some node has them. */
extern void lookup_check(const Site *site, const Tree *tree, Names names);

/* The first half of that, to refuse before any work is done. */
extern void lookup_check_access(const Site *site, Names names);

/* site_open(), for callers that need a user: it is an error if the database has no cluster. */
extern Site *lookup_site(const SiteRequest *request);

#endif
