/*
 * queue.c
 *	  Reads waiting jobs from fairshare.queue, and from fairshare.job where squeue did not see them.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/compat.h"
#include "pg/queue/queue.h"
#include "pg/statement.h"
#include "slurm/policy_keys.h"

typedef enum Column
{
	COLUMN_JOB_ID,
	COLUMN_ACCOUNT,
	COLUMN_USER_NAME,
	COLUMN_PARTITION,
	COLUMN_QOS,
	COLUMN_REASON,
	COLUMN_TRES,
	COLUMN_STATE,
	COLUMN_SUBMIT,
	COLUMN_ELIGIBLE,
	COLUMN_ACCRUE,
	COLUMN_START,
	COLUMN_TIME_LIMIT,
	COLUMN_NICE,
	COLUMN_PRIORITY,
	COLUMN_SEEN,
	COLUMN_END /* only from fairshare.job */
} Column;

#define TEXT_COLUMN_COUNT (COLUMN_STATE + 1)

/* A job has a priority for each pair of its partitions and QOS. */
#define MOST_CHOICES 10000

#define FROM_QUEUE                                                                                 \
	"SELECT job_id, account, user_name, partition, qos, reason, tres, state, submit_time, "        \
	"eligible_time, accrue_time, start_time, time_limit, nice, priority, as_of "                   \
	"FROM fairshare.queue WHERE cluster = $1 "

#define FROM_ACCOUNTING                                                                            \
	"SELECT job_id, account, user_name, partition, qos, NULL::text, "                              \
	"coalesce(req_tres, alloc_tres), NULL::text, submit_time, eligible_time, eligible_time, "      \
	"start_time, time_limit, NULL::int8, NULL::int8, NULL::timestamptz, end_time "                 \
	"FROM fairshare.job WHERE cluster = $1 "

typedef struct Reading
{
	Seconds as_of;
	bool has_what_if;
	bool flags_changed;
	List *adjustments;
	List *jobs; /* unless there is a callback */
	JobCallback callback;
	void *arg;
} Reading;

static Statement whole_queue = {FROM_QUEUE, {TEXTOID}};

static Reading
reading_begin(const Site *site, Seconds as_of)
{
	Reading reading = {.as_of = as_of};
	ListCell *cell;

	foreach(cell, site->changes)
	{
		const Change *change = lfirst(cell);

		if (change->origin != ORIGIN_WHAT_IF)
			continue;
		reading.has_what_if = true;
		reading.flags_changed |= pg_strcasecmp(change->key->name, "PriorityFlags") == 0;
	}
	return reading;
}

static bool
starts_with(const char *string, const char *prefix)
{
	return string && strncmp(string, prefix, strlen(prefix)) == 0;
}

static Seconds
time_column(const Datum *values, const bool *nulls, Column column)
{
	return nulls[column] ? SECONDS_MAX
						 : seconds_from_timestamp(DatumGetTimestampTz(values[column]));
}

/* A job and its strings take one allocation. Empty strings become NULL. */
static QueuedJob *
allocate_job(const Datum *values, const bool *nulls, const char **strings)
{
	const text *texts[TEXT_COLUMN_COUNT];
	size_t size = sizeof(QueuedJob);
	QueuedJob *job;
	char *next;

	for (int i = 0; i < TEXT_COLUMN_COUNT; i++)
	{
		texts[i] = nulls[i] ? NULL : DatumGetTextPP(values[i]);
		size += texts[i] ? VARSIZE_ANY_EXHDR(texts[i]) + 1 : 0;
	}
	job = palloc(size);
	next = (char *) (job + 1);
	for (int i = 0; i < TEXT_COLUMN_COUNT; i++)
	{
		size_t length = texts[i] ? VARSIZE_ANY_EXHDR(texts[i]) : 0;

		strings[i] = length > 0 ? next : NULL;
		if (length == 0)
			continue;
		memcpy(next, VARDATA_ANY(texts[i]), length);
		next[length] = '\0';
		next += length + 1;
	}
	return job;
}

static bool
state_is_pending(const char *state)
{
	return state == NULL || strcmp(state, "PENDING") == 0 || strcmp(state, "PD") == 0 ||
		   starts_with(state, "REQUEUE") || strcmp(state, "SPECIAL_EXIT") == 0 ||
		   strcmp(state, "RESV_DEL_HOLD") == 0;
}

static bool
state_is_running(const char *state)
{
	return strcmp(state, "RUNNING") == 0 || strcmp(state, "SUSPENDED") == 0 ||
		   strcmp(state, "CONFIGURING") == 0 || strcmp(state, "R") == 0 || strcmp(state, "S") == 0;
}

static int64
count_names(const char *list)
{
	int64 count = 1;

	for (; list && (list = strchr(list, ',')) != NULL; list++)
		count++;
	return count;
}

