/*
 * read_tables.c
 *	  Reads the tables of the packed copy, and the runs that it does not cover.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "pg/runs/pack/pack.h"
#include "pg/server/text_buffer.h"

#define PAGE_SEGMENT_COLUMN 1
#define PAGE_LAST_END_COLUMN 2
#define PAGE_RUNS_COLUMN 4

static void
read_segment(const Datum *values, const bool *nulls, void *arg)
{
	Segment *segment = palloc(sizeof(Segment));

	*segment =
		(Segment){DatumGetInt64(values[0]), DatumGetInt32(values[1]), DatumGetBool(values[2]),
				  DatumGetInt64(values[3]), DatumGetInt64(values[4]), DatumGetInt64(values[5]),
				  DatumGetInt64(values[6]), DatumGetInt64(values[7])};
	*(List **) arg = lappend(*(List **) arg, segment);
}

List *
pack_segments(const char *cluster)
{
	static Statement segments = {
		"SELECT id, runs, is_full, first_start, first_end, last_end, longest, triggers_version"
		" FROM fairshare.pack_segment WHERE cluster = $1",
		{TEXTOID}};
	List *list = NIL;

	statement_read(&segments, (Datum[]){CStringGetTextDatum(cluster)}, read_segment, &list);
	return list;
}

static void
read_dictionary(const Datum *values, const bool *nulls, void *arg)
{
	Dictionary *dictionary = arg;
	const char *users = VARDATA(DatumGetByteaPCopy(values[2]));
	const char *classes = VARDATA(DatumGetByteaPCopy(values[3]));
	bytea *counts = DatumGetByteaPCopy(values[4]);

	dictionary->users = user_list_create(DatumGetInt32(values[0]));
	for (int i = 0; i < dictionary->users.count; i++)
	{
		dictionary->users.accounts[i] = step_over_string(&users);
		dictionary->users.names[i] = step_over_string(&users);
	}

	dictionary->class_count = DatumGetInt32(values[1]);
	dictionary->classes = palloc(dictionary->class_count * sizeof(ShapeClass));
	for (ShapeClass *class = dictionary->classes;
		 class < dictionary->classes + dictionary->class_count; class ++)
	{
		class->partition = step_over_string(&classes);
		class->qos = step_over_string(&classes);
		class->names = step_over_string(&classes);
		memcpy(&class->shape_count, classes, sizeof(int32));
		classes += sizeof(int32);
		dictionary->shape_count += class->shape_count;
	}

	dictionary->shape_classes = palloc(dictionary->shape_count * sizeof(uint16));
	for (int i = 0, shape = 0; i < dictionary->class_count; i++)
		for (int n = 0; n < dictionary->classes[i].shape_count; n++)
			dictionary->shape_classes[shape++] = i;
	dictionary->counts = (const double *) ((char *) counts + DOUBLES_OFFSET);
}

Dictionary *
pack_read_dictionary(const Segment *segment)
{
	static Statement find = {
		"SELECT user_count, class_count, users, classes, counts FROM fairshare.pack_segment WHERE id = $1",
		{INT8OID}};
	Dictionary *dictionary = palloc0(sizeof(Dictionary));

	statement_read(&find, (Datum[]){Int64GetDatum(segment->id)}, read_dictionary, dictionary);
	return dictionary;
}

static void *
read_for_cache(int64 id, void *segment)
{
	return pack_read_dictionary(segment);
}

Dictionary *
pack_dictionary(Segment *segment)
{
	return pack_cache_get(segment->id, read_for_cache, segment);
}

/* Scans the index directly: the planner might choose to read the whole table for each segment. */
void
pack_pages_between(const Segment *segment, Seconds after, Seconds before, PageCallback callback,
				   void *arg)
{
	Relation table = table_open(extension_relation("pack_page"), AccessShareLock);
	Relation index = index_open(extension_relation("pack_page_pkey"), AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], PAGE_SEGMENT_COLUMN, BTEqualStrategyNumber, F_INT8EQ,
				Int64GetDatum(segment->id));
	ScanKeyInit(&keys[1], PAGE_LAST_END_COLUMN, BTGreaterStrategyNumber, F_INT8GT,
				Int64GetDatum(after));
	scan = systable_beginscan_ordered(table, index, GetActiveSnapshot(), lengthof(keys), keys);
	while (HeapTupleIsValid(tuple = systable_getnext_ordered(scan, ForwardScanDirection)))
	{
		bool is_null;
		bytea *runs = DatumGetByteaPP(
			heap_getattr(tuple, PAGE_RUNS_COLUMN, RelationGetDescr(table), &is_null));
		PackPage page;

		CHECK_FOR_INTERRUPTS();
		memcpy(&page, VARDATA_ANY(runs), sizeof(PackPage));
		if (page.first_end - segment->longest >= before)
			break;
		if (page.first_start < before)
			callback(&page, VARDATA_ANY(runs) + sizeof(PackPage),
					 (int) ((VARSIZE_ANY_EXHDR(runs) - sizeof(PackPage)) / sizeof(uint64)), arg);
	}
	systable_endscan_ordered(scan);
	index_close(index, NoLock);
	table_close(table, NoLock);
}

