/*
 * table_stream.c
 *	  Turning the lines of a table into rows for its reader.
 *
 * Most lines are rows. The others are titles, empty rows, messages, further headers where files
 * were joined, and the parts of a row whose free text has line breaks.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "slurm/input/grouping.h"
#include "slurm/input/surroundings.h"
#include "slurm/input/table_stream.h"

/* A row that goes on for longer than this is broken. */
#define MAX_ROW_LINES 1000
#define MAX_ROW_BYTES (256 * 1024)

struct TableStream
{
	Input *input;
	Table table;
	int64 header_line;
	StringInfoData header;
	Cells cells;
	TableRow row;

	bool after_row;	 /* the last line ended a row, or went on with it */
	bool full_width; /* the last row was padded to the table's width */
	bool warned_of_bytes;

	StringInfoData partial; /* a row that may go on in the next line */
	int64 partial_line;
	int partial_cells;
};

static void
use_columns(TableStream *stream, const Table *table)
{
	Input *input = stream->input;

	stream->table = *table;
	memset(&stream->row, 0, sizeof(TableRow));
	stream->row.last = table->columns[table->count - 1].wanted;
	for (int i = 0; i < table->count; i++)
		if (table->columns[i].wanted >= 0)
			stream->row.position[table->columns[i].wanted] = i;
	stream->after_row = stream->full_width = false;
	if (input->reader->header)
		input->reader->header(input, table->present);
}

TableStream *
table_stream_begin(Input *input, const Table *table, int64 header_line)
{
	TableStream *stream = palloc0(sizeof(TableStream));

	stream->input = input;
	stream->header_line = header_line;
	initStringInfo(&stream->header);
	initStringInfo(&stream->partial);
	use_columns(stream, table);
	return stream;
}

bool
table_line_is_empty(const Table *table, Span line)
{
	for (const char *p = line.start; p < span_end(line); p++)
		if (*p == '\0' ||
			(!strchr(" \t\"-+\x1A", *p) && !strchr(table->delimiter, *p) && *p != table->padding))
			return false;
	return true;
}

static char *
cell_text(TableStream *stream, Span cell)
{
	Input *input = stream->input;
	char *text = palloc(cell.length + 1);
	bool ascii = true;

	for (int i = 0; i < cell.length; i++)
		ascii &= (signed char) cell.start[i] > 0;
	if (ascii)
	{
		memcpy(text, cell.start, cell.length);
		text[cell.length] = '\0';
		return text;
	}

	if (!stream->warned_of_bytes &&
		pg_encoding_verifymbstr(input->encoding, cell.start, cell.length) < cell.length)
	{
		input_warn(input,
				   "bytes that are not %s were replaced in \"%s\"; name the file's "
				   "encoding with --encoding",
				   pg_encoding_to_char(input->encoding),
				   input_text(input, cell.start, cell.length));
		stream->warned_of_bytes = true;
	}
	return input_text(input, cell.start, cell.length);
}

/* Ids, counts and Unix times, which a spreadsheet may have written with thousands separators. */
static bool
ungroup_cell(Input *input, const TableColumn *column, TableRow *row)
{
	const char *text = row->cells[column->wanted];
	const char *name = input->reader->columns[column->wanted];
	const char *problem;

	if (column->shape != SHAPE_JOB_ID && column->shape != SHAPE_TIME &&
		column->shape != SHAPE_COUNT)
		return true;
	problem = ungroup_number(&text);
	row->cells[column->wanted] = unconstify(char *, text);

	/* Step 100 of job 17 is 17.100, so the reader judges an id that has a dot. */
	if (problem == NULL || (column->shape == SHAPE_JOB_ID && strchr(text, '.')))
		return true;
	input_reject(input, "invalid %.*s \"%s\": %s", (int) strcspn(name, "|"), name, text, problem);
	return false;
}

