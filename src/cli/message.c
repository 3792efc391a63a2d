/*
 * message.c
 *		Errors, warnings and progress on standard error.
 */
#include "postgres_fe.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/terminal.h"

/* Longer messages are cut: the rest would be a quoted line of some file. */
#define MAX_MESSAGE 4096

static bool progress_is_shown;

static void report(const char *level, const char *format, va_list arguments)
	pg_attribute_printf(2, 0);

static void
report(const char *level, const char *format, va_list arguments)
{
	char message[MAX_MESSAGE];
	char *rest = message;

	vsnprintf(message, sizeof(message), format, arguments);
	clear_progress();
	(void) fflush(stdout);

	/* Every line gets the prefix, so that none can pass for a message of its own. */
	while (rest && *rest)
	{
		char *line = printable(strsep(&rest, "\n"));

		fprintf(stderr, "fairshare: %s: %s\n", level, line);
		pg_free(line);
	}
}

#define REPORT(level, format)                                                                      \
	do                                                                                             \
	{                                                                                              \
		va_list arguments;                                                                         \
		va_start(arguments, format);                                                               \
		report(level, format, arguments);                                                          \
		va_end(arguments);                                                                         \
	} while (0)

void
report_error(const char *format, ...)
{
	REPORT("error", format);
}

void
report_warning(const char *format, ...)
{
	REPORT("warning", format);
}

void
report_detail(const char *format, ...)
{
	REPORT("detail", format);
}

void
report_hint(const char *format, ...)
{
	REPORT("hint", format);
}

void
fail(const char *format, ...)
{
	REPORT("error", format);
	exit(EXIT_FAILED);
}

void
fail_with_hint(const char *format, ...)
{
	REPORT("hint", format);
	exit(EXIT_FAILED);
}

void
show_progress(const char *format, ...)
{
	char message[MAX_MESSAGE];
	va_list arguments;
	char *line;

	if (!isatty(STDERR_FILENO))
		return;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	(void) fflush(stdout);
	line = fit_to_width(message, LINE_WIDTH - 1);
	fprintf(stderr, "\r%s", line);
	pg_free(line);
	progress_is_shown = true;
}

void
clear_progress(void)
{
	if (progress_is_shown)
		fprintf(stderr, "\r%*s\r", LINE_WIDTH - 1, "");
	progress_is_shown = false;
}
