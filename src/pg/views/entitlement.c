/*
 * entitlement.c
 *	  fairshare_entitlement(): what each association used in a period, against its due.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/answers/rank.h"
#include "pg/engine/check_what_if.h"
#include "pg/runs/source.h"
#include "pg/site/visibility.h"
#include "pg/views/hours.h"

#define DEFAULT_PERIOD ((Seconds) 365 * SECS_PER_DAY)

/* An association of the period's last tree, or a user who ran and is not in it. */
typedef struct Line
{
	TreeNode node; /* its parent is a line */
	bool in_tree;
	double hours[HOUR_KINDS];
	int64 runs;
	int64 waits; /* runs whose wait is known */
	int64 waits_passed;
	double median_wait;
} Line;

typedef struct Wait
{
	int32 seconds;
	int line;
} Wait;

typedef struct Report
{
	Site *site;
	Seconds since;
	Seconds until;
	BySlot seconds[HOUR_KINDS];
	double *entitled; /* by slot */
	int *line_of_slot;
	Line *lines;
	int line_count;
	Wait *waits;
	size_t wait_count;
	size_t wait_capacity;
	MemoryContext scratch;
} Report;

/* Each version of the tree counts for as long as it held. This leaves the last one in force. */
static void
average_entitlements(Report *report)
{
	Forest *forest = report->site->forest;
	int slot_count = report->site->ledger->count;
	bool *has_own = palloc0(slot_count * sizeof(bool));
	bool *shares_parent = palloc0(slot_count * sizeof(bool));

	report->entitled = palloc0(slot_count * sizeof(double));
	for (Seconds time = report->since; time < report->until; time = forest->until)
	{
		const Tree *tree = forest_tree_at(forest, time);
		double *shares = entitled_shares(tree);
		double part = (double) (Min(forest->until, report->until) - time) /
					  (double) (report->until - report->since);

		for (int i = 0; i < tree->count; i++)
		{
			int slot = tree->nodes[i].slot;

			(isnan(shares[i]) ? shares_parent : has_own)[slot] = true;
			report->entitled[slot] += isnan(shares[i]) ? 0 : shares[i] * part;
		}
		pfree(shares);
	}
	for (int slot = 0; slot < slot_count; slot++)
		if (shares_parent[slot] && !has_own[slot])
			report->entitled[slot] = NAN;
}

static void
make_lines(Report *report)
{
	Forest *forest = report->site->forest;
	const Ledger *ledger = report->site->ledger;
	const Tree *tree = forest->tree;

	report->lines = palloc0((tree->count + ledger->count) * sizeof(Line));
	report->line_of_slot = palloc(ledger->count * sizeof(int));
	for (int i = 0; i < tree->count; i++)
		report->lines[report->line_count++] = (Line){.node = tree->nodes[i], .in_tree = true};

	for (int i = 0; i < ledger->count; i++)
	{
		const Slot *slot = &ledger->slots[i];
		int line = forest_node_of(forest, i);

		if (slot->user && !tree->nodes[line].user &&
			(slot_amount(report->seconds[HOURS_BILLING], i) > 0 ||
			 slot_amount(report->seconds[HOURS_CPU], i) > 0))
		{
			report->lines[report->line_count].node =
				(TreeNode){.account = slot->account,
						   .user = slot->user,
						   .partition = slot->partition,
						   .slot = i,
						   .parent = line,
						   .depth = tree->nodes[line].depth + 1};
			line = report->line_count++;
		}
		report->line_of_slot[i] = line;
		for (int kind = 0; kind < HOUR_KINDS; kind++)
			report->lines[line].hours[kind] +=
				slot_amount(report->seconds[kind], i) / SECS_PER_HOUR;
	}
}

static int
line_of_run(Report *report, const Datum *values, const bool *nulls)
{
	Ledger *ledger = report->site->ledger;
	MemoryContext old = MemoryContextSwitchTo(report->scratch);
	const char *account = string_or_null(values[0], nulls[0]);
	int slot = ledger_find(ledger, account, string_or_null(values[1], nulls[1]), NULL);

	if (slot == NO_SLOT)
		slot = Max(ledger_find(ledger, account, NULL, NULL), ROOT_SLOT);
	else
		slot = ledger_narrow(ledger, slot, string_or_null(values[2], nulls[2]));
	MemoryContextSwitchTo(old);
	MemoryContextReset(report->scratch);
	return report->line_of_slot[slot];
}