void
pack_pages(const Segment *segment, PageCallback callback, void *arg)
{
	pack_pages_between(segment, SECONDS_MIN, SECONDS_MAX, callback, arg);
}

static void
read_mark(const Datum *values, const bool *nulls, void *arg)
{
	Marks *marks = arg;
	Mark mark = {DatumGetInt64(values[0]), DatumGetInt64(values[1])};

	if (marks->count > 0 && mark.since <= marks->ranges[marks->count - 1].until)
	{
		marks->ranges[marks->count - 1].until =
			Max(marks->ranges[marks->count - 1].until, mark.until);
		return;
	}
	if (marks->count == marks->capacity)
	{
		marks->capacity *= 2;
		marks->ranges = repalloc(marks->ranges, marks->capacity * sizeof(Mark));
	}
	marks->ranges[marks->count++] = mark;
}

Marks
pack_marks(const char *cluster)
{
	static Statement all = {
		"SELECT since, until FROM fairshare.pack_mark WHERE cluster = $1 ORDER BY since",
		{TEXTOID}};
	Marks marks = {0, 16, palloc(16 * sizeof(Mark))};

	statement_read(&all, (Datum[]){CStringGetTextDatum(cluster)}, read_mark, &marks);
	return marks;
}

bool
marks_overlap(const Marks *marks, Seconds first, Seconds last)
{
	int low = 0;
	int high = marks->count;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (marks->ranges[middle].until > first)
			high = middle;
		else
			low = middle + 1;
	}
	return low < marks->count && marks->ranges[low].since <= last;
}

/* Completes the statement when it is first used, and passes on the runs that it finds. */
static void
read_jobs(Statement *statement, const char *condition, const Datum *args, RunCallback callback,
		  void *arg)
{
	if (statement->sql == NULL)
		statement->sql = MemoryContextStrdup(
			TopMemoryContext,
			psprintf("SELECT %s FROM fairshare.job WHERE cluster = $1 AND %s",
					 run_select_list(extension_relation("job"), CHARGED_COLUMNS, NULL), condition));
	statement_read(statement, args, pass_run, run_scan(callback, arg));
}

void
job_scan_ended(const char *cluster, Mark range, RunCallback callback, void *arg)
{
	static Statement ended = {.types = {TEXTOID, TIMESTAMPTZOID, TIMESTAMPTZOID}};

	read_jobs(&ended, "end_time >= $2 AND end_time < $3",
			  (Datum[]){CStringGetTextDatum(cluster),
						TimestampTzGetDatum(seconds_to_timestamp(range.since)),
						TimestampTzGetDatum(seconds_to_timestamp(range.until))},
			  callback, arg);
}

void
job_scan_open(const char *cluster, Seconds before, RunCallback callback, void *arg)
{
	static Statement started = {.types = {TEXTOID, TIMESTAMPTZOID}};
	static Statement all = {.types = {TEXTOID}};
	Datum args[] = {CStringGetTextDatum(cluster),
					TimestampTzGetDatum(seconds_to_timestamp(before))};

	if (before < SECONDS_MAX)
		read_jobs(&started, "end_time IS NULL AND start_time < $2", args, callback, arg);
	else
		read_jobs(&all, "end_time IS NULL", args, callback, arg);
}
