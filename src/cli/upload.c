/*
 * upload.c
 *		Sends a source to the server: as one value if it is small, else through a
 *		temporary table. Either way the server keeps all of it or none.
 */
#include "postgres_fe.h"

#include "port/pg_bswap.h"

#include "cli/database.h"
#include "cli/line_watch.h"
#include "cli/message.h"
#include "cli/terminal.h"
#include "cli/upload.h"

#define MEGABYTES(bytes) ((double) (bytes) / (1024 * 1024))

/* The arguments after the data, and what is wanted of the result */
#define LOAD_ARGUMENTS                                                                             \
	"cluster => $2::text, time_zone => $3::text, as_of => $4::timestamptz, columns => $5::text,"   \
	" encoding => $6::text, force => $7::boolean, file_name => $8::text"
#define LOAD_COLUMNS                                                                               \
	"*, array_to_string(ARRAY(SELECT translate(unnest(problems), E'\\n', ' ')), E'\\n') AS lines"

PGresult *
identify_source(const Source *source, const LoadSettings *settings)
{
	return try_query_with_bytes(
		"SELECT * FROM fairshare.identify($1::bytea, cluster => $2::text,"
		" time_zone => $3::text, columns => $4::text, encoding => $5::text)",
		Min(source->chunk.len, CHUNK_SIZE),
		PARAMS(source->chunk.data, settings->cluster, settings->time_zone, settings->columns,
			   settings->encoding));
}

static void
put(const void *bytes, int length)
{
	if (PQputCopyData(database, bytes, length) != 1)
		fail("%s", PQerrorMessage(database));
}

static void
put_int16(int value)
{
	uint16 bytes = pg_hton16((uint16) value);

	put(&bytes, sizeof(bytes));
}

static void
put_int32(int value)
{
	uint32 bytes = pg_hton32((uint32) value);

	put(&bytes, sizeof(bytes));
}

/* The rows of a binary COPY, which spares escaping every byte. */
static bool
put_chunks(Source *source)
{
	static const char signature[] = "PGCOPY\n\377\r\n";
	LineWatch watch = line_watch_begin(source);

	put(signature, sizeof(signature));
	put_int32(0); /* flags */
	put_int32(0); /* length of the header's extension */
	for (int number = 0;; number++)
	{
		put_int16(2); /* columns */
		put_int32(sizeof(int32));
		put_int32(number);
		put_int32(source->chunk.len);
		put(source->chunk.data, source->chunk.len);
		show_progress("sending %.0f MB: %s", MEGABYTES(source->bytes_read), source->name);
		if (source->is_last)
			break;
		if (!line_watch_passes(&watch, source) || !source_next(source))
			return false;
	}
	put_int16(-1);
	return true;
}

static bool
send_chunks(Source *source)
{
	PGresult *result;
	bool succeeded;

	/* Chunks are not worth caching. A pooled session may be past the point where it can say so. */
	execute("DO $$BEGIN SET LOCAL temp_buffers = '1MB';"
			" EXCEPTION WHEN invalid_parameter_value THEN END$$",
			NO_PARAMS);
	/* A binary COPY holds 1,000 rows in memory, of any size, unless a default is volatile. */
	execute("CREATE TEMPORARY TABLE chunk (number integer PRIMARY KEY, data bytea,"
			" sent timestamptz DEFAULT pg_catalog.clock_timestamp()) ON COMMIT DROP",
			NO_PARAMS);
	/* Compressing what is read once costs more than it saves. */
	execute("ALTER TABLE pg_temp.chunk ALTER data SET STORAGE EXTERNAL", NO_PARAMS);
	execute("COPY pg_temp.chunk (number, data) FROM STDIN (FORMAT binary)", NO_PARAMS);
	succeeded = put_chunks(source);
	PQputCopyEnd(database, succeeded ? NULL : "the file could not be read");
	while ((result = PQgetResult(database)) != NULL)
	{
		if (succeeded && query_failed(result))
		{
			report_query_error(result, source->name);
			succeeded = false;
		}
		PQclear(result);
	}
	return succeeded;
}

/* The server tells how far it has read in debug messages. */
static void
receive_progress(const char *message, void *argument)
{
	static const char prefix[] = "fairshare: read ";
	const Source *source = argument;

	if (strncmp(message, prefix, strlen(prefix)) == 0)
		show_progress("loading %.0f of %.0f MB: %s",
					  MEGABYTES(strtod(message + strlen(prefix), NULL)),
					  MEGABYTES(source->bytes_read), source->name);
}

