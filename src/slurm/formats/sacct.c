/*
 * sacct.c
 *	  The table that sacct prints, with whichever columns a site has chosen.
 */
#include "postgres.h"

#include <ctype.h>
#include <math.h>

#include "lib/stringinfo.h"

#include "base/digits.h"
#include "policy/duration.h"
#include "slurm/formats/export_fields.h"
#include "slurm/formats/sacct_values.h"
#include "slurm/input/grouping.h"
#include "slurm/records/job_steps.h"
#include "slurm/records/run_times.h"

#define MAX_AMOUNT 4.0e9 /* of seconds or minutes, which Slurm counts in 32 bits */

typedef enum Column
{
	JOB_ID,
	JOB_ID_RAW,
	CLUSTER,
	ACCOUNT,
	USER,
	PARTITION,
	QOS,
	SUBMIT,
	ELIGIBLE,
	START,
	END,
	ELAPSED,
	ELAPSED_RAW,
	SUSPENDED,
	TIMELIMIT,
	TIMELIMIT_RAW,
	ALLOC_TRES,
	ALLOC_CPUS,
	NCPUS,
	/* A value that is cut short in one of the columns below does not cost the row. */
	STATE,
	REQ_TRES,
	REQ_CPUS,
	REQ_MEM,
	NNODES,
	TOTAL_CPU,
	MAX_RSS_BYTES,
	NTASKS,
	NODE_LIST,
	CONSTRAINTS,
	RESERVATION,
	SUBMIT_LINE,
	COLUMN_COUNT
} Column;

static const char *const columns[COLUMN_COUNT + 1] = {
	[JOB_ID] = "JobID",
	[JOB_ID_RAW] = "JobIDRaw",
	[CLUSTER] = "Cluster",
	[ACCOUNT] = "Account",
	[USER] = "User",
	[PARTITION] = "Partition",
	[QOS] = "QOS",
	[SUBMIT] = "Submit",
	[ELIGIBLE] = "Eligible",
	[START] = "Start",
	[END] = "End",
	[ELAPSED] = "Elapsed",
	[ELAPSED_RAW] = "ElapsedRaw",
	[SUSPENDED] = "Suspended",
	[TIMELIMIT] = "Timelimit",
	[TIMELIMIT_RAW] = "TimelimitRaw",
	[ALLOC_TRES] = "AllocTRES",
	[ALLOC_CPUS] = "AllocCPUS",
	[NCPUS] = "NCPUS",
	[STATE] = "State",
	[REQ_TRES] = "ReqTRES",
	[REQ_CPUS] = "ReqCPUS",
	[REQ_MEM] = "ReqMem",
	[NNODES] = "NNodes|AllocNodes",
	[TOTAL_CPU] = "TotalCPU",
	[MAX_RSS_BYTES] = "MaxRSS",
	[NTASKS] = "NTasks",
	[NODE_LIST] = "NodeList",
	[CONSTRAINTS] = "Constraints",
	[RESERVATION] = "Reservation",
	[SUBMIT_LINE] = "SubmitLine",
};

typedef struct Sacct
{
	RunRecord *run; /* the last one, in the sink */
	JobSteps steps;
	SubmitOrder order;
	bool saw_plain_id[2]; /* in JobID and JobIDRaw */
	bool saw_step;
	bool saw_job;
	char last_time[32]; /* the latest time or length in the table's last column */
	bool tres_has_node; /* the last AllocTRES had, as every whole one from sacct does */
} Sacct;

static bool
accepts_header(const bool *present)
{
	int known = 0;

	for (int i = 0; i < NODE_LIST; i++)
		known += present[i];
	return present[JOB_ID] || present[JOB_ID_RAW] ? known >= 2 : present[START] && known >= 4;
}

