/*
 * start_input.c
 *	  The queue and the recent jobs, as far as they were known at one time.
 *
 * Accounting gives the past and the running jobs. The loaded squeue gives the waiting ones, unless
 * it is from a later time; accounting then does, and also adds those that came after the squeue.
 */
#include "postgres.h"

#include <math.h>

#include "utils/timestamp.h"

#include "core/queue/queue_order.h"
#include "pg/engine/check_what_if.h"
#include "pg/queue/job_reader.h"
#include "pg/replay/start_input.h"
#include "pg/runs/source.h"
#include "pg/site/known_usage.h"

/* More tasks of one array would be the same wall for the jobs behind them, and only cost time. */
#define MOST_TASKS 1000

/* A job that waits, until it has its number in the workload. */
typedef struct Waiter
{
	PendingJob job;
	Run run;
	JobRecord record;
	bool is_held; /* it cannot start until something happens that we cannot foresee */
} Waiter;

/* What accounting says of a job that may be in the squeue too. */
typedef struct Accounted
{
	bool has_left_queue;
	const Waiter *waiter;
} Accounted;

typedef struct Reading
{
	ReplayInput *input;
	Seconds now;
	Seconds queue_time;	 /* SECONDS_MIN if there is no squeue that was taken by now */
	BytesMap *accounted; /* by job id */
	List *waiters;
} Reading;

Seconds
last_known_time(const Site *site, Seconds as_of)
{
	Reach reach = queue_reach(site);

	if (reach.jobs == SECONDS_MIN && (reach.queue == SECONDS_MIN || !run_source(site)->is_loaded))
		return as_of;
	return Min(as_of, Max(reach.jobs, reach.queue));
}

static const char *
copy_of(const char *string)
{
	return string ? pstrdup(string) : NULL;
}

/* Of several partitions or QOS, the replay takes the first. */
static const char *
first_of(const char *names)
{
	return names ? pnstrdup(names, strcspn(names, ",")) : NULL;
}

static Accounted *
account_for(Reading *reading, const char *id)
{
	Accounted *accounted = bytes_map_find(reading->accounted, id, (int) strlen(id));

	return accounted ? accounted : bytes_map_add(reading->accounted, &id, (int) strlen(id));
}

static Waiter *
make_waiter(const char *id, const Run *run, const char *tres)
{
	Waiter *waiter = palloc0(sizeof(Waiter));

	waiter->job = (PendingJob){copy_of(id),		   copy_of(run->account),
							   copy_of(run->user), copy_of(run->partition),
							   SECONDS_MAX,		   {SECONDS_MAX, SECONDS_MAX, SECONDS_MAX}};
	waiter->run = (Run){waiter->job.account,
						waiter->job.user,
						first_of(run->partition),
						first_of(run->qos),
						copy_of(tres),
						run->billing,
						run->usage_factor,
						.start = SECONDS_MAX,
						.end = SECONDS_MAX,
						.last_seen = SECONDS_MAX,
						.time_limit = run->time_limit};
	waiter->record = (JobRecord){&waiter->run, .req_tres = waiter->run.alloc_tres};
	return waiter;
}

static Waiter *
waiter_of_row(const Reading *reading, const Run *run, const Datum *values, const bool *nulls)
{
#define TEXT_OF(column) string_or_null(values[column], nulls[column])
	const char *asked = TEXT_OF(RUN_REQ_TRES);
	Waiter *waiter = make_waiter(TEXT_OF(RUN_JOB_ID), run, asked ? asked : run->alloc_tres);
	JobRecord *record = &waiter->record;

	record->constraints = TEXT_OF(RUN_CONSTRAINTS);
	record->reservation = TEXT_OF(RUN_RESERVATION);
	record->nice = nulls[RUN_NICE] ? 0 : DatumGetInt64(values[RUN_NICE]);
	record->submit = run_time_or(values, nulls, RUN_SUBMIT_TIME, reading->now);
	/* A job that ran, in a table without eligible times, was eligible at once. */
	record->eligible = run_time_or(values, nulls, RUN_ELIGIBLE_TIME,
								   run->start == SECONDS_MAX ? SECONDS_MAX : record->submit);
	waiter->is_held = record->eligible > reading->now;
	return waiter;
#undef TEXT_OF
}

/* Forgets all that happened to a job after now. */
static void
read_run(const Run *recorded, const Datum *values, const bool *nulls, void *arg)
{
	Reading *reading = arg;
	Run run = *recorded;
	bool waits = run.start > reading->now && run.end > reading->now && !run.lost;
	Waiter *waiter = waits ? waiter_of_row(reading, &run, values, nulls) : NULL;

	if (reading->queue_time != SECONDS_MIN && run.end >= reading->queue_time && !nulls[RUN_JOB_ID])
		*account_for(reading, string_or_null(values[RUN_JOB_ID], false)) =
			(Accounted){!waits, waiter};
	if (waits && waiter->record.submit > reading->queue_time)
		reading->waiters = lappend(reading->waiters, waiter);
	if (run.start <= reading->now)
	{
		if (run.end > reading->now && run.end != SECONDS_MAX)
			run.end = run.last_seen = SECONDS_MAX;
		replay_input_add_run(&run, values, nulls, reading->input);
	}
}

