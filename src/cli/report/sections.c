/*
 * sections.c
 *		The charts and tables of a report.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/database.h"
#include "cli/impact.h"
#include "cli/report/html.h"
#include "cli/report/report.h"
#include "cli/report/svg.h"

#define COUNT_OF(rows, row, column) count_text(field_number(rows, row, column))
#define PERCENT_OF(rows, row, column) percent_text(field_number(rows, row, column))
#define LENGTH_OF(rows, row, column) length_text(field_number(rows, row, column))

/* A chart of two columns of the first rows. "noise" names a third, or is NULL. */
static void
write_pair_chart(StringInfo page, PairChart chart, const PGresult *rows, const char *first,
				 const char *second, const char *noise)
{
	BarPair pairs[CHART_ROWS];

	chart.count = Min(PQntuples(rows), CHART_ROWS);
	chart.pairs = pairs;
	for (int row = 0; row < chart.count; row++)
		pairs[row] = (BarPair){field(rows, row, "name"),
							   {field_number(rows, row, first), field_number(rows, row, second)},
							   noise ? field_number(rows, row, noise) : 0};
	svg_bar_pairs(page, &chart);
	if (chart.count < PQntuples(rows))
		appendStringInfo(page,
						 "<p class=\"note\">%d smaller accounts are in the last section.</p>\n",
						 PQntuples(rows) - chart.count);
}

/* Each table has the rows from "first" to just before "end". */
typedef void (*TableWriter)(StringInfo page, const PGresult *rows, int first, int end);

static void
write_delivery_table(StringInfo page, const PGresult *rows, int first, int end)
{
	html_begin_table(page, CELLS("Account", "Entitled", "Got", "CPU-hours", "GPU-hours"));
	for (int row = first; row < Min(end, PQntuples(rows)); row++)
		html_row(page, CELLS(field(rows, row, "name"), PERCENT_OF(rows, row, "entitled_share"),
							 PERCENT_OF(rows, row, "usage_share"), COUNT_OF(rows, row, "cpu_hours"),
							 COUNT_OF(rows, row, "gpu_hours")));
	html_end_table(page);
}

static void
write_demand_table(StringInfo page, const PGresult *rows, int first, int end)
{
	html_begin_table(page, CELLS("Account", "Had jobs waiting", "Got meanwhile",
								 "Short while waiting", "Left unused"));
	for (int row = first; row < Min(end, PQntuples(rows)); row++)
		html_row(page,
				 CELLS(field(rows, row, "name"), PERCENT_OF(rows, row, "waiting_part"),
					   PERCENT_OF(rows, row, "share_while_waiting"),
					   COUNT_OF(rows, row, "denied_hours"), COUNT_OF(rows, row, "unused_hours")));
	html_end_table(page);
}

static void
write_delivery(StringInfo page, const Report *report)
{
	html_begin_section(page, "Share against delivery",
					   "The part of the cluster that shares entitle to, and the part of all "
					   "billing-hours that was delivered.");
	write_pair_chart(page, (PairChart){{"entitled to", "got"}, percent_text}, report->delivery,
					 "entitled_share", "usage_share", NULL);
	write_delivery_table(page, report->delivery, 0, CHART_ROWS);
	appendStringInfoString(
		page,
		"<h3>Was it starved, or did it not ask?</h3>\n<p class=\"guide\">The part of the period in which it had jobs waiting, "
		"and its part of the usage in that time. Then the billing-hours of its share that it did not get, "
		"while jobs waited and while none did.</p>\n");
	write_demand_table(page, report->delivery, 0, CHART_ROWS);
	html_end_section(page);
}

