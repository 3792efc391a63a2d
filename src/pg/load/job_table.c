/*
 * job_table.c
 *	  Runs as rows of fairshare.job, read and written many at a time.
 *
 * Writing is plain SQL, so that triggers see every row. Looking up goes straight to the index: a
 * load fills the table faster than its statistics follow, and one bad plan would make it quadratic.
 */
#include "postgres.h"

#include <math.h>

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "base/seconds.h"
#include "pg/load/job_table.h"
#include "pg/server/statement.h"

/* Each column after the first, with its SQL type and its member of RunRecord */
#define JOB_COLUMNS(X)                                                                             \
	X(job_id, text, job_id)                                                                        \
	X(raw_job_id, text, raw_job_id)                                                                \
	X(account, text, account)                                                                      \
	X(user_name, text, user_name)                                                                  \
	X(partition, text, partition)                                                                  \
	X(qos, text, qos)                                                                              \
	X(state, text, state)                                                                          \
	X(req_tres, text, req_tres)                                                                    \
	X(alloc_tres, text, alloc_tres)                                                                \
	X(node_list, text, node_list)                                                                  \
	X(constraints, text, constraints)                                                              \
	X(reservation, text, reservation)                                                              \
	X(nice, int4, nice)                                                                            \
	X(submit_time, timestamptz, submit)                                                            \
	X(eligible_time, timestamptz, eligible)                                                        \
	X(start_time, timestamptz, start)                                                              \
	X(end_time, timestamptz, end)                                                                  \
	X(last_seen, timestamptz, last_seen)                                                           \
	X(suspended, interval, suspended)                                                              \
	X(time_limit, interval, time_limit)                                                            \
	X(total_cpu, interval, total_cpu)                                                              \
	X(max_rss, int8, max_rss)                                                                      \
	X(tasks, int4, tasks)                                                                          \
	X(guessed, int2, guessed)                                                                      \
	X(lost, bool, lost)

#define AS_NAME(name, type, member) ", " #name
#define AS_DEFINITION(name, type, member) ", " #name " " #type
#define AS_ASSIGNMENT(name, type, member) ", " #name " = r." #name
#define AS_COLUMN(name, type, member) {#name, OID_OF_##type, offsetof(RunRecord, member)},

#define OID_OF_text TEXTOID
#define OID_OF_timestamptz TIMESTAMPTZOID
#define OID_OF_interval INTERVALOID
#define OID_OF_int8 INT8OID
#define OID_OF_int4 INT4OID
#define OID_OF_int2 INT2OID
#define OID_OF_bool BOOLOID

#define NAMES "cluster" JOB_COLUMNS(AS_NAME)
#define ROWS "unnest($1) AS r (cluster text" JOB_COLUMNS(AS_DEFINITION) ", place tid)"

static const struct
{
	const char *name;
	Oid type;
	size_t offset;
} columns[] = {{"cluster", TEXTOID, offsetof(RunRecord, cluster)}, JOB_COLUMNS(AS_COLUMN)};

#define COLUMN_COUNT ((int) lengthof(columns))

static Datum
to_datum(const RunRecord *run, int column, bool *is_null)
{
	const void *member = (const char *) run + columns[column].offset;
	Interval *interval;

	*is_null = false;
	switch (columns[column].type)
	{
		case TEXTOID:
			*is_null = *(const char *const *) member == NULL;
			return text_or_null(*(const char *const *) member);
		case TIMESTAMPTZOID:
			*is_null = *(const TimestampTz *) member == NO_TIME;
			return TimestampTzGetDatum(*(const TimestampTz *) member);
		case INTERVALOID:
			*is_null = *(const int64 *) member == NO_AMOUNT;
			interval = palloc(sizeof(Interval));
			*interval = (Interval){.time = *(const int64 *) member};
			return IntervalPGetDatum(interval);
		case INT8OID:
			*is_null = *(const int64 *) member == NO_AMOUNT;
			return Int64GetDatum(*(const int64 *) member);
		case INT4OID:
			*is_null = *(const int *) member == 0;
			return Int32GetDatum(*(const int *) member);
		case INT2OID:
			return Int16GetDatum((int16) * (const int *) member);
		default:
			return BoolGetDatum(*(const bool *) member);
	}
}

static int64
interval_length(const Interval *interval)
{
	double length = rint(interval_seconds(interval) * USECS_PER_SEC);

	return length >= 0 && length < (double) PG_INT64_MAX ? (int64) length : NO_AMOUNT;
}

static void
from_datum(RunRecord *run, int column, Datum value, bool is_null)
{
	void *member = (char *) run + columns[column].offset;

	switch (columns[column].type)
	{
		case TEXTOID:
			*(const char **) member = string_or_null(value, is_null);
			break;
		case TIMESTAMPTZOID:
			*(TimestampTz *) member = is_null ? NO_TIME : DatumGetTimestampTz(value);
			break;
		case INTERVALOID:
			*(int64 *) member = is_null ? NO_AMOUNT : interval_length(DatumGetIntervalP(value));
			break;
		case INT8OID:
			*(int64 *) member = is_null ? NO_AMOUNT : DatumGetInt64(value);
			break;
		case INT4OID:
			*(int *) member = is_null ? 0 : DatumGetInt32(value);
			break;
		case INT2OID:
			*(int *) member = DatumGetInt16(value);
			break;
		default:
			*(bool *) member = DatumGetBool(value);
			break;
	}
}

static Oid
relation_named(const char *name)
{
	Oid relation = extension_relation(name);

	if (!OidIsValid(relation))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("fairshare.%s is missing", name));
	return relation;
}

