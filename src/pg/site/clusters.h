/*
 * clusters.h
 *	  The clusters of this database, and which of them a caller means.
 */
#ifndef FAIRSHARE_CLUSTERS_H
#define FAIRSHARE_CLUSTERS_H

#include "nodes/pg_list.h"

#define DEFAULT_CLUSTER "default"

/* The names of all clusters, in order. */
extern List *cluster_names(void);

/* Checks a name; for NULL returns the only cluster, or NULL if there is none. Errors list them. */
extern const char *cluster_resolve(const char *name);

#endif