static void
add_wait(const Datum *values, const bool *nulls, void *arg)
{
	Report *report = arg;
	int line = line_of_run(report, values, nulls);
	Seconds wait;

	report->lines[line].runs++;
	if (nulls[4])
		return;
	wait = seconds_from_timestamp(DatumGetTimestampTz(values[3])) -
		   seconds_from_timestamp(DatumGetTimestampTz(values[4]));
	if (report->wait_count == report->wait_capacity)
	{
		report->wait_capacity *= 2;
		report->waits = repalloc_huge(report->waits, report->wait_capacity * sizeof(Wait));
	}
	report->waits[report->wait_count++] = (Wait){(int32) Max(0, Min(wait, PG_INT32_MAX)), line};
	report->lines[line].waits++;
}

static void
read_waits(Report *report)
{
	char *since = source_time_literal(report->since);

	report->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare names", ALLOCSET_SMALL_SIZES);
	report->wait_capacity = 1024;
	report->waits = palloc(report->wait_capacity * sizeof(Wait));
	/* The test of end_time adds nothing but the use of an index. */
	source_query(report->site,
				 psprintf("SELECT account, user_name, partition, start_time, submit_time "
						  "FROM (%s) r WHERE start_time >= %s AND start_time < %s "
						  "AND (end_time >= %s OR end_time IS NULL)",
						  source_sql(report->site), since, source_time_literal(report->until),
						  since),
				 add_wait, report);
}

static void
roll_up(Report *report)
{
	for (int i = report->line_count - 1; i > 0; i--)
	{
		const Line *line = &report->lines[i];
		Line *parent = &report->lines[line->node.parent];

		for (int kind = 0; kind < HOUR_KINDS; kind++)
			parent->hours[kind] += line->hours[kind];
		parent->runs += line->runs;
		parent->waits += line->waits;
	}
}

#define ST_SORT sort_waits
#define ST_ELEMENT_TYPE Wait
#define ST_COMPARE(a, b) ((a)->seconds - (b)->seconds)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* One sort serves all lines: each notes the waits that pass when it has seen half of its own. */
static void
find_medians(Report *report)
{
	sort_waits(report->waits, report->wait_count);
	for (const Wait *wait = report->waits; wait < report->waits + report->wait_count; wait++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = wait->line; i != NO_NODE; i = report->lines[i].node.parent)
		{
			Line *line = &report->lines[i];
			int64 position = line->waits_passed++;

			if (position == (line->waits - 1) / 2)
				line->median_wait += wait->seconds / 2.0;
			if (position == line->waits / 2)
				line->median_wait += wait->seconds / 2.0;
		}
	}
}

static void
write_line(ResultSet *result, const Report *report, const Line *line)
{
	const TreeNode *node = &line->node;
	double share =
		(double) usage_ratio(line->hours[HOURS_BILLING], report->lines[0].hours[HOURS_BILLING]);
	double entitled = report->entitled[node->slot];
	Interval wait = {.time = (TimeOffset) (line->median_wait * USECS_PER_SEC)};

	/* An account's runs and waits are other users', and more than its totals imply. */
	bool hide_runs = !site_sees(report->site, node->account, node->user);

	result_names(result, report->site, node);
	result_text(result, node->parent == NO_NODE ? NULL : report->lines[node->parent].node.account);
	result_datum(result, Int32GetDatum(node->depth), false);
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		result_float8(result, line->hours[kind]);
	result_float8(result, share);
	result_float8(result, entitled);
	result_float8(result, entitled > 0 ? (long double) share / entitled : NAN);
	result_datum(result, Int64GetDatum(line->runs), hide_runs);
	result_datum(result, IntervalPGetDatum(&wait), hide_runs || line->waits == 0);
	result_datum(result, BoolGetDatum(line->in_tree), false);
	result_association_key(result, report->site, node);
	result_end_row(result);
}

static void
write_lines(ResultSet *result, const Report *report)
{
	const Site *site = report->site;
	const bool *visible = site_visible_nodes(site, site->forest->tree);

	for (int i = 0; i < report->line_count; i++)
	{
		const Line *line = &report->lines[i];

		if (line->in_tree ? visible[i] : site_sees(site, line->node.account, line->node.user))
			write_line(result, report, line);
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
				errmsg("since (%s) must be before until",
					   timestamptz_to_str(seconds_to_timestamp(report.since))),
				errhint("The period runs from since to just before until, by default now."));
	if (report.site == NULL)
		return (Datum) 0;

	for (int kind = 0; kind < HOUR_KINDS; kind++)
		report.seconds[kind] =
			usage_by_slot(report.site, hour_measures[kind], report.since, report.until);
	average_entitlements(&report);
	make_lines(&report);
	read_waits(&report);
	roll_up(&report);
	find_medians(&report);
	write_lines(result, &report);
	return (Datum) 0;
}
