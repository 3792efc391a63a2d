/*
 * site_limits.c
 *	  Gives a LimitSnapshot what it needs of a site: its jobs, and the counters of decayed usage.
 */
#include "postgres.h"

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
	int count = trees_at(site->trees, counters->as_of)->count;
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

/* A QOS's counter is the usage of the whole tree in that QOS, which is the root's. */
static double
read_usage(const SlurmLimit *limit, void *arg)
{
	return limit->qos ? read_counter(arg, limit->tres, limit->qos->name)[0]
					  : read_counter(arg, limit->tres, NULL)[limit->node];
}

typedef struct WaitingJobs
{
	LimitSnapshot *snapshot;
	BytesMap *task_counts; /* by an array's number */
} WaitingJobs;

static void
note_task_count(const QueuedJob *job, void *arg)
{
	const WaitingJobs *waiting = arg;
	int *tasks = bytes_map_enter(waiting->task_counts, job->id, (int) strcspn(job->id, "_"), NULL);

	*tasks = job_task_count(job->id);
}

static void
add_waiting(const QueuedJob *job, void *arg)
{
	const WaitingJobs *waiting = arg;
	const int *tasks = bytes_map_find(waiting->task_counts, job->id, (int) strlen(job->id));

	if (job->pending)
		limit_snapshot_add_waiting(waiting->snapshot, job,
								   tasks ? *tasks : job_task_count(job->id));
}

/* "squeue -O JobID" gives an array's waiting tasks as one number. Accounting has their range. */
static void
read_waiting(LimitSnapshot *snapshot)
{
	const Site *site = ((const Counters *) snapshot->arg)->site;
	WaitingJobs waiting = {snapshot, bytes_map_create(sizeof(int))};

	if (run_source(site)->is_loaded)
		scan_accounting(&(JobScan){site, snapshot->as_of, NULL, note_task_count, &waiting},
						"job_id <> raw_job_id AND job_id LIKE '%[%' AND start_time IS NULL "
						"AND end_time IS NULL ORDER BY submit_time");
	scan_queue(&(JobScan){site, snapshot->as_of, NULL, add_waiting, &waiting});
}

LimitSnapshot *
site_limit_snapshot(Site *site, Seconds as_of)
{
	LimitSnapshot *snapshot = palloc0(sizeof(LimitSnapshot));
	Counters *counters = palloc0(sizeof(Counters));

	/* A tree that is made from the jobs is complete only once they have been read. */
	if (site->trees->count == 0)
		site_rank(site, as_of);

	counters->site = site;
	counters->as_of = as_of;
	snapshot->eras = site->eras;
	snapshot->trees = site->trees;
	snapshot->zone = site->zone;
	snapshot->as_of = as_of;
	snapshot->running = site_running_jobs(site, as_of);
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
	int node = trees_node_of_job(snapshot->trees, run->account, run->user, run->partition);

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
