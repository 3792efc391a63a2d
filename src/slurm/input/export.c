/*
 * export.c
 *	  Pushing a file's bytes to the reader of its format, as lines, table rows or JSON elements.
 */
#include "postgres.h"

#include "slurm/input/detect_format.h"
#include "slurm/input/export.h"
#include "slurm/input/field.h"
#include "slurm/input/json_stream.h"
#include "slurm/input/surroundings.h"
#include "slurm/input/table_stream.h"

#define MAX_PARTS 1000

struct Export
{
	Input *input;
	const Reader *const *readers;
	const char *columns;
	bool (*recognized)(Input *input);
	void (*finished)(Input *input);

	StringInfoData head; /* held back until the format is known */
	int64 forwarded;	 /* bytes */
	bool examined;
	bool stopped;

	Lines *lines;
	TableStream *rows;
	JsonStream *json;

	Identity stated;   /* by the latest CLUSTER and date lines */
	bool part_is_over; /* they differ from input->identity */
	bool after_cluster_line;
	int parts;
	int64 header_line;
};

Export *
export_begin(Input *input, const Reader *const *readers, const char *columns,
			 bool (*recognized)(Input *input), void (*finished)(Input *input))
{
	Export *export = palloc(sizeof(Export));

	*export = (Export){input, readers, columns, recognized, finished};
	initStringInfo(&export->head);
	return export;
}

static bool
choose_reader(void *arg, const Reader *reader)
{
	Export *export = arg;
	Input *input = export->input;
	MemoryContext old = MemoryContextSwitchTo(input->context);

	input->reader = reader;
	input->state = palloc0(reader->state_size);
	export->stopped = !export->recognized(input);
	if (!export->stopped && reader->begin)
		reader->begin(input);
	MemoryContextSwitchTo(old);
	return !export->stopped;
}

static void
end_reader(Export *export)
{
	if (export->rows)
		table_stream_end(export->rows);
	if (export->input->reader->end)
		export->input->reader->end(export->input);
	export->finished(export->input);
}

static void
begin_next_part(Export *export)
{
	Input *input = export->input;
	MemoryContext old = MemoryContextSwitchTo(input->context);

	if (++export->parts == MAX_PARTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file has more tables than the limit of %d", MAX_PARTS));
	if (input->line <= export->header_line)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the table that ends above this line has no header that is understood"),
				errhint("Send the command's output straight to a file."));
	end_reader(export);
	replace_value(input->context, &input->identity.cluster, export->stated.cluster);
	replace_value(input->context, &input->identity.printed_time, export->stated.printed_time);
	export->part_is_over = false;
	choose_reader(export, input->reader);
	MemoryContextSwitchTo(old);
}

static void
note_surroundings(Export *export, LineKind kind, Span value)
{
	Input *input = export->input;
	const char **stated =
		kind == LINE_CLUSTER ? &export->stated.cluster : &export->stated.printed_time;
	const char *text = span_text(input, value);

	if (kind == LINE_PROMPT)
		return;
	if (*stated == NULL || strcmp(*stated, text) != 0)
	{
		/* An empty table has at least its header, and no list of nodes is empty. */
		if (kind == LINE_CLUSTER && export->after_cluster_line && export->rows == NULL)
			ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					errmsg("nothing shows which lines are of cluster \"%s\", and which of \"%s\"",
						   *stated, text),
					errhint("Do not sort the output of several clusters."));
		replace_value(input->context, stated, text);
		export->part_is_over = true;
	}
	export->after_cluster_line |= kind == LINE_CLUSTER;
}

static void
deliver_line(void *arg, Span line, bool unterminated)
{
	Export *export = arg;
	Input *input = export->input;
	Span value;
	LineKind kind = line_kind(line, &value);

	if (kind != LINE_DATA && !(export->rows && table_stream_claims(export->rows, line)))
	{
		note_surroundings(export, kind, value);
		return;
	}
	if (value.length > 0)
	{
		if (export->part_is_over)
			begin_next_part(export);
		export->after_cluster_line = false;
	}
	if (export->rows)
		table_stream_line(export->rows, line, unterminated);
	else if (!line_report_message(input, line))
		input->reader->line(input, span_text(input, line));
}

static void
forward(Export *export, Span bytes)
{
	const Reader *reader = export->input->reader;

	export->forwarded += bytes.length;
	if (reader && reader->bounded && export->forwarded > (int64) MAX_BOUNDED_MB * 1024 * 1024)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file is larger than the limit of %d MB for %s", MAX_BOUNDED_MB,
					   reader->name));
	if (export->json)
		json_stream_push(export->json, bytes);
	else if (export->lines)
		lines_push(export->lines, bytes);
}

static void
examine_head(Export *export)
{
	Input *input = export->input;
	Span head = {export->head.data, export->head.len};
	DetectedFormat format = detect_format(input, head, export->readers, export->columns);

	export->examined = true;
	export->stated = format.stated;
	export->header_line = format.header_line;
	if (format.is_json)
		export->json = json_stream_begin(input, export->readers, choose_reader, export);
	else if (format.reader == NULL)
		export->stopped = true;
	else if (choose_reader(export, format.reader))
	{
		export->lines = lines_begin(input, head, deliver_line, export);
		if (format.table)
			export->rows = table_stream_begin(input, format.table, format.header_line);
	}
	forward(export, head);
}

void
export_push(Export *export, const char *bytes, size_t length)
{
	/* In pieces, so that an endless line is refused before much of it has been copied. */
	while (length > 0 && !export->stopped)
	{
		int room = export->examined ? HEAD_BYTES : HEAD_BYTES - export->head.len;
		Span piece = {bytes, (int) Min(length, (size_t) room)};

		if (export->examined)
			forward(export, piece);
		else
		{
			appendBinaryStringInfo(&export->head, piece.start, piece.length);
			if (export->head.len == HEAD_BYTES)
				examine_head(export);
		}
		bytes += piece.length;
		length -= piece.length;
	}
}

void
export_end(Export *export, bool whole)
{
	if (!export->examined)
		examine_head(export);
	if (export->json && whole)
		json_stream_end(export->json);
	else if (export->json)
		json_stream_guess(export->json);
	if (export->stopped)
		return;
	if (export->input->reader == NULL)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("the file is not a Slurm export: its JSON does not begin on a line of its own"));

	if (export->lines)
		lines_end(export->lines);
	end_reader(export);
}
