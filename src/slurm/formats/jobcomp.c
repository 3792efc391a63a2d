/*
 * jobcomp.c
 *	  The job completion log of JobCompType=jobcomp/filetxt: a line of Key=value for each run.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "core/tres.h"
#include "policy/duration.h"
#include "slurm/input/field.h"
#include "slurm/input/head.h"
#include "slurm/records/run_times.h"

typedef enum Key
{
	JOB_ID,
	USER_ID,
	JOB_STATE,
	PARTITION,
	TIME_LIMIT,
	START_TIME,
	END_TIME,
	NODE_LIST,
	NODE_COUNT,
	CPU_COUNT,
	/* Old releases end the line before these. */
	RESERVATION,
	REQ_TRES,
	ACCOUNT,
	QOS,
	CLUSTER,
	SUBMIT_TIME,
	ELIGIBLE_TIME,
	ARRAY_JOB,
	ARRAY_TASK,
	HET_JOB,
	HET_OFFSET,
	KEY_COUNT
} Key;

static const char *const keys[KEY_COUNT] = {"JobId",
											"UserId",
											"JobState",
											"Partition",
											"TimeLimit",
											"StartTime",
											"EndTime",
											"NodeList",
											"NodeCnt",
											"ProcCnt",
											"ReservationName",
											"Tres",
											"Account",
											"QOS",
											"Cluster",
											"SubmitTime",
											"EligibleTime",
											"ArrayJobId",
											"ArrayTaskId",
											"HetJobId|PackJobId",
											"HetJobOffset|PackJobOffset"};

/* The name and the directory are the user's text, so they last until the key that follows them. */
static char *
end_of_value(const char *key, char *value)
{
	const char *next = strcmp(key, "Name") == 0		 ? " JobState="
					   : strcmp(key, "WorkDir") == 0 ? " ReservationName="
													 : " ";
	char *end = strstr(value, next);

	return end ? end : value + strlen(value);
}

/* A value is NULL if its key is missing. Returns a key that occurs twice, or NULL. */
static const char *
split_line(char *line, char **values)
{
	for (char *equals; (equals = strchr(line, '=')) != NULL;)
	{
		const char *key;
		char *end;

		*equals = '\0';
		key = strrchr(line, ' ') ? strrchr(line, ' ') + 1 : line;
		end = end_of_value(key, equals + 1);
		line = end + (*end != '\0');
		*end = '\0';
		for (Key i = 0; i < KEY_COUNT; i++)
			if (key_is_one_of(key, keys[i]))
			{
				if (values[i])
					return key;
				values[i] = equals + 1;
				break;
			}
	}
	return NULL;
}

static char *
known(char *value)
{
	return value && value[0] && !key_is_one_of(value, "(null)|unknown") ? value : NULL;
}

static bool
accepts_log(char *head, Identity *identity)
{
	char *values[KEY_COUNT] = {0};
	char *line = next_line(&head);

	while (line && line[0] == '\0')
		line = next_line(&head);
	if (line == NULL || strncmp(line, "JobId=", strlen("JobId=")) != 0)
		return false;
	split_line(line, values);
	identity->cluster = known(values[CLUSTER]);
	return values[USER_ID] && values[JOB_STATE] && values[CPU_COUNT];
}

static bool
is_count(const char *text)
{
	return text && text[0] && strlen(text) <= 10 && text[strspn(text, "0123456789")] == '\0';
}

/* The log has the request, and of the allocation only the numbers of CPUs and nodes. */
static const char *
allocated_tres(char *const *values)
{
	const char *request = known(values[REQ_TRES]) ? values[REQ_TRES] : "";
	double cpus = strtod(values[CPU_COUNT], NULL);
	bool as_requested = false;
	StringInfoData text;
	TresList list;

	if (tres_try_parse(request, (int) strlen(request), TRES_COUNTS, &list))
		return request;
	for (int i = 0; i < list.count; i++)
		as_requested |= tres_is(&list.items[i], "cpu") && list.items[i].value == cpus;

	initStringInfo(&text);
	appendStringInfo(&text, "cpu=%s,node=%s", values[CPU_COUNT], values[NODE_COUNT]);
	for (const Tres *tres = list.items; tres < list.items + list.count; tres++)
		if (!tres_is(tres, "cpu") && !tres_is(tres, "node") &&
			(as_requested || !tres_is(tres, "billing")))
			appendStringInfo(&text, ",%.*s=%.15g", tres->length, tres->name, tres->value);
	return text.data;
}

