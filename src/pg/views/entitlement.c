/*
 * entitlement.c
 *	  fairshare_entitlement(): what each association used in a period, against its due.
 *
 * Everything is counted at the place that an association had at the time. Its row then adds up its
 * places.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/seconds_text.h"
#include "pg/site/association_columns.h"
#include "pg/engine/check_what_if.h"
#include "pg/runs/source.h"
#include "pg/server/text_buffer.h"
#include "pg/site/known_usage.h"
#include "pg/site/visibility.h"
#include "pg/views/health.h"
#include "pg/views/current_tree.h"
#include "pg/views/held_time.h"
#include "pg/views/waiting_time.h"

#define DEFAULT_PERIOD ((Seconds) 365 * SECS_PER_DAY)

/* Even on an empty cluster, Slurm can take this long to start a job: its sched_interval. */
#define LONGEST_WAIT_THAT_IS_NONE 60

#define UNKNOWN_WAIT (-1)

/* The figures of one slot, with all that lay below it. */
typedef struct Line
{
	const Place *place; /* its last one; NULL if it has had none */
	bool in_tree;
	WhileWaiting while_waiting;
	int64 runs;
	int64 waits; /* runs whose wait is known */
	int64 waits_passed;
	double median_wait;
} Line;

/* A run that started in the period. */
typedef struct Wait
{
	int32 seconds;
	int place;
} Wait;

typedef struct Report
{
	Site *site;
	Seconds since;
	Seconds until;
	Places *places;
	int entitled_count;
	double *entitled; /* by slot, share times seconds; NaN for one that has only ever been a
						 "parent" user */
	PlaceTotals totals;
	WaitingTime *waiting;
	Wait *waits;
	size_t wait_count;
	size_t wait_capacity;
	Seconds data_through; /* 0 until a job that still waits needs it */
	bool shows_waits;	  /* an export without Submit makes every job seem to start at once */
	StringInfoData names;
	Line *lines; /* by slot, as is the next */
	Hours *hours;
} Report;

static void
add_entitlements(const Tree *tree, Seconds length, void *arg)
{
	Report *report = arg;
	double *shares = entitled_shares(tree);

	if (report->entitled == NULL)
	{
		report->entitled_count = report->site->slot_table->count;
		report->entitled = palloc0(report->entitled_count * sizeof(double));
	}
	for (int i = 0; i < tree->count; i++)
	{
		double *sum = &report->entitled[tree->nodes[i].slot];

		if (!isnan(shares[i]))
			*sum = (isnan(*sum) ? 0 : *sum) + shares[i] * (double) length;
		else if (*sum == 0)
			*sum = NAN;
	}
	pfree(shares);
}

/* The columns that read_waits() selects */
enum
{
	WAIT_ACCOUNT,
	WAIT_USER,
	WAIT_PARTITION,
	WAIT_SUBMIT,
	WAIT_ELIGIBLE,
	WAIT_START,
	WAIT_END
};

static int
slot_of_row(Report *report, const Datum *values, const bool *nulls)
{
	SlotTable *slot_table = report->site->slot_table;
	int count = slot_table->has_partitions ? WAIT_PARTITION + 1 : WAIT_USER + 1;
	const char *names[WAIT_PARTITION + 1] = {0};
	int offsets[WAIT_PARTITION + 1];

	report->names.len = 0;
	for (int i = 0; i < count; i++)
		offsets[i] = append_text(&report->names, values[i], nulls[i]);
	for (int i = 0; i < count; i++)
		names[i] = offsets[i] < 0 ? NULL : report->names.data + offsets[i];
	return slot_of_job(slot_table, names[WAIT_ACCOUNT], names[WAIT_USER], names[WAIT_PARTITION]);
}

static Seconds
time_or(const Datum *values, const bool *nulls, int column, Seconds otherwise)
{
	return nulls[column] ? otherwise : seconds_from_timestamp(DatumGetTimestampTz(values[column]));
}

/* Of a job that was still waiting when last seen, nothing is known beyond the data's end. */
static Seconds
end_of_wait(Report *report, const Datum *values, const bool *nulls)
{
	if (!nulls[WAIT_START] || !nulls[WAIT_END])
		return time_or(values, nulls, nulls[WAIT_START] ? WAIT_END : WAIT_START, 0);
	if (report->data_through == 0)
		report->data_through = seconds_from_timestamp(site_data_through(report->site));
	return report->data_through;
}

