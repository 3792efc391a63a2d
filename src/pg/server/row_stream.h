/*
 * row_stream.h
 *	  A set-returning function whose rows are never stored, for results that are long and wide.
 *
 * In FROM, PostgreSQL packs each row of a function into a tuplestore and unpacks it again. In a
 * select list it does not, and it reads the columns of an expanded record where they lie. So the
 * public function is SQL, which the planner inlines:
 *
 *		SELECT (r).* FROM (SELECT fairshare.some_rows($1, $2)) s (r) OFFSET 0
 *
 * OFFSET keeps the record from being carried up into a join or a sort, where it would be packed.
 */
#ifndef FAIRSHARE_ROW_STREAM_H
#define FAIRSHARE_ROW_STREAM_H

#include "fmgr.h"

typedef struct RowSource
{
	int column_count;

	/* Does all the reading, in a context that lasts as long as its result is needed. */
	void *(*open)(FunctionCallInfo fcinfo);

	/* Called before the first row. A rescan with the same arguments does not open again. */
	void (*rewind)(void *state);

	/* Sets every column, or returns false at the end. The values must last until the next call. */
	bool (*next)(void *state, Datum *values, bool *nulls);
} RowSource;

/* The whole body of the function, which must be stable. */
extern Datum row_stream(FunctionCallInfo fcinfo, const RowSource *source);

#endif
