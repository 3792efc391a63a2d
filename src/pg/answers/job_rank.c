/*
 * job_rank.c
 *	  fairshare_job_rank(): each job's rank when it was submitted and when it started.
 *
 * The jobs are read once, in order of time, and a UsageState is stepped along with them. Only those
 * that are waiting or running at the time reached are held in memory.
 */
#include "postgres.h"

#include "lib/pairingheap.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/bytes_map.h"
#include "pg/site/association_columns.h"
#include "pg/engine/resized_runs.h"
#include "pg/engine/sites.h"
#include "pg/engine/usage.h"
#include "pg/runs/source.h"
#include "pg/site/find_association.h"
#include "pg/site/known_usage.h"
#include "pg/site/visibility.h"

/* When a job is first known. A table may lack either time. */
#define ARRIVAL "least(submit_time, start_time)"

/*
 * A tie that holds only on paper takes a whole ranking to settle. On a site that is full of them,
 * that stops when those rankings have covered this many associations and jobs.
 */
#define MOST_SETTLING_WORK 5000000

enum
{
	ARG_SINCE,
	ARG_UNTIL,
	ARG_ACCOUNT,
	ARG_USER_NAME,
	ARG_WHAT_IF,
	ARG_JOBS,
	ARG_ASSOCIATIONS,
	ARG_CLUSTER
};

/* At one time, a job's events take place in this order. */
typedef enum JobEvent
{
	CHARGE_BEGINS,
	CHARGE_ENDS,
	RANK_AT_SUBMIT,
	RANK_AT_START,
	EVENT_COUNT
} JobEvent;

typedef struct Job
{
	pairingheap_node link;
	int64 order;				/* of its next event: see event_order() */
	Seconds times[EVENT_COUNT]; /* SECONDS_MAX for an event that is not to come */
	Run run;
	int slot;
	int number; /* in the state */

	UserRank at_submit; /* with the rank 0 if there is none */
	UserRank at_start;
	TimestampTz submit_time; /* DT_NOEND for NULL */
	TimestampTz start_time;
	text *id;
} Job;

typedef struct JobRanks
{
	ResultSet *result;
	Names names;
	TimestampTz since;
	TimestampTz until;

	Site *site;
	Seconds first; /* the calculation at which the state begins */
	Seconds last;  /* the last time at which a rank is wanted */
	UsageState *state;
	List *resized;
	pairingheap *jobs;
	BytesMap *strings; /* the state needs a run's strings for longer than its Job lasts */
	int64 jobs_read;

	/* For ranks that are in doubt */
	const Tree *whole_ranking; /* NULL unless it is of the state's last calculation */
	MemoryContext ranking_context;
	int64 settling_work;
} JobRanks;

static inline int64
event_order(Seconds time, JobEvent event)
{
	return time * EVENT_COUNT + event;
}

static int
compare_jobs(const pairingheap_node *a, const pairingheap_node *b, void *arg)
{
	int64 first = pairingheap_const_container(Job, link, a)->order;
	int64 second = pairingheap_const_container(Job, link, b)->order;

	return (first < second) - (first > second);
}

static void
write_time(ResultSet *result, TimestampTz time)
{
	result_datum(result, TimestampTzGetDatum(time), time == DT_NOEND);
}

static void
write_rank(ResultSet *result, UserRank rank)
{
	result_datum(result, Int32GetDatum(rank.rank), rank.rank == 0);
	result_float8(result, rank.rank ? rank.factor : NAN);
}

static void
write_job(const JobRanks *ranks, const Job *job)
{
	ResultSet *result = ranks->result;
	const UserRank *latest = job->at_start.user_count ? &job->at_start : &job->at_submit;
	const Slot *name = &ranks->site->slot_table->slots[job->slot];
	const Slot *charged = latest->user_count ? &ranks->site->slot_table->slots[latest->slot] : name;

	result_datum(result, PointerGetDatum(job->id), job->id == NULL);
	result_text(result, name->account);
	result_text(result, name->user);
	result_text(result, job->run.partition);
	result_datum(
		result,
		PointerGetDatum(association_key(result->scratch, ranks->site->cluster, charged->account,
										charged->user, charged->partition)),
		false);
	write_time(result, job->submit_time);
	write_time(result, job->start_time);
	write_rank(result, job->at_submit);
	write_rank(result, job->at_start);
	result_datum(result, Int32GetDatum(latest->user_count), latest->user_count == 0);
	result_text(result, ranks->site->cluster);
	result_end_row(result);
}

