/*
 * squeue.c
 *	  The queue: the table of squeue, and the JSON of "squeue --json" and slurmrestd.
 */
#include "postgres.h"

#include <math.h>

#include "utils/formatting.h"

#include "slurm/records/reports.h"

const Field queue_fields[QUEUE_FIELDS] = {
	{"job_id", "JOBID", FIELD_NAME},
	{"account", "ACCOUNT", FIELD_NAME},
	{"user_name", "USER", FIELD_NAME},
	{"partition", "PARTITION", FIELD_TEXT},
	{"qos", "QOS", FIELD_TEXT},
	{"state", "STATE", FIELD_TEXT},
	{"reason", "REASON", FIELD_TEXT},
	{"submit_time", "SUBMIT_TIME", FIELD_TIME},
	{"eligible_time", "ELIGIBLE_TIME", FIELD_TIME},
	{"accrue_time", "ACCRUE_TIME", FIELD_TIME},
	{"start_time", "START_TIME", FIELD_TIME},
	{"time_limit", "TIME_LIMIT", FIELD_DURATION},
	{"nice", "NICE", FIELD_INTEGER},
	{"tres", "TRES_ALLOC", FIELD_TRES},
	{"priority", "PRIORITY", FIELD_INTEGER},
};

enum
{
	COLUMN_SHORT_STATE = QUEUE_FIELDS,
	COLUMN_NODES_OR_REASON,
	COLUMN_CPUS,
	COLUMN_NODES,
	COLUMN_ARRAY_JOB,
	COLUMN_ARRAY_TASK,
	COLUMN_TIME,
	COLUMN_END,
	COLUMN_OF_SACCT
};

static const char *const columns[] = {
	"JOBID",
	"ACCOUNT",
	"USER",
	"PARTITION",
	"QOS",
	"STATE",
	"REASON",
	"SUBMIT_TIME",
	"ELIGIBLE_TIME",
	"ACCRUE_TIME",
	"START_TIME",
	"TIME_LIMIT|TIME_LIMI",
	"NICE",
	"TRES_ALLOC",
	"PRIORITY",
	[COLUMN_SHORT_STATE] = "ST",
	[COLUMN_NODES_OR_REASON] = "NODELIST(REASON)",
	[COLUMN_CPUS] = "CPUS",
	[COLUMN_NODES] = "NODES",
	[COLUMN_ARRAY_JOB] = "ARRAY_JOB_ID",
	[COLUMN_ARRAY_TASK] = "ARRAY_TASK_ID",
	[COLUMN_TIME] = "TIME|TIME_LEFT",
	[COLUMN_END] = "END_TIME",
	[COLUMN_OF_SACCT] = SACCT_COLUMNS,
	"NAME",
	"NODELIST",
	NULL,
};

static const char *const states[][2] = {
	{"BF", "BOOT_FAIL"},	  {"CA", "CANCELLED"},	 {"CD", "COMPLETED"},	 {"CF", "CONFIGURING"},
	{"CG", "COMPLETING"},	  {"DL", "DEADLINE"},	 {"F", "FAILED"},		 {"NF", "NODE_FAIL"},
	{"OOM", "OUT_OF_MEMORY"}, {"PD", "PENDING"},	 {"PR", "PREEMPTED"},	 {"R", "RUNNING"},
	{"RD", "RESV_DEL_HOLD"},  {"RF", "REQUEUE_FED"}, {"RH", "REQUEUE_HOLD"}, {"RQ", "REQUEUED"},
	{"RS", "RESIZING"},		  {"RV", "REVOKED"},	 {"S", "SUSPENDED"},	 {"SE", "SPECIAL_EXIT"},
	{"SI", "SIGNALING"},	  {"SO", "STAGE_OUT"},	 {"ST", "STOPPED"},		 {"TO", "TIMEOUT"},
};

/* A user table of past jobs has times by these names too, but it has their ends as well. */
static bool
accepts_table(const bool *present)
{
	bool of_squeue = present[COLUMN_SHORT_STATE] || present[COLUMN_NODES_OR_REASON] ||
					 present[QUEUE_REASON] || present[QUEUE_ACCRUE] || present[COLUMN_TIME];
	bool likely = present[QUEUE_SUBMIT] || present[QUEUE_START] || present[QUEUE_TRES];

	return present[QUEUE_JOB_ID] && !present[COLUMN_OF_SACCT] &&
		   (of_squeue || (likely && !present[COLUMN_END]));
}

/* "squeue -l" cuts a state to eight letters. */
static const char *
full_state(const char *state)
{
	size_t length = strlen(state);

	for (int i = 0; i < (int) lengthof(states); i++)
		if (pg_strcasecmp(state, states[i][0]) == 0 ||
			(length >= 8 && pg_strncasecmp(state, states[i][1], length) == 0))
			return states[i][1];
	return asc_toupper(state, length);
}

static const char *
in_parentheses(const char *text)
{
	size_t length = text ? strlen(text) : 0;

	return length > 1 && text[0] == '(' ? pnstrdup(text + 1, length - 1 - (text[length - 1] == ')'))
										: NULL;
}

/* The field Priority, unlike PriorityLong, is a fraction of the highest possible one. */
static const char *
whole_priority(const char *text)
{
	if (text == NULL || strncmp(text, "0.", 2) != 0)
		return text;
	return psprintf("%.0f", strtod(text, NULL) * PG_UINT32_MAX);
}

