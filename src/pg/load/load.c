/*
 * load.c
 *	  The SQL functions that load a file, from one value or from a cursor over its chunks.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "tcop/pquery.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "pg/load/driver.h"
#include "pg/server/schema_version.h"
#include "pg/server/statement.h"
#include "slurm/input/export.h"
#include "slurm/input/times.h"

#define PROGRESS_BYTES (16 * 1024 * 1024)
#define CONTEXT_BYTES 200

/* The arguments of fairshare_load() and fairshare.load_chunks() */
enum
{
	ARG_DATA,
	ARG_CLUSTER,
	ARG_TIME_ZONE,
	ARG_AS_OF,
	ARG_COLUMNS,
	ARG_ENCODING,
	ARG_FORCE,
	ARG_FILE_NAME
};

static void
describe_place(void *arg)
{
	Input *input = arg;

	if (input->line > 0 && input->raw_length > 0)
	{
		/* Converting the excerpt could fail in its turn. */
		int length = 0;

		while (length < Min(input->raw_length, CONTEXT_BYTES) && input->raw[length] >= ' ' &&
			   !IS_HIGHBIT_SET(input->raw[length]))
			length++;
		errcontext("line %lld: %.*s%s", (long long) input->line, length, input->raw,
				   length < input->raw_length ? "..." : "");
	}
	else if (input->line > 0)
		errcontext("line %lld", (long long) input->line);
}

static int
find_encoding(const char *name)
{
	int encoding = name ? pg_char_to_encoding(name) : PG_UTF8;

	/* Spreadsheets and iconv say CP1252 for WIN1252. */
	if (name && encoding < 0 && pg_strncasecmp(name, "cp", 2) == 0)
		encoding = pg_char_to_encoding(psprintf("win%s", name + 2));
	if (encoding < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("encoding \"%s\" is not recognized", name),
				errhint("Use one of PostgreSQL's names, such as LATIN1 or WIN1252."));
	return encoding;
}

static char *
nonempty(char *string)
{
	return string && string[0] ? string : NULL;
}

static Load *
make_load(FunctionCallInfo fcinfo, int encoding_arg)
{
	Load *load = palloc0(sizeof(Load));

	load->input.context = CurrentMemoryContext;
	load->input.encoding = find_encoding(nonempty(ARG_STRING(encoding_arg)));
	load->input.report = load_note_problem;
	load->given_cluster = nonempty(ARG_STRING(ARG_CLUSTER));
	load->given_zone = load_find_zone(nonempty(ARG_STRING(ARG_TIME_ZONE)));
	return load;
}

static const Reader *const *
all_readers(void)
{
	int count = 0;
	const Reader **readers;

	while (load_formats[count].reader)
		count++;
	readers = palloc0((count + 1) * sizeof(Reader *));
	for (int i = 0; i < count; i++)
		readers[i] = load_formats[i].reader;
	return readers;
}

static const Store *
store_of(const Reader *reader)
{
	const Format *format = load_formats;

	while (format->reader != reader)
		format++;
	return format->store;
}

static TimestampTz
printed_time(Input *input)
{
	TimeReading time;

	if (!time_parse(input, NULL, input->identity.printed_time, &time))
		ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
				errmsg("the time printed in the file, \"%s\", is not understood",
					   input->identity.printed_time),
				errhint("Say when the file was taken with --as-of."));
	return time.earlier;
}

static pg_tz *
cluster_zone(Input *input, const char *cluster)
{
	return load_cluster((Load *) input, cluster)->zone;
}

static bool
begin_store(Input *input)
{
	Load *load = (Load *) input;

	if (!load->as_of_given && input->identity.printed_time)
	{
		TimestampTz printed = printed_time(input);

		load->as_of = printed == NO_TIME ? load->as_of : printed;
	}
	load->store = store_of(input->reader);
	input->records = load->store->begin(load);
	return true;
}

/* If the file has another part, that is stored like another file. */
static void
end_store(Input *input)
{
	Load *load = (Load *) input;

	load->store->end(load);
	load->all_records += load->records;
	load->records = 0;
	load->file_cluster = NULL;
}

static void
push_value(Export *export, Datum data)
{
	bytea *bytes = DatumGetByteaPP(data);

	export_push(export, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
}

typedef struct ChunkReceiver
{
	DestReceiver receiver;
	MemoryContext context;
	bytea *chunk;
} ChunkReceiver;

static bool
receive_chunk(TupleTableSlot *slot, DestReceiver *self)
{
	ChunkReceiver *chunks = (ChunkReceiver *) self;
	MemoryContext old;
	bool is_null;
	Datum value;

	if (slot->tts_tupleDescriptor->natts != 1 ||
		TupleDescAttr(slot->tts_tupleDescriptor, 0)->atttypid != BYTEAOID)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("the cursor must return one column of type bytea"));
	value = slot_getattr(slot, 1, &is_null);
	if (is_null)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("a chunk is null"));
	old = MemoryContextSwitchTo(chunks->context);
	chunks->chunk = DatumGetByteaPCopy(value);
	MemoryContextSwitchTo(old);
	return true;
}

