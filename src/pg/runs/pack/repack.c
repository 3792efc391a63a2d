/*
 * repack.c
 *	  Folds marks and small segments into large ones. See format.h.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/runs/pack/pack.h"

/* Readers pay for each segment's dictionary, and writers for each merge. */
#define MOST_SMALL_SEGMENTS 8

typedef struct SegmentCopy
{
	PackWriter *writer;
	const Marks *marks;
	const Dictionary *dictionary;
	Run *shapes; /* with partition, QOS and TRES */
} SegmentCopy;

static Run *
spell_shapes(const Dictionary *dictionary)
{
	Run *shapes = palloc0(dictionary->shape_count * sizeof(Run));
	Run *shape = shapes;
	const double *count = dictionary->counts;
	StringInfoData tres;

	initStringInfo(&tres);
	for (const ShapeClass *class = dictionary->classes;
		 class < dictionary->classes + dictionary->class_count; class ++)
	{
		TresList names;

		tres_parse(class->names, TRES_COUNTS, &names);
		for (int i = 0; i < class->shape_count; i++)
		{
			resetStringInfo(&tres);
			for (const Tres *name = names.items; name < names.items + names.count; name++)
			{
				char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

				double_to_shortest_decimal_buf(*count++, digits);
				appendStringInfo(&tres, "%.*s=%s,", name->length, name->name, digits);
			}
			*shape++ = (Run){
				.partition = class->partition, .qos = class->qos, .alloc_tres = pstrdup(tres.data)};
		}
	}
	return shapes;
}

static void
copy_page(const PackPage *page, const char *words, int count, void *arg)
{
	const SegmentCopy *copy = arg;

	for (int i = 0; i < count; i++)
	{
		PackedRun packed = unpack_word(page, words, i);
		Run run = copy->shapes[packed.shape];

		run.account = copy->dictionary->users.accounts[packed.user];
		run.user = copy->dictionary->users.names[packed.user];
		run.start = (Seconds) packed.end - packed.length;
		run.end = packed.end;
		if (!marks_overlap(copy->marks, run.end, run.end))
			pack_writer_add(copy->writer, &run);
	}
}

/* Passes the segment's unmarked runs to the writer, and deletes it. */
static void
move_segment(const Segment *segment, const Marks *marks, PackWriter *writer)
{
	static Statement delete = {"WITH pages AS (DELETE FROM fairshare.pack_page WHERE segment = $1)"
							   " DELETE FROM fairshare.pack_segment WHERE id = $1",
							   {INT8OID}};
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare repack", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	SegmentCopy copy = {writer, marks, pack_read_dictionary(segment)};

	copy.shapes = spell_shapes(copy.dictionary);
	pack_pages(segment, copy_page, &copy);
	statement_write(&delete, (Datum[]){Int64GetDatum(segment->id)}, NULL, NULL);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
}

static int
compare_sizes(const ListCell *a, const ListCell *b)
{
	return ((const Segment *) lfirst(a))->runs - ((const Segment *) lfirst(b))->runs;
}

static int
compare_times(const ListCell *a, const ListCell *b)
{
	Seconds x = ((const Segment *) lfirst(a))->first_end;
	Seconds y = ((const Segment *) lfirst(b))->first_end;

	return (x > y) - (x < y);
}

/* A merge at least doubles the size of each segment, so no run is rewritten more than 20 times. */
static List *
choose_merge(List *small)
{
	int64 runs = 0;
	int count = 0;

	if (list_length(small) <= MOST_SMALL_SEGMENTS)
		return NIL;
	list_sort(small, compare_sizes);
	for (int i = 0; i < list_length(small); i++)
	{
		const Segment *segment = list_nth(small, i);

		if (segment->runs <= runs)
			count = i + 1;
		runs += segment->runs;
	}
	return list_truncate(small, count);
}

static void
copy_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	pack_writer_add(arg, run);
}

