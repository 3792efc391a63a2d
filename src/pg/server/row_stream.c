/*
 * row_stream.c
 *	  A set-returning function whose rows are never stored.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "utils/datum.h"
#include "utils/expandedrecord.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/server/row_stream.h"
#include "pg/server/schema_version.h"

typedef struct RowStream
{
	ExpandedRecordHeader *record;
	Datum *values; /* of the row at hand */
	bool *nulls;
	bool in_progress;

	MemoryContext context;	  /* of what follows */
	NullableDatum *arguments; /* NULL unless the source is open */
	void *state;
} RowStream;

static RowStream *
stream_create(FunctionCallInfo fcinfo, const RowSource *source)
{
	MemoryContext context = fcinfo->flinfo->fn_mcxt;
	RowStream *stream = MemoryContextAllocZero(context, sizeof(RowStream));
	ExpandedRecordHeader *record =
		make_expanded_record_from_typeid(get_func_rettype(fcinfo->flinfo->fn_oid), -1, context);

	if (record->nfields < source->column_count)
		report_other_layout();
	stream->record = record;
	stream->values = MemoryContextAllocZero(context, record->nfields * sizeof(Datum));
	stream->nulls = memset(MemoryContextAlloc(context, record->nfields), true, record->nfields);
	stream->context = AllocSetContextCreate(context, "fairshare rows", ALLOCSET_DEFAULT_SIZES);
	return stream;
}

static bool
has_same_arguments(const RowStream *stream, FunctionCallInfo fcinfo)
{
	for (int i = 0; stream->arguments && i < fcinfo->nargs; i++)
	{
		Oid type = get_fn_expr_argtype(fcinfo->flinfo, i);
		NullableDatum kept = stream->arguments[i];

		if (kept.isnull != PG_ARGISNULL(i) ||
			(!kept.isnull &&
			 !datumIsEqual(kept.value, PG_GETARG_DATUM(i), get_typbyval(type), get_typlen(type))))
			return false;
	}
	return stream->arguments != NULL;
}

static void
stream_open(RowStream *stream, FunctionCallInfo fcinfo, const RowSource *source)
{
	MemoryContext old = MemoryContextSwitchTo(stream->context);

	stream->arguments = NULL;
	MemoryContextReset(stream->context);
	stream->state = source->open(fcinfo);
	stream->arguments = palloc(fcinfo->nargs * sizeof(NullableDatum));
	for (int i = 0; i < fcinfo->nargs; i++)
	{
		Oid type = get_fn_expr_argtype(fcinfo->flinfo, i);

		stream->arguments[i] = fcinfo->args[i];
		if (!PG_ARGISNULL(i))
			stream->arguments[i].value =
				datumCopy(PG_GETARG_DATUM(i), get_typbyval(type), get_typlen(type));
	}
	MemoryContextSwitchTo(old);
}

/* The executor has stopped early, and may begin again. */
static void
stream_stop(Datum arg)
{
	((RowStream *) DatumGetPointer(arg))->in_progress = false;
}

Datum
row_stream(FunctionCallInfo fcinfo, const RowSource *source)
{
	ReturnSetInfo *info = (ReturnSetInfo *) fcinfo->resultinfo;
	RowStream *stream = fcinfo->flinfo->fn_extra;

	if (info == NULL || !IsA(info, ReturnSetInfo))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("set-valued function called in context that cannot accept a set"));
	if (stream == NULL)
		stream = fcinfo->flinfo->fn_extra = stream_create(fcinfo, source);
	if (!stream->in_progress)
	{
		if (!has_same_arguments(stream, fcinfo))
			stream_open(stream, fcinfo, source);
		source->rewind(stream->state);
		RegisterExprContextCallback(info->econtext, stream_stop, PointerGetDatum(stream));
		stream->in_progress = true;
	}

	if (source->next(stream->state, stream->values, stream->nulls))
	{
		expanded_record_set_fields(stream->record, stream->values, stream->nulls, false);
		info->isDone = ExprMultipleResult;
		return ExpandedRecordGetRODatum(stream->record);
	}
	UnregisterExprContextCallback(info->econtext, stream_stop, PointerGetDatum(stream));
	stream->in_progress = false;
	info->isDone = ExprEndResult;
	PG_RETURN_NULL();
}
