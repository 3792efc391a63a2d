/*
 * table_split.c
 *	  Dividing one line of a table into its cells, such that no column ever shifts.
 */
#include "postgres.h"

#include "slurm/input/table_columns.h"

static void
add_cell(Cells *cells, const char *start, const char *end)
{
	if (cells->count < TABLE_MAX_PIECES)
		cells->items[cells->count++] = span_between(start, end);
}

static inline const char *
find_delimiter(const char *p, const char *end, const char *delimiter, size_t length)
{
	const char *found =
		length == 1 ? memchr(p, delimiter[0], end - p) : memmem(p, end - p, delimiter, length);

	return found ? found : end;
}

/* Returns the quote that closes the one at "p", or NULL. */
static const char *
closing_quote(const char *p, const char *end)
{
	for (p++; (p = memchr(p, '"', end - p)) != NULL; p += 2)
		if (p + 1 == end || p[1] != '"')
			break;
	return p;
}

static Span
undouble_quotes(const char *start, const char *end)
{
	char *text = palloc(end - start + 1);
	char *out = text;

	for (const char *p = start; p < end; p += *p == '"' ? 2 : 1)
		*out++ = *p;
	return span_between(text, out);
}

Span
table_unwrap(const Table *table, Span line)
{
	while (table->padding && line.length > 0 && span_end(line)[-1] == table->padding)
		line.length--;
	if (!table->quotes && table->columns[0].content != CONTENT_FREE && line.length > 1 &&
		line.start[0] == '"' && closing_quote(line.start, span_end(line)) == span_end(line) - 1)
		return undouble_quotes(line.start + 1, span_end(line) - 1);
	return line;
}

bool
split_at_delimiter(Span line, const char *delimiter, bool quotes, Cells *cells)
{
	size_t length = strlen(delimiter);
	const char *end = span_end(line);
	const char *p = line.start;
	bool closed = true;

	cells->count = 0;
	while (cells->count < TABLE_MAX_PIECES)
	{
		const char *next = find_delimiter(p, end, delimiter, length);
		Span cell = quotes ? span_trim(span_between(p, next)) : (Span){p, 0};
		bool quoted = false;

		if (span_starts_with(cell, "\""))
		{
			const char *close = closing_quote(cell.start, end);
			const char *after = close ? find_delimiter(close + 1, end, delimiter, length) : NULL;

			closed &= close != NULL;
			quoted = close && span_trim(span_between(close + 1, after)).length == 0;
			if (quoted)
			{
				cell = undouble_quotes(cell.start + 1, close);
				add_cell(cells, cell.start, span_end(cell));
				next = after;
			}
		}
		if (!quoted)
			add_cell(cells, p, next);
		if (next == end)
			break;
		p = next + length;
	}
	return closed;
}

void
split_at_blanks(Span line, Cells *cells)
{
	cells->count = 0;
	while ((line = span_trim(line)).length > 0)
	{
		const char *end = find_delimiter(line.start, span_end(line), " ", 1);

		add_cell(cells, line.start, end);
		line = span_between(end, span_end(line));
	}
}

void
join_cells(Cells *cells, int first, int more, const char *delimiter)
{
	StringInfoData text;
	Span *items = cells->items;

	if (more == 0)
		return;
	initStringInfo(&text);
	for (int i = first; i <= first + more; i++)
	{
		appendStringInfoString(&text, i > first ? delimiter : "");
		appendBinaryStringInfo(&text, items[i].start, items[i].length);
	}
	items[first] = (Span){text.data, text.len};
	cells->count -= more;
	memmove(items + first + 1, items + first + 1 + more, (cells->count - first - 1) * sizeof(Span));
}

/* Slurm sorts a TRES list by name, which shows where the next column's list begins. */
static bool
continues_tres(Span before, Span piece, bool tres_follows)
{
	const char *before_end = memchr(before.start, '=', before.length);
	const char *piece_end = memchr(piece.start, '=', piece.length);
	int order;

	if (before_end == NULL || piece_end == NULL || !tres_follows)
		return before_end && piece_end;
	order =
		memcmp(before.start, piece.start, Min(before_end - before.start, piece_end - piece.start));
	return order < 0 || (order == 0 && before_end - before.start != piece_end - piece.start);
}

/* With --delimiter=, or a blank, some of Slurm's own values fall apart. */
static void
rejoin_values(const Table *table, Cells *cells)
{
	for (int i = 0; i < table->count && cells->count > table->count; i++)
	{
		const Span *items = cells->items + i;
		CellContent content = table->columns[i].content;
		bool tres_follows = i + 1 < table->count && table->columns[i + 1].content == CONTENT_TRES;
		int surplus = cells->count - table->count;
		int more = 0;

		if (content == CONTENT_TRES && table->delimiter[0] == ',')
			while (more < surplus && continues_tres(items[more], items[more + 1], tres_follows))
				more++;
		else if (content == CONTENT_STATE && surplus >= 2 && items[1].length == 2 &&
				 span_starts_with(items[1], "by"))
			more = 2;
		join_cells(cells, i, more, table->delimiter);
	}
}

