/*
 * table_split.c
 *	  Dividing one line of a table into its cells, such that no column ever shifts.
 */
#include "postgres.h"

#include "slurm/input/table_columns.h"

static void
add_cell(Cells *cells, const char *start, const char *end)
{
	if (cells->count < LAYOUT_MAX_PIECES)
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
layout_unwrap(const Layout *layout, Span line)
{
	while (layout->padding && line.length > 0 && span_end(line)[-1] == layout->padding)
		line.length--;
	if (!layout->quotes && layout->columns[0].content != CONTENT_FREE && line.length > 1 &&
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
	while (cells->count < LAYOUT_MAX_PIECES)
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

/* Makes one cell of "first" and the "more" that follow it. */
static void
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
rejoin_values(const Layout *layout, Cells *cells)
{
	for (int i = 0; i < layout->count && cells->count > layout->count; i++)
	{
		const Span *items = cells->items + i;
		CellContent content = layout->columns[i].content;
		bool tres_follows = i + 1 < layout->count && layout->columns[i + 1].content == CONTENT_TRES;
		int surplus = cells->count - layout->count;
		int more = 0;

		if (content == CONTENT_TRES && layout->delimiter[0] == ',')
			while (more < surplus && continues_tres(items[more], items[more + 1], tres_follows))
				more++;
		else if (content == CONTENT_STATE && surplus >= 2 && items[1].length == 2 &&
				 span_starts_with(items[1], "by"))
			more = 2;
		join_cells(cells, i, more, layout->delimiter);
	}
}

/*
 * Gives the surplus to the columns of this content. Which of them had it is of no account unless a
 * column that is read lies between two of them.
 */
static Split
absorb_surplus(const Layout *layout, Cells *cells, CellContent content)
{
	int first = -1;
	bool passed_wanted = false;

	for (int i = 0; i < layout->count; i++)
	{
		const LayoutColumn *column = &layout->columns[i];

		if (column->content == content && first < 0)
			first = i;
		else if (column->content == content && (passed_wanted || column->wanted >= 0))
			return SPLIT_UNCERTAIN;
		passed_wanted |= first >= 0 && column->wanted >= 0;
	}
	if (first < 0)
		return SPLIT_LONG;
	join_cells(cells, first, cells->count - layout->count, layout->delimiter);
	return SPLIT_OK;
}

static Split
split_delimited(const Layout *layout, Span line, Cells *cells)
{
	bool in_values = strcmp(layout->delimiter, ",") == 0 || strcmp(layout->delimiter, " ") == 0;
	Split result;

	cells->open_quote = !split_at_delimiter(line, layout->delimiter, layout->quotes, cells);
	if (cells->count == LAYOUT_MAX_PIECES)
		return SPLIT_LONG;
	if (in_values)
		rejoin_values(layout, cells);
	if (cells->count <= layout->count)
		return cells->count == layout->count ? SPLIT_OK : SPLIT_SHORT;

	result = absorb_surplus(layout, cells, CONTENT_FREE);
	if (result == SPLIT_LONG && in_values)
		result = absorb_surplus(layout, cells, CONTENT_LIST);
	if (result != SPLIT_LONG)
		return result;

	for (int i = layout->count; i < cells->count; i++)
		if (span_trim(cells->items[i]).length > 0)
			return SPLIT_LONG;
	cells->count = layout->count;
	return SPLIT_OK;
}

/* Right-aligned names have their cells before their ends, others after their starts. */
static Split
split_at_positions(const Layout *layout, Span line, Cells *cells)
{

	int start = layout->style == LAYOUT_FIXED ? Min(layout->columns[0].start, line.length) : 0;

	cells->count = 0;
	for (int i = 0; i < layout->count; i++)
	{
		int end = i + 1 == layout->count ? line.length
				  : layout->to_the_right ? layout->columns[i].end + 1
										 : layout->columns[i + 1].start;

		if (end < line.length && line.start[end - 1] != ' ')
			return SPLIT_MISALIGNED;
		end = Min(end, line.length);
		add_cell(cells, line.start + start, line.start + end);
		start = end;
	}
	return SPLIT_OK;
}

Split
layout_split(const Layout *layout, Span line, Cells *cells)
{
	cells->open_quote = false;
	if (layout->style == LAYOUT_DELIMITED)
		return split_delimited(layout, layout_unwrap(layout, line), cells);

	/* Without dashes, a long value may push the others aside. */
	if (layout->style == LAYOUT_ALIGNED)
	{
		split_at_blanks(line, cells);
		if (cells->count == layout->count)
			return SPLIT_OK;
	}
	return split_at_positions(layout, line, cells);
}
