/*
 * sync_jobs.h
 *		The part of a sync that fetches jobs from sacct.
 */
#ifndef FAIRSHARE_CLI_SYNC_JOBS_H
#define FAIRSHARE_CLI_SYNC_JOBS_H

/* Loads the jobs from "start" until now, and the open runs. Returns whether all of them came. */
extern bool sync_jobs(time_t start);

/* Marks the open runs that the queue, as loaded with this time, does not have. */
extern void mark_lost_runs(const char *queue_time);

#endif
