/*
 * report_store.h
 *	  The stores of squeue, sprio and sshare, of which only the latest is kept.
 */
#ifndef FAIRSHARE_REPORT_STORE_H
#define FAIRSHARE_REPORT_STORE_H

#include "pg/load/load.h"
#include "pg/load/row_batch.h"

extern const Store queue_store;
extern const Store priority_store;
extern const Store coordinator_store;
extern const Store share_store;

/*
 * Replaces the cluster's rows in the batch's table, unless these are newer, and ends the batch. Of
 * two reports of one moment the higher "detail" stays, and then the higher digest.
 */
extern void report_replace(Load *load, RowBatch *batch, int detail);

#endif
