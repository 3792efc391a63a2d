/*
 * unknown_users.h
 *	  The users of a table of jobs whom the cluster that lends it a tree has never had.
 */
#ifndef FAIRSHARE_UNKNOWN_USERS_H
#define FAIRSHARE_UNKNOWN_USERS_H

#include "pg/site/site.h"

/*
 * For a site whose usage has just been computed: those users, as TreeNodes that have only names and
 * usage. It warns of them. There are none unless the caller named a table of jobs, and no tree.
 */
extern List *unknown_users(const Site *site);

#endif
