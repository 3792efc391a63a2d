/*
 * write.c
 *	  Makes segments of the packed copy.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/bytes_map.h"
#include "base/compat.h"
#include "pg/runs/pack/pack.h"
#include "pg/server/seconds_text.h"
#include "pg/server/text_buffer.h"

#define ST_SORT sort_by_end
#define ST_ELEMENT_TYPE PackedRun
#define ST_COMPARE(a, b) (((a)->end > (b)->end) - ((a)->end < (b)->end))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Numbers keys in the order of their appearance. A key is terminated strings, one after the other.
 */
typedef struct Numbering
{
	BytesMap *map;
	int count;
} Numbering;

typedef struct GrowingClass
{
	StringInfoData key;
	List *shapes; /* by the numbers that they got when first seen */
	StringInfoData counts;
} GrowingClass;

struct PackWriter
{
	const char *cluster;
	int64 triggers_version;
	StringInfoData key;

	/* The segment being made */
	MemoryContext context;
	PackedRun *runs;
	int count;
	int capacity;
	Numbering user_numbers;
	Numbering shape_numbers;
	Numbering class_numbers;
	StringInfoData users;
	List *classes;
};

static void
begin_segment(PackWriter *writer)
{
	MemoryContext old;

	MemoryContextReset(writer->context);
	old = MemoryContextSwitchTo(writer->context);
	writer->count = 0;
	writer->capacity = 256;
	writer->runs = palloc(writer->capacity * sizeof(PackedRun));
	writer->user_numbers = (Numbering){bytes_map_create(sizeof(int))};
	writer->shape_numbers = (Numbering){bytes_map_create(sizeof(int))};
	writer->class_numbers = (Numbering){bytes_map_create(sizeof(int))};
	writer->classes = NIL;
	pq_begintypsend(&writer->users);
	MemoryContextSwitchTo(old);
}

PackWriter *
pack_writer_create(const char *cluster)
{
	PackWriter *writer = palloc0(sizeof(PackWriter));

	writer->cluster = pstrdup(cluster);
	writer->triggers_version = pack_triggers_version();
	initStringInfo(&writer->key);
	writer->context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare segment", ALLOCSET_DEFAULT_SIZES);
	begin_segment(writer);
	return writer;
}

static int
number_key(const PackWriter *writer, Numbering *numbering, bool *is_new)
{
	const char *key = writer->key.data;
	int *number = bytes_map_find(numbering->map, key, writer->key.len);

	*is_new = number == NULL;
	if (*is_new)
	{
		number = bytes_map_add(numbering->map, &key, writer->key.len);
		*number = numbering->count++;
	}
	return *number;
}

static void
begin_key(PackWriter *writer, const char *first, const char *second)
{
	resetStringInfo(&writer->key);
	append_string(&writer->key, first);
	append_string(&writer->key, second);
}

static int
number_user(PackWriter *writer, const Run *run)
{
	bool is_new;
	int number;

	begin_key(writer, run->account, run->user);
	number = number_key(writer, &writer->user_numbers, &is_new);
	if (is_new)
		appendBinaryStringInfo(&writer->users, writer->key.data, writer->key.len);
	return number;
}

static void
add_shape(PackWriter *writer, const Run *run, int number)
{
	TresList tres;
	GrowingClass *class;
	int class_number;
	bool is_new;

	tres_parse(run->alloc_tres, TRES_COUNTS, &tres);
	begin_key(writer, run->partition, run->qos);
	for (int i = 0; i < tres.count; i++)
	{
		appendBinaryStringInfo(&writer->key, tres.items[i].name, tres.items[i].length);
		appendStringInfoString(&writer->key, "=0,");
	}
	append_string(&writer->key, NULL);

	class_number = number_key(writer, &writer->class_numbers, &is_new);
	if (is_new)
	{
		class = palloc0(sizeof(GrowingClass));
		initStringInfo(&class->key);
		appendBinaryStringInfo(&class->key, writer->key.data, writer->key.len);
		initStringInfo(&class->counts);
		writer->classes = lappend(writer->classes, class);
	}
	class = list_nth(writer->classes, class_number);
	class->shapes = lappend_int(class->shapes, number);
	for (int i = 0; i < tres.count; i++)
		appendBinaryStringInfo(&class->counts, (const char *) &tres.items[i].value, sizeof(double));
}

/* Energy is measured rather than allocated. It has no price, and would make every run a shape. */
static void
append_without_energy(StringInfo key, const char *tres)
{
	const char *energy = tres ? strstr(tres, "energy=") : NULL;

	if (energy && (energy == tres || energy[-1] == ','))
	{
		appendBinaryStringInfo(key, tres, (int) (energy - tres));
		tres = energy + strcspn(energy, ",");
	}
	append_string(key, tres);
}

static int
number_shape(PackWriter *writer, const Run *run)
{
	bool is_new;
	int number;

	begin_key(writer, run->partition, run->qos);
	append_without_energy(&writer->key, run->alloc_tres);
	number = number_key(writer, &writer->shape_numbers, &is_new);
	if (is_new)
		add_shape(writer, run, number);
	return number;
}

/* Writes the classes and their counts, and renumbers the runs' shapes to follow them. */
static void
write_shapes(PackWriter *writer, StringInfo classes, StringInfo counts)
{
	int *numbers = palloc(writer->shape_numbers.count * sizeof(int));
	int next = 0;
	ListCell *cell;

	pq_begintypsend(classes);
	begin_doubles(counts);
	foreach(cell, writer->classes)
	{
		const GrowingClass *class = lfirst(cell);
		int32 shape_count = list_length(class->shapes);

		appendBinaryStringInfo(classes, class->key.data, class->key.len);
		appendBinaryStringInfo(classes, (const char *) &shape_count, sizeof(int32));
		appendBinaryStringInfo(counts, class->counts.data, class->counts.len);
		for (int i = 0; i < shape_count; i++)
			numbers[list_nth_int(class->shapes, i)] = next++;
	}
	for (int i = 0; i < writer->count; i++)
		writer->runs[i].shape = numbers[writer->runs[i].shape];
}

