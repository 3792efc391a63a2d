/*
 * report_store.c
 *	  Keeping only the latest of a report, and the stores of squeue, sprio and the coordinators.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/report_store.h"
#include "slurm/formats/coordinator_reader.h"
#include "slurm/records/reports.h"

static Statement make_room = {
	"SELECT * FROM fairshare.make_room_for_report($1, $2, $3, $4, $5, $6)",
	{TEXTOID, TEXTOID, TIMESTAMPTZOID, INT4OID, INT8OID, BOOLOID}};

typedef struct Room
{
	char *verdict;
	int64 removed;
} Room;

static void
read_room(const Datum *values, const bool *nulls, void *arg)
{
	*(Room *) arg = (Room){TextDatumGetCString(values[0]), DatumGetInt64(values[1])};
}

void
report_replace(Load *load, RowBatch *batch, int detail)
{
	const char *cluster = load_cluster(load, NULL)->name;
	Datum args[] = {CStringGetTextDatum(cluster),
					CStringGetTextDatum(row_batch_table(batch)),
					TimestampTzGetDatum(load->as_of),
					Int32GetDatum(detail),
					Int64GetDatum((int64) row_batch_digest(batch)),
					BoolGetDatum(load->force)};
	Room room;

	statement_write(&make_room, args, read_room, &room);
	if (strcmp(room.verdict, "rival") == 0)
		input_warn(&load->input,
				   "a different %s of the same moment stays in force; give this one a later "
				   "--as-of, or load it with --force",
				   load->input.reader->name);
	load->changed += room.removed;
	if (strcmp(room.verdict, "write") == 0)
		load->added += (int64) row_batch_write(batch, cluster);
	else
		row_batch_discard(batch);
}

typedef struct RowReport
{
	Report report;
	Load *load;
	RowBatch *batch;
	int field_count;
	uint32 filled; /* a bit for each field that some row has */
} RowReport;

static void
add_row(Report *report, const char *const *values)
{
	RowReport *rows = (RowReport *) report;

	for (int i = 0; i < rows->field_count; i++)
		rows->filled |= (uint32) (values[i] != NULL) << i;
	row_batch_add(rows->batch, values, &rows->load->as_of);
	rows->load->records++;
}

static void *
begin_rows(Load *load, RowTarget *target)
{
	RowReport *rows = palloc(sizeof(RowReport));

	*rows = (RowReport){{add_row}, load, row_batch_begin(target), target->field_count};
	return rows;
}

static void *
begin_queue(Load *load)
{
	/* "squeue --priority" lists a job once for each of its partitions. */
	static Statement join_partitions = {
		"INSERT INTO fairshare.queue AS q (cluster, job_id, partition)"
		" SELECT $1, job_id, string_agg(partition, ',')"
		" FROM json_populate_recordset(NULL::fairshare.queue, $2)"
		" WHERE fairshare.is_pending(state) GROUP BY job_id"
		" ON CONFLICT (cluster, job_id) DO UPDATE SET partition = ("
		"  SELECT string_agg(DISTINCT name, ',')"
		"  FROM string_to_table(q.partition || ',' || excluded.partition, ',') name)"
		" WHERE fairshare.is_pending(q.state)"
		" AND NOT string_to_array(excluded.partition, ',') <@ string_to_array(q.partition, ',')",
		{TEXTOID, JSONOID}};
	static RowTarget target = {
		"queue", queue_fields, QUEUE_FIELDS, {"as_of"}, .mend = &join_partitions};

	return begin_rows(load, &target);
}

static void *
begin_priorities(Load *load)
{
	static RowTarget target = {"reported_priority", sprio_fields, SPRIO_FIELDS, {"as_of"}};

	return begin_rows(load, &target);
}

static void *
begin_coordinators(Load *load)
{
	static RowTarget target = {"coordinator", coordinator_fields, COORDINATOR_FIELDS};

	return begin_rows(load, &target);
}

static void
end_rows(Load *load)
{
	RowReport *rows = load->input.records;

	/* A file without one good line does not show that the queue is empty. */
	if (load->records == 0 && load->rejected > 0)
		row_batch_discard(rows->batch);
	else
		report_replace(load, rows->batch, pg_popcount32(rows->filled));
}

const Store queue_store = {"queue", begin_queue, end_rows};
const Store priority_store = {"priorities", begin_priorities, end_rows};
const Store coordinator_store = {"coordinators", begin_coordinators, end_rows};