/* The outermost context of an error names the place, if it has one: "line 7: ...". */
static void
report_refusal(const PGresult *result, const char *name)
{
	const char *context = PQresultErrorField(result, PG_DIAG_CONTEXT);
	const char *place = context && strrchr(context, '\n') ? strrchr(context, '\n') + 1 : context;
	char *subject;

	if (place && strncmp(place, "line ", strlen("line ")) == 0)
		subject = psprintf("%s: %.*s", name, (int) strcspn(place, ":"), place);
	else
		subject = pg_strdup(name);
	report_query_error(result, subject);
	pg_free(subject);
}

static PGresult *
call_loader(Source *source, const LoadSettings *settings, const char *sql, const char *data,
			int length)
{
	char *name = printable(source->name);
	PGresult *loaded = try_query_with_bytes(
		sql, length,
		PARAMS(data, settings->cluster, settings->time_zone, settings->as_of, settings->columns,
			   settings->encoding, settings->force ? "true" : "false", name));

	pg_free(name);
	if (!query_failed(loaded))
		return loaded;
	report_refusal(loaded, source->name);
	PQclear(loaded);
	return NULL;
}

static PGresult *
load_in_chunks(Source *source, const LoadSettings *settings)
{
	static const char cursor[] = "chunks";
	PGresult *loaded;

	if (!send_chunks(source))
		return NULL;
	execute("DECLARE chunks NO SCROLL CURSOR FOR SELECT data FROM pg_temp.chunk ORDER BY number",
			NO_PARAMS);
	execute("SET LOCAL client_min_messages = debug1", NO_PARAMS);
	on_debug_message(receive_progress, source);
	loaded = call_loader(source, settings,
						 "SELECT " LOAD_COLUMNS
						 " FROM fairshare.load_chunks($1::refcursor, " LOAD_ARGUMENTS ")",
						 cursor, (int) strlen(cursor));
	on_debug_message(NULL, NULL);
	return loaded;
}

static void
report_problems(const char *name, const PGresult *loaded)
{
	double unlisted = field_number(loaded, 0, "rejected") + field_number(loaded, 0, "warnings");
	char *lines = pg_strdup(field(loaded, 0, "lines"));

	for (char *rest = lines; rest && *rest; unlisted--)
		report_warning("%s: %s", name, strsep(&rest, "\n"));
	if (unlisted > 0)
		report_warning("%s: and %.0f more; see fairshare.load_problem where load_id = %s", name,
					   unlisted, field(loaded, 0, "load_id"));
	pg_free(lines);
}

PGresult *
upload_source(Source *source, const LoadSettings *settings)
{
	PGresult *loaded;

	execute("BEGIN ISOLATION LEVEL READ COMMITTED", NO_PARAMS);
	if (source->is_last)
		loaded = call_loader(source, settings,
							 "SELECT " LOAD_COLUMNS
							 " FROM @extschema@.fairshare_load($1::bytea, " LOAD_ARGUMENTS ")",
							 source->chunk.data, source->chunk.len);
	else
		loaded = load_in_chunks(source, settings);
	execute(loaded ? "COMMIT" : "ROLLBACK", NO_PARAMS);
	clear_progress();

	if (loaded)
		report_problems(source->name, loaded);
	return loaded;
}

ExitStatus
upload_status(const PGresult *loaded)
{
	if (loaded == NULL)
		return EXIT_FAILED;
	return field_number(loaded, 0, "rejected") > 0 ? EXIT_PROBLEMS : EXIT_OK;
}

void
print_upload_summary(const char *name, const PGresult *loaded)
{
	const char *kind = field(loaded, 0, "kind");
	const char *format = field(loaded, 0, "format");
	const char *cluster = field(loaded, 0, "cluster");
	StringInfoData line;

	initStringInfo(&line);
	appendStringInfo(&line, "%s: ", name);
	if (kind == NULL)
		appendStringInfoString(&line, "empty, 0 jobs; nothing changed");
	else
	{
		if (strcmp(name, format) != 0)
			appendStringInfo(&line, "%s, ", format);
		if (cluster)
			appendStringInfo(&line, "cluster %s, ", cluster);
		appendStringInfo(&line, "%s %s%s (%s added, %s changed)", field(loaded, 0, "records"),
						 strcmp(kind, "jobs") == 0 ? "job" : "row",
						 field_number(loaded, 0, "records") == 1 ? "" : "s",
						 field(loaded, 0, "added"), field(loaded, 0, "changed"));
		if (upload_status(loaded) == EXIT_PROBLEMS)
			appendStringInfo(&line, ", %s rejected", field(loaded, 0, "rejected"));
	}
	print_text(line.data);
	printf("\n");
	pfree(line.data);
}