/* The query's series 0 is the total, of which the chart shows what the others leave. */
static void
write_usage(StringInfo page, const Report *report)
{
	const PGresult *usage = report->usage;
	int named = Min(PQntuples(report->delivery), MOST_SERIES - 1);
	ColumnChart chart = {.series_count = named + (PQntuples(report->delivery) > named)};

	html_begin_section(
		page, "Usage over time",
		"Billing-hours are hours times the rate that Slurm charges for a job's resources.");
	if (PQntuples(usage) == 0)
		html_paragraph(page, "No usage by day is known for this period.");
	else
	{
		chart.unit = psprintf("billing-hours a %s", field(usage, 0, "unit"));
		chart.count = (int) field_number(usage, PQntuples(usage) - 1, "place") + 1;
		chart.labels = pg_malloc0(chart.count * sizeof(*chart.labels));
		chart.values = pg_malloc0(chart.count * sizeof(*chart.values));
		for (int series = 0; series < named; series++)
			chart.series[series] = field(report->delivery, series, "name");
		chart.series[named] = "all others";

		for (int row = 0; row < PQntuples(usage); row++)
		{
			int place = (int) field_number(usage, row, "place");
			int series = (int) field_number(usage, row, "series");
			double hours = fmax(field_number(usage, row, "hours"), 0);

			chart.labels[place] = field(usage, row, "since");
			chart.values[place][named] += series == 0 ? hours : -hours;
			if (series > 0)
				chart.values[place][series - 1] = hours;
		}
		svg_columns(page, &chart);
	}
	html_end_section(page);
}

static void
write_waits_table(StringInfo page, const PGresult *rows, int first, int end)
{
	html_begin_table(
		page, CELLS("Account", "Jobs", "Up to 4 CPUs", "5 to 64 CPUs", "More CPUs", "With GPUs"));
	for (int row = first; row < Min(end, PQntuples(rows)); row++)
		html_row(page,
				 CELLS(row == 0 ? "all" : field(rows, row, "name"), COUNT_OF(rows, row, "jobs"),
					   LENGTH_OF(rows, row, "small"), LENGTH_OF(rows, row, "medium"),
					   LENGTH_OF(rows, row, "large"), LENGTH_OF(rows, row, "gpu")));
	html_end_table(page);
}

static void
write_waits(StringInfo page, const Report *report)
{
	html_begin_section(page, "Waits by account and job size",
					   "The median time from submission to start, of the jobs that started in the "
					   "period. A dash means no such job.");
	if (PQntuples(report->waits) > 0)
		write_waits_table(page, report->waits, 0, CHART_ROWS);
	else
		html_paragraph(page, "No job with a known submission time started in this period.");
	html_end_section(page);
}

static void
write_impact_table(StringInfo page, const PGresult *rows, int first, int end)
{
	html_begin_table(page, CELLS("Account", "Change of wait", "CPU-hours before", "after",
								 "GPU-hours before", "after"));
	for (int row = first; row < Min(end, PQntuples(rows)); row++)
		html_row(page, CELLS(field(rows, row, "name"),
							 field_is_true(rows, row, "within_noise") ? "within noise"
																	  : wait_change_text(rows, row),
							 COUNT_OF(rows, row, "cpu_hours_before"),
							 COUNT_OF(rows, row, "cpu_hours_after"),
							 COUNT_OF(rows, row, "gpu_hours_before"),
							 COUNT_OF(rows, row, "gpu_hours_after")));
	html_end_table(page);
}

static void
write_warnings(StringInfo page, const Trial *trial)
{
	for (const SimpleStringListCell *cell = trial->warnings.head; cell; cell = cell->next)
		appendStringInfo(page, "<p><b>Warning:</b> %s</p>\n", escaped(cell->val));
}

static void
write_trial(StringInfo page, const Trial *trial)
{
	html_begin_section(
		page, psprintf("What if %s", trial->what_if),
		"The mean wait of a job, with the period's jobs replayed under the present "
		"policy and under this one. Seconds of jitter move a wait as far as its noise, "
		"so a change within that is no finding.");
	write_warnings(page, trial);
	write_pair_chart(page, (PairChart){{"before", "after"}, length_text}, trial->impact,
					 "wait_before", "wait_after", "wait_noise");
	write_impact_table(page, trial->impact, 0, CHART_ROWS);
	html_end_section(page);
}