static const char *
display_id(char *const *values)
{
	if (is_count(values[ARRAY_JOB]) && is_count(values[ARRAY_TASK]))
		return psprintf("%s_%s", values[ARRAY_JOB], values[ARRAY_TASK]);
	if (is_count(values[HET_JOB]) && is_count(values[HET_OFFSET]))
		return psprintf("%s+%s", values[HET_JOB], values[HET_OFFSET]);
	return values[JOB_ID];
}

static bool
check_line(Input *input, char *const *values, const char *repeated)
{
	if (repeated)
	{
		input_reject(input, "the line has %s twice", repeated);
		return false;
	}
	for (Key key = 0; key < RESERVATION; key++)
	{
		bool is_number = key == JOB_ID || key == NODE_COUNT || key == CPU_COUNT;

		if (values[key] == NULL)
			input_reject(input, "the line has no %s", keys[key]);
		else if (is_number && !is_count(values[key]))
			input_reject(input, "%s \"%s\" is not a number", keys[key], values[key]);
		else
			continue;
		return false;
	}

	/* Each release that prints ReservationName also prints these. */
	if (values[RESERVATION] && values[ELIGIBLE_TIME] == NULL)
	{
		input_reject(input, "the line is cut short");
		return false;
	}
	return true;
}

static bool
read_time(Input *input, char *const *values, Key key, TimeReading *time)
{
	if (time_parse(input, known(values[CLUSTER]), values[key], time))
		return true;
	input_reject(input, "%s \"%s\" is not a time", keys[key], values[key]);
	return false;
}

static void
read_line(Input *input, char *line)
{
	char *values[KEY_COUNT] = {0};
	RunReadings times;
	RunRecord run;
	double limit;

	if (line[strspn(line, " \t")] == '\0' || !check_line(input, values, split_line(line, values)) ||
		!read_time(input, values, SUBMIT_TIME, &times.submit) ||
		!read_time(input, values, ELIGIBLE_TIME, &times.eligible) ||
		!read_time(input, values, START_TIME, &times.start) ||
		!read_time(input, values, END_TIME, &times.end))
		return;

	values[USER_ID][strcspn(values[USER_ID], "(")] = '\0';
	run = (RunRecord){.cluster = known(values[CLUSTER]),
					  .job_id = display_id(values),
					  .raw_job_id = values[JOB_ID],
					  .account = known(values[ACCOUNT]),
					  .user_name = known(values[USER_ID]),
					  .partition = known(values[PARTITION]),
					  .qos = known(values[QOS]),
					  .state = run_state(values[JOB_STATE]),
					  .req_tres = known(values[REQ_TRES]),
					  .node_list = known(values[NODE_LIST]),
					  .reservation = known(values[RESERVATION]),
					  .last_seen = NO_TIME,
					  .suspended = NO_AMOUNT,
					  .time_limit = NO_AMOUNT,
					  .total_cpu = NO_AMOUNT,
					  .max_rss = NO_AMOUNT};
	if (duration_parse(values[TIME_LIMIT], (int) strlen(values[TIME_LIMIT]), &limit) && limit > 0)
		run.time_limit = (int64) (limit * USECS_PER_SEC);
	/* The end of a run that is requeued is logged under the state that the job has next. */
	if (run.state && strcmp(run.state, "PENDING") == 0)
		run.state = "REQUEUED";

	/* Jobs are logged as they end, so their order says nothing of their submit times. */
	run_settle_times(&run, &times, &(SubmitOrder){0}, NO_AMOUNT);
	if (run.node_list)
		run.alloc_tres = allocated_tres(values);
	else
		run.start = NO_TIME;
	run_deliver(input, &run, (RunClues){NO_AMOUNT, true});
}

const Reader jobcomp_reader = {
	.name = "jobcomp/filetxt",
	.lenient = true,
	.accepts_text = accepts_log,
	.line = read_line,
};