/* Asks the engine, whose sums are rounded as those of fairshare_rank() are. */
static UserRank
settle_doubt(JobRanks *ranks, UserRank rank, Seconds time)
{
	Site *site = ranks->site;
	const TreeNode *node;

	if (ranks->whole_ranking == NULL)
	{
		MemoryContext old;

		ranks->settling_work += site->slot_table->count + ranks->jobs_read;
		if (ranks->settling_work > MOST_SETTLING_WORK)
			return rank;
		MemoryContextReset(ranks->ranking_context);
		old = MemoryContextSwitchTo(ranks->ranking_context);
		ranks->whole_ranking = site_rank(site, time);
		MemoryContextSwitchTo(old);
	}
	node = &ranks->whole_ranking->nodes[trees_node_of(site->trees, rank.slot)];
	return (UserRank){rank.slot, node->rank, rank.user_count, node->fairshare};
}

static UserRank
rank_at(JobRanks *ranks, const Job *job, Seconds time)
{
	/* Only a time before a purge, or before the first balances, can precede the state. */
	UserRank rank = time < ranks->first ? (UserRank){0} : usage_state_rank(ranks->state, job->slot);

	return rank.in_doubt ? settle_doubt(ranks, rank, time) : rank;
}

static void
take_event(JobRanks *ranks, Job *job, JobEvent event)
{
	Seconds time = job->times[event];
	Seconds calculated = event < RANK_AT_SUBMIT ? time - 1 : time;

	job->times[event] = SECONDS_MAX;
	if (calculated >= ranks->first && usage_state_advance(ranks->state, calculated))
		ranks->whole_ranking = NULL;

	if (event == CHARGE_BEGINS)
		job->number = usage_state_start(ranks->state, job->slot, &job->run);
	else if (event == CHARGE_ENDS)
		usage_state_end(ranks->state, job->number,
						run_charged_until(&job->run, ranks->site->eras, time));
	else
	{
		*(event == RANK_AT_SUBMIT ? &job->at_submit : &job->at_start) = rank_at(ranks, job, time);
		if (job->times[RANK_AT_SUBMIT] == SECONDS_MAX && job->times[RANK_AT_START] == SECONDS_MAX)
			write_job(ranks, job);
	}
}

/* Puts a job in line for its next event, or frees it if none is left that matters. */
static void
schedule_job(JobRanks *ranks, Job *job)
{
	job->order = PG_INT64_MAX;
	for (JobEvent event = 0; event < EVENT_COUNT; event++)
		job->order = Min(job->order, event_order(job->times[event], event));
	if (job->order <= event_order(ranks->last, RANK_AT_START))
		pairingheap_add(ranks->jobs, &job->link);
	else
		pfree(job);
}

static void
take_events_before(JobRanks *ranks, Seconds time)
{
	while (!pairingheap_is_empty(ranks->jobs))
	{
		Job *job = pairingheap_container(Job, link, pairingheap_first(ranks->jobs));

		if (job->order >= event_order(time, 0))
			break;
		CHECK_FOR_INTERRUPTS();
		pairingheap_remove_first(ranks->jobs);
		take_event(ranks, job, (JobEvent) ((uint64) job->order % EVENT_COUNT));
		schedule_job(ranks, job);
	}
}

static const char *
keep_string(JobRanks *ranks, const char *string)
{
	int size = string ? (int) strlen(string) + 1 : 0;
	const char **kept = string ? bytes_map_find(ranks->strings, string, size) : &string;

	if (kept == NULL)
	{
		kept = bytes_map_add(ranks->strings, &string, size);
		*kept = string;
	}
	return *kept;
}

static TimestampTz
time_or_never(const Datum *values, const bool *nulls, RunColumn column)
{
	return nulls[column] ? DT_NOEND : DatumGetTimestampTz(values[column]);
}

static void
read_job(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	JobRanks *ranks = arg;
	TimestampTz submit_time = time_or_never(values, nulls, RUN_SUBMIT_TIME);
	TimestampTz start_time = time_or_never(values, nulls, RUN_START_TIME);
	TimestampTz arrival = Min(submit_time, start_time);
	Seconds end = run_known_to_end(run, ranks->site->eras);
	bool is_charged = end > Max(run->start, ranks->first);
	bool is_wanted =
		ranks->since <= arrival && arrival < ranks->until &&
		names_match(ranks->names, &(TreeNode){.account = run->account, .user = run->user}) &&
		site_sees(ranks->site, run->account, run->user);
	text *id = is_wanted && !nulls[RUN_JOB_ID] ? DatumGetTextPP(values[RUN_JOB_ID]) : NULL;
	size_t id_size = id ? VARSIZE_ANY(id) : 0;
	Job *job = palloc(sizeof(Job) + id_size);

	take_events_before(ranks, seconds_from_timestamp(arrival));
	ranks->jobs_read++;
	*job = (Job){.times = {is_charged ? run->start : SECONDS_MAX, is_charged ? end : SECONDS_MAX,
						   is_wanted ? seconds_from_timestamp(submit_time) : SECONDS_MAX,
						   is_wanted ? run->start : SECONDS_MAX},
				 .run = *run,
				 .slot = slot_of_run(ranks->site->slot_table, run),
				 .submit_time = submit_time,
				 .start_time = start_time,
				 .id = id ? memcpy(job + 1, id, id_size) : NULL};
	job->run.start = resized_runs_charged_from(ranks->resized, ranks->site->eras, run);
	job->run.account = job->run.user = NULL;
	job->run.partition = keep_string(ranks, run->partition);
	job->run.qos = keep_string(ranks, run->qos);
	job->run.alloc_tres = keep_string(ranks, run->alloc_tres);
	schedule_job(ranks, job);
}

