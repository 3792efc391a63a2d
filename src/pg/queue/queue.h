/*
 * queue.h
 *	  A site's waiting and running jobs, as the arithmetic needs them.
 */
#ifndef FAIRSHARE_QUEUE_H
#define FAIRSHARE_QUEUE_H

#include "base/bytes_map.h"
#include "core/queue/limit_snapshot.h"
#include "core/queue/priority.h"
#include "pg/site/site.h"
#include "pg/site/visibility.h"

/* find_job.c: a job that the site's viewer may not see is as unknown as one that does not exist. */
extern QueuedJob *queue_find(const Site *site, const char *id, Seconds as_of);

/* The job's id, or that of accounting if it tells an array's tasks and throttle. */
extern const char *queue_full_id(const Site *site, const QueuedJob *job);

/* running_jobs.c */
extern List *site_running_jobs(const Site *site, Seconds as_of); /* of RunningJob */

/* How far the loaded data reaches; each is SECONDS_MIN if unknown. */
typedef struct Reach
{
	Seconds jobs;
	Seconds queue;
} Reach;

extern Reach queue_reach(const Site *site);

static inline bool
starts_with(const char *string, const char *prefix)
{
	return string && strncmp(string, prefix, strlen(prefix)) == 0;
}

/* The use of a whole QOS would tell more of other users than the totals of their accounts do. */
static inline bool
viewer_sees_use(const Site *site, const SlurmLimit *limit)
{
	return site->viewer == NULL || limit->qos == NULL || limit->kind->scope != SCOPE_GROUP;
}

/* sprio_overrides.c: site factors, and priorities that were set with scontrol. */
typedef BytesMap SprioOverrides; /* NULL if there are none */

extern SprioOverrides *sprio_overrides_read(const Site *site);
extern void sprio_overrides_apply(SprioOverrides *overrides, QueuedJob *job);

/* site_limits.c */
extern LimitSnapshot *site_limit_snapshot(Site *site, Seconds as_of);

/* To call while the tree has RawUsage: sets LimitSnapshot.billing_ceiling where that is sound. */
extern void limit_snapshot_note_usage(const Site *site, LimitSnapshot *snapshot);

/* priority.c: ranks the site. */
extern PrioritySnapshot *site_priority_snapshot(Site *site, Seconds as_of);

#endif
