/*
 * job_reader.c
 *	  Makes a QueuedJob of a row of fairshare.queue, or of a run in the same shape.
 *
 * Most jobs of a queue ask for the same few things and wait for the same few reasons. What follows
 * from those is worked out once for each kind of job, and a row costs no allocation.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/bytes_map.h"
#include "pg/queue/job_reader.h"
#include "pg/runs/source.h"
#include "pg/server/text_buffer.h"
#include "policy/policy_keys.h"

typedef enum Column
{
	COLUMN_JOB_ID,
	COLUMN_ACCOUNT,
	COLUMN_USER_NAME,
	COLUMN_PARTITION,
	COLUMN_QOS,
	COLUMN_STATE,
	COLUMN_REASON,
	COLUMN_SUBMIT,
	COLUMN_ELIGIBLE,
	COLUMN_ACCRUE,
	COLUMN_START,
	COLUMN_TIME_LIMIT,
	COLUMN_NICE,
	COLUMN_TRES,
	COLUMN_PRIORITY,
	COLUMN_SEEN,
	COLUMN_END /* only from accounting */
} Column;

#define FROM_QUEUE                                                                                 \
	"SELECT job_id, account, user_name, partition, qos, state, reason, submit_time, "              \
	"eligible_time, accrue_time, start_time, time_limit, nice, tres, priority, as_of "             \
	"FROM fairshare.queue WHERE cluster = $1 "

PG_FUNCTION_INFO_V1(fairshare_is_pending);

/* A job has a priority for each pair of its partitions and QOS. */
#define MOST_CHOICES 10000

/* What makes a kind of job. */
static const Column kind_columns[] = {COLUMN_PARTITION, COLUMN_QOS, COLUMN_STATE, COLUMN_REASON,
									  COLUMN_TRES};

typedef struct JobKind
{
	const char *partitions;
	const char *qos;
	const char *reason;
	const char *tres;
	JobState state;
	bool held;
	bool dependent;
	bool begins_later;
	List *placements;
} JobKind;

typedef struct JobReader
{
	const JobScan *scan;
	bool has_ends;
	bool flags_changed; /* by the what-if */
	BytesMap *kinds;
	StringInfoData key;
	QueuedJob job;
	StringInfoData names; /* of the job that is being read */
} JobReader;

static void
reader_begin(JobReader *reader, const JobScan *scan, bool has_ends)
{
	ListCell *cell;

	reader->scan = scan;
	reader->has_ends = has_ends;
	reader->flags_changed = false;
	foreach(cell, scan->site->what_if)
		reader->flags_changed |=
			pg_strcasecmp(((const Change *) lfirst(cell))->key->name, "PriorityFlags") == 0;
	reader->kinds = bytes_map_create(sizeof(JobKind));
	initStringInfo(&reader->key);
	initStringInfo(&reader->names);
}

static int64
count_names(const char *list)
{
	int64 count = 1;

	for (; list && (list = strchr(list, ',')) != NULL; list++)
		count++;
	return count;
}

static const char *
null_if_empty(const char *string)
{
	return string[0] != '\0' ? string : NULL;
}

static JobKind *
add_kind(BytesMap *kinds, const char *key, int length)
{
	JobKind *kind = bytes_map_add(kinds, &key, length);

	kind->partitions = null_if_empty(step_over_string(&key));
	kind->qos = null_if_empty(step_over_string(&key));
	kind->state = job_state(null_if_empty(step_over_string(&key)));
	kind->reason = null_if_empty(step_over_string(&key));
	kind->tres = null_if_empty(step_over_string(&key));
	if (count_names(kind->partitions) * count_names(kind->qos) > MOST_CHOICES)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("a queued job has more than %d pairs of partition and QOS", MOST_CHOICES),
			errhint("Look for long lists in the columns partition and qos of fairshare.queue."));

	kind->held = starts_with(kind->reason, "JobHeld");
	kind->dependent =
		starts_with(kind->reason, "Dependency") || starts_with(kind->reason, THROTTLE_REASON);
	kind->begins_later = starts_with(kind->reason, "BeginTime");
	return kind;
}

static JobKind *
read_kind(JobReader *reader, const Datum *values, const bool *nulls)
{
	StringInfo key = &reader->key;
	JobKind *kind;

	key->len = 0;
	for (size_t i = 0; i < lengthof(kind_columns); i++)
		if (nulls[kind_columns[i]])
			appendStringInfoCharMacro(key, '\0');
		else
			append_text(key, values[kind_columns[i]], false);
	kind = bytes_map_find(reader->kinds, key->data, key->len);
	return kind ? kind : add_kind(reader->kinds, key->data, key->len);
}

static void
read_names(QueuedJob *job, StringInfo names, const Datum *values, const bool *nulls)
{
	int id, account, user;

	resetStringInfo(names);
	id = append_text(names, values[COLUMN_JOB_ID], nulls[COLUMN_JOB_ID]);
	account = append_text(names, values[COLUMN_ACCOUNT], nulls[COLUMN_ACCOUNT]);
	user = append_text(names, values[COLUMN_USER_NAME], nulls[COLUMN_USER_NAME]);
	job->id = id < 0 ? "" : names->data + id;
	job->account = account < 0 ? NULL : names->data + account;
	job->user = user < 0 ? NULL : names->data + user;
}

static inline Seconds
read_time(const Datum *values, const bool *nulls, Column column)
{
	return nulls[column] ? SECONDS_MAX
						 : seconds_from_timestamp(DatumGetTimestampTz(values[column]));
}

