/*
 * why.c
 *		fairshare why: what holds a pending job, and until when.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/moment.h"
#include "cli/table.h"
#include "cli/terminal.h"

static const char *as_of;
static const char *what_if;
static const char *versus;

#define MOMENT common_options.cluster, what_if, as_of
#define AT_MOMENT "cluster => $1::text, what_if => $2::text, as_of => $3::timestamptz"

static void
print_heading(const PGresult *answer)
{
	const char *user = field(answer, 0, "user_name");
	const char *account = field(answer, 0, "account");
	const char *reason = field(answer, 0, "reason");
	char *heading = psprintf("Job %s%s%s%s%s%s%s", field(answer, 0, "job_id"), user ? " of " : "",
							 user ? user : "", account ? " in " : "", account ? account : "",
							 reason ? " waits: " : "", reason ? reason : "");

	set_style(STYLE_BOLD);
	print_wrapped(0, heading);
	set_style(STYLE_PLAIN);
	pg_free(heading);
}

static void
print_section(const char *title, PGresult *rows)
{
	if (PQntuples(rows) > 0)
	{
		printf("\n%s\n", title);
		print_table(rows, 2);
	}
	PQclear(rows);
}

/* A job's terms fit the line only if they run down the page. */
static PGresult *
query_terms(const PGresult *answer)
{
	return query(
		"SELECT term AS \"Term\", round(points::numeric) AS \"Points\""
		" FROM (SELECT * FROM @extschema@.fairshare_priority(" AT_MOMENT ") WHERE job_id = $4::text"
		"  AND partition IS NOT DISTINCT FROM $5::text ORDER BY position LIMIT 1) p,"
		" unnest('{Age,Association,Fair-share,Job size,Partition,QOS,TRES,Site,Nice,Priority}'::text[],"
		"  ARRAY[age, assoc, fairshare, job_size, partition_factor, qos, tres, site, -nice, priority])"
		"  WITH ORDINALITY t(term, points, line)"
		" WHERE points <> 0 ORDER BY line",
		PARAMS(MOMENT, field(answer, 0, "job_id"), field(answer, 0, "partition")));
}

static void
print_answer(const PGresult *answer)
{
	const char *known_at = field(answer, 0, "known_at");

	print_heading(answer);
	print_wrapped(2, field(answer, 0, "explanation"));

	if (field(answer, 0, "priority") && versus == NULL)
	{
		/* The what-if's warnings have been given once. */
		execute("SET LOCAL client_min_messages = error", NO_PARAMS);
		print_section("Its priority", query_terms(answer));
	}
	if (known_at)
	{
		printf("\nThe loaded data ends at ");
		print_text(known_at);
		printf(".\n");
	}
}

static ExitStatus
run_why(int operand_count, char **operands)
{
	PGresult *answer;

	as_of = moment_in_view(as_of, common_options.cluster);
	/* Both parts tell of the same queue, even while a load commits. */
	execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", NO_PARAMS);
	answer = query("SELECT * FROM @extschema@.fairshare_why_pending(" AT_MOMENT
				   ", job_id => $4::text, versus_job => $5::text)",
				   PARAMS(MOMENT, operands[0], versus));
	if (!print_in_format(answer))
		print_answer(answer);
	execute("COMMIT", NO_PARAMS);
	PQclear(answer);
	return EXIT_OK;
}

static const Option options[] = {
	{"versus", "JOB", "compare the two jobs' priorities term by term", &versus},
	{"as-of", "TIME", "as things stood then (default: now)", &as_of},
	{"what-if", "CHANGE", "under this change, in slurm.conf syntax", &what_if},
	{NULL},
};

const Command why_command = {
	.name = "why",
	.operands = "JOB",
	.min_operands = 1,
	.max_operands = 1,
	.summary = "say what holds a pending job, and until when",
	.description = "Says in numbers why a job waits: the limit that holds it and when that lets "
				   "go, or the jobs ahead of it and what puts them there. Any other reason that "
				   "squeue gives is put in plain words.",
	.example = "fairshare why 4711\n"
			   "fairshare why 4711 --versus 4690\n"
			   "fairshare why 4711 --what-if 'Account=bio GrpTRES=gres/gpu=16'",
	.options = options,
	.has_formats = true,
	.run = run_why,
};