static void
deliver(TableStream *stream, bool unterminated)
{
	const Table *table = &stream->table;
	TableRow *row = &stream->row;

	if (stream->input->reader->one_cluster && table->cluster_column >= 0 &&
		table->cluster_column < stream->cells.count &&
		!input_check_cluster(
			stream->input,
			span_text(stream->input, span_trim(stream->cells.items[table->cluster_column]))))
		return;
	for (int i = 0; i < table->count; i++)
	{
		const TableColumn *column = &table->columns[i];
		Span cell = i < stream->cells.count ? stream->cells.items[i] : (Span){"", 0};
		Span value;

		if (column->wanted < 0)
			continue;
		value = span_trim(cell);
		row->cells[column->wanted] = cell_text(stream, value);
		if (!ungroup_cell(stream->input, column, row))
			return;
		row->indent[column->wanted] = value.length > 0 ? (int) (value.start - cell.start) : 0;
		row->cut[column->wanted] = table->style != TABLE_DELIMITED && value.length > 0 &&
								   span_end(value)[-1] == '+' &&
								   (table->style == TABLE_ALIGNED ||
									span_end(value) - cell.start == column->end - column->start);
	}
	row->unterminated = unterminated;
	stream->input->reader->row(stream->input, row);
	stream->after_row = true;
}

static void
reject(TableStream *stream, Split split, int cells)
{
	Input *input = stream->input;

	if (split == SPLIT_UNCERTAIN)
		input_reject(input,
					 "the row has %d fields, not %d, and several columns of free text could "
					 "hold the extra \"%s\"",
					 cells, stream->table.count, stream->table.delimiter);
	else if (split == SPLIT_MISALIGNED)
		input_reject(input, "the row does not line up with the header");
	else
		input_reject(input, "the row has %d field%s, not %d", cells, cells == 1 ? "" : "s",
					 stream->table.count);
	stream->after_row = false;
}

static void
keep_text(StringInfo buffer, Span text)
{
	resetStringInfo(buffer);
	appendBinaryStringInfo(buffer, text.start, text.length);
}

/* Files that were joined may differ in their columns, and even in their delimiter. */
static bool
read_header(TableStream *stream, Span line)
{
	const Reader *readers[] = {stream->input->reader, NULL};
	Span header = {stream->header.data, stream->header.len};
	Table *table;

	if (span_equals(line, header))
	{
		stream->after_row = false;
		return true;
	}
	for (int i = 0; i < line.length; i++)
		if (line.start[i] >= '0' && line.start[i] <= '9')
			return false;
	table = table_from_header(readers, line, (Span){"", 0});
	if (table == NULL || table->known < 3)
		return false;
	keep_text(&stream->header, line);
	use_columns(stream, table);
	return true;
}

static void
read_dashes(TableStream *stream, Span line)
{
	const Reader *readers[] = {stream->input->reader, NULL};
	Table *table =
		table_from_header(readers, (Span){stream->header.data, stream->header.len}, line);

	if (table)
		use_columns(stream, table);
}

/* A title above the header is passed over. A line that looks like a row is reported. */
static void
read_title(TableStream *stream, Span line)
{
	int filled = 0;

	if (stream->table.style != TABLE_DELIMITED ||
		table_split(&stream->table, line, &stream->cells) != SPLIT_OK)
		return;
	for (int i = 0; i < stream->cells.count; i++)
		filled += span_trim(stream->cells.items[i]).length > 0;
	if (filled > Max(stream->table.count / 2, 3))
		input_reject(stream->input, "the row stands above the header");
}

static bool
has_free_text(const Table *table, int cells)
{
	for (int i = 0; i < Min(cells, table->count); i++)
		if (table->columns[i].content == CONTENT_FREE)
			return true;
	return false;
}

static bool
breaks_only_in_free_text(const TableStream *stream)
{
	for (int i = 0; i < stream->table.count; i++)
		if (stream->table.columns[i].wanted >= 0 &&
			stream->table.columns[i].content != CONTENT_FREE &&
			memchr(stream->cells.items[i].start, '\n', stream->cells.items[i].length))
			return false;
	return true;
}

