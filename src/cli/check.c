/*
 * check.c
 *		fairshare check: the database's health, and our result against the latest sshare.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define EXAMPLES_PER_CAUSE 5
#define HEALTH_INDENT 11

#define NAME_WIDTH 30
#define USAGE_WIDTH 13
#define FACTOR_WIDTH 8

/* Causes come before their consequences, and large differences before small. */
static const char comparison_query[] =
	"SELECT cluster, as_of, account, user_name, partition, raw_usage, reported_raw_usage,"
	"  fairshare, reported_fairshare, agrees, cause, explanation"
	" FROM fairshare.audit_reconcile WHERE $1::text IS NULL OR cluster = $1"
	" ORDER BY cluster, agrees, cause IN ('rows below', 'other rows'), cause,"
	"  CASE WHEN cause IS NOT NULL THEN abs(usage_difference) END DESC, line";

static const char health_query[] =
	"SELECT cluster, severity, topic, message, hint FROM fairshare.health"
	" WHERE $1::text IS NULL OR cluster = $1 OR cluster IS NULL"
	" ORDER BY cluster, array_position('{error,warning}', severity::text), topic";

/* The end of the rows, from "first" to "limit", that have the same value in a column. */
static int
end_of_group(const PGresult *result, int first, int limit, const char *column)
{
	int number = PQfnumber(result, column);
	int end = first;

	while (end < limit &&
		   strcmp(PQgetvalue(result, end, number), PQgetvalue(result, first, number)) == 0)
		end++;
	return end;
}

static int
count_differences(const PGresult *rows, int first, int end)
{
	int count = 0;

	for (int row = first; row < end; row++)
		count += !field_is_true(rows, row, "agrees");
	return count;
}

static void
print_number(const PGresult *rows, int row, const char *column, int width, int decimals)
{
	if (field(rows, row, column))
		printf(" %*.*f", width, decimals, field_number(rows, row, column));
	else
		printf(" %*s", width, "-");
}

static void
print_example(const PGresult *rows, int row)
{
	const char *user = field(rows, row, "user_name");
	const char *partition = field(rows, row, "partition");
	char *name =
		psprintf("%s%s%s%s%s", user ? user : "", user ? " in " : "", field(rows, row, "account"),
				 partition ? " on " : "", partition ? partition : "");

	printf("  ");
	print_fitted(name, NAME_WIDTH);
	print_number(rows, row, "raw_usage", USAGE_WIDTH, 0);
	print_number(rows, row, "reported_raw_usage", USAGE_WIDTH, 0);
	print_number(rows, row, "fairshare", FACTOR_WIDTH, 6);
	print_number(rows, row, "reported_fairshare", FACTOR_WIDTH, 6);
	printf("\n");
	pg_free(name);
}

static void
print_cause(const PGresult *rows, int first, int end)
{
	const char *cause = field(rows, first, "cause");
	bool is_harmless = field_is_true(rows, first, "agrees");
	bool is_consequence = strcmp(cause, "rows below") == 0 || strcmp(cause, "other rows") == 0;

	printf("\n");
	set_style(STYLE_BOLD);
	printf("%s: %s (%d)",
		   is_harmless		? "Tolerated"
		   : is_consequence ? "Follows from"
							: "Likely cause",
		   cause, end - first);
	set_style(STYLE_PLAIN);
	printf("\n");
	print_wrapped(2, field(rows, first, "explanation"));
	if (is_harmless || is_consequence)
		return;

	printf("  %*s %*s %*s %*s %*s\n", NAME_WIDTH, "", USAGE_WIDTH, "usage", USAGE_WIDTH, "sshare's",
		   FACTOR_WIDTH, "factor", FACTOR_WIDTH, "sshare's");
	for (int row = first; row < Min(end, first + EXAMPLES_PER_CAUSE); row++)
		print_example(rows, row);
	if (end - first > EXAMPLES_PER_CAUSE)
		printf("  and %d more; --csv lists all\n", end - first - EXAMPLES_PER_CAUSE);
}

static void
print_cluster(const PGresult *rows, int first, int end)
{
	int differences = count_differences(rows, first, end);
	char *verdict = differences == 0
						? psprintf("all %d associations agree with", end - first)
						: psprintf("%d of %d associations differ from", differences, end - first);
	char *headline = psprintf("%s: %s the sshare of %s", field(rows, first, "cluster"), verdict,
							  field(rows, first, "as_of"));

	set_style(differences == 0 ? STYLE_GOOD : STYLE_BAD);
	print_wrapped(0, headline);
	set_style(STYLE_PLAIN);
	pg_free(verdict);
	pg_free(headline);

	for (int row = first, next; row < end && field(rows, row, "cause"); row = next)
	{
		next = end_of_group(rows, row, end, "cause");
		print_cause(rows, row, next);
	}
	printf("\n");
}

static void
print_comparison(const PGresult *rows)
{
	for (int row = 0, next; row < PQntuples(rows); row = next)
	{
		next = end_of_group(rows, row, PQntuples(rows), "cluster");
		print_cluster(rows, row, next);
	}
	if (PQntuples(rows) > 0)
		print_wrapped(0, "Tolerance: usage 0.5%; factors to the printed digit under Fair Tree, "
						 "else 0.005.");
}

static void
print_health(const PGresult *health)
{
	if (PQntuples(health) > 0)
		printf("Health:\n");
	for (int row = 0; row < PQntuples(health); row++)
	{
		const char *cluster = field(health, row, "cluster");
		const char *hint = field(health, row, "hint");
		char *label = psprintf("  %s", field(health, row, "severity"));
		char *text = psprintf("%s%s%s%s%s", cluster ? cluster : "", cluster ? ": " : "",
							  field(health, row, "message"), hint ? "\n" : "", hint ? hint : "");

		print_hanging(label, HEALTH_INDENT, text);
		pg_free(label);
		pg_free(text);
	}
	if (PQntuples(health) > 0)
		printf("\n");
}

static ExitStatus
run_check(int operand_count, char **operands)
{
	PGresult *health = query(health_query, PARAMS(common_options.cluster));
	PGresult *rows;
	ExitStatus status;

	/* First, since it may say why the comparison fails. */
	if (is_for_people())
		print_health(health);
	rows = query(comparison_query, PARAMS(common_options.cluster));
	if (common_options.json)
		print_json_sections(2, (const char *[]){"health", "associations"},
							(PGresult *[]){health, rows});
	else if (common_options.csv)
		print_csv(rows);
	else
		print_comparison(rows);

	if (PQntuples(rows) == 0)
	{
		if (common_options.cluster)
			report_error("cluster \"%s\" has no sshare to compare with", common_options.cluster);
		else
			report_error("there is no sshare to compare with");
		fail_with_hint("Run \"fairshare sync\", or \"sshare -a -l -m -P | fairshare load -\".");
	}
	status = count_differences(rows, 0, PQntuples(rows)) > 0 ? EXIT_PROBLEMS : EXIT_OK;
	PQclear(rows);
	PQclear(health);
	return status;
}

const Command check_command = {
	.name = "check",
	.summary = "compare with the latest sshare, and report on health",
	.description =
		"Compares each association's usage and factor with the latest sshare that was loaded, as "
		"of the time it was taken, and names the likely cause of each difference. It also prints "
		"fairshare.health.\n\n"
		"The exit status is 0 if all agree, 1 if any differ, and 2 if there is nothing to compare.",
	.example = "fairshare sync --quiet && fairshare check",
	.has_formats = true,
	.run = run_check,
};
