/*
 * explain.c
 *		fairshare explain: why a user stands where they do, how they got there, and what comes next.
 */
#include "postgres_fe.h"

#include "cli/explain.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/unranked.h"

#define JOBS_SHOWN "5"
#define NAME_WIDTH 14

static Inquiry inquiry;
static PlannedJob planned;
static const char *versus;
static const char *versus_account;
static const char *versus_partition;
static const char *since;
static bool wants_forecast;

/* The jobs that count for most; "weight" is their part of the whole usage, which is $7. */
/* A job of which less than a billing-second remains weighs nothing, whatever its part of the usage.
 */
#define HEAVIEST_JOBS                                                                              \
	"SELECT *, remains / nullif($7::float8, 0) AS weight"                                          \
	" FROM @extschema@.fairshare_job_usage(" OF_ASSOCIATION_THEN ") WHERE remains >= 1"            \
	" ORDER BY remains DESC, start_time, job_id LIMIT " JOBS_SHOWN

enum
{
	LEVELS,
	HISTORY,
	FORECAST,
	JOBS,
	LIMITS,
	ASSOCIATIONS,
	CHANGE,
	SECTION_COUNT
};

static PGresult *
try_levels(void)
{
	return try_query(
		"SELECT * FROM @extschema@.fairshare_explain(" OF_ASSOCIATION_THEN
		", versus => $7::text, versus_account => $8::text, versus_partition => $9::text)",
		PARAMS(INQUIRY_PARAMS(&inquiry), versus, versus_account, versus_partition));
}

/* As a filter, only an empty partition leaves out the user's other associations. */
static void
narrow_inquiry(const PGresult *rows, int row)
{
	const char *partition = field(rows, row, "partition");

	inquiry.account = field(rows, row, "account");
	inquiry.partition = partition ? partition : "";
}

/* Of a user with several associations, the best is explained. */
static void
query_levels(PGresult **sections)
{
	execute("SAVEPOINT one_association", NO_PARAMS);
	sections[LEVELS] = try_levels();
	if (failed_with(sections[LEVELS], SQLSTATE_AMBIGUOUS_PARAMETER))
	{
		PGresult *associations;

		execute("ROLLBACK TO one_association", NO_PARAMS);
		give_no_more_warnings();
		associations = query_associations(&inquiry);
		if (PQntuples(associations) > 1)
		{
			sections[ASSOCIATIONS] = associations;
			narrow_inquiry(associations, 0);
			PQclear(sections[LEVELS]);
			sections[LEVELS] = try_levels();
		}
	}
	if (failed_with(sections[LEVELS], SQLSTATE_UNDEFINED_OBJECT))
	{
		execute("ROLLBACK TO one_association", NO_PARAMS);
		if (print_unranked_sshare(inquiry.user))
			exit(EXIT_FAILED);
	}
	exit_if_failed(sections[LEVELS]);
	narrow_inquiry(sections[LEVELS], PQntuples(sections[LEVELS]) - 1);
}

static PGresult *
query_jobs(const char *usage)
{
	if (common_options.json)
		return query(HEAVIEST_JOBS, PARAMS(INQUIRY_PARAMS(&inquiry), usage));
	return query("SELECT coalesce(job_id, kind) AS \"Job\", partition AS \"Partition\","
				 " to_char(start_time, 'YYYY-MM-DD HH24:MI') AS \"Started\","
				 " round((rate * usage_factor)::numeric, 1) AS \"Rate\","
				 " round(charged::numeric / 3600, 1) AS \"Charged\","
				 " round(remains::numeric / 3600, 1) AS \"Remains\","
				 " round(100 * weight::numeric, 1) AS \"% of usage\""
				 " FROM (" HEAVIEST_JOBS ") j ORDER BY remains DESC, start_time, job_id",
				 PARAMS(INQUIRY_PARAMS(&inquiry), usage));
}

static void
print_headline(const PGresult *levels)
{
	int last = PQntuples(levels) - 1;

	print_sentence(0, "%s in %s%s%s has rank %s of %s and factor %.6f at %s%s%s", inquiry.user,
				   inquiry.account, inquiry.partition[0] ? ", partition " : "", inquiry.partition,
				   field(levels, last, "rank"), field(levels, last, "user_count"),
				   field_number(levels, last, "fairshare"), inquiry.as_of,
				   inquiry.what_if ? ", what if " : "", inquiry.what_if ? inquiry.what_if : "");
	print_age_of_data(field(levels, last, "cluster"), inquiry.as_of);
}