static int
bits_for(uint32 value)
{
	return value ? pg_leftmost_one_pos32(value) + 1 : 0;
}

/* Writes as many of the runs as fit on a page, and returns their number. */
static int
write_page(const PackWriter *writer, int64 segment, int number, const PackedRun *runs, int most)
{
	static Statement insert = {"INSERT INTO fairshare.pack_page VALUES ($1, $2, $3, $4)",
							   {INT8OID, INT8OID, INT4OID, BYTEAOID}};
	PackPage page = {PG_UINT32_MAX, runs[0].end, 0, bits_for(writer->user_numbers.count - 1),
					 bits_for(writer->shape_numbers.count - 1)};
	StringInfoData bytes;
	int count;

	for (count = 0; count < Min(most, PAGE_MAX_RUNS); count++)
	{
		int length_bits = Max(page.length_bits, bits_for(runs[count].length));

		if (page.user_bits + page.shape_bits + length_bits +
				bits_for(runs[count].end - page.first_end) >
			64)
			break;
		page.length_bits = length_bits;
		page.first_start = Min(page.first_start, runs[count].end - runs[count].length);
		page.last_end = runs[count].end;
	}

	pq_begintypsend(&bytes);
	appendBinaryStringInfo(&bytes, (const char *) &page, sizeof(PackPage));
	for (int i = 0; i < count; i++)
	{
		uint64 word = pack_word(&page, runs[i]);

		appendBinaryStringInfo(&bytes, (const char *) &word, sizeof(word));
	}
	statement_write(&insert,
					(Datum[]){Int64GetDatum(segment), Int64GetDatum(page.last_end),
							  Int32GetDatum(number), PointerGetDatum(pq_endtypsend(&bytes))},
					NULL, NULL);
	pfree(bytes.data);
	return count;
}

static void
write_segment(PackWriter *writer, bool full)
{
	static Statement insert = {
		"INSERT INTO fairshare.pack_segment (cluster, runs, is_full, first_start, first_end, last_end,"
		" longest, user_count, class_count, users, classes, counts, triggers_version)"
		" VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING id",
		{TEXTOID, INT4OID, BOOLOID, INT8OID, INT8OID, INT8OID, INT8OID, INT4OID, INT4OID, BYTEAOID,
		 BYTEAOID, BYTEAOID, INT8OID}};
	const PackedRun *runs = writer->runs;
	uint32 first_start = PG_UINT32_MAX;
	uint32 longest = 0;
	StringInfoData classes;
	StringInfoData counts;
	int64 id = 0;

	write_shapes(writer, &classes, &counts);
	sort_by_end(writer->runs, writer->count);
	for (int i = 0; i < writer->count; i++)
	{
		first_start = Min(first_start, runs[i].end - runs[i].length);
		longest = Max(longest, runs[i].length);
	}
	statement_write(
		&insert,
		(Datum[]){CStringGetTextDatum(writer->cluster), Int32GetDatum(writer->count),
				  BoolGetDatum(full), Int64GetDatum(first_start), Int64GetDatum(runs[0].end),
				  Int64GetDatum(runs[writer->count - 1].end), Int64GetDatum(longest),
				  Int32GetDatum(writer->user_numbers.count),
				  Int32GetDatum(list_length(writer->classes)),
				  PointerGetDatum(pq_endtypsend(&writer->users)),
				  PointerGetDatum(pq_endtypsend(&classes)), PointerGetDatum(pq_endtypsend(&counts)),
				  Int64GetDatum(writer->triggers_version)},
		take_int64, &id);
	for (int done = 0, number = 0; done < writer->count; number++)
		done += write_page(writer, id, number, runs + done, writer->count - done);
}

void
pack_writer_add(PackWriter *writer, const Run *run)
{
	MemoryContext old = MemoryContextSwitchTo(writer->context);
	Seconds start = Min(run->start, run->end);

	if (start < 0 || run->end >= PACK_END_OF_TIME)
		ereport(
			ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("a job of user \"%s\" has the time %s", run->user,
				   seconds_text(start < 0 ? start : run->end)),
			errhint(
				"Jobs must start and end in the years 1970 to 2105. Use NULL for a time that is not known."));
	if (writer->count == writer->capacity)
	{
		writer->capacity *= 2;
		writer->runs = repalloc(writer->runs, writer->capacity * sizeof(PackedRun));
	}
	writer->runs[writer->count++] = (PackedRun){
		run->end, run->end - start, number_user(writer, run), number_shape(writer, run)};

	if (writer->count == SEGMENT_MAX_RUNS || writer->user_numbers.count == SEGMENT_MAX_ENTRIES ||
		writer->class_numbers.count == SEGMENT_MAX_ENTRIES ||
		writer->shape_numbers.count == SEGMENT_MAX_SHAPES)
	{
		write_segment(writer, true);
		MemoryContextSwitchTo(old);
		begin_segment(writer);
	}
	MemoryContextSwitchTo(old);
}

void
pack_writer_finish(PackWriter *writer)
{
	MemoryContext old = MemoryContextSwitchTo(writer->context);

	if (writer->count > 0)
		write_segment(writer, false);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(writer->context);
}