static void
read_period(const Datum *values, const bool *nulls, void *arg)
{
	JobRanks *ranks = arg;

	ranks->first = nulls[0] ? SECONDS_MAX : seconds_from_timestamp(DatumGetTimestampTz(values[0]));
	ranks->last = nulls[1] ? SECONDS_MIN : seconds_from_timestamp(DatumGetTimestampTz(values[1]));
}

/* Sets "first" and "last" to the times of the first and the last rank that are wanted. */
static void
find_period(JobRanks *ranks)
{
	const Site *site = ranks->site;
	const char *user = ranks->names.user ? ranks->names.user : site_only_user(site);
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql,
					 "SELECT min(" ARRIVAL "), max(greatest(nullif(submit_time, 'infinity'),"
					 " nullif(start_time, 'infinity'))) FROM (%s) run"
					 " WHERE " ARRIVAL " >= %s AND " ARRIVAL " < %s",
					 source_select(site, CHARGED_COLUMNS | RUN_BIT(RUN_SUBMIT_TIME)),
					 source_time_literal(seconds_from_timestamp(ranks->since)),
					 source_time_literal(seconds_from_timestamp(ranks->until) + 1));
	if (user && *user)
		appendStringInfo(&sql, " AND user_name = %s", quote_literal_cstr(user));
	if (ranks->names.account && *ranks->names.account)
		appendStringInfo(&sql, " AND account = %s", quote_literal_cstr(ranks->names.account));
	source_query(site, sql.data, read_period, ranks);
}

static void
rank_jobs(Site *site, void *arg)
{
	JobRanks *ranks = arg;

	ranks->site = site;
	ranks->whole_ranking = NULL;
	lookup_check_access(site, ranks->names);
	find_period(ranks);
	if (ranks->first > ranks->last)
		return;

	ranks->first = site_first_known_time(site, eras_last_tick(site->eras, ranks->first));
	ranks->resized = resized_runs_read(site);
	ranks->state = usage_state_create(usage_seed(site, &(Measure){0}, ranks->first, ranks->last));
	source_read(site, RUN_BIT(RUN_SUBMIT_TIME),
				psprintf(ARRIVAL " < %s AND (end_time IS NULL OR end_time >= %s) ORDER BY " ARRIVAL,
						 source_time_literal(ranks->last + 1), source_time_literal(ranks->first)),
				read_job, ranks);
	take_events_before(ranks, SECONDS_MAX);
}

PG_FUNCTION_INFO_V1(fairshare_job_rank);

Datum
fairshare_job_rank(PG_FUNCTION_ARGS)
{
	JobRanks ranks = {
		.result = result_begin(fcinfo),
		.names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT)},
		.since = PG_ARGISNULL(ARG_SINCE) ? DT_NOBEGIN : timestamp_argument(fcinfo, ARG_SINCE),
		.until = timestamp_argument(fcinfo, ARG_UNTIL),
		.jobs = pairingheap_allocate(compare_jobs, NULL),
		.ranking_context = AllocSetContextCreate(CurrentMemoryContext, "fairshare job rank",
												 ALLOCSET_DEFAULT_SIZES),
		.strings = bytes_map_create(sizeof(char *))};
	Seconds until = seconds_from_timestamp(ranks.until);
	SiteRequest request = {.cluster = ARG_STRING(ARG_CLUSTER),
						   .what_if = ARG_STRING(ARG_WHAT_IF),
						   .as_of = until,
						   .span = until - seconds_from_timestamp(ranks.since),
						   .jobs = PG_ARGISNULL(ARG_JOBS) ? InvalidOid : PG_GETARG_OID(ARG_JOBS),
						   .associations = PG_ARGISNULL(ARG_ASSOCIATIONS)
											   ? InvalidOid
											   : PG_GETARG_OID(ARG_ASSOCIATIONS)};

	if (ranks.since > ranks.until)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("since (%s) is after until (%s)", pstrdup(timestamptz_to_str(ranks.since)),
					   pstrdup(timestamptz_to_str(ranks.until))));
	for_each_site(request, rank_jobs, &ranks);
	return (Datum) 0;
}
