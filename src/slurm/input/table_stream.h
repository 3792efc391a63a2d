/*
 * table_stream.h
 *	  Turning the lines of a table into rows for its reader.
 */
#ifndef FAIRSHARE_TABLE_STREAM_H
#define FAIRSHARE_TABLE_STREAM_H

#include "slurm/input/table_columns.h"

typedef struct TableStream TableStream;

/* "header_line" is the number of the line that named the columns, or 0 if none did. */
extern TableStream *table_stream_begin(Input *input, const Table *table, int64 header_line);

/* A callback for lines_begin(). */
extern void table_stream_line(void *stream, Span line, bool unterminated);
extern void table_stream_end(TableStream *stream);

/* Whether a line that looks like a prompt or a date is in fact the free text of a row. */
extern bool table_stream_claims(TableStream *stream, Span line);

/* Whether the line has nothing but delimiters, quotes, dashes and blanks. */
extern bool table_line_is_empty(const Table *table, Span line);

#endif
