/*
 * start.c
 *	  fairshare_start(): when pending jobs are likely to start.
 *
 * One set of replays estimates the whole queue. A refresh stores the result, so that those who ask
 * afterwards only look their jobs up.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/queue/queue.h"
#include "pg/replay/start_input.h"
#include "pg/runs/source.h"
#include "pg/server/access.h"
#include "pg/server/result.h"
#include "policy/what_if.h"

/* An attached table does not say how far it reaches, so its estimates serve for a time. */
#define STORED_FOR (10 * SECS_PER_MINUTE)

/* In data no older than this, a job that should have started by now is about to. */
#define FRESH_FOR (2 * SECS_PER_HOUR)

enum
{
	ARG_JOB_ID,
	ARG_AS_OF,
	ARG_WHAT_IF,
	ARG_CLUSTER
};

typedef struct Listing
{
	ResultSet *result;
	const Site *site;
	const char *job_id; /* NULL for all */
	Seconds as_of;
	Seconds known_at;
} Listing;

static void
result_time(ResultSet *result, Seconds time)
{
	result_timestamp(result, time, time == SECONDS_MAX);
}

static void
write_job(const Listing *listing, const PendingJob *job)
{
	ResultSet *result = listing->result;
	Seconds soonest =
		listing->as_of - listing->known_at <= FRESH_FOR ? listing->as_of : SECONDS_MIN;

	if (!site_sees(listing->site, job->account, job->user) ||
		(listing->job_id && (job->id == NULL || strcmp(job->id, listing->job_id) != 0)))
		return;
	result_text(result, job->id);
	result_time(result, Max(job->estimate.expected, soonest));
	result_time(result, Max(job->estimate.earliest, soonest));
	result_time(result, Max(job->estimate.latest, soonest));
	result_time(result, job->slurm_start);
	result_text(result, job->account);
	result_text(result, job->user);
	result_text(result, job->partition);
	result_text(result, listing->site->cluster);
	result_time(result, listing->known_at);
	result_end_row(result);
}

static void
write_stored_job(const Datum *values, const bool *nulls, void *arg)
{
	PendingJob job = {string_or_null(values[0], nulls[0]),
					  string_or_null(values[1], nulls[1]),
					  string_or_null(values[2], nulls[2]),
					  string_or_null(values[3], nulls[3]),
					  run_time_or(values, nulls, 4, SECONDS_MAX),
					  {run_time_or(values, nulls, 5, SECONDS_MAX),
					   run_time_or(values, nulls, 6, SECONDS_MAX),
					   run_time_or(values, nulls, 7, SECONDS_MAX)}};

	write_job(arg, &job);
}

static void
take_time(const Datum *values, const bool *nulls, void *arg)
{
	*(Seconds *) arg = run_time_or(values, nulls, 0, SECONDS_MAX);
}

/* Returns false if no refresh has stored estimates from the data as it is now. */
static bool
write_stored_jobs(Listing *listing)
{
	static Statement stored_at = {"SELECT known_at FROM fairshare.stored_start_basis"
								  " WHERE cluster = $1 AND digest = fairshare.start_digest($1)",
								  {TEXTOID}};
	static Statement jobs = {
		"SELECT job_id, account, user_name, partition, slurm_start, expected_start,"
		" earliest, latest FROM fairshare.stored_start WHERE cluster = $1"
		" AND ($2 IS NULL OR job_id = $2) AND ($3 IS NULL OR user_name = $3) ORDER BY line",
		{TEXTOID, TEXTOID, TEXTOID},
		.plan_each_time = true};
	Datum args[] = {text_or_null(listing->site->cluster), text_or_null(listing->job_id),
					text_or_null(site_only_user(listing->site))};
	Seconds known_at = SECONDS_MAX;

	statement_read(&stored_at, args, take_time, &known_at);
	if (known_at > listing->known_at ||
		known_at < listing->known_at - (run_source(listing->site)->is_loaded ? 0 : STORED_FOR))
		return false;
	listing->known_at = known_at;
	statement_read(&jobs, args, write_stored_job, listing);
	return true;
}

PG_FUNCTION_INFO_V1(fairshare_start);
Datum
fairshare_start(PG_FUNCTION_ARGS)
{
	const char *what_if = ARG_STRING(ARG_WHAT_IF);
	Listing listing = {result_begin(fcinfo), .as_of = time_argument(fcinfo, ARG_AS_OF)};
	Site *site = site_open(
		&(SiteRequest){ARG_STRING(ARG_CLUSTER), .as_of = listing.as_of, .only_policy = true});
	ListCell *cell;

	if (!what_if_is_blank(what_if))
		access_require_read("a what-if");
	if (site == NULL)
		return (Datum) 0;
	listing.site = site;
	listing.known_at = last_known_time(site, listing.as_of);
	/* This refuses an unknown job, and finds the row that stands for a task of an array. */
	if (!PG_ARGISNULL(ARG_JOB_ID))
		listing.job_id = queue_find(site, ARG_STRING(ARG_JOB_ID), listing.as_of)->id;

	if (!what_if_is_blank(what_if) || !write_stored_jobs(&listing))
		foreach(cell, estimate_pending_jobs(site->cluster, what_if, listing.known_at))
			write_job(&listing, lfirst(cell));
	return (Datum) 0;
}
