/*
 * limit_counters.c
 *	  Gives a LimitSnapshot what it needs of a site: the running jobs, and the decayed counters.
 */
#include "postgres.h"

#include <math.h>

#include "utils/timestamp.h"

#include "pg/engine/usage.h"
#include "pg/queue/job_reader.h"
#include "pg/runs/source.h"

typedef struct Counter
{
	const char *tres;
	const char *qos; /* "" for the associations' */
	double *seconds;
} Counter;

typedef struct Counters
{
	Site *site;
	Seconds as_of;
	List *known;
} Counters;

static double *
usage_by_node(const Counters *counters, Measure measure)
{
	UsageQuery query = {.times = &counters->as_of, .count = 1, .measure = measure, .live = true};
	const Tree *tree = usage_compute(counters->site, &query);
	double *seconds = palloc(tree->count * sizeof(double));

	for (int i = 0; i < tree->count; i++)
		seconds[i] = (double) tree->nodes[i].usage;
	return seconds;
}

/*
 * A balance may have RawUsage without TRES counters. The billing counter then follows it in
 * proportion as far as jobs explain it, and takes the rest to have had whole-number rates.
 */
static void
follow_bare_balances(const Counters *counters, const char *qos, double *billing)
{
	static Statement find = {"SELECT FROM fairshare.balance WHERE cluster = $1 "
							 "AND tres_minutes IS NULL AND raw_usage > 0 LIMIT 1",
							 {TEXTOID}};
	Site *site = counters->site;
	int count = forest_tree_at(site->forest, counters->as_of)->count;
	const double *usage;
	const double *explained;

	if (statement_read(&find, (Datum[]){text_or_null(site->cluster)}, NULL, NULL) == 0)
		return;
	usage = usage_by_node(counters, (Measure){.qos = qos});
	explained = usage_by_node(counters, (Measure){.qos = qos, .needs_counters = true});
	for (int i = 0; i < count; i++)
		billing[i] = usage[i] < explained[i] ? billing[i] * usage[i] / explained[i]
											 : billing[i] + (usage[i] - explained[i]);
}

/* Each counter costs a pass over the runs, which serves all associations. */
static const double *
read_counter(Counters *counters, const char *tres, const char *qos)
{
	Counter *counter;
	ListCell *cell;

	foreach(cell, counters->known)
	{
		counter = lfirst(cell);
		if (strcmp(counter->tres, tres) == 0 && strcmp(counter->qos, qos ? qos : "") == 0)
			return counter->seconds;
	}

	counter = palloc(sizeof(Counter));
	*counter = (Counter){tres, qos ? qos : "", usage_by_node(counters, (Measure){tres, qos})};
	if (strcmp(tres, "billing") == 0)
		follow_bare_balances(counters, qos, counter->seconds);
	counters->known = lappend(counters->known, counter);
	return counter->seconds;
}

/* The root's entry is a QOS's counter. */
static double
read_usage(const SlurmLimit *limit, void *arg)
{
	return limit->qos ? read_counter(arg, limit->tres, limit->qos->name)[0]
					  : read_counter(arg, limit->tres, NULL)[limit->node];
}

typedef struct WaitingJobs
{
	LimitSnapshot *snapshot;
	KeyMap *task_counts; /* by an array's number */
} WaitingJobs;

static void
note_task_count(const QueuedJob *job, void *arg)
{
	const WaitingJobs *waiting = arg;
	const char *number = job->id;
	int length = (int) strcspn(number, "_");

	if (key_map_find(waiting->task_counts, number, length) == NULL)
		*(int *) key_map_add(waiting->task_counts, &number, length) = job_task_count(job->id);
}

static void
add_waiting(const QueuedJob *job, void *arg)
{
	const WaitingJobs *waiting = arg;
	const int *tasks = key_map_find(waiting->task_counts, job->id, (int) strlen(job->id));

	if (job->pending)
		limit_snapshot_add_waiting(waiting->snapshot, job,
								   tasks ? *tasks : job_task_count(job->id));
}

/* "squeue -O JobID" gives an array's waiting tasks as one plain number. Accounting has their range.
 */
static void
read_waiting(LimitSnapshot *snapshot)
{
	const Site *site = ((const Counters *) snapshot->arg)->site;
	WaitingJobs waiting = {snapshot, key_map_create(sizeof(int))};

	if (run_source(site)->is_loaded)
		scan_accounting(&(JobScan){site, snapshot->as_of, NULL, note_task_count, &waiting},
						"job_id <> raw_job_id AND job_id LIKE '%[%' AND start_time IS NULL "
						"AND end_time IS NULL ORDER BY submit_time DESC");
	scan_queue(&(JobScan){site, snapshot->as_of, NULL, add_waiting, &waiting});
}

typedef struct Census
{
	const Site *site;
	Seconds as_of;
	Seconds known_at; /* as_of, or the end of the data if that comes first */
	List *running;
	KeyMap *accounted; /* the runs that were seen, if squeue may know others */
	bool trust_queue;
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
	return key_map_find(census->accounted, key, (int) strlen(key)) != NULL;
}

