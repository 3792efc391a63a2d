/*
 * explain.c
 *		fairshare explain: why a user stands where they do, how they got there, and what comes next.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/username.h"

#include "cli/chart.h"
#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define PAST_DAYS 28
#define DAYS_AHEAD 30
#define JOBS_SHOWN "5"
#define MOST_BILLING 1e12
#define MOST_HOURS 100000
#define LABEL_WIDTH 10
#define NAME_WIDTH 14

static const char *as_of;
static const char *what_if;
static const char *account;
static const char *partition;
static const char *versus;
static const char *versus_account;
static const char *versus_partition;
static const char *planned_billing;
static const char *planned_time;

/* Every query is about one association, and starts with these parameters. */
#define SUBJECT(user) user, account, partition, common_options.cluster, what_if, as_of
#define OF_SUBJECT                                                                                 \
	"user_name => $1::text, account => $2::text, partition => $3::text, cluster => $4::text, "     \
	"what_if => $5::text"
#define OF_SUBJECT_THEN OF_SUBJECT ", as_of => $6::timestamptz"

/* The jobs that count for most; "weight" is their part of the whole usage, which is $7. */
#define HEAVIEST_JOBS                                                                              \
	"SELECT *, remains / nullif($7::float8, 0) AS weight"                                          \
	" FROM @extschema@.fairshare_job_usage(" OF_SUBJECT_THEN ") WHERE remains > 0"                 \
	" ORDER BY remains DESC, start_time, job_id LIMIT " JOBS_SHOWN

enum
{
	LEVELS,
	HISTORY,
	FORECAST,
	JOBS,
	SECTION_COUNT
};

static PGresult *
query_history(const char *user)
{
	return query("SELECT * FROM @extschema@.fairshare_history(" OF_SUBJECT
				 ", since => $6::timestamptz - make_interval(days => $7::int), until => $6)",
				 PARAMS(SUBJECT(user), CppAsString2(PAST_DAYS)));
}

static PGresult *
query_forecast(const char *user)
{
	return query("SELECT * FROM @extschema@.fairshare_forecast(" OF_SUBJECT_THEN
				 ", horizon => make_interval(days => $7::int), planned_billing => $8::float8,"
				 " planned_time => make_interval(secs => $9::float8 * 3600))",
				 PARAMS(SUBJECT(user), CppAsString2(DAYS_AHEAD), planned_billing, planned_time));
}

static PGresult *
query_jobs(const char *user, const char *usage)
{
	if (common_options.json)
		return query(HEAVIEST_JOBS, PARAMS(SUBJECT(user), usage));
	return query("SELECT coalesce(job_id, kind) AS \"Job\", partition AS \"Partition\","
				 " to_char(start_time, 'YYYY-MM-DD HH24:MI') AS \"Started\","
				 " round((rate * usage_factor)::numeric, 1) AS \"Rate\","
				 " round(charged::numeric / 3600, 1) AS \"Charged\","
				 " round(remains::numeric / 3600, 1) AS \"Remains\","
				 " round(100 * weight::numeric, 1) AS \"% of usage\""
				 " FROM (" HEAVIEST_JOBS ") j ORDER BY remains DESC, start_time, job_id",
				 PARAMS(SUBJECT(user), usage));
}

static void
print_title(const char *title)
{
	printf("\n");
	set_style(STYLE_BOLD);
	print_text(title);
	set_style(STYLE_PLAIN);
	printf("\n");
}

static void
print_levels(const PGresult *levels)
{
	int last = PQntuples(levels) - 1;
	char *summary =
		psprintf("%s in %s%s%s has factor %.6f and rank %s of %s at %s%s%s",
				 field(levels, last, "user_name"), account, partition[0] ? ", partition " : "",
				 partition, field_number(levels, last, "fairshare"), field(levels, last, "rank"),
				 field(levels, last, "user_count"), as_of, what_if ? ", what if " : "",
				 what_if ? what_if : "");

	print_wrapped(0, summary);
	print_title("Why");
	for (int row = 0; row <= last; row++)
	{
		char *name =
			fit_to_width(field(levels, row, row == last ? "user_name" : "account"), NAME_WIDTH - 3);
		char *label = psprintf("  %s", name);

		print_hanging(label, NAME_WIDTH, field(levels, row, "explanation"));
		pg_free(label);
		pg_free(name);
	}
	pg_free(summary);
}

static double
highest(const PGresult *points, const char *column)
{
	double result = 0;

	for (int row = 0; row < PQntuples(points); row++)
		result = fmax(result, field_number(points, row, column));
	return result;
}

/* A day to a column. A history that began late is set to the right, against the present. */
static void
print_sparkline(const char *label, PGresult *const *sections, const char *column, double top)
{
	printf("  %-*s%*s", LABEL_WIDTH, label, Max(PAST_DAYS + 1 - PQntuples(sections[HISTORY]), 0),
		   "");
	for (int section = HISTORY; section <= FORECAST; section++)
	{
		if (section == FORECAST)
		{
			putchar('|');
			set_style(STYLE_DIM);
		}
		for (int row = section == FORECAST; row < PQntuples(sections[section]); row++)
			print_spark(top > 0 ? field_number(sections[section], row, column) / top : 0);
	}
	set_style(STYLE_PLAIN);
	printf("\n");
}

static void
print_point(const char *label, const PGresult *points, int row)
{
	if (row >= 0 && row < PQntuples(points))
		printf("  %-14sfactor %.6f, rank %s\n", label, field_number(points, row, "fairshare"),
			   field(points, row, "rank"));
}