static void
add_wait(const Datum *values, const bool *nulls, void *arg)
{
	Report *report = arg;
	int slot = slot_of_row(report, values, nulls);
	Seconds submit = time_or(values, nulls, WAIT_SUBMIT, SECONDS_MAX);
	Seconds start = time_or(values, nulls, WAIT_START, SECONDS_MAX);
	Seconds end = end_of_wait(report, values, nulls);

	/* A job that never started and has no eligible time may have been held all along. */
	Seconds eligible = time_or(values, nulls, WAIT_ELIGIBLE, nulls[WAIT_START] ? end : submit);

	report->shows_waits |= submit < end;
	if (end - eligible > LONGEST_WAIT_THAT_IS_NONE)
		waiting_time_add_wait(report->waiting, slot, Max(eligible, report->since),
							  Min(end, report->until));
	if (start >= report->until)
		return;
	if (report->wait_count == report->wait_capacity)
	{
		report->wait_capacity *= 2;
		report->waits = repalloc_huge(report->waits, report->wait_capacity * sizeof(Wait));
	}
	report->waits[report->wait_count++] = (Wait){
		nulls[WAIT_SUBMIT] ? UNKNOWN_WAIT : (int32) Max(0, Min(start - submit, PG_INT32_MAX)),
		places_find(report->places, slot, start)->place};
}

static void
read_waits(Report *report)
{
	char *since = source_time_literal(report->since);
	char *until = source_time_literal(report->until);
	RunColumns columns = CHARGED_COLUMNS | RUN_BIT(RUN_SUBMIT_TIME) | RUN_BIT(RUN_ELIGIBLE_TIME);

	initStringInfo(&report->names);
	report->wait_capacity = 1024;
	report->waits = palloc(report->wait_capacity * sizeof(Wait));
	source_query(
		report->site,
		psprintf(
			"SELECT account, user_name, partition, submit_time, eligible_time, start_time,"
			" coalesce(end_time, last_seen) FROM (%s) r WHERE (end_time >= %s OR end_time IS NULL)"
			" AND (start_time >= %s OR start_time IS NULL) AND (start_time < %s OR submit_time < %s)",
			source_select(report->site, columns), since, since, until, until),
		add_wait, report);
}

static void
add_piece(int place, const Holding *holding, Seconds start, Seconds end, void *arg)
{
	Report *report = arg;

	place_totals_add(&report->totals, place, holding, end - start);
	waiting_time_add_billing(report->waiting, place, holding->amounts[HOURS_BILLING], start, end);
}

static void
add_up_places(Report *report)
{
	const WhileWaiting *while_waiting = waiting_time_finish(report->waiting);

	report->hours = hours_by_slot(&report->totals);
	report->lines = palloc0(report->site->slot_table->count * sizeof(Line));
	for (int i = report->places->count - 1; i >= ROOT_PLACE; i--)
	{
		const Place *place = &report->places->items[i];
		Line *line = &report->lines[place->slot];

		if (line->place == NULL)
			line->place = place;
		line->while_waiting.seconds += while_waiting[i].seconds;
		line->while_waiting.billed += while_waiting[i].billed;
		line->while_waiting.cluster_billed += while_waiting[i].cluster_billed;
	}
}

#define ST_SORT sort_waits
#define ST_ELEMENT_TYPE Wait
#define ST_COMPARE(a, b) (((a)->seconds > (b)->seconds) - ((a)->seconds < (b)->seconds))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* One sort serves all lines: each notes the waits that pass when it has seen half of its own. */
static void
find_medians(Report *report)
{
	const Place *places = report->places->items;
	const Wait *end = report->waits + report->wait_count;

	for (const Wait *wait = report->waits; wait < end; wait++)
		for (int i = wait->place; i != NO_PLACE; i = places[i].parent)
		{
			report->lines[places[i].slot].runs++;
			report->lines[places[i].slot].waits += wait->seconds != UNKNOWN_WAIT;
		}
	sort_waits(report->waits, report->wait_count);
	for (const Wait *wait = report->waits; wait < end; wait++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = wait->place; i != NO_PLACE && wait->seconds != UNKNOWN_WAIT;
			 i = places[i].parent)
		{
			Line *line = &report->lines[places[i].slot];
			int64 position = line->waits_passed++;

			if (position == (line->waits - 1) / 2)
				line->median_wait += wait->seconds / 2.0;
			if (position == line->waits / 2)
				line->median_wait += wait->seconds / 2.0;
		}
	}
}

static double
ratio_or_nan(double part, double whole)
{
	return whole > 0 ? part / whole : NAN;
}

static double
shortfall(double hours, double share, double total)
{
	return isnan(share) ? NAN : Max(share * total - hours, 0);
}

