/*
 * explain_course.c
 *		A user's rank in the last weeks and in the next, with or without a planned job.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/chart.h"
#include "cli/explain.h"
#include "cli/message.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define PAST_DAYS 28
#define FUTURE_DAYS 30
#define DAYS_IN_WEEK 7
#define SECONDS_IN_HOUR 3600
#define BAR_WIDTH 20
#define CAUSE_WIDTH 21

#define MOST_UNITS 1e12
#define MOST_HOURS 100000

static bool
names_resources(const PlannedJob *job)
{
	return job->cpus || job->memory || job->gpus || job->partition;
}

void
check_planned_job(const PlannedJob *job)
{
	if (job->billing && names_resources(job))
		fail("describe a planned job either by --planned-billing or by what it asks for");
	if (job->hours == NULL && (job->billing || names_resources(job)))
		fail("a planned job needs --planned-hours");
	if (job->hours && !job->billing && !names_resources(job))
		fail("a planned job needs --planned-cpus, --planned-mem or --planned-gpus");
	check_number("--planned-billing", job->billing, MOST_UNITS, false);
	check_number("--planned-cpus", job->cpus, MOST_UNITS, true);
	check_number("--planned-gpus", job->gpus, MOST_UNITS, true);
	check_number("--planned-hours", job->hours, MOST_HOURS, false);
	if (job->memory)
	{
		const char *unit = job->memory + strspn(job->memory, "0123456789.");

		if (unit == job->memory || *unit == '\0' || strchr("MGTmgt", *unit) == NULL ||
			(unit[1] != '\0' && pg_strcasecmp(unit + 1, "B") != 0))
			fail("--planned-mem must be a size with its unit, such as 500M or 64G, not \"%s\"",
				 job->memory);
	}
}

/* Unless a partition is named, the job is taken to run where the user's last one of its kind did.
 */
void
price_planned_job(const Inquiry *inquiry, PlannedJob *job)
{
	PGresult *price;

	if (!names_resources(job))
		return;
	price = query(
		"SELECT partition, @extschema@.fairshare_rate(concat('node=1,cpu=', coalesce($7::text, '1'),"
		"  ',mem=' || rtrim(upper($8::text), 'B'), ',gres/gpu=' || $9::text),"
		"  partition, qos, $6::timestamptz, $4::text, $5::text) AS rate"
		" FROM (SELECT coalesce($10::text, nullif($3::text, ''), last.partition) AS partition, last.qos"
		"  FROM (SELECT) one LEFT JOIN (SELECT partition, qos FROM fairshare.job_charge"
		"   WHERE cluster = fairshare.only_cluster($4) AND user_name = $1::text AND account = $2::text"
		"    AND start_time <= $6 AND (gpus > 0) = (coalesce($9::numeric, 0) > 0)"
		"    AND partition = coalesce($10, partition)"
		"   ORDER BY start_time DESC LIMIT 1) last ON true) job",
		PARAMS(INQUIRY_PARAMS(inquiry), job->cpus, job->memory, job->gpus, job->partition));
	job->billing = field(price, 0, "rate");
	job->partition = field(price, 0, "partition");
}

PGresult *
query_history(const Inquiry *inquiry)
{
	return query("SELECT * FROM @extschema@.fairshare_history(" OF_ASSOCIATION
				 ", since => $6::timestamptz - make_interval(days => $7::int), until => $6)",
				 PARAMS(INQUIRY_PARAMS(inquiry), CppAsString2(PAST_DAYS)));
}

PGresult *
query_forecast(const Inquiry *inquiry, const PlannedJob *job)
{
	return query("SELECT * FROM @extschema@.fairshare_forecast(" OF_ASSOCIATION_THEN
				 ", horizon => make_interval(days => $7::int), planned_billing => $8::float8,"
				 " planned_time => make_interval(secs => $9::float8 * 3600))",
				 PARAMS(INQUIRY_PARAMS(inquiry), CppAsString2(FUTURE_DAYS),
						job ? job->billing : NULL, job ? job->hours : NULL));
}

