/*
 * snapshot_store.h
 *	  The store of the tree and the policy.
 */
#ifndef FAIRSHARE_SNAPSHOT_STORE_H
#define FAIRSHARE_SNAPSHOT_STORE_H

#include "pg/load/load.h"
#include "slurm/records/record_sort.h"

extern const Store tree_store;
extern const Store policy_store;

/*
 * Checks and stores all records, and ends the sort. Returns false if another snapshot of their
 * moment has precedence.
 */
extern bool snapshot_store(Load *load, const SiteSnapshot *snapshot, RecordSort *records);

#endif
