/*
 * result.h
 *	  The rows of a set-returning function, written one column after another.
 */
#ifndef FAIRSHARE_RESULT_H
#define FAIRSHARE_RESULT_H

#include "fmgr.h"
#include "utils/tuplestore.h"

#include "core/long_double.h"

typedef struct ResultSet
{
	Tuplestorestate *store;
	TupleDesc columns;
	Datum *values;
	bool *nulls;
	int column;			   /* the next one to write */
	MemoryContext scratch; /* emptied after each row */
} ResultSet;

/* The function then returns (Datum) 0. */
extern ResultSet *result_begin(FunctionCallInfo fcinfo);

static inline void
result_datum(ResultSet *result, Datum value, bool is_null)
{
	if (unlikely(result->column >= result->columns->natts))
		elog(ERROR, "the library and the SQL definitions of fairshare do not match");
	result->values[result->column] = value;
	result->nulls[result->column++] = is_null;
}

static inline void
result_null(ResultSet *result)
{
	result_datum(result, 0, true);
}

/* Keeps a positive value positive, and a finite one finite. */
extern double to_float8(LongDouble value);

/* A NULL pointer, or a NaN, is written as NULL. */
extern void result_text(ResultSet *result, const char *string);
extern void result_float8(ResultSet *result, LongDouble value);

/* Columns that were not written are NULL. */
extern void result_end_row(ResultSet *result);

#endif
