/*
 * replay_input.c
 *	  Reads the period and the jobs of a replay.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/server/seconds_text.h"
#include "pg/site/known_usage.h"
#include "pg/replay/replay_input.h"
#include "pg/runs/source.h"

#define DEFAULT_PERIOD ((Seconds) 30 * SECS_PER_DAY)

/* The year 2100, which leaves a replay years to finish before a JobTime ends. */
#define LATEST_PERIOD INT64CONST(4102444800)

static void
take_latest(const Datum *values, const bool *nulls, void *arg)
{
	*(Seconds *) arg = run_time_or(values, nulls, 0, SECONDS_MIN);
}

/* The last start or end on record; SECONDS_MIN if there is none. */
static Seconds
last_recorded_time(const Site *site)
{
	const char *runs = source_select(site, CHARGED_COLUMNS);
	const char *latest = source_time_literal(LATEST_PERIOD);
	Seconds last = SECONDS_MIN;

	source_query(
		site,
		psprintf(
			"SELECT greatest((SELECT max(end_time) FROM (%s) run WHERE end_time < %s),"
			" (SELECT max(start_time) FROM (%s) run WHERE end_time IS NULL AND start_time < %s))",
			runs, latest, runs, latest),
		take_latest, &last);
	return last;
}

ReplayInput *
replay_input_open(const char *cluster, Seconds since, Seconds until, Seconds last)
{
	ReplayInput *input = palloc(sizeof(ReplayInput));

	if (since >= until)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"since\" must be before \"until\""),
				errdetail("The period would last from %s to %s.", seconds_text(since),
						  seconds_text(until)));
	if (since >= LATEST_PERIOD || until <= 0)
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("a replay must lie in the years 1970 to 2099"));
	*input =
		(ReplayInput){site_open(&(SiteRequest){cluster, .as_of = last, .span = Max(last - since, 0),
											   .for_queue = true, .for_replay = true}),
					  Max(since, 0), Min(until, LATEST_PERIOD), workload_create()};
	if (input->stored == NULL)
		return NULL;
	input->hardware = read_hardware(input->stored, input->since);
	return input;
}

/* sacct leaves the reservation out for some jobs, but only its own jobs start on its nodes. */
static const char *
reservation_at(const Hardware *hardware, const char *node_list, Seconds start)
{
	const char *name = NULL;
	List *nodes = NIL;
	ListCell *cell;

	foreach(cell, hardware->reservations)
	{
		const Closure *closure = lfirst(cell);

		if (closure->from > start || name)
			break;
		if (closure->until <= start)
			continue;
		if (nodes == NIL)
			nodes = hardware_nodes_in(hardware, node_list, NULL);
		if (nodes != NIL && list_member_int(closure->nodes, linitial_int(nodes)))
			name = closure->reservation;
	}
	list_free(nodes);
	return name;
}

void
replay_input_add_run(const Run *recorded, const Datum *values, const bool *nulls, void *arg)
{
	static const RunColumn text_columns[] = {RUN_JOB_ID, RUN_REQ_TRES, RUN_CONSTRAINTS,
											 RUN_RESERVATION, RUN_NODE_LIST};
	const ReplayInput *input = arg;
	char *texts[lengthof(text_columns)];
	Run run = *recorded;
	JobRecord record;

	for (size_t i = 0; i < lengthof(texts); i++)
		texts[i] = string_or_null(values[text_columns[i]], nulls[text_columns[i]]);
	record = (JobRecord){&run, texts[0], .req_tres = texts[1], texts[2], texts[3], texts[4]};
	record.nice = nulls[RUN_NICE] ? 0 : DatumGetInt64(values[RUN_NICE]);
	record.submit = run_time_or(values, nulls, RUN_SUBMIT_TIME, SECONDS_MAX);

	/* Some releases give a job that is cancelled as it waits a start, but no resources. */
	if (run.start == run.end && isnan(run.billing) && (!run.alloc_tres || !*run.alloc_tres))
		run.start = SECONDS_MAX;
	if (run.start == SECONDS_MAX)
	{
		/* One that never became eligible was held, or waited for another job. */
		record.eligible =
			run.lost ? SECONDS_MAX : run_time_or(values, nulls, RUN_ELIGIBLE_TIME, SECONDS_MAX);
		run.alloc_tres = record.req_tres ? record.req_tres : run.alloc_tres;
		if (run.partition && strchr(run.partition, ','))
			run.partition = pnstrdup(run.partition, strcspn(run.partition, ","));
	}
	else
	{
		/* An export without submit times has 1970 for them. */
		Seconds eligible = run_time_or(values, nulls, RUN_ELIGIBLE_TIME, record.submit);

		if (record.reservation == NULL && record.node_list)
			record.reservation = reservation_at(input->hardware, record.node_list, run.start);
		record.eligible = eligible > 0 ? Min(eligible, run.start) : run.start;
		if (run_is_runaway(&run, input->stored->eras, input->workload->known_until))
			run.end =
				Max(run_charged_until(&run, input->stored->eras, input->workload->known_until),
					run.start);
	}
	record.submit = Min(record.submit, record.eligible);
	if (record.eligible < input->until + REPLAY_AFTERMATH &&
		record.eligible < run.end + (run.start < SECONDS_MAX))
		workload_add(input->workload, &record);

	for (size_t i = 0; i < lengthof(texts); i++)
		if (texts[i])
			pfree(texts[i]);
}

ReplayInput *
replay_input_read(const char *cluster, Seconds since, Seconds until)
{
	Site *site =
		site_open(&(SiteRequest){cluster, .as_of = transaction_time(), .only_policy = true});
	ReplayInput *input;
	Seconds last;

	if (site == NULL)
		return NULL;
	last = last_recorded_time(site);
	if (until == PERIOD_DEFAULT)
		until = Max(last == SECONDS_MIN ? transaction_time() : last,
					since == PERIOD_DEFAULT ? 0 : since) +
				1;
	if (since == PERIOD_DEFAULT)
		since = Min(site_first_known_time(site, until - DEFAULT_PERIOD), until - 1);
	input = replay_input_open(site->cluster, since, until, until + REPLAY_AFTERMATH);
	site_require_known_usage(input->stored, input->since);

	input->workload->known_until = last;
	source_read(input->stored, REPLAY_COLUMNS,
				psprintf("(end_time >= %s OR end_time IS NULL)"
						 " AND least(coalesce(eligible_time, submit_time), start_time) < %s",
						 source_time_literal(input->since),
						 source_time_literal(input->until + REPLAY_AFTERMATH)),
				replay_input_add_run, input);
	workload_finish(input->workload);
	return input;
}

ReplayInput *
replay_input_of_call(FunctionCallInfo fcinfo, int since, int until, int cluster)
{
	return replay_input_read(ARG_STRING(cluster),
							 PG_ARGISNULL(since) ? PERIOD_DEFAULT : time_argument(fcinfo, since),
							 PG_ARGISNULL(until) ? PERIOD_DEFAULT : time_argument(fcinfo, until));
}