static void
delete_marks(const Datum *values, const bool *nulls, void *arg)
{
	static Statement delete = {"DELETE FROM fairshare.pack_mark WHERE id = ANY ($1)",
							   {INT8ARRAYOID}};

	if (!nulls[0])
		statement_write(&delete, values, NULL, NULL);
}

static void
repack_cluster(const char *cluster, bool rebuild)
{
	static Statement seen_marks = {
		"SELECT array_agg(id) FROM fairshare.pack_mark WHERE cluster = $1", {TEXTOID}};
	Mark everything = {SECONDS_MIN, SECONDS_MAX};
	List *segments = pack_segments(cluster);
	Marks marks = rebuild || pack_trusted_segments(cluster) == NIL ? (Marks){1, 1, &everything}
																   : pack_marks(cluster);
	PackWriter *writer = pack_writer_create(cluster);
	List *stale = NIL;
	List *small = NIL;
	ListCell *cell;

	foreach(cell, segments)
	{
		Segment *segment = lfirst(cell);

		if (marks_overlap(&marks, segment->first_end, segment->last_end))
			stale = lappend(stale, segment);
		else if (!segment->full)
			small = lappend(small, segment);
	}
	stale = list_concat(stale, choose_merge(small));
	list_sort(stale, compare_times);

	foreach(cell, stale)
		move_segment(lfirst(cell), &marks, writer);
	for (int i = 0; i < marks.count; i++)
		job_scan_ended(cluster, marks.ranges[i], copy_row, writer);
	pack_writer_finish(writer);
	statement_read(&seen_marks, (Datum[]){CStringGetTextDatum(cluster)}, delete_marks, NULL);
}

List *
pack_repack(bool rebuild)
{
	/*
	 * Updating the turn's row locks out other repacks, and under REPEATABLE READ it fails if one
	 * has finished since our snapshot. A routine repack does not wait: the next will do its work.
	 */
	static Statement take_turn = {"UPDATE fairshare.pack_turn SET id = id WHERE id IN"
								  " (SELECT id FROM fairshare.pack_turn FOR UPDATE SKIP LOCKED)"};
	static Statement wait_for_turn = {
		"INSERT INTO fairshare.pack_turn VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 1"};
	static Statement lock_jobs = {"LOCK TABLE fairshare.job IN ACCESS SHARE MODE"};
	static Statement rebuild_later = {"INSERT INTO fairshare.pack_mark (cluster, since, until)"
									  " SELECT DISTINCT cluster, 0, $1 FROM fairshare.pack_segment",
									  {INT8OID}};
	static Statement rearm = {"SELECT fairshare.rearm_triggers()"};
	static Statement clusters = {
		"SELECT name FROM fairshare.known_cluster UNION SELECT cluster FROM fairshare.pack_mark"
		" UNION SELECT cluster FROM fairshare.pack_segment UNION SELECT cluster FROM fairshare.pack_total"};
	List *names = NIL;
	ListCell *cell;

	if (job_is_being_changed())
	{
		if (rebuild)
			statement_write(&rebuild_later, (Datum[]){Int64GetDatum(PACK_END_OF_TIME)}, NULL, NULL);
		return NIL;
	}
	statement_write(&lock_jobs, NULL, NULL, NULL);
	if (statement_write(rebuild ? &wait_for_turn : &take_turn, NULL, NULL, NULL) == 0)
		return NIL;

	if (pack_triggers_version() == TRIGGERS_DISARMED)
		statement_write(&rearm, NULL, NULL, NULL);

	CommandCounterIncrement();
	PushCopiedSnapshot(GetTransactionSnapshot());
	UpdateActiveSnapshotCommandId();
	/* While a trigger is disabled, no reader would trust the result. */
	if (rebuild || pack_triggers_version() != TRIGGERS_DISARMED)
		statement_read(&clusters, NULL, collect_strings, &names);
	foreach(cell, names)
		repack_cluster(lfirst(cell), rebuild);
	PopActiveSnapshot();
	return names;
}
