/*
 * replay_rows.c
 *	  fairshare_replay(): when each job would have started.
 */
#include "postgres.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/engine/check_what_if.h"
#include "pg/replay/replay_totals.h"
#include "pg/server/access.h"
#include "pg/server/row_stream.h"
#include "pg/site/association_columns.h"

#define REPLAYED_RUN_COLUMNS 13
#define CHECKED_JOBS 100000

enum
{
	ARG_WHAT_IF,
	ARG_SINCE,
	ARG_UNTIL,
	ARG_CLUSTER,
	ARG_PLAIN
};

typedef struct ReplayRows
{
	const Site *site;
	const Outcome *outcome; /* NULL if there is no cluster */
	text **keys;			/* by owner */
	int next;
} ReplayRows;

/* Of the association that is charged, as fairshare.run has it. */
static text **
association_keys(const Outcome *outcome, const Site *site)
{
	text **keys = palloc(list_length(outcome->workload->owners) * sizeof(text *));

	for (int owner = 0; owner < list_length(outcome->workload->owners); owner++)
	{
		const Slot *slot = &site->slot_table->slots[outcome->slots[owner]];

		keys[owner] = association_key(CurrentMemoryContext, site->cluster, slot->account,
									  slot->user, slot->partition);
	}
	return keys;
}

/* Only the stored policy can be held against the record. A large site's last jobs are enough. */
static void
check_stored_policy(const ReplayInput *input)
{
	const Workload *workload = input->workload;
	ReplayRequest *request = replay_request(input, input->stored);
	Outcome *outcome;

	for (int i = workload->count - 1, left = CHECKED_JOBS; i >= 0 && left > 0; i--)
		if (job_is_in_period(&workload->jobs[i], input->since, input->until) && --left == 0)
			request->since = Max(input->since, workload->jobs[i].eligible);
	outcome = replay_run(request);
	warn_of_error(outcome, request, input->stored);
	outcome_free(outcome);
}

static void *
open_rows(FunctionCallInfo fcinfo)
{
	ReplayRows *rows = palloc0(sizeof(ReplayRows));
	ReplayInput *input;
	ReplayRequest *request;
	Site *site;

	access_require_read("fairshare_replay()");
	input = replay_input_of_call(fcinfo, ARG_SINCE, ARG_UNTIL, ARG_CLUSTER);
	if (input == NULL)
		return rows;
	site = check_what_if(site_with_what_if(input->stored, ARG_STRING(ARG_WHAT_IF)));
	request = replay_request(input, site);
	rows->site = site;
	rows->outcome = replay_run(request);
	rows->keys = association_keys(rows->outcome, site);
	warn_of_model(input);
	warn_of_jobs(rows->outcome);
	if (site == input->stored)
		warn_of_error(rows->outcome, request, site);
	else
		check_stored_policy(input);
	return rows;
}

static void
rewind_rows(void *state)
{
	((ReplayRows *) state)->next = 0;
}

static void
result_time(ResultSet *result, JobTime time)
{
	result_timestamp(result, time, time == NO_TIME);
}

static void
write_row(ResultSet *row, const ReplayRows *rows, int index)
{
	const Outcome *outcome = rows->outcome;
	const RecordedJob *job = &outcome->workload->jobs[index];
	const JobOwner *owner = workload_owner(outcome->workload, job);
	bool never = outcome->starts[index] == NO_TIME;

	result_text(row, rows->site->cluster);
	result_text(row, workload_job_id(outcome->workload, job));
	result_text(row, owner->account);
	result_text(row, owner->user);
	result_text(row, owner->partition);
	result_text(row, workload_kind(outcome->workload, job)->qos);
	result_datum(row, PointerGetDatum(rows->keys[job->owner]), false);
	result_time(row, job->eligible);
	result_time(row, job->start);
	result_time(row, outcome->starts[index]);
	result_time(row, outcome->ends[index]);
	result_datum(row, BoolGetDatum((outcome->flags[index] & JOB_BACKFILLED) != 0), never);
	result_datum(row, BoolGetDatum((outcome->flags[index] & JOB_CUT_OFF) != 0), never);
}

static bool
next_row(void *state, Datum *values, bool *nulls)
{
	ReplayRows *rows = state;
	const Outcome *outcome = rows->outcome;
	ResultSet row = result_row(values, nulls, REPLAYED_RUN_COLUMNS);

	for (; outcome && rows->next < outcome->workload->count; rows->next++)
		if (job_is_in_period(&outcome->workload->jobs[rows->next], outcome->since, outcome->until))
		{
			write_row(&row, rows, rows->next++);
			return true;
		}
	return false;
}

PG_FUNCTION_INFO_V1(fairshare_replay_rows);
Datum
fairshare_replay_rows(PG_FUNCTION_ARGS)
{
	static const RowSource source = {REPLAYED_RUN_COLUMNS, open_rows, rewind_rows, next_row};

	return row_stream(fcinfo, &source);
}

typedef struct StartLog
{
	const ReplayRequest *request;
	ResultSet *result;
} StartLog;

static void
write_start(const StartReport *report, void *arg)
{
	const StartLog *log = arg;
	ResultSet *result = log->result;
	MemoryContext old = MemoryContextSwitchTo(result->scratch);
	Datum *names = palloc(report->node_count * sizeof(Datum));

	for (int i = 0; i < report->node_count; i++)
		names[i] =
			CStringGetTextDatum(list_nth(log->request->hardware->node_names, report->nodes[i]));
	result_text(result, workload_job_id(log->request->workload, report->job));
	result_time(result, job_time(report->start));
	result_time(result, job_time(report->end));
	result_datum(result,
				 PointerGetDatum(
					 construct_array(names, report->node_count, TEXTOID, -1, false, TYPALIGN_INT)),
				 false);
	MemoryContextSwitchTo(old);
	result_float8(result, usage_state_usage(report->usage, report->slot));
	result_float8(result, usage_state_factor(report->usage, report->slot));
	result_end_row(result);
}

PG_FUNCTION_INFO_V1(fairshare_replay_starts);
Datum
fairshare_replay_starts(PG_FUNCTION_ARGS)
{
	StartLog log = {.result = result_begin(fcinfo)};
	ReplayInput *input;
	ReplayRequest *request;

	access_require_read("a replay");
	input = replay_input_of_call(fcinfo, ARG_SINCE, ARG_UNTIL, ARG_CLUSTER);
	if (input == NULL)
		return (Datum) 0;
	log.request = request = replay_request(
		input, check_what_if(site_with_what_if(input->stored, ARG_STRING(ARG_WHAT_IF))));
	request->plain = !PG_ARGISNULL(ARG_PLAIN) && PG_GETARG_BOOL(ARG_PLAIN);
	request->on_start = write_start;
	request->on_start_arg = &log;
	replay_run(request);
	return (Datum) 0;
}
