/*
 * snapshot_log.h
 *	  When snapshots were taken, and what each could carry: fairshare.snapshot.
 */
#ifndef FAIRSHARE_SNAPSHOT_LOG_H
#define FAIRSHARE_SNAPSHOT_LOG_H

#include "datatype/timestamp.h"

#include "slurm/records/snapshot.h"

/* A snapshot that is being loaded */
typedef struct Sighting
{
	const char *cluster;
	TopicId topic;
	TimestampTz at;
	Authority authority;
	const char *carries; /* the names of columns, or of settings, with "|" between them */
	int64 digest;
	List *others; /* those already loaded, summed up by what they carry */
} Sighting;

/*
 * The other snapshots that carry one thing, seen from a sighting. A time is infinite where there
 * is no such snapshot.
 */
typedef struct Neighbours
{
	TimestampTz first;
	TimestampTz previous; /* the latest that is not after the sighting */
	TimestampTz next;
	bool outranked; /* one of the same moment has precedence */
} Neighbours;

/*
 * Records the sighting and fills in "others". Returns false if a different snapshot of the same
 * kind and moment has precedence; "replace" takes that one back.
 */
extern bool sighting_record(Sighting *sighting, bool replace);

/* For "name" NULL, all other snapshots. */
extern Neighbours sighting_neighbours(const Sighting *sighting, const char *name);

#endif