/* Delivers or rejects the row that began in an earlier line, under that line's number. */
static void
finish_partial(TableStream *stream, bool unterminated)
{
	Input *input = stream->input;
	Input at_hand = *input;
	Span text = {stream->partial.data, stream->partial.len};
	Split split = table_split(&stream->table, text, &stream->cells);

	input->line = stream->partial_line;
	input->raw = text.start;
	input->raw_length = text.length;
	if (split == SPLIT_OK)
		deliver(stream, unterminated);
	else
		reject(stream, split, stream->cells.count);
	resetStringInfo(&stream->partial);
	*input = at_hand;
}

/* Returns false if the line is no part of that row, which is then over. */
static bool
continue_partial(TableStream *stream, Span line, bool unterminated)
{
	StringInfo partial = &stream->partial;
	int length = partial->len;
	Split split = table_split(&stream->table, line, &stream->cells);

	/* Only after a break in the first column does the rest look like a whole row. */
	if ((stream->cells.count < stream->table.count ||
		 (stream->partial_cells == 1 && stream->table.columns[0].content == CONTENT_FREE) ||
		 (split != SPLIT_OK && stream->table.quotes)) &&
		stream->input->line - stream->partial_line < MAX_ROW_LINES &&
		length + line.length < MAX_ROW_BYTES)
	{
		appendStringInfoChar(partial, '\n');
		appendBinaryStringInfo(partial, line.start, line.length);
		split = table_split(&stream->table, (Span){partial->data, partial->len}, &stream->cells);
		stream->partial_cells = stream->cells.count;
		if (split == SPLIT_SHORT || stream->cells.open_quote)
			return true;
		if (split == SPLIT_OK && breaks_only_in_free_text(stream))
		{
			finish_partial(stream, unterminated);
			return true;
		}
		partial->len = length;
	}
	finish_partial(stream, false);
	return false;
}

static void
read_row(TableStream *stream, Span line, bool unterminated)
{
	const Table *table = &stream->table;
	const TableColumn *last = &table->columns[table->count - 1];
	Split split = table_split(table, line, &stream->cells);

	if (table->style == TABLE_FIXED)
	{
		if (unterminated && stream->full_width && line.length < last->end)
		{
			input_reject(stream->input, "the file ends in the middle of the row");
			return;
		}
		stream->full_width = line.length > last->end;
	}

	if (!stream->cells.open_quote &&
		(split == SPLIT_OK || (split == SPLIT_SHORT && stream->input->reader->short_rows)))
		deliver(stream, unterminated);
	else if (split == SPLIT_SHORT && stream->cells.count == 1 && last->content == CONTENT_FREE &&
			 stream->after_row && !unterminated)
		input_warn(stream->input, "the line was taken for more of the free text that ends the "
								  "row above");
	else if (stream->cells.open_quote ||
			 (split == SPLIT_SHORT && has_free_text(table, stream->cells.count)))
	{
		keep_text(&stream->partial, line);
		stream->partial_line = stream->input->line;
		stream->partial_cells = stream->cells.count;
	}
	else
		reject(stream, split, stream->cells.count);
}

void
table_stream_line(void *arg, Span line, bool unterminated)
{
	TableStream *stream = arg;
	Input *input = stream->input;

	if (line_report_message(input, line) ||
		(stream->partial.len > 0 && continue_partial(stream, line, unterminated)))
		return;

	if (input->line < stream->header_line)
		read_title(stream, line);
	else if (input->line == stream->header_line)
		keep_text(&stream->header, line);
	else if (!stream->after_row && line_is_dashes(line))
		read_dashes(stream, line);
	else if (!table_line_is_empty(&stream->table, line) && !read_header(stream, line))
		read_row(stream, line, unterminated);
}

bool
table_stream_claims(TableStream *stream, Span line)
{
	return stream->partial.len > 0 ||
		   (stream->table.style == TABLE_DELIMITED && stream->input->line > stream->header_line &&
			table_split(&stream->table, line, &stream->cells) == SPLIT_OK &&
			stream->cells.items[1].length > 0);
}

void
table_stream_end(TableStream *stream)
{
	if (stream->partial.len > 0)
		finish_partial(stream, true);
}
