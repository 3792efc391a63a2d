/*
 * report.c
 *		fairshare report: one HTML file for a committee, to mail or to print.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/message.h"
#include "cli/report/html.h"
#include "cli/report/report.h"
#include "cli/subject.h"

static Report report;
static SimpleStringList what_ifs;
static const char *output;

/* The file is opened only now, so that a report that fails leaves the last one as it was. */
static void
write_page(const StringInfoData *page)
{
	FILE *file = strcmp(output, "-") == 0 ? stdout : fopen(output, "w");

	if (file == NULL || fwrite(page->data, 1, page->len, file) != (size_t) page->len ||
		(file != stdout && fclose(file) != 0))
		fail("could not write \"%s\": %m", output);
}

static ExitStatus
run_report(int operand_count, char **operands)
{
	StringInfoData page;

	if (output == NULL)
		fail("name the file to write, as in -o report.html");
	report.viewer = restricted_role();
	if (report.viewer && what_ifs.head)
		fail("--what-if needs \"read\" access, and role \"%s\" has \"own\"", report.viewer);
	period_settle(&report.period);
	report_gather(&report, &what_ifs);

	initStringInfo(&page);
	html_begin(&page, psprintf("Fair-share of %s%scluster %s", report.viewer ? report.viewer : "",
							   report.viewer ? " on " : "", report.period.cluster));
	appendStringInfo(&page, "<p class=\"guide\">%s</p>\n", escaped(period_text(&report.period)));
	write_findings(&page, &report);
	write_sections(&page, &report);
	html_end(&page);
	write_page(&page);
	return EXIT_OK;
}

static const Option options[] = {
	{"output", "FILE", "the file to write; - is standard output", &output, .letter = 'o'},
	PERIOD_OPTIONS(report.period),
	{"what-if", "CHANGE", "add a section on this change; may be repeated", .values = &what_ifs},
	{NULL},
};

const Command report_command = {
	.name = "report",
	.summary = "write a report on shares, usage and waits, to mail or print",
	.description =
		"Writes one HTML file, with no script and nothing to fetch: findings, share against "
		"delivery, usage, waits, each what-if, the policy's weak points, and how far the "
		"data can be trusted. A role with \"own\" access gets its own part.",
	.example = "fairshare report -o report.html\n"
			   "fairshare report --since 2026-01-01 --what-if PriorityWeightAge=0 -o age.html",
	.options = options,
	.run = run_report,
};
