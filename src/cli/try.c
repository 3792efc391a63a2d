/*
 * try.c
 *		fairshare try: ranks, waits and hours, before and after a change of policy.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/chart.h"
#include "cli/command.h"
#include "cli/database.h"
#include "cli/impact.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define BAR_WIDTH 20
#define ACCOUNTS_SHOWN 20
#define RANKS_SHOWN 6

static Period period;
static bool wants_commands;

enum
{
	IMPACT,
	RANKS,
	COMMANDS,
	SECTION_COUNT
};

static void
print_waits(const PGresult *impact, int rows)
{
	static const TableColumn columns[] = {
		{"Account"}, {""}, {"Wait", .is_number = true}, {""}, {"Change"}};
	PGresult *table = table_create(columns, lengthof(columns));
	double longest = 0;

	for (int row = 0; row < rows; row++)
		longest = fmax(longest, fmax(field_number(impact, row, "wait_before"),
									 field_number(impact, row, "wait_after")));
	for (int row = 0; row < rows; row++)
	{
		double before = field_number(impact, row, "wait_before");
		double after = field_number(impact, row, "wait_after");
		bool is_noise = before != after && field_is_true(impact, row, "within_noise");

		TABLE_ADD_ROW(table, field(impact, row, "name"), "before", length_text(before),
					  bar_text(before / longest, BAR_WIDTH), NULL);
		TABLE_ADD_ROW(
			table, NULL, "after", length_text(after), bar_text(after / longest, BAR_WIDTH),
			psprintf("%s%s", wait_change_text(impact, row), is_noise ? ", within the noise" : ""));
	}
	print_title("Mean wait of a job");
	print_table(table, 2);
	PQclear(table);
}

static char *
hours_text(const PGresult *impact, int row, const char *column)
{
	return field(impact, row, column) ? psprintf("%.0f", field_number(impact, row, column)) : NULL;
}

static void
print_hours(const PGresult *impact, int rows)
{
	static const TableColumn columns[] = {{"Account"},
										  {"Jobs", .is_number = true},
										  {"CPU before", .is_number = true},
										  {"CPU after", .is_number = true},
										  {"GPU before", .is_number = true},
										  {"GPU after", .is_number = true}};
	PGresult *table = table_create(columns, lengthof(columns));

	for (int row = 0; row < rows; row++)
		TABLE_ADD_ROW(table, field(impact, row, "name"), field(impact, row, "jobs"),
					  hours_text(impact, row, "cpu_hours_before"),
					  hours_text(impact, row, "cpu_hours_after"),
					  hours_text(impact, row, "gpu_hours_before"),
					  hours_text(impact, row, "gpu_hours_after"));
	print_title("Hours delivered in the period");
	print_table(table, 2);
	PQclear(table);
}

static void
print_ranks(const PGresult *ranks)
{
	static const TableColumn columns[] = {
		{"User"}, {"Account"}, {"Before", .is_number = true}, {"After", .is_number = true}};
	PGresult *table = table_create(columns, lengthof(columns));

	for (int row = 0; row < Min(PQntuples(ranks), RANKS_SHOWN); row++)
		TABLE_ADD_ROW(table, field(ranks, row, "user_name"), field(ranks, row, "account"),
					  field(ranks, row, "rank_before"), field(ranks, row, "rank_after"));
	print_title("The largest changes of rank, for the same usage");
	if (PQntuples(ranks) > 0)
		print_table(table, 2);
	else
		printf("  None.\n");
	PQclear(table);
}

/* Each stays on one line, so that it can be copied. */
static void
print_commands(const PGresult *commands, const char *title, const char *column, bool backwards)
{
	print_title(title);
	for (int i = 0; i < PQntuples(commands); i++)
	{
		int row = backwards ? PQntuples(commands) - 1 - i : i;
		const char *kind = field(commands, row, "kind");

		if (field(commands, row, column) == NULL)
			continue;
		if (strcmp(kind, "note") == 0)
			print_hanging("  Note:", (int) strlen("  Note: "), field(commands, row, column));
		else
		{
			printf("  %s", strcmp(kind, "slurm.conf") == 0 ? "In slurm.conf: " : "");
			print_text(field(commands, row, column));
			printf("\n");
		}
	}
}

static void
print_report(const char *what_if, PGresult *const *sections)
{
	const PGresult *impact = sections[IMPACT];
	int rows = Min(PQntuples(impact), 1 + ACCOUNTS_SHOWN);

	print_sentence(0, "Cluster %s from %s, what if %s", period.cluster, period_text(&period),
				   what_if);
	print_waits(impact, rows);
	print_hours(impact, rows);
	if (rows < PQntuples(impact))
		printf("  --csv also has the %d smaller accounts.\n", PQntuples(impact) - rows);
	print_ranks(sections[RANKS]);
	print_sentence(0,
				   "\n%s A change within the noise is no finding: seconds of jitter in the "
				   "jobs' times move a wait as far.",
				   replay_error_text(impact));
	if (sections[COMMANDS])
	{
		print_commands(sections[COMMANDS], "To apply it", "command", false);
		print_commands(sections[COMMANDS], "To undo it", "undo", true);
	}
}

static ExitStatus
run_try(int operand_count, char **operands)
{
	static const char *const names[] = {"impact", "ranks", "commands"};
	const char *what_if = operands[0];
	PGresult *sections[SECTION_COUNT] = {NULL};

	period_settle(&period);
	begin_reading();
	sections[IMPACT] = try_impact(&period, what_if);
	exit_if_failed(sections[IMPACT]);
	give_no_more_warnings();
	sections[RANKS] = query("SELECT * FROM @extschema@.fairshare_compare($1::text, $2::timestamptz,"
							" $3::text) WHERE rank_change <> 0"
							" ORDER BY abs(rank_change) DESC, user_name, account",
							PARAMS(what_if, period.until, period.cluster));
	if (wants_commands)
		sections[COMMANDS] = query("SELECT * FROM @extschema@.fairshare_commands($1::text,"
								   " cluster => $2::text) ORDER BY step",
								   PARAMS(what_if, period.cluster));

	if (common_options.csv)
		print_csv(sections[wants_commands ? COMMANDS : IMPACT]);
	else if (common_options.json)
		print_json_sections(SECTION_COUNT, names, sections);
	else
		print_report(what_if, sections);

	execute("COMMIT", NO_PARAMS);
	for (int section = 0; section < SECTION_COUNT; section++)
		PQclear(sections[section]);
	return EXIT_OK;
}

static const Option options[] = {
	PERIOD_OPTIONS(period),
	{"commands", NULL, "also print how to apply the change, and to undo it",
	 .flag = &wants_commands},
	{NULL},
};

const Command try_command = {
	.name = "try",
	.operands = "WHAT_IF",
	.min_operands = 1,
	.max_operands = 1,
	.summary = "say what a change of policy would have done to waiting times",
	.description =
		"Runs the period's real jobs again through a model of Slurm's schedulers, with and "
		"without the change, and prints each top account's waits and hours. WHAT_IF is in "
		"the syntax of slurm.conf. Nothing is changed.",
	.example = "fairshare try PriorityDecayHalfLife=14-0\n"
			   "fairshare try 'Account=bio Fairshare=40' --since 2026-09-01 --commands",
	.options = options,
	.has_formats = true,
	.run = run_try,
};