/* No one knows when an administrator will open it again. */
static bool
waits_for_closed_partition(const QueuedJob *job)
{
	return job->reason && (strcmp(job->reason, "PartitionDown") == 0 ||
						   strcmp(job->reason, "PartitionInactive") == 0);
}

static void
read_queued_job(const QueuedJob *job, void *arg)
{
	Reading *reading = arg;
	const Accounted *accounted = account_for(reading, job->id);
	Waiter *waiter;

	if (accounted->has_left_queue)
		return;
	waiter = make_waiter(job->id,
						 &(Run){job->account, job->user, job->partitions, job->qos, .billing = NAN,
								.usage_factor = NAN, .time_limit = job->time_limit},
						 job->tres);
	waiter->run.account = job->account ? waiter->run.account : "";
	waiter->run.user = job->user ? waiter->run.user : "";
	waiter->record.nice = job->nice;
	waiter->record.submit = Min(job->submit, reading->queue_time);
	waiter->record.eligible = job->eligible == SECONDS_MAX ? waiter->record.submit : job->eligible;
	if (accounted->waiter)
	{
		waiter->record.constraints = accounted->waiter->record.constraints;
		waiter->record.reservation = accounted->waiter->record.reservation;
	}

	if (job->pending)
	{
		waiter->job.slurm_start = job->start;
		waiter->is_held = job->held || job->dependent || waits_for_closed_partition(job) ||
						  waiter->record.eligible > reading->now + ESTIMATE_HORIZON;
		reading->waiters = lappend(reading->waiters, waiter);
	}
	else
	{
		waiter->run.start = Min(job->start, reading->queue_time);
		waiter->record.submit = waiter->record.eligible =
			Min(waiter->record.submit, waiter->run.start);
		workload_add(reading->input->workload, &waiter->record);
	}
}

static int
compare_waiters(const ListCell *a, const ListCell *b)
{
	const Waiter *x = lfirst(a);
	const Waiter *y = lfirst(b);
	int order = job_id_compare(x->job.id ? x->job.id : "", y->job.id ? y->job.id : "");

	return order != 0
			   ? order
			   : (x->record.submit > y->record.submit) - (x->record.submit < y->record.submit);
}

/* Returns those that take part in the replay, in the order of their numbers. */
static List *
add_waiters(Reading *reading)
{
	List *numbered = NIL;
	ListCell *cell;

	list_sort(reading->waiters, compare_waiters);
	foreach(cell, reading->waiters)
	{
		Waiter *waiter = lfirst(cell);
		int tasks = waiter->job.id ? job_task_count(waiter->job.id) : 1;

		if (waiter->is_held)
			continue;
		numbered = lappend(numbered, waiter);
		waiter->record.id = psprintf("%d", list_length(numbered));
		for (int task = 0; task < Min(tasks, MOST_TASKS); task++)
			workload_add(reading->input->workload, &waiter->record);
	}
	return numbered;
}

/* An outage to come was not known. One that had begun is taken to last as long again. */
static void
forget_later_outages(Hardware *hardware, Seconds now)
{
	ListCell *cell;

	foreach(cell, hardware->closures)
	{
		Closure *closure = lfirst(cell);

		if (closure->reservation || closure->until <= now)
			continue;
		if (closure->from > now)
			hardware->closures = foreach_delete_current(hardware->closures, cell);
		else
			closure->until = now + Max(now - closure->from, SECS_PER_HOUR);
	}
}

/* A site knows what bears on charges for all time. */
static void
forget_later_policies(Eras *eras, Seconds now)
{
	while (eras && eras->count > 1 && eras->policies[eras->count - 1].from > now)
		eras->count--;
}

List *
estimate_pending_jobs(const char *cluster, const char *what_if, Seconds now)
{
	ReplayInput *input = replay_input_open(cluster, now + 1, now + 2, now);
	Site *site = check_what_if(site_with_what_if(input->stored, what_if));
	Seconds queue_time = queue_reach(site).queue;
	Reading reading = {input, now, queue_time <= now ? queue_time : SECONDS_MIN,
					   bytes_map_create(sizeof(Accounted))};
	List *numbered;
	List *jobs = NIL;
	ListCell *cell;

	forget_later_policies(site->eras, now);
	forget_later_policies(site->stored_eras, now);
	forget_later_policies(input->stored->eras, now);
	site_require_known_usage(site, now);
	input->workload->known_until = now;
	source_read(
		site, REPLAY_COLUMNS,
		psprintf(
			"(end_time > %s OR end_time IS NULL) AND least(submit_time, eligible_time, start_time) < %s",
			source_time_literal(now - ESTIMATE_HISTORY), source_time_literal(now + 1)),
		read_run, &reading);
	if (reading.queue_time != SECONDS_MIN)
		scan_queue(&(JobScan){input->stored, now, .callback = read_queued_job, .arg = &reading});
	numbered = add_waiters(&reading);

	if (numbered != NIL)
	{
		const StartEstimate *estimates;

		workload_finish(input->workload);
		forget_later_outages(input->hardware, now);
		estimates = estimate_starts(replay_request(input, site), list_length(numbered));
		for (int i = 0; i < list_length(numbered); i++)
			((Waiter *) list_nth(numbered, i))->job.estimate = estimates[i];
	}
	foreach(cell, reading.waiters)
		jobs = lappend(jobs, &((Waiter *) lfirst(cell))->job);
	return jobs;
}