static void
write_list(StringInfo page, const PGresult *rows, const char *column)
{
	appendStringInfoString(page, "<ul>\n");
	for (int row = 0; row < PQntuples(rows); row++)
		appendStringInfo(page, "<li>%s%s</li>\n",
						 strcmp(field(rows, row, "severity"), "info") == 0 ? ""
																		   : "<b>Warning:</b> ",
						 escaped(field(rows, row, column)));
	appendStringInfoString(page, "</ul>\n");
}

static void
write_weak_points(StringInfo page, const Report *report)
{
	html_begin_section(page, "Weak points of the policy", NULL);
	if (PQntuples(report->weak_points) > 0)
		write_list(page, report->weak_points, "explanation");
	else
		html_paragraph(page, "The audit of the present policy found none.");
	html_end_section(page);
}

static void
write_trust(StringInfo page, const Report *report)
{
	const PGresult *agreement = report->agreement;
	const Trial *trial = &report->trials[0];

	html_begin_section(page, "How far this can be trusted", NULL);
	if (field_number(agreement, 0, "compared") > 0)
		html_paragraph(page,
					   psprintf("Usage is recomputed from the jobs. For %s of %s associations it "
								"agrees with Slurm's own sshare of %s.",
								COUNT_OF(agreement, 0, "agreeing"),
								COUNT_OF(agreement, 0, "compared"), field(agreement, 0, "day")));
	else
		html_paragraph(
			page, "Usage is recomputed from the jobs. No sshare is loaded to check it against.");

	if (query_failed(trial->impact))
		html_paragraph(page, psprintf("The period could not be replayed: %s.",
									  PQresultErrorField(trial->impact, PG_DIAG_MESSAGE_PRIMARY)));
	else
		html_paragraph(page,
					   psprintf("%s It leaves out preemption and topology, and takes users to "
								"submit the same jobs under any policy.",
								replay_error_text(trial->impact)));
	if (trial->what_if == NULL)
		write_warnings(page, trial);
	if (PQntuples(report->health) > 0)
		write_list(page, report->health, "message");
	html_end_section(page);
}

static void
write_rest(StringInfo page, const char *title, TableWriter write_table, const PGresult *rows)
{
	if (PQntuples(rows) > CHART_ROWS)
	{
		appendStringInfo(page, "<h3>%s</h3>\n", escaped(title));
		write_table(page, rows, CHART_ROWS, PQntuples(rows));
	}
}

static void
write_smaller_accounts(StringInfo page, const Report *report)
{
	StringInfoData tables;

	initStringInfo(&tables);
	write_rest(&tables, "Share against delivery", write_delivery_table, report->delivery);
	write_rest(&tables, "Was it starved, or did it not ask?", write_demand_table, report->delivery);
	write_rest(&tables, "Median waits", write_waits_table, report->waits);
	for (const Trial *trial = report->trials; trial < report->trials + report->trial_count; trial++)
		if (trial->what_if)
			write_rest(&tables, psprintf("What if %s", trial->what_if), write_impact_table,
					   trial->impact);
	if (tables.len > 0)
	{
		html_begin_section(page, "The smaller accounts", NULL);
		appendStringInfoString(page, tables.data);
		html_end_section(page);
	}
}

void
write_sections(StringInfo page, const Report *report)
{
	write_delivery(page, report);
	write_usage(page, report);
	write_waits(page, report);
	for (int i = 0; i < report->trial_count; i++)
		if (report->trials[i].what_if)
			write_trial(page, &report->trials[i]);
	if (report->viewer == NULL)
	{
		write_weak_points(page, report);
		write_trust(page, report);
	}
	write_smaller_accounts(page, report);
}
