/*
 * health.c
 *		fairshare health: fairshare.health, for Nagios and for Prometheus.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/table.h"
#include "cli/terminal.h"

static bool for_prometheus;

/* "status" is the exit status that the finding calls for. */
static const char findings_query[] =
	"SELECT *, CASE severity WHEN 'error' THEN 2 WHEN 'warning' THEN 1 ELSE 0 END AS status"
	" FROM fairshare.health WHERE $1::text IS NULL OR cluster IS NULL OR cluster = $1"
	" ORDER BY status DESC, topic <> 'stale data', cluster, topic";

/* From the stored standing, which answers even where an attached table is broken. */
static const char ages_query[] =
	"SELECT k.name AS cluster,"
	" round(extract(epoch FROM now() - greatest(c.data_through, s.data_through))) AS data_age,"
	" round(extract(epoch FROM now() - s.as_of)) AS standing_age"
	" FROM fairshare.known_cluster k LEFT JOIN fairshare.cluster c USING (name)"
	" LEFT JOIN fairshare.stored_standing s"
	"  ON s.association_key = fairshare.association_key(k.name, 'root')"
	" WHERE k.name = coalesce($1::text, k.name) ORDER BY 1";

/* Nagios reads what follows a "|" as performance data. */
static void
print_for_nagios(const char *text)
{
	char *clean = printable(text);

	for (char *bar = clean; (bar = strchr(bar, '|')) != NULL;)
		*bar = '/';
	printf("%s", clean);
	pg_free(clean);
}

static void
print_finding(const PGresult *findings, int row)
{
	if (field(findings, row, "cluster"))
	{
		print_for_nagios(field(findings, row, "cluster"));
		printf(": ");
	}
	print_for_nagios(field(findings, row, "message"));
}

static int
count_with_status(const PGresult *findings, ExitStatus status)
{
	int count = 0;

	for (int row = 0; row < PQntuples(findings); row++)
		count += field_number(findings, row, "status") == status;
	return count;
}

static void
print_plugin_output(const PGresult *findings, ExitStatus status)
{
	static const char *const states[] = {"OK", "WARNING", "CRITICAL"};

	printf("FAIRSHARE %s - ", states[status]);
	if (status == EXIT_OK)
		printf("nothing is broken or stale");
	else
		print_finding(findings, 0);
	printf(" | errors=%d warnings=%d\n", count_with_status(findings, EXIT_FAILED),
		   count_with_status(findings, EXIT_PROBLEMS));

	for (int row = 0; row < PQntuples(findings); row++)
	{
		printf("%s: ", field(findings, row, "severity"));
		print_finding(findings, row);
		if (field(findings, row, "hint"))
		{
			putchar(' ');
			print_for_nagios(field(findings, row, "hint"));
		}
		putchar('\n');
	}
}

static void
print_label(const char *before, const PGresult *rows, int row, const char *column)
{
	char *value = printable(field(rows, row, column) ? field(rows, row, column) : "");

	printf("%s%s=\"", before, column);
	for (const char *c = value; *c; c++)
		printf("%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
	putchar('"');
	pg_free(value);
}

static void
begin_gauge(const char *name, const char *help)
{
	printf("# HELP fairshare_%s %s\n# TYPE fairshare_%s gauge\n", name, help, name);
}

static void
print_ages(const PGresult *ages, const char *column, const char *name, const char *help)
{
	begin_gauge(name, help);
	for (int row = 0; row < PQntuples(ages); row++)
		if (field(ages, row, column))
		{
			printf("fairshare_%s", name);
			print_label("{", ages, row, "cluster");
			printf("} %s\n", field(ages, row, column));
		}
}

static bool
have_same_labels(const PGresult *findings, int a, int b)
{
	static const char *const labels[] = {"cluster", "severity", "topic"};

	for (size_t i = 0; i < lengthof(labels); i++)
	{
		int column = PQfnumber(findings, labels[i]);

		if (strcmp(PQgetvalue(findings, a, column), PQgetvalue(findings, b, column)) != 0)
			return false;
	}
	return true;
}

static void
print_metrics(const PGresult *findings, const PGresult *ages, ExitStatus status)
{
	begin_gauge("health_status", "0 is ok, 1 a warning and 2 an error.");
	printf("fairshare_health_status %d\n", (int) status);

	/* A series may stand only once, and a topic can have several findings. */
	begin_gauge("health_findings", "The rows of fairshare.health.");
	for (int row = 0, count = 1; row < PQntuples(findings); row++, count++)
		if (row + 1 == PQntuples(findings) || !have_same_labels(findings, row, row + 1))
		{
			print_label("fairshare_health_findings{", findings, row, "cluster");
			print_label(",", findings, row, "severity");
			print_label(",", findings, row, "topic");
			printf("} %d\n", count);
			count = 0;
		}

	print_ages(ages, "data_age", "data_age_seconds", "How long ago the known jobs end.");
	print_ages(ages, "standing_age", "standing_age_seconds", "The age of fairshare.standing.");
}

static ExitStatus
run_health(int operand_count, char **operands)
{
	PGresult *ages;
	PGresult *findings;
	ExitStatus status;

	if (for_prometheus && !is_for_people())
		fail("--prometheus cannot be used with --csv or --json");
	/* A misspelt name must not pass for a healthy cluster. */
	if (common_options.cluster)
		execute("SELECT fairshare.only_cluster($1)", PARAMS(common_options.cluster));
	findings = try_query(findings_query, PARAMS(common_options.cluster));
	if (failed_with(findings, SQLSTATE_INSUFFICIENT_PRIVILEGE))
		fail("health is for administrators, and needs \"read\" access");
	exit_if_failed(findings);
	ages = query(ages_query, PARAMS(common_options.cluster));
	status = PQntuples(findings) > 0 ? (ExitStatus) field_number(findings, 0, "status") : EXIT_OK;

	if (for_prometheus)
		print_metrics(findings, ages, status);
	else if (!print_in_format(findings))
		print_plugin_output(findings, status);
	PQclear(findings);
	PQclear(ages);
	return status;
}

static const Option options[] = {
	{"prometheus", NULL, "print metrics in Prometheus's text format", .flag = &for_prometheus},
	{NULL},
};

const Command health_command = {
	.name = "health",
	.summary = "say what is broken or stale, for Nagios or Prometheus",
	.description =
		"Prints fairshare.health as a Nagios plugin does: one line with the worst finding, "
		"and then all of them.\n\n"
		"The exit status is 0 if all is well, 1 for a warning such as a feed that has "
		"stopped, and 2 for an error or a database that does not answer.",
	.example = "fairshare health\n"
			   "fairshare health --prometheus > fairshare.prom",
	.options = options,
	.has_formats = true,
	.run = run_health,
};
