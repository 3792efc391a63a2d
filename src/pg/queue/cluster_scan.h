/*
 * cluster_scan.h
 *	  All of a cluster's rows in one of our tables, without the executor.
 */
#ifndef FAIRSHARE_CLUSTER_SCAN_H
#define FAIRSHARE_CLUSTER_SCAN_H

#include "pg/server/statement.h"

/*
 * Like statement_read() of "SELECT <the first columns> FROM fairshare.<table> WHERE cluster = ...".
 * "types" are those of the columns, of which the cluster must be the first.
 */
extern void cluster_scan(const char *table, const Oid *types, int count, const char *cluster,
						 RowCallback callback, void *arg);

#endif
