/*
 * detect_format.c
 *	  Recognising a file's format from its beginning.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "slurm/input/detect_format.h"
#include "slurm/input/field.h"
#include "slurm/input/surroundings.h"
#include "slurm/input/table_stream.h"

#define HEAD_LINES 50 /* a header is among this many lines that are not blank */
#define BINARY_TEST_BYTES 1024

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

/* The first of the rows from "first" on that names a cluster names the file's. */
static const char *
cluster_of_rows(const Table *table, const HeadLines *head, int first)
{
	Cells *cells = palloc(sizeof(Cells));

	for (int i = first; i < head->count && table->cluster_column >= 0; i++)
		if (!table_line_is_empty(table, head->items[i]) &&
			table_split(table, head->items[i], cells) == SPLIT_OK)
		{
			const char *name =
				span_text(head->input, span_trim(cells->items[table->cluster_column]));

			if (names_cluster(name))
				return name;
		}
	return NULL;
}

/* A title may happen to name two columns, so the line that names most is the header. */
static Table *
find_header(const Reader *const *readers, const HeadLines *head, int *first_row)
{
	Table *best = NULL;

	for (int i = 0; i < head->count && (best == NULL || best->known < 3); i++)
	{
		Span next = i + 1 < head->count ? head->items[i + 1] : (Span){"", 0};
		Table *table = table_from_header(readers, head->items[i], next);

		if (table && (best == NULL || table->known > best->known))
		{
			best = table;
			*first_row = i + 1;
		}
	}
	return best;
}

static const Reader *
find_reader_of_lines(Input *input, const Reader *const *readers, Span bytes)
{
	StringInfoData lines;
	char *text;
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare head", ALLOCSET_DEFAULT_SIZES);

	initStringInfo(&lines);
	for_each_line(input, bytes, append_line, &lines);
	text = input_text(input, lines.data, lines.len);
	pfree(lines.data);

	for (const Reader *const *reader = readers; *reader; reader++)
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
			return *reader;
		}
	}
	return NULL;
}

static void
refuse_unknown(const HeadLines *head, const char *columns)
{
	Input *input = head->input;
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
	if (has_delimiter && columns)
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
begins_json(const HeadLines *head, int within_lines)
{
	for (int i = 0; i < Min(head->count, within_lines); i++)
		if (span_starts_with(span_trim(head->items[i]), "{"))
			return true;
	return false;
}

/* The CLUSTER and date lines above line "limit" fill in what the data does not say of itself. */
static Identity
take_stated(const HeadLines *head, int64 limit)
{
	Input *input = head->input;
	Identity stated = {head->cluster_line < limit ? head->stated.cluster : NULL,
					   head->date_line < limit ? head->stated.printed_time : NULL};

	if (input->identity.cluster == NULL)
		replace_value(input->context, &input->identity.cluster, stated.cluster);
	if (input->identity.printed_time == NULL)
		replace_value(input->context, &input->identity.printed_time, stated.printed_time);
	return stated;
}

DetectedFormat
detect_format(Input *input, Span bytes, const Reader *const *readers, const char *columns)
{
	HeadLines head = {.input = input, .items = {{"", 0}}, .context = CurrentMemoryContext};
	const Reader *reader;
	const Table *table;
	int first_row = 0;

	refuse_binary(bytes);
	for_each_line(input, bytes, keep_head_line, &head);
	if (head.count == 0 && head.message.start == NULL && bytes.length < HEAD_BYTES)
		return (DetectedFormat){0};
	if (begins_json(&head, 1))
		return (DetectedFormat){.is_json = true};

	table = find_header(readers, &head, &first_row);
	/* After "sort", the CLUSTER line can stand anywhere in a list of nodes. */
	if (table == NULL && (reader = find_reader_of_lines(input, readers, bytes)) != NULL)
		return (DetectedFormat){.reader = reader, .stated = take_stated(&head, PG_INT64_MAX)};
	if (table == NULL && columns && head.count > 0)
		table = table_from_names(readers, columns, head.items, head.count);
	if (table)
	{
		int64 header_line = first_row > 0 ? head.numbers[first_row - 1] : 0;

		input->identity.cluster = cluster_of_rows(table, &head, first_row);
		return (DetectedFormat){false, table->reader, table, header_line,
								take_stated(&head, Max(header_line, head.numbers[0]))};
	}
	if (!begins_json(&head, HEAD_LINES))
		refuse_unknown(&head, columns);
	return (DetectedFormat){.is_json = true};
}
