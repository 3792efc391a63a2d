/*
 * tune.c
 *		fairshare tune: searches the settings for an aim.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/period.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define MOST_REPLAYS 1000

static Period period;
static const char *vary;
static const char *replays;

static const char *
score_meaning(const char *aim)
{
	if (pg_strcasecmp(aim, "shares") == 0)
		return "the part of the billing that went to other accounts than their shares say";
	if (pg_strcasecmp(aim, "wait") == 0)
		return "the mean of wait plus run time, over run time";
	return "the hours within which 9 of 10 jobs start, in the account that waits longest";
}

static void
print_proposals(const PGresult *proposals)
{
	for (int row = 0; row < PQntuples(proposals); row++)
	{
		const char *what_if = field(proposals, row, "what_if");

		printf("\n");
		set_style(row == 0 ? STYLE_BOLD : STYLE_PLAIN);
		print_hanging(psprintf("%s.", field(proposals, row, "place")), 3,
					  what_if[0] ? what_if : "The present policy");
		set_style(STYLE_PLAIN);
		printf("   score %.3g in the search, %.3g in the check\n",
			   field_number(proposals, row, "score"),
			   field_number(proposals, row, "checked_score"));
	}
}

/* Between single quotes, the shell takes everything as it stands but a single quote. */
static void
print_for_shell(const char *text)
{
	char *clean = printable(text);

	putchar('\'');
	for (const char *c = clean; *c; c++)
		if (*c == '\'')
			printf("'\\''");
		else
			putchar(*c);
	putchar('\'');
	pg_free(clean);
}

static void
print_verdict(const PGresult *proposals)
{
	const char *best = field(proposals, 0, "what_if");
	double noise = field_number(proposals, 0, "noise");

	if (best[0] == '\0')
	{
		print_sentence(0,
					   "\nKeep what you have: nothing that was tried beats it in the check by more "
					   "than the noise, which is %.2g.",
					   noise);
		return;
	}
	print_sentence(
		0,
		"\nThe first beats the present policy in the check by more than the noise, which "
		"is %.2g. To see who gains and who loses, and how to apply it:",
		noise);
	printf("  fairshare try --commands ");
	print_for_shell(best);
	printf("\n");
}

static ExitStatus
run_tune(int operand_count, char **operands)
{
	const char *aim = operands[0];
	PGresult *proposals;

	check_number("--replays", replays, MOST_REPLAYS, true);
	period_settle(&period);
	begin_reading();
	proposals = try_query_with_progress(
		"SELECT * FROM @extschema@.fairshare_tune(" IN_PERIOD
		", aim => $4::text, vary => $5::text, replays => $6::int) ORDER BY place",
		PARAMS(PERIOD_PARAMS(&period), aim, vary, replays));
	exit_if_failed(proposals);
	execute("COMMIT", NO_PARAMS);

	if (!print_in_format(proposals))
	{
		print_sentence(
			0,
			"Cluster %s from %s. The search saw the first two thirds of the jobs' period, and the check the last. "
			"A lower score is better: it is %s.",
			period.cluster, period_text(&period), score_meaning(aim));
		print_proposals(proposals);
		print_verdict(proposals);
	}
	PQclear(proposals);
	return EXIT_OK;
}

static const Option options[] = {
	{"vary", "CHOICES", "what may change (default: half-life and priority weights)", &vary},
	{"replays", "N", "how many replays to spend (default: 100)", &replays},
	PERIOD_OPTIONS(period),
	{NULL},
};

const Command tune_command = {
	.name = "tune",
	.operands = "AIM",
	.min_operands = 1,
	.max_operands = 1,
	.summary = "search the settings for fair shares or short waits",
	.description =
		"Replays the period under many settings, and proposes the few changes that best serve "
		"the AIM. Each proposal is checked on jobs that the search did not see. Nothing is "
		"changed. The aims are:\n\n"
		"shares: accounts that compete get what their shares say\n"
		"wait: waits are short beside the jobs' run times\n"
		"worst_wait: the account that waits longest waits less",
	.example = "fairshare tune wait\n"
			   "fairshare tune shares --vary 'PriorityWeightAge=0..10000'",
	.options = options,
	.has_formats = true,
	.run = run_tune,
};
