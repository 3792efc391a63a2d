/*
 * queue.h
 *	  A site's waiting and running jobs, as the arithmetic needs them.
 */
#ifndef FAIRSHARE_QUEUE_H
#define FAIRSHARE_QUEUE_H

#include "core/limit.h"
#include "core/priority.h"
#include "pg/site.h"

/* queue.c: lists of QueuedJob. */

/* The loaded squeue, without jobs that were submitted after "as_of". */
extern List *queue_read(const Site *site, Seconds as_of);

/* Only its running jobs. */
extern List *queue_read_running(const Site *site, Seconds as_of);

/*
 * Shows the jobs that wait with this one to a callback, without keeping them. For a job that squeue
 * did not see they come from accounting, and have no reason and no nice value.
 */
typedef void (*JobCallback)(const QueuedJob *job, void *arg);

extern void queue_scan_around(const Site *site, const QueuedJob *job, List *adjustments,
							  Seconds as_of, JobCallback callback, void *arg);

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

/* adjustments.c: what only sprio shows, a site factor or a priority that was set with scontrol. */
extern List *adjustments_read(const Site *site);
extern void adjustments_apply(List *adjustments, QueuedJob *job);

/* book.c */
extern LimitBook *site_limit_book(Site *site, Seconds as_of);

/* To call while the tree has RawUsage: sets LimitBook.billing_ceiling where that is sound. */
extern void limit_book_note_usage(const Site *site, LimitBook *book);

/* priority.c: ranks the site. */
extern PriorityScale *site_priority_scale(Site *site, Seconds as_of);

#endif
