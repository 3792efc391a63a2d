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

/* The periods of one association, setting, partition or QOS */
typedef struct History
{
	const Record *record; /* what the new snapshot says; NULL if it is not in it */
	List *stored;		  /* of Period, in order of time */
	List *periods;		  /* the same, as edited */
} History;

/* Pairs the records of a snapshot with the stored rows of one topic on one cluster. */
typedef struct Histories Histories;

extern Histories *histories_begin(Load *load, const char *cluster, TopicId topic);
extern void histories_add_record(Histories *histories, const Record *record);

/* After the records: the rows that touch [from, until] or are in force at one of "moments". */
extern void histories_add_stored(Histories *histories, TimestampTz from, TimestampTz until,
								 const TimestampTz *moments, int moment_count);

/* Each History in turn, in the current memory context; then NULL. */
extern History *histories_next(Histories *histories);

/* The edits of the histories that were put back are all written by the end. */
extern void histories_put(Histories *histories, const History *history);
extern void histories_end(Histories *histories);

/* NULL if nothing is in force then. */
extern const Period *history_at(const History *history, TimestampTz at);

/* The first beginning or end of a period after "at", but "limit" at the latest. */
extern TimestampTz history_next_change(const History *history, TimestampTz at, TimestampTz limit);

/* These work on [from, until). Adding needs it to be free; setting leaves its gaps as they are. */
extern void history_add(History *history, TimestampTz from, TimestampTz until,
						const char *const *values);
extern void history_remove(History *history, TimestampTz from, TimestampTz until);
extern void history_set(History *history, TimestampTz from, TimestampTz until, int field,
						const char *value);

#endif
