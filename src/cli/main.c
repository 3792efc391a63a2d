/*
 * main.c
 *		The fairshare command: finds the subcommand, reads its options and connects.
 */
#include "postgres_fe.h"

#include <locale.h>

#include "getopt_long.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/terminal.h"

#define MAX_OPTIONS 32
#define HELP_INDENT 26

/* getopt_long() returns this plus the option's index, where the option has no letter. */
#define FIRST_LONG_ONLY 256

/* In the order of --help. */
static const Command *const commands[] = {
	/* For researchers */
	&why_command, &explain_command, &limits_command, &show_command,
	/* For administrators */
	&load_command, &sync_command, &check_command, &adopt_command, &health_command, &try_command,
	&tune_command, &report_command, NULL};

CommonOptions common_options;

static ConnectionOptions connection;
static bool wants_help;

static const Option format_options[] = {
	{"csv", NULL, "print comma-separated values", .flag = &common_options.csv},
	{"json", NULL, "print JSON", .flag = &common_options.json},
	{NULL},
};

static const Option general_options[] = {
	{"cluster", "NAME", "the Slurm cluster, where there are several", &common_options.cluster},
	{"help", NULL, "show this help", .flag = &wants_help},
	{NULL},
};

static const Option connection_options[] = {
	{"dbname", "DBNAME", "database name or connection string", &connection.dbname, .letter = 'd'},
	{"host", "HOST", "database server or socket directory", &connection.host, .letter = 'h'},
	{"port", "PORT", "database server port", &connection.port, .letter = 'p'},
	{"username", "ROLE", "database user name", &connection.user, .letter = 'U'},
	{"no-password", NULL, "never prompt for a password", .flag = &connection.never_prompt,
	 .letter = 'w'},
	{NULL},
};

static void
print_overview(void)
{
	printf("fairshare recomputes Slurm's fair-share in PostgreSQL, and explains it.\n\n"
		   "Usage:\n  fairshare COMMAND [OPTION]...\n\nCommands:\n");
	for (const Command *const *command = commands; *command; command++)
		printf("  %-9s%s\n", (*command)->name, (*command)->summary);
	printf("\nOptions:\n"
		   "  -V, --version  show the version\n"
		   "  -?, --help     show this help; after a command, its options and an example\n\n"
		   "It connects as psql does: -d, the PG* variables or a service file.\n");
}

static void
print_options(const Option *options)
{
	for (const Option *option = options; option && option->name; option++)
	{
		char *letter = option->letter ? psprintf("-%c, ", option->letter) : pg_strdup("");
		char *form = psprintf("  %s--%s%s%s", letter, option->name, option->argument ? "=" : "",
							  option->argument ? option->argument : "");

		print_hanging(form, HELP_INDENT, option->help);
		pg_free(form);
		pg_free(letter);
	}
}

static void
print_help(const Command *command)
{
	print_wrapped(0, command->description);
	printf("\nUsage:\n  fairshare %s [OPTION]...%s%s\n\nOptions:\n", command->name,
		   command->operands ? " " : "", command->operands ? command->operands : "");
	print_options(command->options);
	if (command->has_formats)
		print_options(format_options);
	print_options(general_options);
	printf("\nConnection options:\n");
	print_options(connection_options);
	printf("\nExample:\n");
	print_wrapped(2, command->example);
}

static const Command *
find_command(const char *name)
{
	for (const Command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	report_error("unknown command \"%s\"", name);
	fail_with_hint("The command comes first. \"fairshare --help\" lists them.");
}

/* The options of one subcommand, in the forms that getopt_long() needs. */
typedef struct OptionTable
{
	const Option *options[MAX_OPTIONS];
	struct option long_forms[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 2];
	int count;
} OptionTable;

static void
add_options(OptionTable *table, const Option *options)
{
	for (const Option *option = options; option && option->name; option++)
	{
		char letter[] = {option->letter, option->argument ? ':' : '\0', '\0'};
		int index = table->count++;

		if (index >= MAX_OPTIONS)
			fail("a command has more than %d options", MAX_OPTIONS);
		table->options[index] = option;
		table->long_forms[index] =
			(struct option){option->name, option->argument ? required_argument : no_argument, NULL,
							option->letter ? option->letter : FIRST_LONG_ONLY + index};
		strlcat(table->letters, letter, sizeof(table->letters));
	}
}

static _Noreturn void
fail_usage(const Command *command)
{
	fail_with_hint("Try \"fairshare %s --help\".", command->name);
}

/* Stores each option's value, and leaves optind at the first operand. */
static void
read_options(const Command *command, int argc, char **argv)
{
	OptionTable table = {.letters = ":"};
	int code;

	add_options(&table, command->options);
	if (command->has_formats)
		add_options(&table, format_options);
	add_options(&table, general_options);
	add_options(&table, connection_options);

	while ((code = getopt_long(argc, argv, table.letters, table.long_forms, NULL)) != -1)
	{
		const Option *option = NULL;

		for (int i = 0; i < table.count; i++)
			if (table.long_forms[i].val == code)
				option = table.options[i];

		if (option && option->values)
			simple_string_list_append(option->values, optarg);
		else if (option && option->argument)
			*option->value = optarg;
		else if (option)
			*option->flag = true;
		else if (optopt == '?')
			wants_help = true;
		else
		{
			if (code == ':')
				report_error("option \"%s\" needs a value", argv[optind - 1]);
			else if (optopt > 0 && optopt < FIRST_LONG_ONLY)
				report_error("unknown option \"-%c\"", optopt);
			else
				report_error("unknown option \"%s\"", argv[optind - 1]);
			fail_usage(command);
		}
	}
}

void
check_number(const char *option, const char *value, double most, bool whole)
{
	char *end;

	if (value && (value[strspn(value, whole ? "0123456789" : "0123456789.e+")] != '\0' ||
				  strtod(value, &end) > most || end == value || *end != '\0'))
		fail("%s must be a %snumber from 0 to %.0f, not \"%s\"", option, whole ? "whole " : "",
			 most, value);
}

static void
check_usage(const Command *command, int operand_count, char **operands)
{
	if (operand_count < command->min_operands)
		report_error("missing %s", command->operands);
	else if (operand_count > command->max_operands)
		report_error("unexpected argument \"%s\"", operands[command->max_operands]);
	else if (common_options.csv && common_options.json)
		report_error("--csv and --json cannot be used together");
	else
		return;
	fail_usage(command);
}

static ExitStatus
run_command(const Command *command, int argc, char **argv)
{
	ExitStatus status;

	read_options(command, argc, argv);
	if (wants_help)
	{
		print_help(command);
		return EXIT_OK;
	}
	check_usage(command, argc - optind, argv + optind);

	database_connect(&connection);
	status = command->run(argc - optind, argv + optind);
	database_disconnect();
	return status;
}

int
main(int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "--help";
	ExitStatus status = argc > 1 ? EXIT_OK : EXIT_FAILED;

	/* Only the character set: numbers must print and parse the same everywhere. */
	(void) setlocale(LC_CTYPE, "");

	if (strcmp(first, "help") == 0 && argc > 2)
		print_help(find_command(argv[2]));
	else if (strcmp(first, "--help") == 0 || strcmp(first, "-?") == 0 || strcmp(first, "help") == 0)
		print_overview();
	else if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0)
		printf("fairshare %s\n", FAIRSHARE_VERSION);
	else
		status = run_command(find_command(first), argc - 1, argv + 1);

	if (fflush(stdout) != 0 || ferror(stdout))
		fail("could not write the output: %m");
	return (int) status;
}
