/*
 * queue.h
 *	  A site's waiting and running jobs, as the arithmetic needs them.
 */
#ifndef FAIRSHARE_QUEUE_H
#define FAIRSHARE_QUEUE_H

#include "core/limit.h"
#include "pg/site.h"

/* queue.c: lists of QueuedJob. */

/* The loaded squeue, without jobs that were submitted after "as_of". */
extern List *queue_read(const Site *site, Seconds as_of);

/* Only its running jobs. */
extern List *queue_read_running(const Site *site, Seconds as_of);

/* The jobs that accounting shows as waiting then. They have no reason and no nice value. */
extern List *queue_reconstruct(const Site *site, Seconds as_of);

/* One job, by any of its ids. If it is not pending, "end" may be known too. */
typedef struct FoundJob
{
	QueuedJob *job;
	Seconds end;
} FoundJob;

/* A job that the site's viewer may not see is as unknown as one that does not exist: an error. */
extern FoundJob queue_find(const Site *site, const char *id, Seconds as_of);

/* The id as accounting has it, which for an array tells its tasks and throttle; or the job's own.
 */
extern const char *queue_full_id(const Site *site, const QueuedJob *job);

/* How far the loaded data reaches; each is SECONDS_MIN if unknown. */
typedef struct Reach
{
	Seconds jobs;
	Seconds queue;
} Reach;

extern Reach queue_reach(const Site *site);

static inline bool
viewer_sees(const Site *site, const char *user)
{
	return site->viewer == NULL || (user && strcmp(site->viewer, user) == 0);
}

/* The use of a whole QOS would tell more of other users than the totals of their accounts do. */
static inline bool
viewer_sees_use(const Site *site, const SlurmLimit *limit)
{
	return site->viewer == NULL || limit->qos == NULL || limit->user != NULL;
}

/* book.c */
extern LimitBook *site_limit_book(Site *site, Seconds as_of);

/* priority.c: the Priority of each of the jobs, unsorted. */
extern List *site_priorities(Site *site, List *jobs, Seconds as_of);

#endif