static void
note_accounted(Census *census, const char *key)
{
	if (!is_accounted(census, key))
		key_map_add(census->accounted, &key, (int) strlen(key));
}

/* An open run is not taken to have ended just because the data does. */
static void
count_run(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	Census *census = arg;
	char *id = string_or_null(values[RUN_JOB_ID], nulls[RUN_JOB_ID]);
	const Eras *eras = census->site->eras;
	Seconds charged_until = run_charged_until(run, eras, census->known_at);

	if (census->trust_queue && id)
		note_accounted(census, id);
	if (census->trust_queue && !nulls[RUN_SUBMIT_TIME])
		note_accounted(census, submission_key(run->user, seconds_from_timestamp(DatumGetTimestampTz(
															 values[RUN_SUBMIT_TIME]))));

	if (charged_until > census->as_of ||
		(run->end == SECONDS_MAX && !run_is_runaway(run, eras, census->known_at) &&
		 run_deadline(run, eras) + RUNAWAY_GRACE >= census->known_at))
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

static List *
running_jobs(const Site *site, Seconds as_of)
{
	Reach reach = queue_reach(site);
	Seconds latest = Max(reach.jobs, reach.queue);
	/* For a time long past, this bound spares reading all the jobs since. */
	Seconds ended_by = run_source(site)->ended_by(site, as_of);
	Census census = {.site = site,
					 .as_of = as_of,
					 .known_at = reach.jobs == SECONDS_MIN ? as_of : Min(as_of, latest),
					 .accounted = key_map_create(0),
					 .trust_queue = reach.jobs < reach.queue && reach.queue <= as_of};

	source_scan(
		site,
		psprintf("start_time <= %s AND (end_time IS NULL OR (end_time > %s AND end_time <= %s))",
				 source_time_literal(as_of),
				 source_time_literal(census.trust_queue ? reach.queue - 1 : as_of),
				 source_time_literal(ended_by)),
		count_run, &census);
	if (census.trust_queue)
		scan_queue_running(&(JobScan){site, as_of, NULL, count_queued_job, &census});
	return census.running;
}

LimitSnapshot *
site_limit_snapshot(Site *site, Seconds as_of)
{
	LimitSnapshot *snapshot = palloc0(sizeof(LimitSnapshot));
	Counters *counters = palloc0(sizeof(Counters));

	/* A tree that is made from the jobs is complete only once they have been read. */
	if (site->forest->count == 0)
		site_rank(site, as_of);

	counters->site = site;
	counters->as_of = as_of;
	snapshot->eras = site->eras;
	snapshot->forest = site->forest;
	snapshot->zone = site->zone;
	snapshot->as_of = as_of;
	snapshot->running = running_jobs(site, as_of);
	snapshot->usage = read_usage;
	snapshot->read_waiting = read_waiting;
	snapshot->arg = counters;
	limit_snapshot_open(snapshot);
	return snapshot;
}

typedef struct Ceiling
{
	const LimitSnapshot *snapshot;
	double *seconds;
} Ceiling;

static void
add_end_slice(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	const Ceiling *ceiling = arg;
	const LimitSnapshot *snapshot = ceiling->snapshot;
	const Tree *tree = limit_snapshot_tree(snapshot);
	double factor;
	double rate = run_rate(run, eras_policy_at(snapshot->eras, run->end), &(Measure){0}, &factor);
	int node = forest_node_of_job(snapshot->forest, run->account, run->user, run->partition);

	for (; node != NO_NODE; node = tree->nodes[node].parent)
		ceiling->seconds[node] +=
			rate * factor * (double) (run->end - Max(run->start, snapshot->tick));
}

/*
 * The billing counter is RawUsage with each rate rounded down, plus the end slices since the last
 * tick. Only a balance could make it more.
 */
void
limit_snapshot_note_usage(const Site *site, LimitSnapshot *snapshot)
{
	static Statement find = {"SELECT FROM fairshare.balance WHERE cluster = $1 "
							 "AND (raw_usage > 0 OR tres_minutes <> '') LIMIT 1",
							 {TEXTOID}};
	const Tree *tree = limit_snapshot_tree(snapshot);
	Ceiling ceiling = {snapshot, palloc(tree->count * sizeof(double))};

	/* In a user's table, finding the last ends may cost as much as the counter. */
	if (!run_source(site)->is_loaded ||
		statement_read(&find, (Datum[]){text_or_null(site->cluster)}, NULL, NULL) > 0)
		return;
	for (int i = 0; i < tree->count; i++)
		ceiling.seconds[i] = (double) tree->nodes[i].usage;
	source_scan(site,
				psprintf("start_time <= end_time AND end_time > %s AND end_time <= %s",
						 source_time_literal(snapshot->tick), source_time_literal(snapshot->as_of)),
				add_end_slice, &ceiling);
	snapshot->billing_ceiling = ceiling.seconds;
}
