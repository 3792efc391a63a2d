/*
 * snapshot_log.h
 *	  When snapshots were taken, and what each could carry: fairshare.snapshot.
 */
#ifndef FAIRSHARE_SNAPSHOT_LOG_H
#define FAIRSHARE_SNAPSHOT_LOG_H

#include "datatype/timestamp.h"

#include "slurm/records/snapshot.h"

/* The entry of the snapshot that is being loaded */
typedef struct SnapshotEntry
{
	const char *cluster;
	TopicId topic;
	TimestampTz at;
	Authority authority;
	const char *carries; /* the names of columns, or of settings, with "|" between them */
	int64 digest;
	List *others; /* those already loaded, summed up by what they carry */
} SnapshotEntry;

/*
 * The other snapshots that carry one thing, seen from that entry. A time is infinite where there
 * is no such snapshot.
 */
typedef struct Neighbours
{
	TimestampTz first;
	TimestampTz previous; /* the latest that is not after the entry */
	TimestampTz next;
	bool outranked; /* one of the same moment has precedence */
} Neighbours;

/*
 * Writes the entry and fills in "others". Returns false if a different snapshot of the same
 * kind and moment has precedence; "replace" takes that one back.
 */
extern bool snapshot_log_add(SnapshotEntry *entry, bool replace);

/* For "name" NULL, all other snapshots. */
extern Neighbours snapshot_log_neighbours(const SnapshotEntry *entry, const char *name);

#endif
