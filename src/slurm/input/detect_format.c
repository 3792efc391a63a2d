/*
 * detect_format.c
 *	  Recognising a file from its content, and pushing its bytes through the right framing.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "slurm/input/detect_format.h"
#include "slurm/input/field.h"
#include "slurm/input/json_stream.h"
#include "slurm/input/surroundings.h"
#include "slurm/input/table_stream.h"

#define HEAD_BYTES (1024 * 1024) /* what is held back until the format is known */
#define HEAD_LINES 50			 /* a header is among this many lines that are not blank */
#define BINARY_TEST_BYTES 1024
#define MAX_PARTS 1000

typedef struct HeadLines
{
	Input *input;
	int count;
	Span items[HEAD_LINES];
	int64 numbers[HEAD_LINES];
	Span message;	 /* the first from a command */
	Identity stated; /* by the first CLUSTER line and the first date line */
	int64 cluster_line;
	int64 date_line;
	MemoryContext context;
} HeadLines;

struct Export
{
	Input *input;
	const Reader *const *readers;
	const char *columns;
	bool (*recognized)(Input *input);
	void (*finished)(Input *input);

	StringInfoData head;
	int64 forwarded; /* bytes */
	bool examined;
	bool stopped;

	Lines *lines;
	TableStream *table;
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
refuse_binary(Span head)
{
	static const char *const compressed[] = {"\x1F\x8B", "BZh9",
											 "\xFD"
											 "7zXZ",
											 "\x28\xB5\x2F\xFD"};

	for (size_t i = 0; i < lengthof(compressed); i++)
		if (span_starts_with(head, compressed[i]))
			ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
					errmsg("the file is compressed binary data, not text"),
					errhint("Unpack it through a pipe: zcat FILE | fairshare load -"));
	if (span_starts_with(head, "\xFF\xFE") || span_starts_with(head, "\xFE\xFF"))
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the file's encoding is UTF-16"),
				errhint("Convert it: iconv -f UTF-16 -t UTF-8 FILE | fairshare load -"));
	if (memchr(head.start, '\0', Min(head.length, BINARY_TEST_BYTES)))
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the file is binary, not text"),
				span_starts_with(head, "PK") ? errhint("Save a spreadsheet as CSV.") : 0);
}

static char *
span_text(const Input *input, Span span)
{
	return input_text(input, span.start, span.length);
}

static void
keep_head_line(void *arg, Span line, bool unterminated)
{
	HeadLines *head = arg;
	bool is_message = line_is_message(line);
	Span value;
	LineKind kind = line_kind(line, &value);
	char *copy;

	if (kind == LINE_CLUSTER && head->cluster_line == 0)
	{
		replace_value(head->context, &head->stated.cluster, span_text(head->input, value));
		head->cluster_line = head->input->line;
	}
	if (kind == LINE_DATE && head->date_line == 0)
	{
		replace_value(head->context, &head->stated.printed_time, span_text(head->input, value));
		head->date_line = head->input->line;
	}
	if (kind != LINE_DATA || head->count == HEAD_LINES || span_trim(line).length == 0 ||
		(is_message && head->message.start))
		return;
	copy = MemoryContextAlloc(head->context, line.length);
	line.start = memcpy(copy, line.start, line.length);
	if (is_message)
		head->message = line;
	else
	{
		head->items[head->count] = line;
		head->numbers[head->count++] = head->input->line;
	}
}

static void
append_line(void *arg, Span line, bool unterminated)
{
	Span value;

	if (line_kind(line, &value) != LINE_DATA)
		return;
	appendBinaryStringInfo(arg, line.start, line.length);
	appendStringInfoChar(arg, '\n');
}

static void
for_each_line(Input *input, Span bytes, void (*callback)(void *, Span, bool), void *arg)
{
	Lines *lines = lines_begin(input, bytes, callback, arg);

	lines_push(lines, bytes);
	lines_end(lines);
}

static void
end_reader(Export *export)
{
	if (export->table)
		table_stream_end(export->table);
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
		if (kind == LINE_CLUSTER && export->after_cluster_line && export->table == NULL)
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

	if (kind != LINE_DATA && !(export->table && table_stream_claims(export->table, line)))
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
	if (export->table)
		table_stream_line(export->table, line, unterminated);
	else if (!line_report_message(input, line))
		input->reader->line(input, span_text(input, line));
}

/* The CLUSTER and date lines above line "limit" fill in what the data does not say of itself. */
static bool
begin_lines(Export *export, const Reader *reader, const HeadLines *head, int64 limit)
{
	Identity *identity = &export->input->identity;
	MemoryContext context = export->input->context;

	if (head->cluster_line < limit)
		replace_value(context, &export->stated.cluster, head->stated.cluster);
	if (head->date_line < limit)
		replace_value(context, &export->stated.printed_time, head->stated.printed_time);
	if (identity->cluster == NULL)
		replace_value(context, &identity->cluster, export->stated.cluster);
	if (identity->printed_time == NULL)
		replace_value(context, &identity->printed_time, export->stated.printed_time);

	if (!choose_reader(export, reader))
		return false;
	export->lines = lines_begin(export->input, (Span){export->head.data, export->head.len},
								deliver_line, export);
	return true;
}

