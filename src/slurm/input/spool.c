/*
 * spool.c
 *	  Sorting any number of rows of text in a fixed amount of memory.
 *
 * A row is one bytea, whose bytes sort as its values do: a zero for NULL, else a one, the text and
 * a zero. The note comes last.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/tuplesort.h"

#include "base/compat.h"
#include "slurm/input/spool.h"

struct Spool
{
	int width;
	Size note_size;
	Tuplesortstate *sort;
	bool sorted;
	StringInfoData row;
	TupleTableSlot *in;
	TupleTableSlot *out;
};

int
compare_values(const char *const *a, const char *const *b, int count)
{
	for (int i = 0; i < count; i++)
	{
		int order = a[i] && b[i] ? strcmp(a[i], b[i]) : (a[i] != NULL) - (b[i] != NULL);

		if (order != 0)
			return order;
	}
	return 0;
}

Spool *
spool_begin(int width, Size note_size)
{
	Spool *spool = palloc(sizeof(Spool));
	TupleDesc type = CreateTemplateTupleDesc(1);

	TupleDescInitEntry(type, 1, "row", BYTEAOID, -1, 0);
	*spool = (Spool){
		width,
		note_size,
		tuplesort_begin_heap(type, 1, (AttrNumber[]){1}, (Oid[]){ByteaLessOperator},
							 (Oid[]){InvalidOid}, (bool[]){false}, SPOOL_KB, NULL, 0),
		.in = MakeSingleTupleTableSlot(type, &TTSOpsVirtual),
		.out = MakeSingleTupleTableSlot(type, &TTSOpsMinimalTuple),
	};
	initStringInfo(&spool->row);
	appendStringInfoSpaces(&spool->row, VARHDRSZ);
	return spool;
}

void
spool_add(Spool *spool, const char *const *values, const void *note)
{
	StringInfo row = &spool->row;

	row->len = VARHDRSZ;
	for (int i = 0; i < spool->width; i++)
	{
		appendStringInfoCharMacro(row, values[i] ? '\1' : '\0');
		if (values[i])
			appendBinaryStringInfo(row, values[i], (int) strlen(values[i]) + 1);
	}
	appendBinaryStringInfo(row, note, (int) spool->note_size);
	SET_VARSIZE(row->data, row->len);

	ExecClearTuple(spool->in);
	spool->in->tts_values[0] = PointerGetDatum(row->data);
	spool->in->tts_isnull[0] = false;
	tuplesort_puttupleslot(spool->sort, ExecStoreVirtualTuple(spool->in));
}

bool
spool_next(Spool *spool, const char **values, void *note)
{
	const char *p;
	bool is_null;

	CHECK_FOR_INTERRUPTS();
	if (!spool->sorted)
		tuplesort_performsort(spool->sort);
	spool->sorted = true;
	if (!tuplesort_gettupleslot(spool->sort, true, false, spool->out, NULL))
		return false;

	p = DatumGetPointer(slot_getattr(spool->out, 1, &is_null));
	p = VARDATA_ANY(p);
	for (int i = 0; i < spool->width; i++)
	{
		values[i] = *p++ ? p : NULL;
		if (values[i])
			p += strlen(p) + 1;
	}
	memcpy(note, p, spool->note_size);
	return true;
}

void
spool_end(Spool *spool)
{
	ExecDropSingleTupleTableSlot(spool->in);
	ExecDropSingleTupleTableSlot(spool->out);
	tuplesort_end(spool->sort);
}
