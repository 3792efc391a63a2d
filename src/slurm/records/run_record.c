/*
 * run_record.c
 *	  The checks and conclusions that every export of jobs shares.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/key_names.h"
#include "core/tres.h"
#include "slurm/records/run_record.h"

#define MAX_NAME 255
#define LAST_UNIX_SECOND 4291747199.0 /* of the year 2105 */
#define NO_ACCOUNT "(none)"
#define NO_NODES "None assigned"
#define NICE_OPTION " --nice"
#define DEFAULT_NICE 100 /* of the option without a value */

static const struct
{
	const char *name;
	bool final;
} states[] = {{"COMPLETED", true},	   {"CANCELLED", true}, {"FAILED", true},
			  {"TIMEOUT", true},	   {"RUNNING", false},	{"PENDING", false},
			  {"OUT_OF_MEMORY", true}, {"NODE_FAIL", true}, {"PREEMPTED", true},
			  {"REQUEUED", true},	   {"RESIZING", true},	{"DEADLINE", true},
			  {"BOOT_FAIL", true},	   {"REVOKED", true},	{"SUSPENDED", false}};

const char *
run_state(const char *text)
{
	size_t length = text ? strcspn(text, " ,+") : 0;

	if (length == 0)
		return NULL;
	for (size_t i = 0; i < lengthof(states); i++)
		if (pg_strncasecmp(text, states[i].name, length) == 0 &&
			(states[i].name[length] == '\0' || (text[length] == '+' && length >= 4)))
			return states[i].name;
	return pnstrdup(text, length);
}

int
run_nice(const char *submit_line)
{
	const char *option = submit_line ? strstr(submit_line, NICE_OPTION) : NULL;
	const char *rest;
	long nice;

	if (option == NULL)
		return 0;
	rest = option + strlen(NICE_OPTION);
	if (*rest != '=')
		return *rest == ' ' || *rest == '\0' ? DEFAULT_NICE : 0;
	nice = strtol(rest + 1, NULL, 10);
	return nice >= -PG_INT32_MAX && nice <= PG_INT32_MAX ? (int) nice : 0;
}

static bool
is_final(const char *state)
{
	for (size_t i = 0; i < lengthof(states) && state; i++)
		if (strcmp(state, states[i].name) == 0)
			return states[i].final;
	return false;
}

static int
compare_names(const void *left, const void *right)
{
	const Tres *a = left;
	const Tres *b = right;
	int order = memcmp(a->name, b->name, Min(a->length, b->length));

	return order != 0 ? order : a->length - b->length;
}

/* One spelling for each list, whichever export it came from: by name, and with memory in MiB. */
static bool
normalize_tres(Input *input, const char *column, const char **text)
{
	int length = *text ? (int) strlen(*text) : 0;
	TresList list;
	const char *problem = tres_try_parse(*text ? *text : "", length, TRES_COUNTS, &list);
	char *start;
	char *out;

	if (problem)
	{
		input_reject(input, "%s \"%s\" is not valid: %s", column, *text, problem);
		return false;
	}
	qsort(list.items, list.count, sizeof(Tres), compare_names);

	start = out = palloc(length + list.count * (MAXINT8LEN + 4) + 1);
	for (const Tres *tres = list.items; tres < list.items + list.count; tres++)
	{
		if (tres->value == 0 && tres_is(tres, "energy"))
			continue;
		if (out > start)
			*out++ = ',';
		memcpy(out, tres->name, tres->length);
		out += tres->length;
		*out++ = '=';
		if (tres->value == (double) (uint64) tres->value)
			out += pg_ulltoa_n((uint64) tres->value, out);
		else
			out += sprintf(out, "%.15g", tres->value);
		if (tres->length == 3 && tres_is(tres, "mem"))
			*out++ = 'M';
	}
	*out = '\0';
	*text = out > start ? start : NULL;
	return true;
}

