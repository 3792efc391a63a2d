/*
 * find_job.c
 *	  Finds one job by any of its ids, in the loaded squeue or else in accounting.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/queue/job_reader.h"
#include "pg/runs/source.h"

/* The number that an array shares with its tasks. */
static char *
base_id(const char *id)
{
	return pnstrdup(id, strcspn(id, "_"));
}

/* The job's own row, or else that of the waiting tasks of its array. */
static QueuedJob *
find_in_queue(const Site *site, const char *id, Seconds as_of)
{
	List *jobs = NIL;
	JobScan scan = {site, as_of, NULL, collect_job, &jobs};
	ListCell *cell;

	scan_queue_job(&scan, id);
	if (jobs != NIL)
		return linitial(jobs);
	scan_queue_array(&scan, base_id(id));
	foreach(cell, jobs)
	{
		QueuedJob *job = lfirst(cell);
		bool is_one_task = strchr(job->id, '_') && !strchr(job->id, '[');

		if (job->pending && !(is_one_task && strchr(id, '_')))
			return job;
	}
	return NULL;
}

static QueuedJob *
find_latest_run(const Site *site, const char *condition, Seconds as_of)
{
	List *jobs = NIL;

	scan_accounting(&(JobScan){site, as_of, NULL, collect_job, &jobs},
					psprintf("%s AND known_from <= %s "
							 "ORDER BY known_from DESC, start_time DESC LIMIT 1",
							 condition, source_time_literal(as_of)));
	return jobs ? linitial(jobs) : NULL;
}

static QueuedJob *
find_by_raw_id(const Site *site, const char *id, Seconds as_of)
{
	return find_latest_run(site, psprintf("raw_job_id = %s", quote_literal_cstr(id)), as_of);
}

static QueuedJob *
find_in_accounting(const Site *site, const char *id, Seconds as_of, const QueuedJob *queued)
{
	bool is_attached = !run_source(site)->is_loaded;
	QueuedJob *job = is_attached ? NULL : find_by_raw_id(site, id, as_of);
	StringInfoData condition;

	if (job)
		return job;
	initStringInfo(&condition);
	appendStringInfo(&condition, "job_id = %s", quote_literal_cstr(id));
	/* This lets the partial index job_job_id be used. */
	if (!is_attached)
		appendStringInfoString(&condition, " AND job_id <> raw_job_id");
	/* Slurm uses an id again after some years. */
	if (queued)
		appendStringInfo(&condition, " AND (end_time IS NULL OR end_time >= %s)",
						 source_time_literal(Min(queued->submit, as_of)));
	return find_latest_run(site, condition.data, as_of);
}

QueuedJob *
queue_find(const Site *site, const char *id, Seconds as_of)
{
	QueuedJob *queued = find_in_queue(site, id, as_of);
	QueuedJob *job = find_in_accounting(site, id, as_of, queued);
	Seconds left = job ? Min(job->start, job->end) : SECONDS_MAX;
	/* It ran before squeue saw this very job waiting, and not just others of its array. */
	bool requeued = queued && queued->pending && left < queued->seen &&
					(strcmp(queued->id, id) == 0 || !strchr(id, '_'));

	if (job && left <= as_of && !requeued)
		job->pending = false;
	else if (queued && (queued->pending || job == NULL || queued->seen <= as_of))
		job = queued;

	if (job == NULL || !site_sees(site, job->account, job->user))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			site->viewer ? errmsg("you have no job \"%s\" in cluster \"%s\"", id, site->cluster)
						 : errmsg("job \"%s\" is not known in cluster \"%s\"", id, site->cluster),
			errhint("A job is known from its submission on, once its squeue %s.",
					!run_source(site)->is_loaded ? "is loaded or the attached table has its job_id"
												 : "or sacct is loaded"));
	return job;
}

const char *
queue_full_id(const Site *site, const QueuedJob *job)
{
	const QueuedJob *found;

	/* An attached table would be scanned for each array. */
	if (strchr(job->id, '[') || !run_source(site)->is_loaded)
		return job->id;
	found = find_by_raw_id(site, base_id(job->id), SECONDS_MAX);
	return found && strchr(found->id, '[') ? found->id : job->id;
}