static void
read_times(QueuedJob *job, const Datum *values, const bool *nulls, bool has_end)
{
	job->submit = read_time(values, nulls, COLUMN_SUBMIT);
	job->eligible = read_time(values, nulls, COLUMN_ELIGIBLE);
	job->accrue = read_time(values, nulls, COLUMN_ACCRUE);
	job->start = read_time(values, nulls, COLUMN_START);
	job->end = has_end ? read_time(values, nulls, COLUMN_END) : SECONDS_MAX;
	job->seen = read_time(values, nulls, COLUMN_SEEN);
	job->time_limit = run_time_limit(values[COLUMN_TIME_LIMIT], nulls[COLUMN_TIME_LIMIT]);
}

static void
read_job(const Datum *values, const bool *nulls, void *arg)
{
	JobReader *reader = arg;
	const JobScan *scan = reader->scan;
	JobKind *kind = read_kind(reader, values, nulls);
	QueuedJob *job = &reader->job;

	read_times(job, values, nulls, reader->has_ends);
	if (kind->state == STATE_GONE || (job->submit != SECONDS_MAX && job->submit > scan->as_of))
		return;
	read_names(job, &reader->names, values, nulls);
	job->partitions = kind->partitions;
	job->qos = kind->qos;
	job->reason = kind->reason;
	job->tres = kind->tres;
	job->placements = &kind->placements;
	job->index = 0;
	job->nice = nulls[COLUMN_NICE] ? 0 : DatumGetInt64(values[COLUMN_NICE]);
	job->reported_priority =
		nulls[COLUMN_PRIORITY] ? NO_PRIORITY : DatumGetInt64(values[COLUMN_PRIORITY]);
	job->pending = kind->state != STATE_RUNNING;
	job->expedited = kind->state == STATE_EXPEDITING;
	job->held = kind->held || job->reported_priority == 0;
	job->dependent = kind->dependent || (kind->begins_later && job->eligible == SECONDS_MAX);

	/* What Slurm reported under its own policy says nothing of another. */
	if (scan->site->what_if != NIL)
		job->reported_priority = NO_PRIORITY;
	if (reader->flags_changed && job->accrue == job->submit && job->eligible != SECONDS_MAX)
		job->accrue = Max(job->accrue, job->eligible);
	sprio_overrides_apply(scan->overrides, job);
	scan->callback(job, scan->arg);
}

static void
read_queue(Statement *statement, const JobScan *scan, const char *argument)
{
	JobReader reader;

	reader_begin(&reader, scan, false);
	statement_read(statement, (Datum[]){text_or_null(scan->site->cluster), text_or_null(argument)},
				   read_job, &reader);
}

void
scan_queue(const JobScan *scan)
{
	static Statement all = {FROM_QUEUE, {TEXTOID}};

	read_queue(&all, scan, NULL);
}

void
scan_queue_running(const JobScan *scan)
{
	static Statement running = {FROM_QUEUE "AND state <> 'PENDING'", {TEXTOID}};

	read_queue(&running, scan, NULL);
}

void
scan_queue_job(const JobScan *scan, const char *id)
{
	static Statement exact = {FROM_QUEUE "AND job_id = $2", {TEXTOID, TEXTOID}};

	read_queue(&exact, scan, id);
}

void
scan_queue_array(const JobScan *scan, const char *number)
{
	static Statement of_array = {FROM_QUEUE "AND split_part(job_id, '_', 1) = $2 "
											"ORDER BY length(job_id), job_id",
								 {TEXTOID, TEXTOID}};

	read_queue(&of_array, scan, number);
}

/* A user's table may have one id only, no time of eligibility, and only what a run held. */
static char *
runs_sql(const Site *site)
{
	return psprintf(
		"SELECT job_id, %s AS raw_job_id, account, user_name, partition, qos, submit_time,"
		" %s AS eligible_time, start_time, end_time, time_limit, lost,"
		" coalesce(req_tres, nullif(concat_ws(',', alloc_tres, 'billing=' || billing), '')) AS tres,"
		" coalesce(submit_time, start_time, end_time, '-infinity') AS known_from FROM (%s) run",
		source_has(site, RUN_RAW_JOB_ID) ? "raw_job_id" : "job_id",
		source_has(site, RUN_ELIGIBLE_TIME) ? "eligible_time" : "submit_time",
		source_select(site, RUN_COLUMNS_THROUGH(RUN_REQ_TRES)));
}

void
scan_accounting(const JobScan *scan, const char *clauses)
{
	JobReader reader;

	reader_begin(&reader, scan, true);
	source_query(scan->site,
				 psprintf("SELECT job_id, account, user_name, partition, qos, NULL, "
						  "NULL, submit_time, eligible_time, eligible_time, start_time, "
						  "time_limit, NULL, tres, NULL, NULL, end_time FROM (%s) run WHERE %s",
						  runs_sql(scan->site), clauses),
				 read_job, &reader);
}

void
collect_job(const QueuedJob *job, void *arg)
{
	List **list = arg;
	QueuedJob *copy = palloc(sizeof(QueuedJob));

	*copy = *job;
	copy->id = pstrdup(job->id);
	copy->account = job->account ? pstrdup(job->account) : NULL;
	copy->user = job->user ? pstrdup(job->user) : NULL;
	copy->index = list_length(*list);
	*list = lappend(*list, copy);
}

Datum
fairshare_is_pending(PG_FUNCTION_ARGS)
{
	JobState state = job_state(ARG_STRING(0));

	PG_RETURN_BOOL(state == STATE_PENDING || state == STATE_EXPEDITING);
}