static Datum
text_array(const List *strings)
{
	Datum *items = palloc(list_length(strings) * sizeof(Datum));

	for (int i = 0; i < list_length(strings); i++)
		items[i] = CStringGetTextDatum(list_nth(strings, i));
	return PointerGetDatum(
		construct_array(items, list_length(strings), TEXTOID, -1, false, TYPALIGN_INT));
}

static List *
read_rows(Relation table, SysScanDesc scan, int limit)
{
	TupleDesc description = RelationGetDescr(table);
	Datum *values = palloc(description->natts * sizeof(Datum));
	bool *nulls = palloc(description->natts * sizeof(bool));
	int places[COLUMN_COUNT];
	List *rows = NIL;
	HeapTuple tuple;

	for (int i = 0; i < COLUMN_COUNT; i++)
	{
		places[i] = SPI_fnumber(description, columns[i].name) - 1;
		if (places[i] < 0 || TupleDescAttr(description, places[i])->atttypid != columns[i].type)
			elog(ERROR, "column %s of fairshare.job was altered", columns[i].name);
	}

	while (list_length(rows) < limit &&
		   (tuple = systable_getnext_ordered(scan, ForwardScanDirection)) != NULL)
	{
		JobRow *row = palloc(sizeof(JobRow));

		heap_deform_tuple(tuple, description, values, nulls);
		for (int i = 0; i < COLUMN_COUNT; i++)
			from_datum(&row->run, i, values[places[i]], nulls[places[i]]);
		row->place = tuple->t_self;
		if (row->run.alloc_tres && row->run.alloc_tres[0] == '\0')
			row->run.alloc_tres = NULL;
		rows = lappend(rows, row);
	}
	return rows;
}

/* Without "ids", it returns any one row of the cluster. */
static List *
scan_index(const char *name, const char *cluster, const List *ids)
{
	int key_count = ids == NIL ? 1 : 2;
	Relation table;
	Relation index;
	Snapshot snapshot;
	ScanKeyData keys[2];
	SysScanDesc scan;
	List *rows;

	table = table_open(relation_named("job"), AccessShareLock);
	index = index_open(relation_named(name), AccessShareLock);
	for (int i = 0; i < key_count; i++)
		ScanKeyEntryInitialize(&keys[i], i == 0 ? 0 : SK_SEARCHARRAY,
							   index->rd_index->indkey.values[i], BTEqualStrategyNumber, TEXTOID,
							   index->rd_indcollation[i], F_TEXTEQ,
							   i == 0 ? CStringGetTextDatum(cluster) : text_array(ids));

	/* Sees this load's earlier rows, and those of the load that it has waited for. */
	CommandCounterIncrement();
	snapshot = RegisterSnapshot(GetTransactionSnapshot());
	scan = systable_beginscan_ordered(table, index, snapshot, key_count, keys);
	rows = read_rows(table, scan, ids == NIL ? 1 : PG_INT32_MAX);
	systable_endscan_ordered(scan);
	UnregisterSnapshot(snapshot);
	index_close(index, NoLock);
	table_close(table, NoLock);
	return rows;
}

List *
job_table_find(const char *cluster, const List *ids, bool by_job_id)
{
	return ids == NIL ? NIL : scan_index(by_job_id ? "job_job_id" : "job_pkey", cluster, ids);
}

bool
job_table_has_rows(const char *cluster)
{
	return scan_index("job_pkey", cluster, NIL) != NIL;
}

static void
write_rows(Statement *statement, const List *rows)
{
	TupleDesc description;
	Datum *records;
	Datum array;

	if (rows == NIL)
		return;
	description = CreateTemplateTupleDesc(COLUMN_COUNT + 1);
	for (int i = 0; i <= COLUMN_COUNT; i++)
		TupleDescInitEntry(description, (AttrNumber) (i + 1), NULL,
						   i < COLUMN_COUNT ? columns[i].type : TIDOID, -1, 0);
	BlessTupleDesc(description);

	records = palloc(list_length(rows) * sizeof(Datum));
	for (int i = 0; i < list_length(rows); i++)
	{
		JobRow *row = list_nth(rows, i);
		RunRecord run = row->run;
		Datum values[COLUMN_COUNT + 1];
		bool nulls[COLUMN_COUNT + 1];

		/* The table must say what a run held. Reading takes an empty list for unknown again. */
		if (run.start != NO_TIME && run.alloc_tres == NULL)
			run.alloc_tres = "";
		for (int column = 0; column < COLUMN_COUNT; column++)
			values[column] = to_datum(&run, column, &nulls[column]);
		values[COLUMN_COUNT] = PointerGetDatum(&row->place);
		nulls[COLUMN_COUNT] = false;
		records[i] = HeapTupleGetDatum(heap_form_tuple(description, values, nulls));
	}
	array = PointerGetDatum(
		construct_array(records, list_length(rows), RECORDOID, -1, false, TYPALIGN_DOUBLE));
	statement_write(statement, &array, NULL, NULL);
}

void
job_table_insert(const List *rows)
{
	static Statement insert = {"INSERT INTO fairshare.job (" NAMES ") SELECT " NAMES " FROM " ROWS,
							   {RECORDARRAYOID}};

	write_rows(&insert, rows);
}

void
job_table_update(const List *rows)
{
	static Statement update = {"UPDATE fairshare.job j SET cluster = r.cluster" JOB_COLUMNS(
								   AS_ASSIGNMENT) " FROM " ROWS " WHERE j.ctid = r.place",
							   {RECORDARRAYOID},
							   true};

	write_rows(&update, rows);
}

void
job_table_delete(const List *rows)
{
	static Statement delete = {"DELETE FROM fairshare.job j USING " ROWS " WHERE j.ctid = r.place",
							   {RECORDARRAYOID},
							   true};

	write_rows(&delete, rows);
}
