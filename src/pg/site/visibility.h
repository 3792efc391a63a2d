/*
 * visibility.h
 *	  Which of a site's associations and jobs the caller may see.
 */
#ifndef FAIRSHARE_VISIBILITY_H
#define FAIRSHARE_VISIBILITY_H

#include "pg/site/site.h"

/* A job, or a user's association. */
static inline bool
site_sees(const Site *site, const char *account, const char *user)
{
	return site->viewer == NULL || viewer_sees(site->viewer, site->cluster, account, user);
}

/* For each node: those that site_sees(), and the accounts above them. */
extern bool *site_visible_nodes(const Site *site, const Tree *tree);

/* The one user whose rows are all that the caller may see, or NULL if it may see others' too. */
extern const char *site_only_user(const Site *site);

#endif
