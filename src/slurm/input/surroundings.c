/*
 * surroundings.c
 *	  The lines that stand around a command's data in a terminal or a file.
 */
#include "postgres.h"

#include <ctype.h>

#include "slurm/input/field.h"
#include "slurm/input/surroundings.h"

#define CLUSTER_PREFIX "CLUSTER: "
#define MAX_PROMPT 200
#define PROMPT_ARROW "\xE2\x9D\xAF"
#define OH_MY_ZSH_ARROW "\xE2\x9E\x9C " /* it begins the prompt, which has no last sign */

#define TYPED_COMMANDS                                                                             \
	"sacct|sacctmgr|scontrol|sinfo|sprio|squeue|sshare|fairshare|cat|clear|date|exit|grep|head|"   \
	"less|logout|more|ssh|sudo|tail|watch"

/* Without the quotes and separators that a spreadsheet puts around a line of one cell. */
static Span
lone_cell(Span line)
{
	while (line.length > 0 && strchr(" \"", line.start[0]))
		line = span_between(line.start + 1, span_end(line));
	while (line.length > 0 && strchr(" \t\",;", span_end(line)[-1]))
		line.length--;
	return line;
}

static bool
is_date(Span text)
{
	static const char pattern[] = "Aaa Aaa _0 00:00:00 0000";

	if (text.length != strlen(pattern))
		return false;
	for (int i = 0; i < text.length; i++)
	{
		unsigned char c = text.start[i];

		if (!(isalpha(pattern[i]) ? isalpha(c)
			  : pattern[i] == '0' ? isdigit(c)
			  : pattern[i] == '_' ? isdigit(c) || c == ' '
								  : text.start[i] == pattern[i]))
			return false;
	}
	return true;
}

/* Where the prompt's last sign ends, or NULL. It has none of the separators that a row has. */
static const char *
end_of_prompt(Span line)
{
	const char *end = line.start + Min(line.length, MAX_PROMPT);

	for (const char *p = line.start; p < end && !strchr("|,;\t\"=", *p); p++)
	{
		Span rest = span_between(p, span_end(line));
		int sign = strchr("$#%>", *p)					  ? 1
				   : span_starts_with(rest, PROMPT_ARROW) ? (int) strlen(PROMPT_ARROW)
														  : 0;

		if (sign > 0 && (rest.length == sign || p[sign] == ' '))
			return p + sign;
		if (span_starts_with(rest, "  "))
			break;
	}
	return NULL;
}

/* One with "user@host" may have any command after it. A bare "$" or "host%" could be data. */
static bool
is_prompt(Span line)
{
	const char *end = end_of_prompt(line);
	Span prompt;
	Span typed;
	char *command;

	if (span_starts_with(line, OH_MY_ZSH_ARROW))
		return true;
	/* A row may begin with a job's id, and a prompt with the time of day. */
	if (end == NULL ||
		(isdigit((unsigned char) line.start[0]) && !memchr(line.start, ':', Min(line.length, 3))))
		return false;
	prompt = span_between(line.start, end);
	typed = span_trim(span_between(end, span_end(line)));
	if (typed.length == 0 || memchr(prompt.start, '@', prompt.length))
		return true;
	command = pnstrdup(typed.start, Min(typed.length, MAX_PROMPT));
	command[strcspn(command, " ")] = '\0';
	return strncmp(command, "SLURM_", strlen("SLURM_")) == 0 ||
		   key_is_one_of(strrchr(command, '/') ? strrchr(command, '/') + 1 : command,
						 TYPED_COMMANDS);
}

LineKind
line_kind(Span line, Span *value)
{
	*value = line = lone_cell(line);
	if (span_starts_with(line, CLUSTER_PREFIX))
	{
		*value = span_trim(span_between(line.start + strlen(CLUSTER_PREFIX), span_end(line)));
		if (!memchr(value->start, ' ', value->length) && !memchr(value->start, '|', value->length))
			return LINE_CLUSTER;
	}
	if (is_date(line))
		return LINE_DATE;
	return span_starts_with(line, "```") || is_prompt(line) ? LINE_PROMPT : LINE_DATA;
}

/* Returns what follows the command's name, or nothing. */
static Span
message_text(Span line)
{
	static const char *const commands[] = {"sacct: ", "sacctmgr: ", "scontrol: ", "sinfo: ",
										   "sprio: ", "squeue: ",	"sshare: ",	  "slurm_load_"};

	if (line.length > 0 && line.start[0] == 's')
		for (size_t i = 0; i < lengthof(commands); i++)
			if (span_starts_with(line, commands[i]))
				return span_between(line.start + strlen(commands[i]), span_end(line));
	return (Span){NULL, 0};
}

bool
line_is_message(Span line)
{
	return message_text(line).length > 0;
}

bool
line_report_message(Input *input, Span line)
{
	Span text = message_text(line);

	if (text.length == 0)
		return false;
	if (span_starts_with(text, "error") || span_starts_with(text, "fatal") ||
		span_starts_with(line, "slurm_load_"))
		input_reject(input, "the command failed: %s", input_text(input, line.start, line.length));
	else
		input_warn(input, "the command said: %s", input_text(input, line.start, line.length));
	return true;
}
