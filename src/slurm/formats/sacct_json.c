/*
 * sacct_json.c
 *	  The jobs of sacct --json, and of slurmrestd's accounting interface.
 */
#include "postgres.h"

#include <math.h>

#include "slurm/records/run_record.h"

#define MAX_SECONDS 1e12

/* A value may be absent. One that is wrong marks the whole job as broken. */
typedef struct JobFields
{
	const Json *job;
	const char *broken; /* the path of such a value */
} JobFields;

/* The queue has the same array, with flat fields such as job_state and start_time. */
static bool
accepts_element(const Json *first, const Json *document)
{
	return first == NULL || (!json_find(first, "job_state") &&
							 (json_find(first, "time") || json_find(first, "job_id")));
}

static double
read_number(JobFields *fields, const char *path)
{
	const Json *json = json_find(fields->job, path);
	double number = json_number32(json, "");

	if (number < 0 || (isfinite(number) && number > MAX_SECONDS) ||
		(isnan(json_number(json, "")) && json_string(json, "")))
		fields->broken = path;
	return number;
}

static TimestampTz
read_time(JobFields *fields, const char *path)
{
	double seconds = read_number(fields, path);
	TimestampTz time = time_from_unix(seconds);

	if (time == NO_TIME && seconds > 0 && isfinite(seconds))
		fields->broken = path;
	return time;
}

static int64
microseconds(double seconds)
{
	return seconds >= 0 && seconds <= MAX_SECONDS ? llround(seconds * USECS_PER_SEC) : NO_AMOUNT;
}

static const char *
first_string(const Json *job, const char *path, const char *other_path)
{
	const char *text = json_string(job, path);

	return text ? text : json_string(job, other_path);
}

/* JobID, as sacct would print it. */
static const char *
printed_id(const Json *job, const char *raw_id)
{
	double array = json_number32(job, "array.job_id");
	double task = json_number32(job, "array.task_id");
	const char *waiting = json_string(job, "array.task");
	double leader = json_number32(job, "het.job_id");
	double offset = json_number32(job, "het.job_offset");

	if (array > 0 && isfinite(task))
		return psprintf("%.0f_%.0f", array, task);
	if (array > 0 && waiting)
		return psprintf("%.0f_[%.*s]", array, (int) Min(strspn(waiting, "0123456789,-%:"), 100),
						waiting);
	if (leader > 0 && isfinite(offset))
		return psprintf("%.0f+%.0f", leader, offset);
	return raw_id;
}

/* A flag such as REQUEUED follows the base state in the array, and is what sacct prints. */
static const char *
read_state(const Json *job)
{
	const char *state = first_string(job, "state.current", "state");

	if (state && strstr(state, "REQUEUED"))
		return "REQUEUED";
	return state && strstr(state, "RESIZING") ? "RESIZING" : run_state(state);
}

static double
cpu_seconds(const Json *job_or_step)
{
	double seconds = json_number(job_or_step, "time.total.seconds");
	double fraction = json_number(job_or_step, "time.total.microseconds") / USECS_PER_SEC;

	return (seconds > 0 ? seconds : 0) + (fraction > 0 ? fraction : 0);
}

static void
read_steps(const Json *job, RunRecord *run)
{
	double total = 0;

	run->max_rss = NO_AMOUNT;
	for (const Json *step = json_first(job, "steps"); step; step = step->next)
	{
		total += cpu_seconds(step);
		run->tasks = Max(run->tasks, task_count(json_number(step, "tasks.count")));
		/* Despite its name, this holds what the step used, with memory in bytes. */
		for (const Json *tres = json_first(step, "tres.requested.max"); tres; tres = tres->next)
		{
			const char *type = json_string(tres, "type");
			double bytes = json_number(tres, "count");

			if (type && strcmp(type, "mem") == 0 && bytes >= 0 && bytes <= MAX_RSS)
				run->max_rss = Max(run->max_rss, llround(bytes));
		}
	}
	run->total_cpu = microseconds(fmax(total, cpu_seconds(job)));
}

static void
read_job(Input *input, const Json *job)
{
	JobFields fields = {job, NULL};
	double id = json_number32(job, "job_id");
	RunRecord run = {.cluster = first_string(job, "cluster", "association.cluster"),
					 .account = first_string(job, "account", "association.account"),
					 .user_name = first_string(job, "user", "association.user"),
					 .partition = json_string(job, "partition"),
					 .qos = json_string(job, "qos"),
					 .state = read_state(job),
					 .req_tres = json_tres(job, "tres.requested"),
					 .alloc_tres = json_tres(job, "tres.allocated"),
					 .node_list = json_string(job, "nodes"),
					 .constraints = json_string(job, "constraints"),
					 .reservation = json_number32(job, "reservation.id") > 0
										? json_string(job, "reservation.name")
										: NULL,
					 .nice = run_nice(json_string(job, "submit_line")),
					 .last_seen = NO_TIME};
	RunClues clues = {microseconds(read_number(&fields, "time.elapsed")), true};

	run.submit = read_time(&fields, "time.submission");
	run.eligible = read_time(&fields, "time.eligible");
	run.start = read_time(&fields, "time.start");
	run.end = read_time(&fields, "time.end");
	run.suspended = microseconds(read_number(&fields, "time.suspended"));
	run.time_limit = microseconds(json_number32(job, "time.limit") * SECS_PER_MINUTE);

	if (!(id >= 0 && id <= PG_UINT32_MAX))
		input_reject(input, "the job has no valid job_id");
	else if (json_first(job, "time") == NULL)
		input_reject(input, "job %.0f has no times", id);
	else if (fields.broken)
		input_reject(input, "job %.0f has an invalid %s", id, fields.broken);
	else
	{
		run.raw_job_id = psprintf("%u", (uint32) id);
		run.job_id = printed_id(job, run.raw_job_id);
		read_steps(job, &run);
		run_deliver(input, &run, clues);
	}
}

const Reader sacct_json_reader = {
	.name = "sacct --json",
	.lenient = true,
	.array = "jobs",
	.accepts_element = accepts_element,
	.element = read_job,
};
