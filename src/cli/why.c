/*
 * why.c
 *		fairshare why: what holds a pending job, and until when.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"

/* More jobs than this get a line each. */
#define JOBS_IN_FULL 3

static const char *as_of;
static const char *what_if;
static const char *versus;
static const char *user_name;

#define MOMENT common_options.cluster, what_if, as_of
#define AT_MOMENT "cluster => $1::text, what_if => $2::text, as_of => $3::timestamptz"

static void
print_heading(const PGresult *jobs, int row)
{
	const char *user = field(jobs, row, "user_name");
	const char *account = field(jobs, row, "account");
	const char *reason = field(jobs, row, "reason");

	set_style(STYLE_BOLD);
	print_sentence(0, "Job %s%s%s%s%s%s%s", field(jobs, row, "job_id"), user ? " of " : "",
				   user ? user : "", account ? " in " : "", account ? account : "",
				   reason ? " waits: " : "", reason ? reason : "");
	set_style(STYLE_PLAIN);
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

/* For the columns of fairshare_priority(), in the order of their lines. */
#define TERM_LABELS                                                                                        \
	"unnest('{age,assoc,fairshare,job_size,partition_factor,qos,tres,site,nice,priority}'::text[],"        \
	" '{Age,Association,Fair-share,Job size,Partition,QOS,TRES,Site,Nice (subtracted),Priority}'::text[])" \
	" WITH ORDINALITY t(term, label, line)"

/* A job's terms fit the line only if they run down the page. */
static PGresult *
query_terms(const PGresult *answer)
{
	return query(
		"SELECT label AS \"Term\", round(points) AS \"Points\""
		" FROM (SELECT * FROM @extschema@.fairshare_priority(" AT_MOMENT ") WHERE job_id = $4::text"
		"  AND partition IS NOT DISTINCT FROM $5::text ORDER BY position LIMIT 1) p, " TERM_LABELS
		", CAST(to_jsonb(p) ->> term AS numeric) points WHERE points <> 0 ORDER BY line",
		PARAMS(MOMENT, field(answer, 0, "job_id"), field(answer, 0, "partition")));
}

static PGresult *
query_versus(const PGresult *answer)
{
	return query("SELECT label AS \"Term\", round(points::numeric) AS \"This job\","
				 " round(versus_points::numeric) AS \"The other\", round(lead::numeric) AS \"Lead\""
				 " FROM @extschema@.fairshare_versus(" AT_MOMENT
				 ", job_id => $4::text, versus_job => $5::text)"
				 " JOIN " TERM_LABELS " USING (term) ORDER BY line",
				 PARAMS(MOMENT, field(answer, 0, "job_id"), versus));
}

/* The day is left out if it is that of "other". */
static char *
clock_text(const char *time, const char *other)
{
	int day_length = (int) strlen("2026-01-01");

	if (strncmp(time, other, day_length) == 0)
		return psprintf("%.5s", time + day_length + 1);
	return psprintf("%.16s", time);
}

static void
print_start(const PGresult *jobs, int row)
{
	const char *expected = field(jobs, row, "expected_start");
	const char *latest = field(jobs, row, "latest");
	const char *slurm = field(jobs, row, "slurm_start");

	if (expected == NULL && slurm == NULL)
		return;
	if (expected && latest)
		print_sentence(2, "Likely to start about %s, between %s and %s.",
					   clock_text(expected, as_of), clock_text(field(jobs, row, "earliest"), as_of),
					   clock_text(latest, as_of));
	else if (expected)
		print_sentence(2, "Likely to start about %s, but it may be weeks later.",
					   clock_text(expected, as_of));
	if (slurm)
		print_sentence(2, "Slurm expects %s, if all jobs run to their time limits.",
					   clock_text(slurm, as_of));
}

static void
print_job(const PGresult *jobs, int row)
{
	print_heading(jobs, row);
	print_start(jobs, row);
	print_wrapped(2, field(jobs, row, "explanation"));
}

static void
print_one_job(const PGresult *job)
{
	print_job(job, 0);
	give_no_more_warnings();
	if (versus)
		print_section("Their priorities", query_versus(job));
	else if (field(job, 0, "priority"))
		print_section("Its priority", query_terms(job));
}

static void
print_job_list(const PGresult *jobs)
{
	static const TableColumn columns[] = {
		{"Job"}, {"Likely start"}, {"Partition"}, {"Waits for"}, {"Jobs ahead", .is_number = true}};
	PGresult *table = table_create(columns, lengthof(columns));

	for (int row = 0; row < PQntuples(jobs); row++)
	{
		const char *expected = field(jobs, row, "expected_start");

		TABLE_ADD_ROW(table, field(jobs, row, "job_id"),
					  expected ? clock_text(expected, as_of) : "unknown",
					  field(jobs, row, "partition"), field(jobs, row, "reason"),
					  field(jobs, row, "jobs_ahead"));
	}
	print_table(table, 0);
	printf("\n\"fairshare why JOB\" explains one of them.\n");
	PQclear(table);
}

static void
print_jobs_of_user(const PGresult *jobs)
{
	if (PQntuples(jobs) == 0)
		print_sentence(0, "%s has no pending job in the loaded queue.", user_name);
	else if (PQntuples(jobs) > JOBS_IN_FULL)
		print_job_list(jobs);
	else
		for (int row = 0; row < PQntuples(jobs); row++)
		{
			printf("%s", row > 0 ? "\n" : "");
			print_job(jobs, row);
		}
}

/* A job of the squeue that accounting has since seen start is not among the estimates. */
#define JOBS_WITH(starts, is_pending)                                                                          \
	"SELECT w.*, s.expected_start, s.earliest, s.latest, s.slurm_start"                                        \
	" FROM (SELECT p, row_number() OVER () AS line FROM @extschema@.fairshare_why_pending(" AT_MOMENT          \
	", job_id => $4::text, versus_job => $5::text) p) l CROSS JOIN LATERAL (SELECT (p).*) w LEFT JOIN " starts \
	" s USING (job_id)"                                                                                        \
	" WHERE $6::text IS NULL OR w.user_name = $6 AND " is_pending " ORDER BY line"

/* Where the queue cannot be replayed, the reason is still worth having. */
static PGresult *
query_jobs(const char *job)
{
	PGresult *jobs;
	PGresult *without_starts;

	execute("SAVEPOINT with_starts", NO_PARAMS);
	jobs = try_query(JOBS_WITH("@extschema@.fairshare_start(" AT_MOMENT ", job_id => $4)",
							   "s.job_id IS NOT NULL"),
					 PARAMS(MOMENT, job, versus, user_name));
	if (!query_failed(jobs))
		return jobs;
	execute("ROLLBACK TO with_starts", NO_PARAMS);
	without_starts = query(JOBS_WITH("(SELECT (NULL::fairshare.start_estimate).*)", "true"),
						   PARAMS(MOMENT, job, versus, user_name));
	report_warning("no start can be estimated: %s",
				   PQresultErrorField(jobs, PG_DIAG_MESSAGE_PRIMARY));
	PQclear(jobs);
	return without_starts;
}

static ExitStatus
run_why(int operand_count, char **operands)
{
	const char *job = operand_count > 0 ? operands[0] : NULL;
	PGresult *jobs;

	if (job && user_name)
		fail("give either a job or --user");
	if (job == NULL && versus)
		fail("--versus needs a job to compare with");
	if (job == NULL)
		user_name = subject_user(user_name);
	as_of = moment_in_view(as_of, common_options.cluster);
	begin_reading();
	jobs = query_jobs(job);
	if (!print_in_format(jobs))
	{
		if (job)
			print_one_job(jobs);
		else
			print_jobs_of_user(jobs);
		if (PQntuples(jobs) > 0 && field(jobs, 0, "known_at"))
			print_sentence(0, "\nThe loaded data ends at %s.", field(jobs, 0, "known_at"));
	}
	execute("COMMIT", NO_PARAMS);
	PQclear(jobs);
	return EXIT_OK;
}

static const Option options[] = {
	{"versus", "JOB", "compare the two jobs' priorities term by term", &versus},
	{"user", "NAME", "all pending jobs of this user (default: yours)", &user_name},
	{"as-of", "TIME", "as things stood then (default: now)", &as_of},
	{"what-if", "CHANGE", "under this change, in slurm.conf syntax", &what_if},
	{NULL},
};

const Command why_command = {
	.name = "why",
	.operands = "[JOB]",
	.max_operands = 1,
	.summary = "say when your pending jobs are likely to start, and what holds them",
	.description =
		"Says when a job is likely to start, and why it waits: the limit that holds it and "
		"when that lets go, or the jobs ahead of it and what puts them there. Without JOB "
		"it does so for all of your pending jobs.",
	.example = "fairshare why\n"
			   "fairshare why 4711 --versus 4690\n"
			   "fairshare why 4711 --what-if 'Account=bio GrpTRES=gres/gpu=16'",
	.options = options,
	.has_formats = true,
	.run = run_why,
};
