/*
 * line_watch.c
 *		Notices an endless line while a file is still being sent.
 *
 * The server has the exact limits, but it reads a file only once it has it all. Those here are
 * looser. JSON may rightly come as one line of any length, as long as that goes on listing objects.
 */
#include "postgres_fe.h"

#include "cli/line_watch.h"
#include "cli/message.h"

#define MAX_UNBROKEN_MB 8
#define MAX_DEPTH 64

/* Endless nesting over many lines shows at the end of each chunk, so only that end is checked. */
#define FOLLOWED_BYTES (16 * 1024)

LineWatch
line_watch_begin(const Source *source)
{
	const char *head = source->chunk.data;
	LineWatch watch = {strchr(head, '\r') && !strchr(head, '\n') ? '\r' : '\n', .number = 1};

	/* Messages of the command may come before the JSON, and a byte-order mark. */
	for (const char *line = head; line && !watch.is_json; line = strchr(line, watch.terminator))
	{
		line += strspn(line, "\r\n \t\xEF\xBB\xBF");
		watch.is_json = *line == '{';
	}
	return watch;
}

static void
follow_json(LineWatch *watch, const char *p, const char *end)
{
	for (; p < end; p++)
		if (watch->in_string)
		{
			watch->in_string = *p != '"' || watch->escaped;
			watch->escaped = *p == '\\' && !watch->escaped;
		}
		else if (*p != ',' && *p != ' ')
		{
			if (*p == '{' && watch->after_object)
				watch->unbroken = end - p;
			watch->after_object = *p == '}';
			watch->in_string = *p == '"';
			watch->depth += (*p == '{' || *p == '[') - (*p == '}' || *p == ']');
		}
}

bool
line_watch_passes(LineWatch *watch, const Source *source)
{
	const char *start = source->chunk.data;
	const char *end = start + source->chunk.len;

	for (const char *p; (p = memchr(start, watch->terminator, end - start)) != NULL; start = p + 1)
	{
		bool followed = watch->is_json && end - p < FOLLOWED_BYTES;

		if (followed)
			follow_json(watch, start, p);
		*watch = (LineWatch){watch->terminator, watch->is_json, watch->number + 1,
							 .depth = followed ? watch->depth : 0};
	}
	watch->unbroken += end - start;
	if (watch->is_json)
		follow_json(watch, start, end);

	if (watch->depth > MAX_DEPTH)
		report_error("%s: line " INT64_FORMAT ": the JSON is nested deeper than the limit of %d",
					 source->name, watch->number, MAX_DEPTH);
	else if (watch->unbroken > (int64) MAX_UNBROKEN_MB * 1024 * 1024)
		report_error("%s: line " INT64_FORMAT ": %s is too long for any export: over %d MB",
					 source->name, watch->number, watch->is_json ? "a JSON value" : "a line",
					 MAX_UNBROKEN_MB);
	else
		return true;
	return false;
}
