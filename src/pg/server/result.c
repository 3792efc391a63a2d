/*
 * result.c
 *	  The rows of a set-returning function, written one column after another.
 */
#include "postgres.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "pg/server/result.h"

ResultSet *
result_begin(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *info = (ReturnSetInfo *) fcinfo->resultinfo;
	ResultSet *result = palloc0(sizeof(ResultSet));
	MemoryContext old;

	if (info == NULL || !IsA(info, ReturnSetInfo) || !(info->allowedModes & SFRM_Materialize))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("set-valued function called in context that cannot accept a set"));

	old = MemoryContextSwitchTo(info->econtext->ecxt_per_query_memory);
	if (get_call_result_type(fcinfo, NULL, &result->columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	/* A large site's result is just over the default work_mem, and a file would double its cost. */
	result->store = tuplestore_begin_heap((info->allowedModes & SFRM_Materialize_Random) != 0,
										  false, Max(work_mem, 32 * 1024));
	MemoryContextSwitchTo(old);

	info->returnMode = SFRM_Materialize;
	info->setResult = result->store;
	info->setDesc = result->columns;
	result->column_count = result->columns->natts;
	result->values = palloc(result->column_count * sizeof(Datum));
	result->nulls = palloc(result->column_count * sizeof(bool));
	result->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare result row", ALLOCSET_DEFAULT_SIZES);
	return result;
}

void
result_text(ResultSet *result, const char *string)
{
	text *value = NULL;

	if (string)
	{
		size_t length = strlen(string);

		value = MemoryContextAlloc(result->scratch, VARHDRSZ + length);
		SET_VARSIZE(value, VARHDRSZ + length);
		memcpy(VARDATA(value), string, length);
	}
	result_datum(result, PointerGetDatum(value), string == NULL);
}

void
result_end_row(ResultSet *result)
{
	while (result->column < result->column_count)
		result_null(result);
	tuplestore_putvalues(result->store, result->columns, result->values, result->nulls);
	result->column = 0;
	MemoryContextReset(result->scratch);
	CHECK_FOR_INTERRUPTS();
}
