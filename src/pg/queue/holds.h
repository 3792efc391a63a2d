/*
 * holds.h
 *	  All the limits that keep one job from starting: those of sacctmgr, and its array's throttle.
 */
#ifndef FAIRSHARE_HOLDS_H
#define FAIRSHARE_HOLDS_H

#include "lib/stringinfo.h"

#include "pg/queue/queue.h"

typedef struct Hold
{
	List *obstacles;

	bool throttled;
	int throttle; /* 0 if the job's id does not show it */
	int running_tasks;
	const RunningJob *first_task_to_end;
} Hold;

/* When the hold ends. */
typedef struct Release
{
	Seconds clears_at; /* CLEARS_UNKNOWN unless a limit in minutes holds the job */
	const RunningJob *freed_by;
} Release;

/* holds.c */

/* A job with several partitions or QOS is held only if it is held in each. */
extern Hold hold_of_job(const Site *site, LimitSnapshot *snapshot, const QueuedJob *job);

/* squeue's word for the limit that it named, or else for the first; NULL if there is none. */
extern const char *hold_reason(const Hold *hold, const char *reported, const char **limit_name);

/* hold_text.c */

/* Tells of a limit that keeps an eligible job from gaining age, if there is one. */
extern void say_accrual(StringInfo text, LimitSnapshot *snapshot, const QueuedJob *job);

extern Release say_hold(StringInfo text, const Site *site, LimitSnapshot *snapshot,
						const Hold *hold);

#endif
