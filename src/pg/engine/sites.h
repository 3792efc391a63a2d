/*
 * sites.h
 *	  The sites of a function that answers for every cluster unless one is named.
 */
#ifndef FAIRSHARE_SITES_H
#define FAIRSHARE_SITES_H

#include "pg/site/site.h"

typedef void (*SiteCallback)(Site *site, void *arg);

/* Opens each, and checks the what-if, which may name what only some of the clusters have. */
extern void for_each_site(SiteRequest request, SiteCallback callback, void *arg);

#endif