static void
check_header(Input *input, const bool *present)
{
	const struct
	{
		const char *name;
		bool present;
	} needed[] = {{"JobID or JobIDRaw", present[JOB_ID] || present[JOB_ID_RAW]},
				  {"User", present[USER]},
				  {"Account", present[ACCOUNT]},
				  {"Start", present[START]},
				  {"End or Elapsed", present[END] || present[ELAPSED] || present[ELAPSED_RAW]},
				  {"AllocTRES or a CPU count", present[ALLOC_TRES] || present[ALLOC_CPUS] ||
												   present[NCPUS] || present[REQ_CPUS]}};
	StringInfoData missing;

	initStringInfo(&missing);
	for (size_t i = 0; i < lengthof(needed); i++)
		if (!needed[i].present)
			appendStringInfo(&missing, "%s%s", missing.len > 0 ? "; " : "", needed[i].name);
	if (missing.len > 0)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("the job file lacks columns that usage is computed from: %s", missing.data),
			present[START]
				? 0
				: errdetail("The output of squeue is recognized by a column such as REASON or ST."),
			errhint("Export with: SLURM_TIME_FORMAT=%%s sacct -a -X -P --duplicates --noconvert "
					"-S 2020-01-01 -E now -o " SACCT_JOB_FIELDS));
}

static double
count_in(const TableRow *row, Column column)
{
	return sacct_count(table_value(row, column));
}

/* "raw" is the column that has the same length as a count of "unit", if there is one. */
static bool
read_length(Input *input, const TableRow *row, Column column, int raw, int unit, int64 *length)
{
	const char *text;
	double seconds = DURATION_UNSET;
	bool valid = true;

	if (raw >= 0 && table_value(row, raw))
		column = raw;
	text = table_value(row, column);
	if (text && (int) column == raw && isdigit((unsigned char) text[0]))
	{
		seconds = count_in(row, column) * unit;
		valid = seconds < MAX_AMOUNT * unit;
	}
	else if (text)
		valid = duration_parse(text, (int) strlen(text), &seconds) &&
				(seconds <= 0 || column == TIMELIMIT || strchr(text, ':'));

	if (!valid)
		input_reject(input, "%s \"%s\" is not a length of time", columns[column], text);
	*length = valid && seconds >= 0 ? llround(seconds * USECS_PER_SEC) : NO_AMOUNT;
	return valid;
}

static bool
read_time(Input *input, const TableRow *row, Column column, TimeReading *time)
{
	const char *text = row->cells[column];

	if (time_parse(input, table_value(row, CLUSTER), text, time))
		return true;
	input_reject(input, "%s \"%s\" is not a time%s", columns[column], text,
				 time->only_date ? ", but a date alone; save it with the time of day"
				 : strspn(text, DIGITS) == 5 && text[5] == '.'
					 ? ", but a spreadsheet's day number; format the column as a date"
					 : "");
	return false;
}

/* These two serve only the audits, so a value that makes no sense is left out. */
static void
read_use(const TableRow *row, int64 *total_cpu, int64 *max_rss)
{
	const char *text = table_value(row, TOTAL_CPU);
	double bytes = count_in(row, MAX_RSS_BYTES);
	double seconds;

	*total_cpu = text && duration_parse(text, (int) strlen(text), &seconds) && seconds > 0
					 ? llround(seconds * USECS_PER_SEC)
					 : NO_AMOUNT;
	*max_rss = bytes <= MAX_RSS ? llround(bytes) : NO_AMOUNT;
}

static void
read_step(Sacct *sacct, const TableRow *row, const char *job)
{
	int64 total_cpu;
	int64 max_rss;

	read_use(row, &total_cpu, &max_rss);
	steps_add(&sacct->steps, job, total_cpu, max_rss, task_count(count_in(row, NTASKS)));
	steps_apply(&sacct->steps, sacct->run);
	sacct->saw_step = true;
}

/* A data frame writes job 17 as 17.0, which only its user tells from a step. */
static void
restore_ids(Sacct *sacct, const TableRow *row)
{
	for (Column column = JOB_ID; column <= JOB_ID_RAW; column++)
		if (!sacct->saw_plain_id[column] && table_value(row, column) && table_value(row, USER))
		{
			char *rest = row->cells[column] + strspn(row->cells[column], DIGITS);

			if (strcmp(rest, ".0") == 0)
				*rest = '\0';
			else
				sacct->saw_plain_id[column] = true;
		}
}