static void
print_levels(const PGresult *levels)
{
	int last = PQntuples(levels) - 1;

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

static void
print_report(const Inquiry *asked, PGresult *const *sections)
{
	print_tight_limits(sections[LIMITS]);
	if (sections[ASSOCIATIONS])
		print_associations(asked, sections[ASSOCIATIONS]);
	print_headline(sections[LEVELS]);
	if (sections[CHANGE])
		print_change(sections[CHANGE]);
	print_levels(sections[LEVELS]);
	print_history(sections[HISTORY]);
	print_jobs(sections[JOBS]);
	if (wants_forecast)
		print_forecast_in_full(sections[FORECAST]);
	printf("\n");
	if (planned.hours)
	{
		PGresult *without = query_forecast(&inquiry, NULL);

		print_forecast(without, NULL);
		PQclear(without);
	}
	print_forecast(sections[FORECAST], planned.hours ? &planned : NULL);
}

static ExitStatus
run_explain(int operand_count, char **operands)
{
	static const char *const names[] = {"explanation", "history",	   "forecast", "jobs",
										"limits",	   "associations", "change"};
	PGresult *sections[SECTION_COUNT] = {NULL};
	Inquiry asked;

	check_planned_job(&planned);
	if (since && inquiry.what_if)
		fail("--since explains what really happened, so it cannot be used with --what-if");
	inquiry.user = subject_user(operand_count > 0 ? operands[0] : NULL);
	inquiry.as_of = moment_in_view(inquiry.as_of, common_options.cluster);
	if (since)
		since = parse_moment("--since", since, NULL, common_options.cluster);
	asked = inquiry;
	begin_reading();
	query_levels(sections);

	if (since)
		sections[CHANGE] = query_change(&inquiry, since);

	if (common_options.csv)
		print_csv(sections[since ? CHANGE : LEVELS]);
	else
	{
		give_no_more_warnings();
		price_planned_job(&inquiry, &planned);
		sections[FORECAST] = query_forecast(&inquiry, &planned);
		sections[HISTORY] = query_history(&inquiry);
		sections[JOBS] =
			query_jobs(field(sections[LEVELS], PQntuples(sections[LEVELS]) - 1, "raw_usage"));
		sections[LIMITS] = query_tight_limits(&asked);
		if (common_options.json)
			print_json_sections(SECTION_COUNT, names, sections);
		else
			print_report(&asked, sections);
	}

	execute("COMMIT", NO_PARAMS);
	for (int section = 0; section < SECTION_COUNT; section++)
		PQclear(sections[section]);
	return EXIT_OK;
}

static const Option options[] = {
	{"account", "NAME", "the account (default: the best of the user's)", &inquiry.account},
	{"partition", "NAME", "the partition, where the user has an association for each",
	 &inquiry.partition},
	{"versus", "USER", "name the level that separates the two users", &versus},
	{"versus-account", "NAME", "that user's account", &versus_account},
	{"versus-partition", "NAME", "that user's partition", &versus_partition},
	{"since", "TIME", "say why the rank has changed since then", &since},
	{"forecast", NULL, "show the forecast week by week", .flag = &wants_forecast},
	{"planned-hours", "HOURS", "say what a job of this length does to the rank", &planned.hours},
	{"planned-cpus", "N", "that job's CPUs (default: 1)", &planned.cpus},
	{"planned-mem", "SIZE", "its memory, such as 64G", &planned.memory},
	{"planned-gpus", "N", "its GPUs", &planned.gpus},
	{"planned-partition", "P", "its partition (default: that of your last such job)",
	 &planned.partition},
	{"planned-billing", "N", "its billing units, in place of those four", &planned.billing},
	{"as-of", "TIME", "as things stood then (default: now)", &inquiry.as_of},
	{"what-if", "CHANGE", "under this change, in slurm.conf syntax", &inquiry.what_if},
	{NULL},
};

const Command explain_command = {
	.name = "explain",
	.operands = "[USER]",
	.max_operands = 1,
	.summary = "say why your rank is what it is, and which account is best",
	.description =
		"Explains a user's fair-share rank level by level. It first names any limit that "
		"is nearly used up, and compares the accounts of a user who has several. Then come "
		"the last weeks, the jobs that weigh most and a forecast. USER defaults to you. "
		"--json gives every part, and --csv the explanation.",
	.example = "fairshare explain\n"
			   "fairshare explain --since 2026-10-01\n"
			   "fairshare explain ana --versus cy\n"
			   "fairshare explain --planned-cpus 32 --planned-gpus 2 --planned-hours 48",
	.options = options,
	.has_formats = true,
	.run = run_explain,
};
