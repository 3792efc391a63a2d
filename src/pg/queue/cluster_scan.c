/*
 * cluster_scan.c
 *	  All of a cluster's rows in one of our tables, without the executor.
 *
 * An ordinary scan of wide rows spends its time waiting for memory, and finding where each column
 * begins. This one fetches the next page while it works on the last, and keeps the columns' layout
 * in a few bytes.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "base/prefetch.h"
#include "pg/queue/cluster_scan.h"
#include "pg/server/schema_version.h"

#define MOST_COLUMNS 32

typedef struct Layout
{
	int16 length;  /* -1 for text */
	uint8 padding; /* its alignment less one */
	bool by_value;
} Layout;

typedef struct Lookahead
{
	BlockNumber block_count;
	BlockNumber block; /* the one that is being read */
	const char *next;  /* what is left to fetch of the one after it */
	size_t left;
} Lookahead;

static void
read_layout(Relation table, const Oid *types, int count, Layout *layout)
{
	TupleDesc columns = RelationGetDescr(table);

	Assert(count <= MOST_COLUMNS);
	for (int i = 0; i < count; i++)
	{
		Form_pg_attribute column = i < columns->natts ? TupleDescAttr(columns, i) : NULL;

		if (column == NULL || column->atttypid != types[i])
			report_other_layout();
		layout[i] = (Layout){column->attlen, (uint8) (att_align_nominal(1, column->attalign) - 1),
							 column->attbyval};
	}
}

/* What heap_deform_tuple() does, for a row that has all of the columns. */
static inline void
deform(HeapTupleHeader row, const Layout *layout, int count, Datum *values, bool *nulls)
{
	const bits8 *present = row->t_infomask & HEAP_HASNULL ? row->t_bits : NULL;
	const char *data = (const char *) row + row->t_hoff;
	size_t offset = 0;

	for (int i = 0; i < count; i++)
	{
		nulls[i] = present && att_isnull(i, present);
		if (nulls[i])
			continue;
		if (layout[i].length > 0 || !VARATT_NOT_PAD_BYTE(data + offset))
			offset = (offset + layout[i].padding) & ~(size_t) layout[i].padding;
		values[i] = fetch_att(data + offset, layout[i].by_value, layout[i].length);
		offset += layout[i].length > 0 ? (size_t) layout[i].length : VARSIZE_ANY(data + offset);
	}
}

/* The next page is not pinned. If its buffer has another by now, nothing is lost but the effort. */
static inline void
look_ahead(Lookahead *ahead, Relation table, HeapTuple tuple)
{
	BlockNumber block = ItemPointerGetBlockNumberNoCheck(&tuple->t_self);
	size_t size;

	if (block != ahead->block && block + 1 < ahead->block_count)
	{
		Buffer buffer = PrefetchBuffer(table, MAIN_FORKNUM, block + 1).recent_buffer;

		ahead->block = block;
		ahead->next = BufferIsValid(buffer) ? (const char *) BufferGetBlock(buffer) : NULL;
		ahead->left = ahead->next ? BLCKSZ : 0;
	}
	size = Min(TYPEALIGN(CACHE_LINE_BYTES, tuple->t_len), ahead->left);
	if (size == 0)
		return;
	prefetch(ahead->next, size);
	ahead->next += size;
	ahead->left -= size;
}

static inline bool
text_is(Datum datum, const char *string, size_t length)
{
	const text *value = (const text *) DatumGetPointer(datum);

	if (unlikely(VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)))
		value = DatumGetTextPP(datum);
	return VARSIZE_ANY_EXHDR(value) == length && memcmp(VARDATA_ANY(value), string, length) == 0;
}

void
cluster_scan(const char *name, const Oid *types, int count, const char *cluster,
			 RowCallback callback, void *arg)
{
	Relation table = table_open(own_relation(name), AccessShareLock);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc scan = table_beginscan(table, GetActiveSnapshot(), 0, NULL);
	Lookahead ahead = {RelationGetNumberOfBlocks(table), InvalidBlockNumber};
	size_t cluster_length = strlen(cluster);
	Layout layout[MOST_COLUMNS];
	Datum values[MOST_COLUMNS] = {0};
	bool nulls[MOST_COLUMNS] = {0};

	read_layout(table, types, count, layout);
	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		bool is_copy;
		HeapTuple tuple = ExecFetchSlotHeapTuple(slot, false, &is_copy);

		CHECK_FOR_INTERRUPTS();
		look_ahead(&ahead, table, tuple);
		if (HeapTupleHeaderGetNatts(tuple->t_data) >= count)
			deform(tuple->t_data, layout, count, values, nulls);
		else
			for (int i = 0; i < count; i++)
				values[i] = slot_getattr(slot, i + 1, &nulls[i]);
		if (!nulls[0] && text_is(values[0], cluster, cluster_length))
			callback(values, nulls, arg);
		if (is_copy)
			heap_freetuple(tuple);
	}
	table_endscan(scan);
	ExecDropSingleTupleTableSlot(slot);
	table_close(table, NoLock);
}