/* Tasks that wait in one row go in brackets, as squeue prints them by default. */
static const char *
array_job_id(const char *array, const char *tasks)
{
	return psprintf(strpbrk(tasks, "-,%") ? "%s_[%s]" : "%s_%s", array, tasks);
}

static void
read_row(Input *input, const TableRow *row)
{
	int64 *cut_ids = input->state;
	const char *state =
		table_value(row, row->cells[QUEUE_STATE] ? QUEUE_STATE : COLUMN_SHORT_STATE);
	const char *tasks = table_value(row, COLUMN_ARRAY_TASK);
	const char *texts[QUEUE_FIELDS];

	memcpy(texts, row->cells, sizeof(texts));
	if (tasks && strcmp(tasks, "N/A") != 0 && table_value(row, COLUMN_ARRAY_JOB))
		texts[QUEUE_JOB_ID] = array_job_id(row->cells[COLUMN_ARRAY_JOB], tasks);
	if (strchr(texts[QUEUE_JOB_ID], '[') && !strchr(texts[QUEUE_JOB_ID], ']') && ++*cut_ids == 1)
		input_warn(input,
				   "JOBID \"%s\" is cut short, and so may other ids and names be; "
				   "give squeue a format with \"|\" between the fields",
				   texts[QUEUE_JOB_ID]);
	texts[QUEUE_STATE] = state ? full_state(state) : NULL;
	texts[QUEUE_PRIORITY] = whole_priority(texts[QUEUE_PRIORITY]);
	if (texts[QUEUE_REASON] == NULL)
		texts[QUEUE_REASON] = in_parentheses(row->cells[COLUMN_NODES_OR_REASON]);
	if (texts[QUEUE_TRES] == NULL && table_value(row, COLUMN_CPUS))
		texts[QUEUE_TRES] =
			table_value(row, COLUMN_NODES)
				? psprintf("cpu=%s,node=%.*s", row->cells[COLUMN_CPUS],
						   (int) strcspn(row->cells[COLUMN_NODES], "-"), row->cells[COLUMN_NODES])
				: psprintf("cpu=%s", row->cells[COLUMN_CPUS]);
	report_add(input, queue_fields, QUEUE_FIELDS, texts);
}

const Reader squeue_reader = {
	.name = "squeue",
	.lenient = true,
	.state_size = sizeof(int64),
	.one_cluster = true,
	.columns = columns,
	.accepts_header = accepts_table,
	.row = read_row,
};

/* Accounting has the key "jobs" too. */
static bool
accepts_element(const Json *first, const Json *document)
{
	const char *plugin = json_string(document, "meta.plugin.type");

	if (first)
		return json_find(first, "job_state") != NULL;
	return json_find(document, "last_update") || json_find(document, "last_backfill") ||
		   (plugin && strcmp(plugin, "openapi/slurmctld") == 0);
}

static const char *
whole_number(const Json *element, const char *path)
{
	double number = json_number(element, path);

	return isfinite(number) ? psprintf("%.0f", number) : NULL;
}

static const char *
element_job_id(const Json *element)
{
	const char *array = whole_number(element, "array_job_id");
	const char *tasks = json_string(element, "array_task_string");

	if (tasks == NULL)
		tasks = whole_number(element, "array_task_id");
	if (json_number(element, "array_job_id") > 0 && array && tasks)
		return array_job_id(array, tasks);
	if (json_number(element, "het_job_id") > 0)
		return psprintf("%.0f+%.0f", json_number(element, "het_job_id"),
						json_number(element, "het_job_offset"));
	return whole_number(element, "job_id");
}

static void
read_element(Input *input, const Json *element)
{
	const char *state = json_string(element, "job_state");
	const char *allocated = json_string(element, "tres_alloc_str");
	const char *texts[QUEUE_FIELDS] = {
		[QUEUE_JOB_ID] = element_job_id(element),
		[QUEUE_ACCOUNT] = json_string(element, "account"),
		[QUEUE_USER] = json_string(element, "user_name"),
		[QUEUE_PARTITION] = json_string(element, "partition"),
		[QUEUE_QOS] = json_string(element, "qos"),
		/* Flags may follow the state. */
		[QUEUE_STATE] = state ? full_state(pnstrdup(state, strcspn(state, ","))) : NULL,
		[QUEUE_REASON] = json_string(element, "state_reason"),
		[QUEUE_SUBMIT] = whole_number(element, "submit_time"),
		[QUEUE_ELIGIBLE] = whole_number(element, "eligible_time"),
		[QUEUE_ACCRUE] = whole_number(element, "accrue_time"),
		[QUEUE_START] = whole_number(element, "start_time"),
		[QUEUE_TIME_LIMIT] = whole_number(element, "time_limit"),
		[QUEUE_NICE] = whole_number(element, "nice"),
		[QUEUE_TRES] = allocated ? allocated : json_string(element, "tres_req_str"),
		[QUEUE_PRIORITY] = whole_number(element, "priority"),
	};

	if (input_check_cluster(input, json_string(element, "cluster")))
		report_add(input, queue_fields, QUEUE_FIELDS, texts);
}

const Reader squeue_json_reader = {
	.name = "squeue --json",
	.lenient = true,
	.array = "jobs",
	.accepts_element = accepts_element,
	.element = read_element,
};
