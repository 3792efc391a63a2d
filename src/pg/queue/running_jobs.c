/*
 * running_jobs.c
 *	  The jobs that run at one time, by accounting and by the loaded squeue.
 */
#include "postgres.h"

#include <math.h>

#include "utils/timestamp.h"

#include "pg/queue/job_reader.h"
#include "pg/runs/source.h"

typedef struct Census
{
	const Site *site;
	Seconds as_of;
	Seconds known_at; /* as_of, or the end of the data if that comes first */
	List *running;
	BytesMap *accounted; /* the runs that were seen, if squeue may know others */
	bool queue_is_newer; /* than accounting, so that it may show jobs which that lacks */
} Census;

static char *
copy_name(const char *name)
{
	return name ? pstrdup(name) : NULL;
}

static void
add_running(Census *census, const char *id, const Run *run, Seconds charged_until)
{
	RunningJob *job = palloc(sizeof(RunningJob));

	job->id = id;
	job->run = *run;
	job->run.account = copy_name(run->account);
	job->run.user = pstrdup(run->user ? run->user : "");
	job->run.partition = copy_name(run->partition);
	job->run.qos = copy_name(run->qos);
	job->run.alloc_tres = copy_name(run->alloc_tres);
	job->deadline = run_deadline(run, census->site->eras);
	job->charged_until = charged_until;
	census->running = lappend(census->running, job);
}

/* squeue and sacct may give an array's task different ids, but the same user and submit time. */
static char *
submission_key(const char *user, Seconds submit)
{
	return psprintf(INT64_FORMAT " %s", submit, user ? user : "");
}

static bool
is_accounted(const Census *census, const char *key)
{
	return bytes_map_find(census->accounted, key, (int) strlen(key)) != NULL;
}

static void
note_accounted(Census *census, const char *key)
{
	bytes_map_enter(census->accounted, key, (int) strlen(key), NULL);
}

static void
count_run(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	Census *census = arg;
	char *id = string_or_null(values[RUN_JOB_ID], nulls[RUN_JOB_ID]);
	const Eras *eras = census->site->eras;
	Seconds charged_until = run_charged_until(run, eras, census->known_at);

	if (census->queue_is_newer && id)
		note_accounted(census, id);
	if (census->queue_is_newer && !nulls[RUN_SUBMIT_TIME])
		note_accounted(census, submission_key(run->user, seconds_from_timestamp(DatumGetTimestampTz(
															 values[RUN_SUBMIT_TIME]))));

	if (charged_until > census->as_of || run_may_be_running(run, eras, census->known_at))
		add_running(census, id, run, charged_until);
}

/* A job that squeue saw running counts if accounting does not have it yet. */
static void
count_queued_job(const QueuedJob *job, void *arg)
{
	Census *census = arg;
	Run run = {.account = job->account,
			   .user = job->user,
			   .partition = job->partitions,
			   .qos = job->qos,
			   .alloc_tres = job->tres,
			   .billing = NAN,
			   .usage_factor = NAN,
			   .start = Min(job->start, job->seen),
			   .end = SECONDS_MAX,
			   .time_limit = job->time_limit};

	if (!job->pending && !is_accounted(census, job->id) &&
		!is_accounted(census, submission_key(job->user, job->submit)))
		add_running(census, pstrdup(job->id), &run, run.start);
}

static void
keep_reach(const Datum *values, const bool *nulls, void *arg)
{
	Reach *reach = arg;

	reach->jobs = nulls[0] ? SECONDS_MIN : seconds_from_timestamp(DatumGetTimestampTz(values[0]));
	reach->queue = nulls[1] ? SECONDS_MIN : seconds_from_timestamp(DatumGetTimestampTz(values[1]));
}

Reach
queue_reach(const Site *site)
{
	static Statement read = {"SELECT (SELECT data_through FROM fairshare.cluster WHERE name = $1), "
							 "(SELECT as_of FROM fairshare.queue WHERE cluster = $1 LIMIT 1)",
							 {TEXTOID}};
	Reach reach;

	statement_read(&read, (Datum[]){text_or_null(site->cluster)}, keep_reach, &reach);
	return reach;
}

List *
site_running_jobs(const Site *site, Seconds as_of)
{
	Reach reach = queue_reach(site);
	Seconds latest = Max(reach.jobs, reach.queue);
	Census census = {.site = site,
					 .as_of = as_of,
					 .known_at = reach.jobs == SECONDS_MIN ? as_of : Min(as_of, latest),
					 .accounted = bytes_map_create(0),
					 .queue_is_newer = reach.jobs < reach.queue && reach.queue <= as_of};

	source_scan_running(site, census.queue_is_newer ? reach.queue - 1 : as_of, as_of, NULL,
						count_run, &census);
	if (census.queue_is_newer)
		scan_queue_running(&(JobScan){site, as_of, NULL, count_queued_job, &census});
	return census.running;
}