static void
write_waiting(ResultSet *result, const Report *report, int slot, double entitled)
{
	const WhileWaiting *waiting = &report->lines[slot].while_waiting;
	double got = waiting->billed / SECS_PER_HOUR;
	double all_got = waiting->cluster_billed / SECS_PER_HOUR;

	result_float8(result, waiting->seconds / (double) (report->until - report->since));
	result_float8(result, got);
	result_float8(result, ratio_or_nan(got, all_got));
	result_float8(result, shortfall(got, entitled, all_got));
	result_float8(result, shortfall(report->hours[slot][HOURS_BILLING] - got, entitled,
									report->hours[ROOT_SLOT][HOURS_BILLING] - all_got));
}

static void
write_line(ResultSet *result, const Report *report, int slot)
{
	const Site *site = report->site;
	const Slot *name = &site->slot_table->slots[slot];
	const Line *line = &report->lines[slot];
	TreeNode node = {.account = name->account, .user = name->user, .partition = name->partition};
	int parent = line->place->parent;
	double share =
		ratio_or_nan(report->hours[slot][HOURS_BILLING], report->hours[ROOT_SLOT][HOURS_BILLING]);
	double entitled = slot < report->entitled_count
						  ? report->entitled[slot] / (double) (report->until - report->since)
						  : 0;
	Interval wait = {.time = (TimeOffset) (line->median_wait * USECS_PER_SEC)};

	/* Under another policy other jobs would have run, and only a replay can tell which. */
	bool is_recorded = site->what_if == NIL;

	/* An account's runs and waits are other users', and more than its totals imply. */
	bool has_runs = is_recorded && site_sees(site, name->account, name->user);

	result_names(result, site, &node);
	result_text(result, parent == NO_PLACE
							? NULL
							: site->slot_table->slots[report->places->items[parent].slot].account);
	result_datum(result, Int32GetDatum(line->place->depth), false);
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		result_float8(result,
					  is_recorded || kind == HOURS_BILLING ? report->hours[slot][kind] : NAN);
	result_float8(result, share);
	result_float8(result, entitled);
	result_float8(result, ratio_or_nan(share, entitled));
	result_datum(result, Int64GetDatum(line->runs), !has_runs);
	result_datum(result, IntervalPGetDatum(&wait), !has_runs || line->waits == 0);
	result_datum(result, BoolGetDatum(line->in_tree), false);
	result_association_key(result, site, &node);
	if (has_runs && report->shows_waits)
		write_waiting(result, report, slot, entitled);
	result_end_row(result);
}

static void
write_lines(ResultSet *result, const Report *report)
{
	const Site *site = report->site;
	const Tree *tree = site->trees->tree;
	const bool *visible = site_visible_nodes(site, tree);

	for (int i = 0; i < tree->count; i++)
	{
		report->lines[tree->nodes[i].slot].in_tree = true;
		if (visible[i])
			write_line(result, report, tree->nodes[i].slot);
	}
	for (int slot = 0; slot < site->slot_table->count; slot++)
	{
		const Slot *name = &site->slot_table->slots[slot];
		const double *hours = report->hours[slot];

		if (!report->lines[slot].in_tree && (hours[HOURS_BILLING] > 0 || hours[HOURS_CPU] > 0) &&
			site_sees(site, name->account, name->user))
			write_line(result, report, slot);
	}
}

PG_FUNCTION_INFO_V1(fairshare_entitlement);
Datum
fairshare_entitlement(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Report report = {.until = time_argument(fcinfo, 1)};

	report.since = PG_ARGISNULL(0) ? report.until - DEFAULT_PERIOD : time_argument(fcinfo, 0);
	report.site = check_what_if(site_open(&(SiteRequest){.cluster = ARG_STRING(2),
														 .what_if = ARG_STRING(3),
														 .as_of = report.until,
														 .span = report.until - report.since}));
	if (report.since >= report.until)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("since (%s) must be before until", seconds_text(report.since)),
				errhint("The period runs from since to just before until, by default now."));
	if (report.site == NULL)
		return (Datum) 0;
	if (PG_ARGISNULL(0))
		report.since = Min(site_first_known_time(report.site, report.since), report.until - 1);
	site_require_known_usage(report.site, report.since);

	report.places =
		places_trace(report.site, report.since, report.until, add_entitlements, &report);
	report.waiting = waiting_time_create(report.places);
	if (report.site->what_if == NIL)
		read_waits(&report);
	waiting_time_close_waits(report.waiting);
	report.totals = place_totals_create(report.places);
	scan_held_time(report.places, report.since, report.until, transaction_time(), add_piece,
				   &report);
	add_up_places(&report);
	find_medians(&report);
	write_lines(result, &report);
	return (Datum) 0;
}
