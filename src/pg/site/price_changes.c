/*
 * price_changes.c
 *	  Finds the rows of fairshare.partition at which charges change, without reading the others.
 *
 * A row's terms are what bears on charges: its weights, its longest time and its QOS. The index
 * partition_terms lists the rows of each partition by their terms, and then by time. Merging those
 * lists takes one look-up for each change.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/statement.h"
#include "pg/site/site_parts.h"

/* The expression of that index */
#define TERMS                                                                                                             \
	"hashtextextended(coalesce(billing_weights, '') || ' ' || coalesce(qos, '') || ' ' || coalesce(over_time_limit, '')," \
	" interval_hash_extended(coalesce(max_time, '-1 second'), 0))"

/* The next row of a partition that has certain terms. */
typedef struct NextRow
{
	const char *name;
	int64 terms;
	TimestampTz from;
} NextRow;

typedef struct Changes
{
	Datum cluster;
	ArrayBuildState *names;
	ArrayBuildState *times;
} Changes;

static void
read_row(const Datum *values, const bool *nulls, void *arg)
{
	*(NextRow *) arg = (NextRow){TextDatumGetCString(values[0]), DatumGetInt64(values[1]),
								 DatumGetTimestampTz(values[2])};
}

/* The row that follows in the index. Its name is NULL if there is none. */
static NextRow
row_after(Datum cluster, const char *name, int64 terms, TimestampTz from)
{
	static Statement following = {"SELECT name, " TERMS ", valid_from FROM fairshare.partition"
								  " WHERE cluster = $1 AND (name, " TERMS
								  ", valid_from) > ($2, $3, $4) ORDER BY 1, 2, 3 LIMIT 1",
								  {TEXTOID, TEXTOID, INT8OID, TIMESTAMPTZOID}};
	NextRow row = {0};

	CHECK_FOR_INTERRUPTS();
	statement_read(&following,
				   (Datum[]){cluster, CStringGetTextDatum(name), Int64GetDatum(terms),
							 TimestampTzGetDatum(from)},
				   read_row, &row);
	return row;
}

/* Keeps the list in order, with the earliest row last. */
static List *
insert_row(List *rows, NextRow row)
{
	int place = list_length(rows);

	while (place > 0 && ((NextRow *) list_nth(rows, place - 1))->from < row.from)
		place--;
	return list_insert_nth(rows, place, memcpy(palloc(sizeof(NextRow)), &row, sizeof(NextRow)));
}

/* "rows" are the first row of each of one partition's terms. */
static void
merge_terms(Changes *changes, List *rows)
{
	while (rows != NIL)
	{
		const NextRow *row = llast(rows);
		NextRow again;

		accumArrayResult(changes->names, CStringGetTextDatum(row->name), false, TEXTOID,
						 CurrentMemoryContext);
		accumArrayResult(changes->times, TimestampTzGetDatum(row->from), false, TIMESTAMPTZOID,
						 CurrentMemoryContext);
		rows = list_delete_last(rows);
		if (rows == NIL)
			break;

		/* These terms hold until the next change, and may return after it. */
		again = row_after(changes->cluster, row->name, row->terms, ((NextRow *) llast(rows))->from);
		if (again.name && strcmp(again.name, row->name) == 0 && again.terms == row->terms)
			rows = insert_row(rows, again);
	}
}

bool
find_price_changes(Datum cluster, Datum *names, Datum *times)
{
	Changes changes = {cluster, initArrayResult(TEXTOID, CurrentMemoryContext, true),
					   initArrayResult(TIMESTAMPTZOID, CurrentMemoryContext, true)};
	NextRow row = row_after(cluster, "", PG_INT64_MIN, DT_NOBEGIN);

	while (row.name)
	{
		const char *name = row.name;
		List *rows = NIL;

		for (; row.name && strcmp(row.name, name) == 0;
			 row = row_after(cluster, name, row.terms, DT_NOEND))
			rows = insert_row(rows, row);
		merge_terms(&changes, rows);
	}
	if (changes.names->nelems == 0)
		return false;
	*names = makeArrayResult(changes.names, CurrentMemoryContext);
	*times = makeArrayResult(changes.times, CurrentMemoryContext);
	return true;
}