static bool
check_names(Input *input, RunRecord *run)
{
	const char *names[] = {run->job_id,	   run->raw_job_id, run->account,
						   run->user_name, run->qos,		run->state};

	for (size_t i = 0; i < lengthof(names); i++)
		if (names[i] && strlen(names[i]) > MAX_NAME)
		{
			input_reject(input, "a name is longer than the limit of %d bytes: \"%s\"", MAX_NAME,
						 names[i]);
			return false;
		}
	if (run->user_name == NULL)
	{
		input_reject(input, "job %s has no user", run->job_id);
		return false;
	}

	if (run->account == NULL)
	{
		input_warn(input, "job %s has no account, and is kept under \"%s\"", run->job_id,
				   NO_ACCOUNT);
		run->account = NO_ACCOUNT;
	}
	return true;
}

static void
derive_end(RunRecord *run, RunClues clues, TimestampTz as_of)
{
	TimestampTz reach;

	/* Before 22.05 a job that never started had its end as its start. */
	if (run->alloc_tres == NULL && run->start == run->end)
		run->start = NO_TIME;
	/* A pending job may show when it is expected to start. */
	if (run->state && key_is_one_of(run->state, "PENDING|EXPEDITING") && clues.elapsed <= 0 &&
		run->end == NO_TIME)
		run->start = NO_TIME;
	if (run->start == NO_TIME || run->end != NO_TIME)
		return;

	reach = run->start + clues.elapsed + Max(run->suspended, 0);
	if (clues.elapsed == NO_AMOUNT)
		run->last_seen = Max(run->start, as_of);
	else if (is_final(run->state) || (run->state == NULL && !clues.has_end))
	{
		run->end = reach;
		run->guessed |= GUESSED_END;
	}
	else
		run->last_seen = reach;
}

static bool
check_times(Input *input, const RunRecord *run)
{
	if (run->start != NO_TIME && run->end != NO_TIME && run->end < run->start)
		input_reject(input, "job %s ends %lld seconds before it starts", run->job_id,
					 (long long) ((run->start - run->end) / USECS_PER_SEC));
	else if (Max(Max(run->start, run->end), run->last_seen) > time_from_unix(LAST_UNIX_SECOND) ||
			 (run->start != NO_TIME && run->start < time_from_unix(1)) ||
			 (run->end != NO_TIME && run->end < time_from_unix(1)))
		input_reject(input, "job %s has a time outside the years 1970 to 2105", run->job_id);
	else
		return true;
	return false;
}

RunRecord *
run_deliver(Input *input, RunRecord *run, RunClues clues)
{
	RunSink *sink = input->records;
	bool as_requested = run->req_tres && run->alloc_tres && !strcmp(run->req_tres, run->alloc_tres);

	if (!check_names(input, run) || !normalize_tres(input, "AllocTRES", &run->alloc_tres) ||
		(!as_requested && !normalize_tres(input, "ReqTRES", &run->req_tres)))
		return NULL;
	if (as_requested)
		run->req_tres = run->alloc_tres;

	if (run->start != NO_TIME && run->end == NO_TIME && clues.elapsed == NO_AMOUNT &&
		is_final(run->state))
	{
		input_reject(input, "job %s is %s, but has neither End nor Elapsed", run->job_id,
					 run->state);
		return NULL;
	}
	derive_end(run, clues, sink->as_of);
	if (!check_times(input, run))
		return NULL;
	if (run->start != NO_TIME && run->alloc_tres == NULL)
		input_warn(input, "job %s ran, but has no AllocTRES or CPU count to be charged for",
				   run->job_id);

	if (run->submit == NO_TIME)
	{
		run->submit = run->start != NO_TIME ? run->start
					  : run->end != NO_TIME ? run->end
											: SetEpochTimestamp();
		run->guessed |= GUESSED_NO_SUBMIT;
	}
	/* On Slurm 22.05 the run after a resize keeps the job's first Start. It begins at its Submit.
	 */
	if (run->start != NO_TIME && run->start < run->submit &&
		run->submit <= Max(run->end, run->last_seen))
		run->start = run->submit;
	if (run->node_list && strcmp(run->node_list, NO_NODES) == 0)
		run->node_list = NULL;
	if (run->time_limit == 0)
		run->time_limit = NO_AMOUNT;
	/* Without its steps, sacct prints 0 for whatever a job used. */
	if (run->total_cpu == 0)
		run->total_cpu = NO_AMOUNT;
	return sink->add(sink, run);
}
