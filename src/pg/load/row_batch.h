/*
 * row_batch.h
 *	  Inserting many rows of one cluster, given as text, with few statements and little memory.
 */
#ifndef FAIRSHARE_ROW_BATCH_H
#define FAIRSHARE_ROW_BATCH_H

#include "pg/server/statement.h"
#include "slurm/input/field.h"

/* Declare it static. */
typedef struct RowTarget
{
	const char *table;
	const Field *fields; /* named as the columns are */
	int field_count;
	const char *stamps[2]; /* further columns, which hold times */
	const char *unique;	   /* rows that repeat these expressions are updated; if NULL, skipped */
	bool distinct;		   /* no row can repeat a key, which spares the search for one */
	Statement
		*mend; /* if rows were skipped, it is shown all again: the cluster, and a JSON array */
	Statement insert;
} RowTarget;

typedef struct RowBatch RowBatch;

extern RowBatch *row_batch_begin(RowTarget *target);
extern void row_batch_add(RowBatch *batch, const char *const *values, const TimestampTz *stamps);

extern const char *row_batch_table(const RowBatch *batch);

/* A hash of the values so far */
extern uint64 row_batch_digest(const RowBatch *batch);

/* Nothing is written before this. Returns the number of rows, and ends the batch. */
extern uint64 row_batch_write(RowBatch *batch, const char *cluster);
extern void row_batch_discard(RowBatch *batch);

/* After writing: how many rows the statement "mend" processed. */
extern uint64 row_batch_mended(const RowBatch *batch);

#endif