/* Returns the id of the job whose step this row is, or NULL. */
static const char *
job_of_step(const Sacct *sacct, const TableRow *row)
{
	for (Column column = JOB_ID; column <= JOB_ID_RAW; column++)
	{
		char *id = table_value(row, column);
		char *end = id ? sacct_end_of_id(id) : NULL;

		/* A step has no user, so this may be job 1234 in a locale that groups with a dot. */
		if (id && looks_grouped(id) && table_value(row, USER))
			return NULL;
		/* 1.23E+07 is what a spreadsheet makes of a long number. */
		if (end && *end == '.' && !(isdigit((unsigned char) end[1]) && strchr(end, 'E')))
			return pnstrdup(id, end - id);
		/* It also makes 17 of the step 17.0. */
		if (id && sacct->run && table_value(row, USER) == NULL && !strcmp(id, sacct->run->job_id))
			return id;
	}
	return NULL;
}

static bool
read_ids(Input *input, const TableRow *row, RunRecord *run)
{
	char *ids[2] = {NULL, NULL};

	for (Column column = JOB_ID; column <= JOB_ID_RAW; column++)
	{
		char *id = table_value(row, column);
		const char *end = id ? sacct_end_of_id(id) : NULL;

		if (id && (end == NULL || *end != '\0'))
		{
			input_reject(input, "%s \"%s\" is not a job id%s", columns[column], id,
						 looks_grouped(id) ? ": " AMBIGUOUS_GROUPING : "");
			return false;
		}
		if (id && end - id > MAX_JOB_ID && strchr(id, '['))
			strlcpy(id + MAX_JOB_ID - strlen("...]"), "...]", sizeof("...]"));
		ids[column] = id;
	}
	run->job_id = ids[JOB_ID] ? ids[JOB_ID] : ids[JOB_ID_RAW];
	run->raw_job_id = ids[JOB_ID_RAW] ? ids[JOB_ID_RAW] : ids[JOB_ID];
	if (run->job_id == NULL)
		input_reject(input, "the row has no job id");
	return run->job_id != NULL;
}

/* Half of a last line still has all its fields if the cut fell in the last one. */
static bool
last_cell_is_cut(Sacct *sacct, const TableRow *row)
{
	const char *text = row->last >= 0 ? table_value(row, row->last) : NULL;
	bool cut = false;

	if (text && row->last == ALLOC_TRES)
	{
		cut = sacct->tres_has_node;
		sacct->tres_has_node = strstr(text, "node=") != NULL;
		return row->unterminated && cut && !sacct->tres_has_node;
	}
	if (text && row->last >= SUBMIT && row->last <= TIMELIMIT && isdigit((unsigned char) text[0]))
	{
		cut = row->unterminated && time_stops_short(text, sacct->last_time);
		strlcpy(sacct->last_time, text, sizeof(sacct->last_time));
	}
	return cut;
}

static bool
check_whole(Input *input, const TableRow *row)
{
	for (Column column = 0; column < STATE; column++)
		if (row->cut[column])
		{
			input_reject(input, "%s \"%s\" is cut short; export with sacct -P", columns[column],
						 row->cells[column]);
			return false;
		}

	if (last_cell_is_cut(input->state, row))
	{
		input_reject(input, "the file ends in the middle of %s \"%s\"", columns[row->last],
					 row->cells[row->last]);
		return false;
	}
	return true;
}

static const char *
tres_from_counts(const TableRow *row, double cpus)
{
	return sacct_tres_from_counts(cpus, count_in(row, NNODES), table_value(row, REQ_MEM));
}

static const char *
whole_value(const TableRow *row, Column column)
{
	return row->cut[column] ? NULL : table_value(row, column);
}

