/*
 * lines.h
 *	  Cutting bytes into lines, however they arrive.
 */
#ifndef FAIRSHARE_LINES_H
#define FAIRSHARE_LINES_H

#include "lib/stringinfo.h"

#include "slurm/input/reader.h"

#define MAX_LINE_MB 4

/* Bytes that need not end with a zero. */
typedef struct Span
{
	const char *start;
	int length;
} Span;

typedef struct Lines
{
	Input *input;
	char terminator;
	int64 count;
	StringInfoData partial;
	MemoryContext scratch;

	/* The line is also input->raw. It has no line end and no byte-order mark. */
	void (*callback)(void *arg, Span line, bool unterminated);
	void *arg;
} Lines;

/* "head" is the beginning of the file, which shows how its lines end. */
extern Lines *lines_begin(Input *input, Span head, void (*callback)(void *, Span, bool), void *arg);
extern void lines_push(Lines *lines, Span bytes);
extern void lines_end(Lines *lines);

static inline Span
span_between(const char *start, const char *end)
{
	return (Span){start, (int) (end - start)};
}

static inline const char *
span_end(Span span)
{
	return span.start + span.length;
}

static inline bool
span_starts_with(Span span, const char *prefix)
{
	return span.length >= (int) strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static inline bool
span_equals(Span a, Span b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

static inline char *
span_text(const Input *input, Span span)
{
	return input_text(input, span.start, span.length);
}

static inline Span
span_trim(Span span)
{
	while (span.length > 0 && span.start[0] == ' ')
		span = (Span){span.start + 1, span.length - 1};
	while (span.length > 0 && span.start[span.length - 1] == ' ')
		span.length--;
	return span;
}

#endif