static Split
split_delimited(const Table *table, Span line, Cells *cells)
{
	bool in_values = strcmp(table->delimiter, ",") == 0 || strcmp(table->delimiter, " ") == 0;
	Split result;

	cells->open_quote = !split_at_delimiter(line, table->delimiter, table->quotes, cells);
	if (cells->count == TABLE_MAX_PIECES)
		return SPLIT_LONG;
	if (in_values)
		rejoin_values(table, cells);
	if (cells->count <= table->count)
		return cells->count == table->count ? SPLIT_OK : SPLIT_SHORT;

	result = place_surplus(table, cells, in_values);
	if (result != SPLIT_LONG)
		return result;

	for (int i = table->count; i < cells->count; i++)
		if (span_trim(cells->items[i]).length > 0)
			return SPLIT_LONG;
	cells->count = table->count;
	return SPLIT_OK;
}

/* The first position from "at" on that is blank, or is past the line's end. */
static int
end_of_word(Span line, int at)
{
	while (at < line.length && line.start[at] != ' ')
		at++;
	return at;
}

static int
skip_blanks(Span line, int at)
{
	while (at < line.length && line.start[at] == ' ')
		at++;
	return at;
}

static void
add_positions(Cells *cells, Span line, int start, int end)
{
	add_cell(cells, line.start + Min(start, line.length), line.start + Min(end, line.length));
}

/*
 * Right-aligned names have their cells before their ends, others after their starts. Where dashes
 * give the widths, a value that fills its column and goes on has pushed the rest to the right.
 */
static Split
split_at_positions(const Table *table, Span line, Cells *cells)
{
	const TableColumn *columns = table->columns;
	int start = table->style == TABLE_FIXED ? columns[0].start : 0;
	int pushed = 0;

	cells->count = 0;
	for (int i = 0; i + 1 < table->count; i++)
	{
		int end = pushed + (table->to_the_right ? columns[i].end : columns[i + 1].start - 1);
		int excess = end_of_word(line, end) - end;

		if (excess > 0 && (table->style != TABLE_FIXED || line.start[end - 1] == ' ' ||
						   end_of_word(line, i == 0 ? skip_blanks(line, start) : start) <= end))
			return SPLIT_MISALIGNED;
		pushed += excess;
		add_positions(cells, line, start, end + excess);
		start = end + excess + 1;
	}
	add_positions(cells, line, start, line.length);
	return SPLIT_OK;
}

/*
 * A table of sshare, sacct or sacctmgr that has lost its dashes. Each value ends where its name
 * does, unless it is too wide, or its name stands at the left edge of the column.
 */
static bool
split_at_name_ends(const Table *table, Span line, Cells *cells)
{
	const TableColumn *columns = table->columns;
	bool start_is_exact = false;
	int start = 0;
	int pushed = 0;

	cells->count = 0;
	for (int i = 0; i + 1 < table->count; i++)
	{
		int first = skip_blanks(line, start);
		int word_end = end_of_word(line, first);
		int end = pushed + columns[i].end;
		bool to_the_left = (i == 0 || columns[i].start == columns[i - 1].end + 1) &&
						   word_end < pushed + columns[i + 1].start;

		if (to_the_left)
			end = Max(end, word_end);
		else if (first < end && word_end > end && (first == start || !start_is_exact))
		{
			pushed += word_end - end;
			end = word_end;
		}
		else if (first <= end && first < line.length &&
				 (end > line.length || line.start[end - 1] == ' ' || end_of_word(line, end) > end))
			return false;
		add_positions(cells, line, start, end);
		start = end + 1;
		start_is_exact = !to_the_left;
	}
	add_positions(cells, line, start, line.length);
	return true;
}

Split
table_split(const Table *table, Span line, Cells *cells)
{
	cells->open_quote = false;
	if (table->style == TABLE_DELIMITED)
		return split_delimited(table, table_unwrap(table, line), cells);

	if (table->style == TABLE_ALIGNED)
	{
		split_at_blanks(line, cells);
		if (cells->count == table->count)
		{
			/* The indentation may be the tree. */
			cells->items[0] = span_between(line.start, span_end(cells->items[0]));
			return SPLIT_OK;
		}
		if (split_at_name_ends(table, line, cells))
			return SPLIT_OK;
	}
	return split_at_positions(table, line, cells);
}