PGresult *
query_change(const Inquiry *inquiry, const char *since)
{
	return query("SELECT * FROM @extschema@.fairshare_change($1::text, $2::text, $3::timestamptz,"
				 " $4::timestamptz, $5::text, $6::text)",
				 PARAMS(inquiry->user, inquiry->account, since, inquiry->as_of, inquiry->partition,
						common_options.cluster));
}

void
print_change(const PGresult *change)
{
	bool any_cause = false;

	print_title(psprintf("From rank %s at %.16s to rank %s: places gained (+) and lost (-)",
						 field(change, 0, "rank_before"), field(change, 0, "since"),
						 field(change, 0, "rank_after")));
	for (int row = 0; row < PQntuples(change); row++)
	{
		int places = (int) field_number(change, row, "places");

		if (places != 0)
			print_hanging(psprintf("  %+4d %s", places, field(change, row, "cause")), CAUSE_WIDTH,
						  field(change, row, "explanation"));
		any_cause |= places != 0;
	}
	if (!any_cause)
		printf("  None.\n");
}

/* Every seventh point, from the row "first" on. Returns false if that leaves nothing to compare. */
static bool
print_weeks(const char *title, const PGresult *points, int first)
{
	static const TableColumn columns[] = {{"Day"},
										  {"Rank", .is_number = true},
										  {"Usage", .is_number = true},
										  {"(decayed billing-hours)"}};
	PGresult *table = table_create(columns, lengthof(columns));
	double highest = SECONDS_IN_HOUR; /* what rounds to no hour gets no full bar */
	bool has_course;

	for (int row = first; row < PQntuples(points); row += DAYS_IN_WEEK)
		highest = fmax(highest, field_number(points, row, "raw_usage"));
	for (int row = first; row < PQntuples(points); row += DAYS_IN_WEEK)
	{
		double usage = field_number(points, row, "raw_usage");

		if (field(points, row, "rank"))
			TABLE_ADD_ROW(table, psprintf("%.10s", field(points, row, "at")),
						  field(points, row, "rank"), psprintf("%.0f", usage / SECONDS_IN_HOUR),
						  bar_text(usage / highest, BAR_WIDTH));
	}
	has_course = PQntuples(table) > 1;
	if (has_course)
	{
		print_title(title);
		print_table(table, 2);
	}
	PQclear(table);
	return has_course;
}

void
print_history(const PGresult *history)
{
	if (PQntuples(history) > 0)
		print_weeks("The last weeks", history, (PQntuples(history) - 1) % DAYS_IN_WEEK);
}

void
print_forecast_in_full(const PGresult *forecast)
{
	if (print_weeks("The forecast", forecast, 0))
		print_wrapped(2, field(forecast, PQntuples(forecast) - 1, "assumption"));
}

static char *
planned_job_text(const PlannedJob *job)
{
	return psprintf("With the planned job (%g billing units for %s hours%s%s)",
					strtod(job->billing, NULL), job->hours, job->partition ? " in partition " : "",
					job->partition ? job->partition : "");
}

/* What others will do is a guess, so the line claims no more than a rough rank. */
void
print_forecast(const PGresult *forecast, const PlannedJob *job)
{
	const char *lead = job ? planned_job_text(job) : "If you start no new job";
	const char *now;
	const char *in_week;
	const char *in_month;

	if (PQntuples(forecast) <= FUTURE_DAYS || field(forecast, FUTURE_DAYS, "rank") == NULL)
		return;
	now = field(forecast, 0, "rank");
	in_week = field(forecast, DAYS_IN_WEEK, "rank");
	in_month = field(forecast, FUTURE_DAYS, "rank");

	if (now && in_week && strcmp(now, in_week) == 0 && strcmp(now, in_month) == 0)
		print_sentence(0, "%s, expect to stay near rank %s.", lead, now);
	else if (in_week)
		print_sentence(0, "%s, expect about rank %s in a week and %s in a month.", lead, in_week,
					   in_month);
}
