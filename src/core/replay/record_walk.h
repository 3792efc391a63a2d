/*
 * record_walk.h
 *	  The recorded runs of a workload as events, in the order of time.
 */
#ifndef FAIRSHARE_RECORD_WALK_H
#define FAIRSHARE_RECORD_WALK_H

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

#endif
