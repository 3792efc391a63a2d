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
#define TERMS                                                                                      \
	"hashtextextended(coalesce(billing_weights, '') || ' ' || coalesce(qos, ''),"                  \
	" interval_hash_extended(coalesce(max_time, '-1 second'), 0))"

/* The next row of a partition that has certain terms. */
typedef struct NextRow
{
	const char *name;
	int64 terms;
	TimestampTz from;
} NextRow;

static int
compare_latest_first(const ListCell *a, const ListCell *b)
{
	const NextRow *x = lfirst(a);
	const NextRow *y = lfirst(b);
	int order = strcmp(y->name, x->name);

	return order ? order : timestamptz_cmp_internal(y->from, x->from);
}

static void
append_row(const Datum *values, const bool *nulls, void *arg)
{
	List **rows = arg;
	NextRow *row = palloc(sizeof(NextRow));

	*row = (NextRow){TextDatumGetCString(values[0]), DatumGetInt64(values[1]),
					 DatumGetTimestampTz(values[2])};
	*rows = lappend(*rows, row);
}

static void
insert_row(const Datum *values, const bool *nulls, void *arg)
{
	ListCell *cells;

	append_row(values, nulls, arg);
	cells = list_head(*(List **) arg);
	for (int i = list_length(*(List **) arg) - 1;
		 i > 0 && compare_latest_first(&cells[i - 1], &cells[i]) > 0; i--)
	{
		ListCell later = cells[i];

		cells[i] = cells[i - 1];
		cells[i - 1] = later;
	}
}

bool
find_price_changes(Datum cluster, Datum *names, Datum *times)
{
	static Statement first_rows = {
		"WITH RECURSIVE found (name, terms, valid_from) AS ("
		" (SELECT name, " TERMS
		", valid_from FROM fairshare.partition WHERE cluster = $1 ORDER BY 1, 2, 3 LIMIT 1)"
		" UNION ALL SELECT n.* FROM found f, LATERAL (SELECT name, " TERMS
		", valid_from FROM fairshare.partition"
		"  WHERE cluster = $1 AND (name, " TERMS
		") > (f.name, f.terms) ORDER BY 1, 2, 3 LIMIT 1) n)"
		" TABLE found",
		{TEXTOID}};
	static Statement next_row = {"SELECT name, $3, valid_from FROM fairshare.partition"
								 " WHERE cluster = $1 AND name = $2 AND " TERMS
								 " = $3 AND valid_from > $4 ORDER BY valid_from LIMIT 1",
								 {TEXTOID, TEXTOID, INT8OID, TIMESTAMPTZOID}};
	ArrayBuildState *name_list = NULL;
	ArrayBuildState *time_list = NULL;
	List *rows = NIL;

	if (statement_read(&first_rows, &cluster, append_row, &rows) == 0)
		return false;
	list_sort(rows, compare_latest_first);
	while (rows != NIL)
	{
		const NextRow *row = llast(rows);
		Datum name = CStringGetTextDatum(row->name);
		const NextRow *following;

		CHECK_FOR_INTERRUPTS();
		name_list = accumArrayResult(name_list, name, false, TEXTOID, CurrentMemoryContext);
		time_list = accumArrayResult(time_list, TimestampTzGetDatum(row->from), false,
									 TIMESTAMPTZOID, CurrentMemoryContext);

		/* These terms hold until the next change, and may return after it. */
		rows = list_delete_last(rows);
		following = rows != NIL ? llast(rows) : NULL;
		if (following && strcmp(following->name, row->name) == 0)
			statement_read(&next_row,
						   (Datum[]){cluster, name, Int64GetDatum(row->terms),
									 TimestampTzGetDatum(following->from)},
						   insert_row, &rows);
	}
	*names = makeArrayResult(name_list, CurrentMemoryContext);
	*times = makeArrayResult(time_list, CurrentMemoryContext);
	return true;
}
