/*
 * command.h
 *		What a subcommand declares, and the options that all of them take.
 */
#ifndef FAIRSHARE_CLI_COMMAND_H
#define FAIRSHARE_CLI_COMMAND_H

#include <limits.h>

#include "fe_utils/simple_list.h"

typedef enum ExitStatus
{
	EXIT_OK = 0,
	EXIT_PROBLEMS = 1, /* the work was done, and found something wrong */
	EXIT_FAILED = 2,   /* some or all of the work was not done */
} ExitStatus;

static inline ExitStatus
worse_status(ExitStatus a, ExitStatus b)
{
	return a > b ? a : b;
}

/* A long option. It has either an argument and a value or values, or a flag. */
typedef struct Option
{
	const char *name;
	const char *argument; /* as --help shows it, such as "TIME" */
	const char *help;
	const char **value;
	SimpleStringList *values; /* for one that may be repeated */
	bool *flag;
	char letter; /* the short form, if any */
} Option;

#define ANY_NUMBER INT_MAX

typedef struct Command
{
	const char *name;
	const char *operands; /* as --help shows them, such as "[USER]"; may be NULL */
	int min_operands;
	int max_operands;
	const char *summary;	 /* one line, for the list of commands */
	const char *description; /* wrapped when printed */
	const char *example;	 /* one command to a line */
	const Option *options;	 /* ends with a NULL name; may be NULL */
	bool has_formats;		 /* takes --csv and --json */

	/* Called with the database connected. */
	ExitStatus (*run)(int operand_count, char **operands);
} Command;

typedef struct CommonOptions
{
	const char *cluster; /* NULL if not given */
	bool csv;
	bool json;
} CommonOptions;

extern CommonOptions common_options;

static inline bool
is_for_people(void)
{
	return !common_options.csv && !common_options.json;
}

/* Fails unless the value of an option is a plain number from 0 to "most", or was not given. */
extern void check_number(const char *option, const char *value, double most, bool whole);

/* Each is defined in the file of its name, and listed in main.c. */
extern const Command load_command;
extern const Command sync_command;
extern const Command check_command;
extern const Command adopt_command;
extern const Command show_command;
extern const Command explain_command;
extern const Command why_command;
extern const Command limits_command;
extern const Command health_command;
extern const Command try_command;
extern const Command tune_command;
extern const Command report_command;

#endif
