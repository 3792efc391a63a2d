/*
 * site_parts.h
 *	  The steps of site_open().
 */
#ifndef FAIRSHARE_SITE_PARTS_H
#define FAIRSHARE_SITE_PARTS_H

#include "pg/site/site.h"

/* read_policy.c: the cluster's settings, partitions, QOS and overrides as Changes. */
extern List *site_stored_changes(const Site *site);

/* price_changes.c: arrays of each such row's name and valid_from. False if there is no partition.
 */
extern bool find_price_changes(Datum cluster, Datum *names, Datum *times);

/* read_tree.c */
extern TreeVersions *site_read_trees(const Site *site, bool with_policy);

/*
 * tree_cache.c: the same for fairshare.association, from memory. It lasts as the current
 * context does.
 */
extern TreeVersions *site_cached_trees(const Site *site);

#endif