/* The cursor runs with the caller's rights: only the stores take the owner's. */
static void
push_cursor(Export *export, Datum cursor)
{
	char *name = TextDatumGetCString(cursor);
	Portal portal = GetPortalByName(name);
	ChunkReceiver chunks = {*None_Receiver, CurrentMemoryContext, NULL};
	int64 total = 0;

	if (portal == NULL || portal->tupDesc == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_CURSOR),
				errmsg("cursor \"%s\" does not exist", name));
	chunks.receiver.receiveSlot = receive_chunk;

	while (PortalRunFetch(portal, FETCH_FORWARD, 1, &chunks.receiver) > 0)
	{
		int64 before = total;

		push_value(export, PointerGetDatum(chunks.chunk));
		total += VARSIZE_ANY_EXHDR(chunks.chunk);
		pfree(chunks.chunk);
		if (total / PROGRESS_BYTES > before / PROGRESS_BYTES)
			ereport(DEBUG1, errmsg_internal("fairshare: read %lld bytes", (long long) total));
	}
}

/* A string that is a NULL pointer must be marked in "nulls" too. */
static Datum
make_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls, int count)
{
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
		columns->natts != count)
		report_other_layout();
	for (int i = 0; i < count; i++)
		nulls[i] |= values[i] == 0 && !TupleDescAttr(columns, i)->attbyval;
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

static Datum
finish_load(FunctionCallInfo fcinfo, Load *load)
{
	static Statement repack = {"SELECT fairshare.repack()"};
	const char *format = load->store ? load->input.reader->name : "empty";
	const char *clusters = load_close_clusters(load);
	Datum values[] = {Int64GetDatum(load_log(load, format, clusters)),
					  text_or_null(format),
					  text_or_null(load->store ? load->store->kind : NULL),
					  text_or_null(clusters),
					  TimestampTzGetDatum(load->as_of),
					  Int64GetDatum(load->records),
					  Int64GetDatum(load->added),
					  Int64GetDatum(load->changed),
					  Int64GetDatum(load->rejected),
					  Int64GetDatum(load->warnings),
					  load_problem_summary(load)};
	bool nulls[lengthof(values)] = {0};

	/* After policy too, on which the totals of the packed copy depend. */
	statement_write(&repack, NULL, NULL, NULL);
	return make_row(fcinfo, values, nulls, lengthof(values));
}

static void
require_data(FunctionCallInfo fcinfo)
{
	if (PG_ARGISNULL(ARG_DATA))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the data to load is null"));
}

static Datum
run_load(FunctionCallInfo fcinfo, void (*push)(Export *export, Datum source))
{
	Load *load = make_load(fcinfo, ARG_ENCODING);
	ErrorContextCallback context = {error_context_stack, describe_place, &load->input};
	Export *export;

	require_data(fcinfo);
	PreventCommandIfReadOnly("fairshare_load()");
	load->input.zone = cluster_zone;
	load->force = !PG_ARGISNULL(ARG_FORCE) && PG_GETARG_BOOL(ARG_FORCE);
	load->file_name = ARG_STRING(ARG_FILE_NAME);
	load->as_of_given = !PG_ARGISNULL(ARG_AS_OF);
	load->as_of = load->as_of_given ? PG_GETARG_TIMESTAMPTZ(ARG_AS_OF)
									: GetCurrentTransactionStartTimestamp();
	if (TIMESTAMP_NOT_FINITE(load->as_of))
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("as_of must be finite"));

	error_context_stack = &context;
	export = export_begin(&load->input, all_readers(), nonempty(ARG_STRING(ARG_COLUMNS)),
						  begin_store, end_store);
	push(export, PG_GETARG_DATUM(ARG_DATA));
	export_end(export, true);
	load->records = load->all_records;
	error_context_stack = context.previous;
	return finish_load(fcinfo, load);
}

PG_FUNCTION_INFO_V1(fairshare_load);
Datum
fairshare_load(PG_FUNCTION_ARGS)
{
	return run_load(fcinfo, push_value);
}

PG_FUNCTION_INFO_V1(fairshare_load_chunks);
Datum
fairshare_load_chunks(PG_FUNCTION_ARGS)
{
	return run_load(fcinfo, push_cursor);
}

static pg_tz *
peeked_zone(Input *input, const char *cluster)
{
	return load_peek_zone((Load *) input);
}

static bool
read_no_further(Input *input)
{
	return false;
}

/* fairshare.identify(head, cluster, time_zone, columns, encoding) */
PG_FUNCTION_INFO_V1(fairshare_identify);
Datum
fairshare_identify(PG_FUNCTION_ARGS)
{
	Load *load = make_load(fcinfo, 4);
	Input *input = &load->input;
	Export *export =
		export_begin(input, all_readers(), nonempty(ARG_STRING(3)), read_no_further, NULL);
	Datum values[5];
	bool nulls[5] = {0};
	TimestampTz printed;

	require_data(fcinfo);
	input->zone = peeked_zone;
	push_value(export, PG_GETARG_DATUM(ARG_DATA));
	export_end(export, false);
	printed = printed_time(input);

	values[0] = text_or_null(input->reader ? input->reader->name : "empty");
	values[1] = text_or_null(input->reader ? store_of(input->reader)->kind : NULL);
	values[2] = text_or_null(input->identity.cluster);
	values[3] = TimestampTzGetDatum(printed);
	nulls[3] = printed == NO_TIME;
	values[4] = text_or_null(load_peek_name(input->identity.cluster));
	return make_row(fcinfo, values, nulls, lengthof(values));
}
