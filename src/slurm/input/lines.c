/*
 * lines.c
 *	  Cutting bytes into lines, however they arrive.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "slurm/input/lines.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

Lines *
lines_begin(Input *input, Span head, void (*callback)(void *, Span, bool), void *arg)
{
	Lines *lines = palloc0(sizeof(Lines));

	lines->input = input;
	lines->terminator =
		!memchr(head.start, '\n', head.length) && memchr(head.start, '\r', head.length) ? '\r'
																						: '\n';
	initStringInfo(&lines->partial);
	lines->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare line", ALLOCSET_DEFAULT_SIZES);
	lines->callback = callback;
	lines->arg = arg;
	return lines;
}

static void
deliver(Lines *lines, Span line, bool unterminated)
{
	MemoryContext old = MemoryContextSwitchTo(lines->scratch);
	Input *input = lines->input;

	CHECK_FOR_INTERRUPTS();
	while (line.length > 0 && line.start[line.length - 1] == '\r')
		line.length--;
	/* Files that were joined have one each. */
	if (span_starts_with(line, BYTE_ORDER_MARK))
		line = span_between(line.start + strlen(BYTE_ORDER_MARK), span_end(line));

	input->line = ++lines->count;
	input->raw = line.start;
	input->raw_length = line.length;
	lines->callback(lines->arg, line, unterminated);
	input->line = 0;
	input->raw_length = 0;
	MemoryContextSwitchTo(old);
	MemoryContextReset(lines->scratch);
}

void
lines_push(Lines *lines, Span bytes)
{
	StringInfo partial = &lines->partial;

	while (bytes.length > 0)
	{
		const char *end = memchr(bytes.start, lines->terminator, bytes.length);
		Span piece = end ? span_between(bytes.start, end) : bytes;

		if (piece.length > MAX_LINE_MB * 1024 * 1024 - partial->len)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("line %lld is longer than the limit of %d MB",
						   (long long) lines->count + 1, MAX_LINE_MB));
		if (end == NULL || partial->len > 0)
		{
			appendBinaryStringInfo(partial, piece.start, piece.length);
			piece = (Span){partial->data, partial->len};
		}
		if (end == NULL)
			return;
		deliver(lines, piece, false);
		resetStringInfo(partial);
		bytes = span_between(end + 1, span_end(bytes));
	}
}

void
lines_end(Lines *lines)
{
	if (lines->partial.len > 0)
		deliver(lines, (Span){lines->partial.data, lines->partial.len}, true);
}
