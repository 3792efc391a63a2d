/*
 * line_watch.h
 *		Notices an endless line while a file is still being sent.
 */
#ifndef FAIRSHARE_CLI_LINE_WATCH_H
#define FAIRSHARE_CLI_LINE_WATCH_H

#include "cli/source.h"

typedef struct LineWatch
{
	char terminator;
	bool is_json;
	int64 number;
	int64 unbroken; /* bytes since the line, or an object of a JSON list, began */
	int64 depth;	/* of the JSON that was followed; the true one is no less */

	/* Within the line at hand */
	bool in_string;
	bool escaped;
	bool after_object;
} LineWatch;

/* The source is at its first chunk. */
extern LineWatch line_watch_begin(const Source *source);

/* Takes each chunk in turn. Returns false after reporting an endless line. */
extern bool line_watch_passes(LineWatch *watch, const Source *source);

#endif