/* Returns NULL for a job that has ended. */
static QueuedJob *
job_from_row(const Reading *reading, const Datum *values, const bool *nulls)
{
	const char *strings[TEXT_COLUMN_COUNT];
	QueuedJob *job = allocate_job(values, nulls, strings);
	const char *reason = strings[COLUMN_REASON];
	double limit = nulls[COLUMN_TIME_LIMIT]
					   ? 0
					   : interval_seconds(DatumGetIntervalP(values[COLUMN_TIME_LIMIT]));

	*job = (QueuedJob){
		.id = strings[COLUMN_JOB_ID] ? strings[COLUMN_JOB_ID] : "",
		.account = strings[COLUMN_ACCOUNT],
		.user = strings[COLUMN_USER_NAME],
		.partitions = strings[COLUMN_PARTITION],
		.qos = strings[COLUMN_QOS],
		.reason = reason,
		.tres = strings[COLUMN_TRES],
		.pending = state_is_pending(strings[COLUMN_STATE]),
		.submit = time_column(values, nulls, COLUMN_SUBMIT),
		.eligible = time_column(values, nulls, COLUMN_ELIGIBLE),
		.accrue = time_column(values, nulls, COLUMN_ACCRUE),
		.start = time_column(values, nulls, COLUMN_START),
		.seen = time_column(values, nulls, COLUMN_SEEN),
		.time_limit = limit > 0 && limit < SECONDS_MAX ? (Seconds) limit : SECONDS_MAX,
		.nice = nulls[COLUMN_NICE] ? 0 : DatumGetInt64(values[COLUMN_NICE]),
		.reported_priority =
			nulls[COLUMN_PRIORITY] ? NO_PRIORITY : DatumGetInt64(values[COLUMN_PRIORITY]),
		.fixed_priority = NO_PRIORITY,
	};
	if (count_names(job->partitions) * count_names(job->qos) > MOST_CHOICES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("a queued job has more than %d pairs of partition and QOS", MOST_CHOICES),
			errhint("Look for long lists in the columns partition and qos of fairshare.queue."));
	job->held = job->reported_priority == 0 || starts_with(reason, "JobHeld");
	job->dependent = starts_with(reason, "Dependency") ||
					 starts_with(reason, "JobArrayTaskLimit") ||
					 (job->eligible == SECONDS_MAX && starts_with(reason, "BeginTime"));

	/* What Slurm reported under its own policy says nothing of another. */
	if (reading->has_what_if)
		job->reported_priority = NO_PRIORITY;
	if (reading->flags_changed && job->accrue == job->submit && job->eligible != SECONDS_MAX)
		job->accrue = Max(job->accrue, job->eligible);
	return job->pending || state_is_running(strings[COLUMN_STATE]) ? job : NULL;
}

static void
collect_job(const Datum *values, const bool *nulls, void *arg)
{
	Reading *reading = arg;
	QueuedJob *job = job_from_row(reading, values, nulls);

	if (job == NULL || (job->submit != SECONDS_MAX && job->submit > reading->as_of))
		return;
	adjustments_apply(reading->adjustments, job);
	job->index = list_length(reading->jobs);
	if (reading->callback == NULL)
		reading->jobs = lappend(reading->jobs, job);
	else
	{
		reading->callback(job, reading->arg);
		pfree(job);
	}
}

static List *
read_jobs(Statement *statement, const Site *site, Seconds as_of, Datum argument)
{
	Reading reading = reading_begin(site, as_of);

	statement_read(statement, (Datum[]){text_or_null(site->cluster), argument}, collect_job,
				   &reading);
	return reading.jobs;
}

List *
queue_read(const Site *site, Seconds as_of)
{
	Reading reading = reading_begin(site, as_of);

	reading.adjustments = adjustments_read(site);
	statement_read(&whole_queue, (Datum[]){text_or_null(site->cluster)}, collect_job, &reading);
	return reading.jobs;
}

List *
queue_read_running(const Site *site, Seconds as_of)
{
	static Statement read = {FROM_QUEUE "AND state <> 'PENDING'", {TEXTOID}};
	List *running = NIL;
	ListCell *cell;

	foreach(cell, read_jobs(&read, site, as_of, 0))
		if (!((const QueuedJob *) lfirst(cell))->pending)
			running = lappend(running, lfirst(cell));
	return running;
}

