/*
 * periods.h
 *	  The rows of the tree and the policy, with the periods in which they were in force: read into
 *	  memory, edited there, and written back as far as they differ.
 */
#ifndef FAIRSHARE_PERIODS_H
#define FAIRSHARE_PERIODS_H

#include "datatype/timestamp.h"
#include "storage/itemptr.h"

#include "pg/load/load.h"
#include "slurm/snapshot.h"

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

/*
 * The Lives of all "records", which are sorted, and of all rows that touch [from, until] or are in
 * force at one of "moments".
 */
extern List *lives_read(const char *cluster, TopicId topic, const List *records, TimestampTz from,
						TimestampTz until, const TimestampTz *moments, int moment_count);
extern void lives_write(Load *load, const char *cluster, TopicId topic, const List *lives);

/* NULL if nothing is in force then. */
extern const Period *life_at(const Life *life, TimestampTz at);

/* The first beginning or end of a period after "at", but "limit" at the latest. */
extern TimestampTz life_next_change(const Life *life, TimestampTz at, TimestampTz limit);

/* These work on [from, until). Adding needs it to be free; setting leaves its gaps as they are. */
extern void life_add(Life *life, TimestampTz from, TimestampTz until, const char *const *values);
extern void life_remove(Life *life, TimestampTz from, TimestampTz until);
extern void life_set(Life *life, TimestampTz from, TimestampTz until, int field, const char *value);

#endif