/* The rows from "first" on name the table's cluster. */
static void
begin_table(Export *export, const Layout *layout, const HeadLines *head, int first)
{
	Input *input = export->input;
	Cells *cells = palloc(sizeof(Cells));

	for (int i = first; i < head->count && layout->cluster_column >= 0; i++)
		if (!table_line_is_empty(layout, head->items[i]) &&
			layout_split(layout, head->items[i], cells) == SPLIT_OK)
		{
			Span name = span_trim(cells->items[layout->cluster_column]);

			if (name.length > 0 && span_end(name)[-1] != '+')
			{
				input->identity.cluster = span_text(input, name);
				break;
			}
		}

	export->header_line = first > 0 ? head->numbers[first - 1] : 0;
	if (begin_lines(export, layout->reader, head, head->numbers[Max(first - 1, 0)]))
		export->table = table_stream_begin(input, layout, export->header_line);
}

/* A title may happen to name two columns, so the line that names most is the header. */
static bool
recognize_header(Export *export, const HeadLines *head)
{
	Layout *best = NULL;
	int header = 0;

	for (int i = 0; i < head->count && (best == NULL || best->known < 3); i++)
	{
		Span next = i + 1 < head->count ? head->items[i + 1] : (Span){"", 0};
		Layout *layout = layout_from_header(export->readers, head->items[i], next);

		if (layout && (best == NULL || layout->known > best->known))
		{
			best = layout;
			header = i;
		}
	}
	if (best)
		begin_table(export, best, head, header + 1);
	return best != NULL;
}

static bool
recognize_text(Export *export, const HeadLines *head, Span bytes)
{
	Input *input = export->input;
	StringInfoData lines;
	char *text;
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare head", ALLOCSET_DEFAULT_SIZES);

	initStringInfo(&lines);
	for_each_line(input, bytes, append_line, &lines);
	text = input_text(input, lines.data, lines.len);
	pfree(lines.data);

	for (const Reader *const *reader = export->readers; *reader; reader++)
	{
		MemoryContext old = MemoryContextSwitchTo(scratch);
		Identity identity = {0};
		bool accepted =
			(*reader)->accepts_text && (*reader)->accepts_text(pstrdup(text), &identity);

		MemoryContextSwitchTo(old);
		replace_value(old, &input->identity.cluster, accepted ? identity.cluster : NULL);
		replace_value(old, &input->identity.printed_time, accepted ? identity.printed_time : NULL);
		MemoryContextReset(scratch);
		if (accepted)
		{
			pfree(text);
			/* After "sort", the CLUSTER line can stand anywhere in a list of nodes. */
			begin_lines(export, *reader, head, PG_INT64_MAX);
			return true;
		}
	}
	return false;
}

static void
refuse_unknown(Export *export, const HeadLines *head)
{
	Input *input = export->input;
	Span line = head->message.start ? head->message : head->items[0];
	bool has_delimiter = memchr(line.start, '|', line.length) != NULL;
	const char *excerpt;

	input->raw = line.start;
	input->raw_length = line.length;
	excerpt = input_excerpt(input, 200);
	if (line.length >= HEAD_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the first line is too long for any export: the limit is 1 MB"));
	if (strstr(excerpt, "MySQL dump") || strstr(excerpt, "MariaDB dump") ||
		span_starts_with(line, "/*M!"))
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("the file is an SQL dump, not the output of a Slurm command"),
			errhint("Restore it into MariaDB, and read that with fairshare_attach_slurmdbd()."));
	if (strstr(excerpt, "\xC2\xA0") || strchr(excerpt, '\033'))
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the file has %s, as text has that was copied from a screen: \"%s\"",
					   strchr(excerpt, '\033') ? "colour codes" : "no-break spaces", excerpt),
				errhint("Send the command's output straight to a file."));
	if (has_delimiter && export->columns)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("the rows have fewer fields than the columns that were named: \"%s\"", excerpt));
	if (has_delimiter)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("the table has no header with the columns of a known export: \"%s\"", excerpt),
			errhint("If it was printed without a header, name its columns with --columns."));
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("the file is not a Slurm export: \"%s\"", excerpt),
			errhint("Load slurm.conf, or the output of sacct, sacctmgr, scontrol, sshare, squeue, "
					"sprio or sinfo."));
}

static bool
begins_json(const HeadLines *head)
{
	for (int i = 0; i < head->count; i++)
		if (span_starts_with(span_trim(head->items[i]), "{"))
			return true;
	return false;
}

static void
recognize(Export *export, Span bytes)
{
	HeadLines head = {.input = export->input, .context = CurrentMemoryContext};
	Layout *layout = NULL;

	refuse_binary(bytes);
	for_each_line(export->input, bytes, keep_head_line, &head);
	if (head.count == 0 && head.message.start == NULL && bytes.length < HEAD_BYTES)
	{
		export->stopped = true;
		return;
	}

	if (!(head.count > 0 && span_starts_with(span_trim(head.items[0]), "{")) &&
		(recognize_header(export, &head) || recognize_text(export, &head, bytes)))
		return;
	if (export->columns && head.count > 0 && !span_starts_with(span_trim(head.items[0]), "{"))
		layout = layout_from_names(export->readers, export->columns, head.items, head.count);

	if (layout)
		begin_table(export, layout, &head, 0);
	else if (begins_json(&head))
		export->json = json_stream_begin(export->input, export->readers, choose_reader, export);
	else
	{
		if (head.count == 0)
			head.items[0] = (Span){"", 0};
		refuse_unknown(export, &head);
	}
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
	Span head = {export->head.data, export->head.len};

	export->examined = true;
	recognize(export, head);
	forward(export, head);
}

void
export_push(Export *export, const char *bytes, size_t length)
{
	/* In pieces, so that a framing meets its limits before it has copied much. */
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