/* The day from which the rank stays better than it is now. */
static void
print_recovery(const PGresult *forecast)
{
	double present = field_number(forecast, 0, "rank");
	int row = PQntuples(forecast);

	while (field_number(forecast, row - 1, "rank") < present)
		row--;
	if (row < PQntuples(forecast))
		printf("  Your rank is better from %.10s on.\n", field(forecast, row, "at"));
	else if (present > 1)
		printf("  Your rank is no better in %d days.\n", DAYS_AHEAD);
}

static void
print_course(PGresult *const *sections)
{
	const PGresult *history = sections[HISTORY];
	const PGresult *forecast = sections[FORECAST];

	print_title("The last weeks, and the forecast");
	print_sparkline("Factor", sections, "fairshare", 1);
	print_sparkline("Usage", sections, "raw_usage",
					fmax(highest(history, "raw_usage"), highest(forecast, "raw_usage")));
	printf("  %*s%-*snow%*s\n\n", LABEL_WIDTH, "", PAST_DAYS, "-" CppAsString2(PAST_DAYS) " days",
		   DAYS_AHEAD - 1, "+" CppAsString2(DAYS_AHEAD) " days");

	print_point("A week ago", history, PQntuples(history) - 1 - 7);
	print_point("Tomorrow", forecast, 1);
	print_point("In a week", forecast, 7);
	print_point("In " CppAsString2(DAYS_AHEAD) " days", forecast, DAYS_AHEAD);
	print_recovery(forecast);
	print_wrapped(2, field(forecast, PQntuples(forecast) - 1, "assumption"));
}

static void
print_jobs(const PGresult *jobs)
{
	print_title("The jobs that weigh most, in billing-hours");
	if (PQntuples(jobs) > 0)
		print_table(jobs, 2);
	else
		printf("  None: you have no usage.\n");
}

static ExitStatus
run_explain(int operand_count, char **operands)
{
	static const char *const names[] = {"explanation", "history", "forecast", "jobs"};
	const char *user = operand_count > 0 ? operands[0] : get_user_name_or_exit("fairshare");
	PGresult *sections[SECTION_COUNT] = {NULL};
	int last;

	if ((planned_billing == NULL) != (planned_time == NULL))
		fail("a planned job needs both --planned-billing and --planned-hours");
	check_number("--planned-billing", planned_billing, MOST_BILLING, false);
	check_number("--planned-hours", planned_time, MOST_HOURS, false);
	as_of = moment_in_view(as_of, common_options.cluster);
	/* All parts tell of the same jobs, even while a load commits. */
	execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", NO_PARAMS);
	sections[LEVELS] = query("SELECT * FROM @extschema@.fairshare_explain(" OF_SUBJECT_THEN
							 ", versus => $7::text, versus_account => $8::text,"
							 " versus_partition => $9::text)",
							 PARAMS(SUBJECT(user), versus, versus_account, versus_partition));

	/* As a filter, only an empty partition leaves out the user's other associations. */
	last = PQntuples(sections[LEVELS]) - 1;
	account = field(sections[LEVELS], last, "account");
	partition = field(sections[LEVELS], last, "partition");
	if (partition == NULL)
		partition = "";

	if (common_options.csv)
		print_csv(sections[LEVELS]);
	else
	{
		/* The what-if's warnings have been given once. */
		execute("SET LOCAL client_min_messages = error", NO_PARAMS);
		sections[FORECAST] = query_forecast(user);
		sections[HISTORY] = query_history(user);
		sections[JOBS] = query_jobs(user, field(sections[LEVELS], last, "raw_usage"));
		if (common_options.json)
			print_json_sections(SECTION_COUNT, names, sections);
		else
		{
			print_levels(sections[LEVELS]);
			print_course(sections);
			print_jobs(sections[JOBS]);
		}
	}

	execute("COMMIT", NO_PARAMS);
	for (int section = 0; section < SECTION_COUNT; section++)
		PQclear(sections[section]);
	return EXIT_OK;
}

static const Option options[] = {
	{"account", "NAME", "the account, where the user has several", &account},
	{"partition", "NAME", "the partition, where the user has an association for each", &partition},
	{"versus", "USER", "name the level that separates the two users", &versus},
	{"versus-account", "NAME", "that user's account", &versus_account},
	{"versus-partition", "NAME", "that user's partition", &versus_partition},
	{"planned-billing", "N", "forecast with a job of so many billing units", &planned_billing},
	{"planned-hours", "HOURS", "how long that job runs", &planned_time},
	{"as-of", "TIME", "as things stood then (default: now)", &as_of},
	{"what-if", "CHANGE", "under this change, in slurm.conf syntax", &what_if},
	{NULL},
};

const Command explain_command = {
	.name = "explain",
	.operands = "[USER]",
	.max_operands = 1,
	.summary = "say why a user's factor is what it is, and when it recovers",
	.description = "Explains a user's fair-share factor level by level, charts the last weeks and "
				   "the forecast, and lists the jobs that weigh most. USER defaults to your login "
				   "name. --json gives all four parts, and --csv the explanation.",
	.example = "fairshare explain\n"
			   "fairshare explain ana --versus cy\n"
			   "fairshare explain --planned-billing 64 --planned-hours 48",
	.options = options,
	.has_formats = true,
	.run = run_explain,
};
