/*
 * record_sort.h
 *	  Putting a file's records in the order of their keys, and the checks that need all of them.
 */
#ifndef FAIRSHARE_RECORD_SORT_H
#define FAIRSHARE_RECORD_SORT_H

#include "slurm/input/spool.h"
#include "slurm/records/snapshot.h"

/* The records of one topic on one cluster */
typedef struct RecordGroup
{
	const char *cluster;
	TopicId topic;

	char tag[8]; /* sorts its rows before those of later groups */
	int64 rows;
	bool has_root;
} RecordGroup;

typedef struct RecordSort
{
	Spool *spool;
	List *groups;
} RecordSort;

extern RecordSort *record_sort_begin(void);

/* The cluster's name must last. */
extern void record_sort_add(RecordSort *sort, const char *cluster, const Record *record);

/* After the last record. Adds the root account to each tree that only implies it. */
extern void record_sort_close(RecordSort *sort);

/*
 * Passes on the records of a group, in order; call it for each group in turn. Raises an error for
 * a duplicate, and for associations that are not a tree.
 */
extern void record_sort_read(RecordSort *sort, const RecordGroup *group,
							 void (*callback)(void *arg, const Record *record), void *arg);
extern void record_sort_end(RecordSort *sort);

#endif
