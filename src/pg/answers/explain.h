/*
 * explain.h
 *	  The way from root to one user, and the text for each level of it.
 */
#ifndef FAIRSHARE_EXPLAIN_H
#define FAIRSHARE_EXPLAIN_H

#include "pg/site/site.h"

typedef struct Level
{
	const TreeNode *node;
	const TreeNode *within; /* the account in which it competes; NULL for root */
	int sibling_count;		/* with itself; 0 if it does not compete */
	List *better;			/* the siblings that stand better, best first under Fair Tree */
	List *tied;
	int users_ahead;
	const TreeNode *rival; /* where the two users part: the sibling that holds the other one */
} Level;

typedef struct Explanation
{
	const Site *site;
	const Tree *tree;
	const Settings *settings;
	Seconds as_of;
	const TreeNode *user;
	const TreeNode *versus; /* or NULL */
	Level *levels;			/* by depth */
} Explanation;

extern char *describe_level(const Explanation *explanation, const Level *level);

#endif
