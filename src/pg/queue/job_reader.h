/*
 * job_reader.h
 *	  Makes a QueuedJob of a row of fairshare.queue, or of a run in the same shape.
 */
#ifndef FAIRSHARE_JOB_READER_H
#define FAIRSHARE_JOB_READER_H

#include "pg/queue/queue.h"

/* Called in the caller's memory context. The job lasts only until it returns. */
typedef void (*JobCallback)(const QueuedJob *job, void *arg);

typedef struct JobScan
{
	const Site *site;
	Seconds as_of;			   /* jobs that were submitted later are left out */
	SprioOverrides *overrides; /* may be NULL */
	JobCallback callback;
	void *arg;
} JobScan;

/* The jobs of the loaded squeue that wait or run. */
extern void scan_queue(const JobScan *scan);
extern void scan_queue_running(const JobScan *scan);

/* The one with this id; or those of the array with this number, the shortest id first. */
extern void scan_queue_job(const JobScan *scan, const char *id);
extern void scan_queue_array(const JobScan *scan, const char *number);

/*
 * The site's runs, loaded or attached, as jobs that wait and have no reason and no nice value.
 * "clauses" is SQL from the condition on. Beside the columns of a run it may use raw_job_id, and
 * known_from, which is the submit time or else the earliest time that the run has.
 */
extern void scan_accounting(const JobScan *scan, const char *clauses);

/* A JobCallback that appends a lasting copy to the List * at "arg". */
extern void collect_job(const QueuedJob *job, void *arg);

#endif
