/*
 * snapshot_store.h
 *	  The store of the tree and the policy.
 */
#ifndef FAIRSHARE_SNAPSHOT_STORE_H
#define FAIRSHARE_SNAPSHOT_STORE_H

#include "pg/load/load.h"
#include "slurm/snapshot.h"

extern const Store tree_store;
extern const Store policy_store;

/* Checks and stores all that a snapshot says of one topic on one cluster. Returns false if another
 * snapshot of its moment has precedence. */
extern bool snapshot_store(Load *load, const SiteSnapshot *snapshot, const char *cluster,
						   List *records);

#endif
