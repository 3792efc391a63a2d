/*
 * job_table.h
 *	  Runs as rows of fairshare.job, read and written many at a time.
 */
#ifndef FAIRSHARE_JOB_TABLE_H
#define FAIRSHARE_JOB_TABLE_H

#include "nodes/pg_list.h"
#include "storage/itemptr.h"

#include "pg/load/load.h"
#include "slurm/records/run_record.h"

extern const Store job_store;

typedef struct JobRow
{
	RunRecord run;
	ItemPointerData place; /* invalid until it is stored */
} JobRow;

/*
 * The rows of a cluster whose raw_job_id is one of "ids", a list of strings. With "by_job_id",
 * those whose job_id is, and differs from their raw_job_id.
 */
extern List *job_table_find(const char *cluster, const List *ids, bool by_job_id);

extern bool job_table_has_rows(const char *cluster);

/* Each takes a list of JobRow, and runs at most one statement. */
extern void job_table_insert(const List *rows);
extern void job_table_update(const List *rows);
extern void job_table_delete(const List *rows);

#endif
