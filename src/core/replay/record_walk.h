/*
 * record_walk.h
 *	  The recorded runs of a workload as events, in the order of time.
 */
#ifndef FAIRSHARE_RECORD_WALK_H
#define FAIRSHARE_RECORD_WALK_H

#include "lib/ilist.h"

#include "core/replay/workload.h"

typedef enum RecordEventType
{
	RECORD_ARRIVAL,
	RECORD_START,
	RECORD_END
} RecordEventType;

typedef struct RecordEvent
{
	RecordEventType type;
	Seconds time;
	const RecordedJob *job;
} RecordEvent;

typedef struct RecordWalk RecordWalk;

/* Jobs that never ran are left out. Within a second, the ends of earlier runs come first. */
extern RecordWalk *record_walk_begin(const Workload *workload);
extern bool record_walk_next(RecordWalk *walk, RecordEvent *event);

/* The jobs that wait, in the order of their arrival, with one that has just started. */
extern dlist_head *record_walk_waiting(RecordWalk *walk);
extern const RecordedJob *record_walk_job(dlist_node *entry);

#endif
