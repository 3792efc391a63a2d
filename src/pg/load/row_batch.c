/*
 * row_batch.c
 *	  Inserting many rows of one cluster. They travel as JSON arrays, which wait in a tuplestore.
 */
#include "postgres.h"

#include "executor/tuptable.h"
#include "utils/builtins.h"
#include "utils/json.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "pg/load/row_batch.h"
#include "slurm/input/spool.h"

#define CHUNK_BYTES (128 * 1024)

struct RowBatch
{
	RowTarget *target;
	uint64 digest;
	uint64 count;
	uint64 mended;
	StringInfoData chunk;
	TupleDesc chunk_type;
	Tuplestorestate *chunks;
};

static const char *
column_name(const RowTarget *target, int column)
{
	int stamp = column - target->field_count;

	if (stamp < 0)
		return target->fields[column].name;
	return stamp < (int) lengthof(target->stamps) ? target->stamps[stamp] : NULL;
}

static char *
column_list(const RowTarget *target, const char *prefix)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; column_name(target, i); i++)
		appendStringInfo(&list, "%s%s%s", i > 0 ? ", " : "", prefix, column_name(target, i));
	return list.data;
}

static void
prepare_insert(RowTarget *target)
{
	const char *columns = column_list(target, "");
	const char *conflict = target->distinct ? "" : "ON CONFLICT DO NOTHING";
	const char *sql;

	if (target->unique)
		conflict = psprintf("ON CONFLICT (%s) DO UPDATE SET (%s) = ROW(%s)", target->unique,
							columns, column_list(target, "excluded."));
	sql = psprintf("INSERT INTO fairshare.%s (cluster, %s) SELECT $1, %s"
				   " FROM json_populate_recordset(NULL::fairshare.%s, $2) %s",
				   target->table, columns, columns, target->table, conflict);
	target->insert = (Statement){MemoryContextStrdup(TopMemoryContext, sql), {TEXTOID, JSONOID}};
}

RowBatch *
row_batch_begin(RowTarget *target)
{
	RowBatch *batch = palloc0(sizeof(RowBatch));

	if (target->insert.sql == NULL)
		prepare_insert(target);
	batch->target = target;
	initStringInfo(&batch->chunk);
	batch->chunk_type = CreateTemplateTupleDesc(1);
	TupleDescInitEntry(batch->chunk_type, 1, "rows", JSONOID, -1, 0);
	batch->chunks = tuplestore_begin_heap(false, false, SPOOL_KB);
	return batch;
}

static void
close_chunk(RowBatch *batch)
{
	bool is_null = false;
	Datum chunk;

	if (batch->chunk.len == 0)
		return;
	appendStringInfoChar(&batch->chunk, ']');
	chunk = CStringGetTextDatum(batch->chunk.data);
	tuplestore_putvalues(batch->chunks, batch->chunk_type, &chunk, &is_null);
	pfree(DatumGetPointer(chunk));
	resetStringInfo(&batch->chunk);
}

void
row_batch_add(RowBatch *batch, const char *const *values, const TimestampTz *stamps)
{
	const RowTarget *target = batch->target;
	StringInfo chunk = &batch->chunk;
	const char *separator = "\"";

	batch->count++;
	batch->digest = hash_fields(batch->digest, target->fields, values, target->field_count);
	appendStringInfoString(chunk, chunk->len == 0 ? "[{" : ",{");
	for (int i = 0; column_name(target, i); i++)
	{
		const char *value = i < target->field_count
								? values[i]
								: timestamptz_to_str(stamps[i - target->field_count]);

		if (value == NULL)
			continue;
		appendStringInfoString(chunk, separator);
		appendStringInfoString(chunk, column_name(target, i));
		appendStringInfoString(chunk, "\":");
		escape_json(chunk, value);
		separator = ",\"";
	}
	appendStringInfoChar(chunk, '}');
	if (chunk->len >= CHUNK_BYTES)
		close_chunk(batch);
}

const char *
row_batch_table(const RowBatch *batch)
{
	return batch->target->table;
}

uint64
row_batch_digest(const RowBatch *batch)
{
	return batch->digest;
}

static uint64
write_chunks(RowBatch *batch, Statement *statement, const char *cluster)
{
	TupleTableSlot *slot = MakeSingleTupleTableSlot(batch->chunk_type, &TTSOpsMinimalTuple);
	Datum args[2] = {CStringGetTextDatum(cluster)};
	uint64 rows = 0;
	bool is_null;

	tuplestore_rescan(batch->chunks);
	while (tuplestore_gettupleslot(batch->chunks, true, false, slot))
	{
		args[1] = slot_getattr(slot, 1, &is_null);
		rows += statement_write(statement, args, NULL, NULL);
	}
	ExecDropSingleTupleTableSlot(slot);
	return rows;
}

uint64
row_batch_write(RowBatch *batch, const char *cluster)
{
	uint64 rows;

	close_chunk(batch);
	rows = write_chunks(batch, &batch->target->insert, cluster);
	if (rows < batch->count && batch->target->mend)
		batch->mended = write_chunks(batch, batch->target->mend, cluster);
	row_batch_discard(batch);
	return rows;
}

uint64
row_batch_mended(const RowBatch *batch)
{
	return batch->mended;
}

void
row_batch_discard(RowBatch *batch)
{
	tuplestore_end(batch->chunks);
}