void
queue_scan_around(const Site *site, const QueuedJob *job, List *adjustments, Seconds as_of,
				  JobCallback callback, void *arg)
{
	static Statement waiting_then = {FROM_ACCOUNTING "AND submit_time <= $2 AND NOT lost "
													 "AND (start_time IS NULL OR start_time > $2) "
													 "AND (end_time IS NULL OR end_time > $2)",
									 {TEXTOID, TIMESTAMPTZOID},
									 .plan_each_time = true};
	Reading reading = reading_begin(site, as_of);

	reading.adjustments = adjustments;
	reading.callback = callback;
	reading.arg = arg;
	statement_read(
		job->seen == SECONDS_MAX ? &waiting_then : &whole_queue,
		(Datum[]){text_or_null(site->cluster), TimestampTzGetDatum(seconds_to_timestamp(as_of))},
		collect_job, &reading);
}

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
	static Statement exact = {FROM_QUEUE "AND job_id = $2", {TEXTOID, TEXTOID}};
	static Statement of_array = {FROM_QUEUE "AND split_part(job_id, '_', 1) = $2 "
											"ORDER BY length(job_id), job_id",
								 {TEXTOID, TEXTOID}};
	List *own = read_jobs(&exact, site, as_of, text_or_null(id));
	ListCell *cell;

	if (own != NIL)
		return linitial(own);
	foreach(cell, read_jobs(&of_array, site, as_of, text_or_null(base_id(id))))
	{
		QueuedJob *job = lfirst(cell);
		bool is_one_task = strchr(job->id, '_') && !strchr(job->id, '[');

		if (job->pending && !(is_one_task && strchr(id, '_')))
			return job;
	}
	return NULL;
}

static void
keep_found_job(const Datum *values, const bool *nulls, void *arg)
{
	FoundJob *found = arg;

	found->job = job_from_row(&(Reading){0}, values, nulls);
	found->end = time_column(values, nulls, COLUMN_END);
}

#define LATEST_RUN "AND submit_time <= $3 ORDER BY submit_time DESC LIMIT 1"

static FoundJob
find_run(Statement *search, const Site *site, const char *id, Seconds as_of, Seconds ended_after)
{
	FoundJob found = {NULL, SECONDS_MAX};

	statement_read(search,
				   (Datum[]){text_or_null(site->cluster), text_or_null(id),
							 TimestampTzGetDatum(seconds_to_timestamp(as_of)),
							 TimestampTzGetDatum(seconds_to_timestamp(ended_after))},
				   keep_found_job, &found);
	return found;
}

static FoundJob
find_by_raw_id(const Site *site, const char *id, Seconds as_of)
{
	static Statement search = {FROM_ACCOUNTING "AND raw_job_id = $2 " LATEST_RUN,
							   {TEXTOID, TEXTOID, TIMESTAMPTZOID}};

	return find_run(&search, site, id, as_of, 0);
}

/* Only raw ids are indexed, so others are first looked for among the runs that ended late enough.
 */
static FoundJob
find_in_accounting(const Site *site, const char *id, Seconds as_of, const QueuedJob *queued)
{
	static Statement search = {
		FROM_ACCOUNTING "AND job_id = $2 AND (end_time IS NULL OR end_time >= $4) " LATEST_RUN,
		{TEXTOID, TEXTOID, TIMESTAMPTZOID, TIMESTAMPTZOID},
		.plan_each_time = true};
	bool is_number = id[strspn(id, "0123456789")] == '\0';
	FoundJob found = find_by_raw_id(site, id, as_of);

	if (found.job == NULL && !(queued && is_number))
		found = find_run(&search, site, id, as_of, queued ? Min(queued->submit, as_of) : as_of);
	if (found.job == NULL && !(queued || is_number))
		found = find_run(&search, site, id, as_of, SECONDS_MIN);
	return found;
}

FoundJob
queue_find(const Site *site, const char *id, Seconds as_of)
{
	QueuedJob *queued = find_in_queue(site, id, as_of);
	FoundJob found = find_in_accounting(site, id, as_of, queued);
	Seconds left = found.job ? Min(found.job->start, found.end) : SECONDS_MAX;
	/* It ran before squeue saw this very job waiting, and not just others of its array. */
	bool requeued = queued && queued->pending && left < queued->seen &&
					(strcmp(queued->id, id) == 0 || !strchr(id, '_'));

	if (found.job && left <= as_of && !requeued)
		found.job->pending = false;
	else if (queued && (queued->pending || found.job == NULL || queued->seen <= as_of))
		found = (FoundJob){queued, SECONDS_MAX};

	if (found.job == NULL || !viewer_sees(site, found.job->user))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			site->viewer ? errmsg("you have no job \"%s\" in cluster \"%s\"", id, site->cluster)
						 : errmsg("job \"%s\" is not known in cluster \"%s\"", id, site->cluster),
			errhint("A job is known from its submission on, once its squeue or sacct is loaded."));
	return found;
}

const char *
queue_full_id(const Site *site, const QueuedJob *job)
{
	FoundJob found;

	if (strchr(job->id, '['))
		return job->id;
	found = find_by_raw_id(site, base_id(job->id), SECONDS_MAX);
	return found.job && strchr(found.job->id, '[') ? found.job->id : job->id;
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
