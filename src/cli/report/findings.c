/*
 * findings.c
 *		The sentences with which a report opens.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/database.h"
#include "cli/impact.h"
#include "cli/report/html.h"
#include "cli/report/report.h"

/* A smaller gap between share and delivery, as a part of the cluster, is no finding. */
#define LEAST_GAP 0.02

/* A median of fewer jobs is none either. */
#define FEWEST_JOBS 10

static void
write_finding(StringInfo page, const char *sentence)
{
	appendStringInfo(page, "<li>%s</li>\n", escaped(sentence));
}

static double
gap_of(const PGresult *delivery, int row)
{
	return field_number(delivery, row, "usage_share") -
		   field_number(delivery, row, "entitled_share");
}

/* The row that lies farthest above its share (direction 1) or below it (-1); -1 if none is far. */
static int
farthest_row(const PGresult *delivery, int direction)
{
	int farthest = -1;

	for (int row = 0; row < PQntuples(delivery); row++)
		if (direction * gap_of(delivery, row) >=
			(farthest < 0 ? LEAST_GAP : direction * gap_of(delivery, farthest)))
			farthest = row;
	return farthest;
}

static char *
delivery_text(const PGresult *delivery, int row)
{
	return psprintf("%s got %s of the cluster's usage, and was entitled to %s.",
					field(delivery, row, "name"),
					percent_text(field_number(delivery, row, "usage_share")),
					percent_text(field_number(delivery, row, "entitled_share")));
}

static const char *
shortfall_text(const PGresult *delivery, int row)
{
	double denied = field_number(delivery, row, "denied_hours");
	double unused = field_number(delivery, row, "unused_hours");

	if (isnan(denied) || isnan(unused))
		return "";
	return denied > unused
			   ? " Most of the shortfall arose while it had jobs waiting."
			   : " Most of the shortfall arose while it had no job waiting: it did not ask for more.";
}

static void
write_delivery(StringInfo page, const PGresult *delivery)
{
	int above = farthest_row(delivery, 1);
	int below = farthest_row(delivery, -1);

	if (above >= 0)
		write_finding(page,
					  psprintf("Farthest above its share: %s", delivery_text(delivery, above)));
	if (below >= 0)
		write_finding(page, psprintf("Farthest below: %s%s", delivery_text(delivery, below),
									 shortfall_text(delivery, below)));
	if (above < 0 && below < 0)
		write_finding(
			page,
			psprintf("Every top account's part of the usage was within %.0f points of its share.",
					 100 * LEAST_GAP));
}

static void
write_waits(StringInfo page, const PGresult *waits)
{
	int longest = -1;

	if (PQntuples(waits) == 0)
		return;
	for (int row = 1; row < PQntuples(waits); row++)
		if (field_number(waits, row, "jobs") >= FEWEST_JOBS &&
			field_number(waits, row, "all_sizes") >
				field_number(waits, Max(longest, 0), "all_sizes"))
			longest = row;
	write_finding(page,
				  psprintf("Half of the %s jobs started within %s.%s",
						   count_text(field_number(waits, 0, "jobs")),
						   length_text(field_number(waits, 0, "all_sizes")),
						   longest < 0
							   ? ""
							   : psprintf(" Those of %s waited longest, with a median of %s.",
										  field(waits, longest, "name"),
										  length_text(field_number(waits, longest, "all_sizes")))));
}

static double
change_of(const PGresult *impact, int row)
{
	return field_number(impact, row, "wait_after") - field_number(impact, row, "wait_before");
}

/* The account whose wait grows most (direction 1) or shrinks most (-1), beyond the noise. */
static void
append_largest_change(StringInfo text, const PGresult *impact, int direction)
{
	int largest = -1;

	for (int row = 1; row < PQntuples(impact); row++)
		if (!field_is_true(impact, row, "within_noise") &&
			direction * change_of(impact, row) >
				(largest < 0 ? 0 : direction * change_of(impact, largest)))
			largest = row;
	if (largest >= 0)
		appendStringInfo(text, " The mean wait of %s would have %s from %s to %s.",
						 field(impact, largest, "name"), direction > 0 ? "grown" : "shrunk",
						 length_text(field_number(impact, largest, "wait_before")),
						 length_text(field_number(impact, largest, "wait_after")));
}

static void
write_trial(StringInfo page, const Trial *trial)
{
	StringInfoData text;

	initStringInfo(&text);
	if (PQntuples(trial->impact) > 0 &&
		field_number(trial->impact, 0, "replay_error") > TRUSTED_REPLAY_ERROR)
		appendStringInfoString(&text,
							   " The replay is too far from the record to say what it would do.");
	else
	{
		append_largest_change(&text, trial->impact, -1);
		append_largest_change(&text, trial->impact, 1);
	}
	write_finding(
		page, psprintf("What if %s?%s", trial->what_if,
					   text.len > 0
						   ? text.data
						   : " No top account's wait would have changed by more than the noise."));
}

static void
write_viewer_findings(StringInfo page, const Report *report)
{
	for (int row = 0; row < Min(PQntuples(report->delivery), CHART_ROWS); row++)
		write_finding(
			page,
			psprintf(
				"In %s you used %s CPU-hours and %s GPU-hours: %s of the cluster's usage, with a share of %s.",
				field(report->delivery, row, "name"),
				count_text(field_number(report->delivery, row, "cpu_hours")),
				count_text(field_number(report->delivery, row, "gpu_hours")),
				percent_text(field_number(report->delivery, row, "usage_share")),
				percent_text(field_number(report->delivery, row, "entitled_share"))));
}

static void
write_site_findings(StringInfo page, const Report *report)
{
	if (!(field_number(report->total, 0, "billing_hours") > 0))
	{
		write_finding(page, "No usage is known in this period.");
		return;
	}
	if (field(report->total, 0, "cpu_hours"))
		write_finding(page, psprintf("The cluster delivered %s CPU-hours and %s GPU-hours.",
									 count_text(field_number(report->total, 0, "cpu_hours")),
									 count_text(field_number(report->total, 0, "gpu_hours"))));
	write_delivery(page, report->delivery);
}

void
write_findings(StringInfo page, const Report *report)
{
	appendStringInfoString(page, "<ul class=\"findings\">\n");
	if (report->viewer)
		write_viewer_findings(page, report);
	else
		write_site_findings(page, report);
	write_waits(page, report->waits);
	for (int i = 0; i < report->trial_count; i++)
		if (report->trials[i].what_if)
			write_trial(page, &report->trials[i]);
	if (report->agreement && field_number(report->agreement, 0, "agreeing") <
								 field_number(report->agreement, 0, "compared"))
		write_finding(
			page,
			"Some of our figures differ from Slurm's own; see how far this can be trusted, below.");
	appendStringInfoString(page, "</ul>\n");
}