static bool
read_tres(Input *input, const TableRow *row, RunRecord *run)
{
	Column counted = table_value(row, ALLOC_CPUS) ? ALLOC_CPUS
					 : table_value(row, NCPUS)	  ? NCPUS
												  : REQ_CPUS;
	bool ran = run->start != NO_TIME && (run->start != run->end || !row->cells[ALLOC_TRES]);
	double cpus;

	run->alloc_tres = table_value(row, ALLOC_TRES);
	run->req_tres = whole_value(row, REQ_TRES);
	if (run->alloc_tres && (run->req_tres || !row->cells[REQ_MEM]))
		return true;

	cpus = count_in(row, counted);
	if (run->req_tres == NULL && row->cells[REQ_MEM])
		run->req_tres =
			tres_from_counts(row, table_value(row, REQ_CPUS) ? count_in(row, REQ_CPUS) : cpus);
	if (run->alloc_tres || !ran)
		return true;
	if (isnan(cpus) && table_value(row, counted))
	{
		input_reject(input, "%s \"%s\" is not a count", columns[counted], row->cells[counted]);
		return false;
	}
	run->alloc_tres = tres_from_counts(row, cpus);
	return true;
}

/* A job with an Elapsed has run, even if its Start was lost. Slurm's own blank is "None". */
static bool
restore_start(Input *input, RunRecord *run, int64 elapsed)
{
	if (run->end == NO_TIME)
	{
		input_reject(input, "job %s has an Elapsed, but neither Start nor End", run->job_id);
		return false;
	}
	run->start = run->end - elapsed - Max(run->suspended, 0);
	run->guessed |= GUESSED_START;
	return true;
}

static RunRecord *
read_job(Input *input, const TableRow *row)
{
	RunRecord run = {.cluster = table_value(row, CLUSTER),
					 .account = table_value(row, ACCOUNT),
					 .user_name = table_value(row, USER),
					 .partition = table_value(row, PARTITION),
					 .qos = table_value(row, QOS),
					 .state = run_state(row->cells[STATE]),
					 .node_list = whole_value(row, NODE_LIST),
					 .constraints = whole_value(row, CONSTRAINTS),
					 .reservation = whole_value(row, RESERVATION),
					 .nice = run_nice(whole_value(row, SUBMIT_LINE)),
					 .last_seen = NO_TIME};
	RunClues clues = {.has_end = row->cells[END] != NULL};
	RunReadings times;

	if (!check_whole(input, row) || !read_ids(input, row, &run) ||
		!read_length(input, row, ELAPSED, ELAPSED_RAW, 1, &clues.elapsed) ||
		!read_length(input, row, SUSPENDED, -1, 1, &run.suspended) ||
		!read_length(input, row, TIMELIMIT, TIMELIMIT_RAW, SECS_PER_MINUTE, &run.time_limit) ||
		!read_time(input, row, SUBMIT, &times.submit) ||
		!read_time(input, row, ELIGIBLE, &times.eligible) ||
		!read_time(input, row, START, &times.start) || !read_time(input, row, END, &times.end))
		return NULL;

	run_settle_times(&run, &times, &((Sacct *) input->state)->order,
					 clues.elapsed == NO_AMOUNT ? NO_AMOUNT
												: clues.elapsed + Max(run.suspended, 0));
	if (clues.elapsed > 0 && table_value(row, START) == NULL &&
		!restore_start(input, &run, clues.elapsed))
		return NULL;
	read_use(row, &run.total_cpu, &run.max_rss);
	run.tasks = task_count(count_in(row, NTASKS));
	return read_tres(input, row, &run) ? run_deliver(input, &run, clues) : NULL;
}

static void
read_row(Input *input, const TableRow *row)
{
	Sacct *sacct = input->state;
	bool steps_were_used = steps_are_of(&sacct->steps, sacct->run);
	const char *job;

	restore_ids(sacct, row);
	job = job_of_step(sacct, row);
	if (job)
	{
		read_step(sacct, row, job);
		return;
	}

	sacct->run = read_job(input, row);
	sacct->saw_job = true;
	if (!steps_were_used)
		steps_apply(&sacct->steps, sacct->run);
	sacct->steps.job[0] = '\0';
}

static void
end(Input *input)
{
	const Sacct *sacct = input->state;

	if (sacct->saw_step && !sacct->saw_job)
		input_warn(input, "the file has only steps: each of its ids has a dot");
}

const Reader sacct_reader = {
	.name = "sacct",
	.lenient = true,
	.state_size = sizeof(Sacct),
	.end = end,
	.columns = columns,
	.accepts_header = accepts_header,
	.header = check_header,
	.row = read_row,
};
