/*
 * result.h
 *	  The rows of a set-returning function, written one column after another.
 */
#ifndef FAIRSHARE_RESULT_H
#define FAIRSHARE_RESULT_H

#include <math.h>

#include "fmgr.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "base/long_double.h"
#include "base/seconds.h"
#include "pg/server/schema_version.h"

/*
 * Usage is a long double. Where float8 cannot hold a value, a positive one must stay positive and
 * a finite one finite, with room left for a user's change of units: SQL raises an error on
 * overflow.
 */
#define SMALLEST_FLOAT8 1e-290
#define LARGEST_FLOAT8 1e290

typedef struct ResultSet
{
	Tuplestorestate *store;
	TupleDesc columns;
	int column_count;
	Datum *values;
	bool *nulls;
	int column;			   /* the next one to write */
	MemoryContext scratch; /* emptied after each row */
} ResultSet;

/* The function then returns (Datum) 0. */
extern ResultSet *result_begin(FunctionCallInfo fcinfo);

/* One row of a RowSource, to be written in the same way. It needs no result_end_row(). */
static inline ResultSet
result_row(Datum *values, bool *nulls, int column_count)
{
	return (ResultSet){.column_count = column_count,
					   .values = values,
					   .nulls = nulls,
					   .scratch = CurrentMemoryContext};
}

static inline void
result_datum(ResultSet *result, Datum value, bool is_null)
{
	if (unlikely(result->column >= result->column_count))
		report_other_layout();
	result->values[result->column] = value;
	result->nulls[result->column++] = is_null;
}

static inline void
result_null(ResultSet *result)
{
	result_datum(result, 0, true);
}

static inline void
result_timestamp(ResultSet *result, Seconds time, bool is_null)
{
	result_datum(result, TimestampTzGetDatum(seconds_to_timestamp(time)), is_null);
}

/* Keeps a positive value positive, and a finite one finite. */
static inline double
to_float8(LongDouble value)
{
	double narrow = (double) value;

	if (narrow < SMALLEST_FLOAT8 && value > 0)
		return SMALLEST_FLOAT8;
	return narrow > LARGEST_FLOAT8 && !isinf(value) ? LARGEST_FLOAT8 : narrow;
}

/* A NaN, or a NULL pointer, is written as NULL. */
static inline void
result_float8(ResultSet *result, LongDouble value)
{
	double narrow = to_float8(value);

	result_datum(result, Float8GetDatum(narrow), isnan(narrow));
}

extern void result_text(ResultSet *result, const char *string);

/* Columns that were not written are NULL. */
extern void result_end_row(ResultSet *result);

#endif
