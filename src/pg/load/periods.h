/*
 * periods.h
 *	  The rows of the tree and the policy, with the periods in which they were in force: read one
 *	  name at a time, edited in memory, and written back as far as they differ.
 */
#ifndef FAIRSHARE_PERIODS_H
#define FAIRSHARE_PERIODS_H

#include "datatype/timestamp.h"
#include "storage/itemptr.h"

#include "pg/load/load.h"
#include "slurm/input/spool.h"
#include "slurm/records/snapshot.h"

typedef struct Period
{
	const char *values[RECORD_MAX_FIELDS];
	TimestampTz from;
	TimestampTz until;
	ItemPointerData row; /* where it is stored */
} Period;

/* The life of one association, setting, partition or QOS */
typedef struct Life
{
	const Record *record; /* what the new snapshot says; NULL if it is not in it */
	List *stored;		  /* of Period, in order of time */
	List *periods;		  /* the same, as edited */
} Life;

/* Pairs the records of a snapshot with the stored rows of one topic on one cluster. */
typedef struct Lives Lives;

extern Lives *lives_begin(Load *load, const char *cluster, TopicId topic);
extern void lives_add_record(Lives *lives, const Record *record);

/* After the records: the rows that touch [from, until] or are in force at one of "moments". */
extern void lives_add_stored(Lives *lives, TimestampTz from, TimestampTz until,
							 const TimestampTz *moments, int moment_count);

/* Each Life in turn, in the current memory context; then NULL. */
extern Life *lives_next(Lives *lives);

/* The edits of the Lives that were put back are all written by the end. */
extern void lives_put(Lives *lives, const Life *life);
extern void lives_end(Lives *lives);

/* NULL if nothing is in force then. */
extern const Period *life_at(const Life *life, TimestampTz at);

/* The first beginning or end of a period after "at", but "limit" at the latest. */
extern TimestampTz life_next_change(const Life *life, TimestampTz at, TimestampTz limit);

/* These work on [from, until). Adding needs it to be free; setting leaves its gaps as they are. */
extern void life_add(Life *life, TimestampTz from, TimestampTz until, const char *const *values);
extern void life_remove(Life *life, TimestampTz from, TimestampTz until);
extern void life_set(Life *life, TimestampTz from, TimestampTz until, int field, const char *value);

#endif
