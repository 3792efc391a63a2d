/*
 * table_surplus.c
 *	  Where the extra pieces belong, if a row has more than the table has columns.
 *
 * Slurm quotes nothing, so free text may hold the delimiter. Of all ways to share the extra pieces
 * among the columns of free text, only those count that leave an id under JobID, a time under End
 * and so on. The row is read if they agree on every column that matters.
 *
 * A column's offset is the number of extra pieces that the columns before it have taken. A set of
 * offsets is a bit mask.
 */
#include "postgres.h"

#include <ctype.h>

#include "port/pg_bitutils.h"

#include "base/digits.h"
#include "slurm/input/table_columns.h"
#include "slurm/input/times.h"

#define MAX_SEARCHED_SURPLUS 63
#define OFFSET(n) (UINT64CONST(1) << (n))

typedef struct Search
{
	const Table *table;
	const Span *pieces;
	CellContent content; /* of the columns that may take extra pieces */
	int surplus;
	uint64 offsets[TABLE_MAX_COLUMNS + 1]; /* at which each column can begin */
} Search;

static bool
has_shape(Span piece, CellShape shape)
{
	char text[64];

	piece = span_trim(piece);
	if (piece.length == 0 || shape == SHAPE_ANY)
		return shape != SHAPE_JOB_ID && shape != SHAPE_TIME && shape != SHAPE_STATE;
	piece.length = Min(piece.length, (int) sizeof(text) - 1);
	memcpy(text, piece.start, piece.length);
	text[piece.length] = '\0';

	switch (shape)
	{
		case SHAPE_JOB_ID:
			return isdigit((unsigned char) text[0]) && strchr("_+.", text[strspn(text, DIGITS)]);
		case SHAPE_TIME:
			return is_no_time(text) || strspn(text, DIGITS) >= 9 ||
				   (strchr(text, ':') && strpbrk(text, DIGITS));
		case SHAPE_COUNT:
			return isdigit((unsigned char) text[0]) || isupper((unsigned char) text[0]);
		case SHAPE_TRES:
			return strchr(text, '=') || is_no_time(text);
		case SHAPE_STATE:
			return isupper((unsigned char) text[0]) && !islower((unsigned char) text[1]);
		case SHAPE_PATH:
			return text[0] == '/';
		default:
			return strpbrk(text, shape == SHAPE_NAME ? " /" : " ") == NULL;
	}
}

static bool
is_feature(Span piece)
{
	return piece.length > 0 && has_shape(piece, SHAPE_FEATURES);
}

/* The offsets at which the next column can begin, if this one begins at "offset". */
static uint64
next_offsets(const Search *search, int number, int offset)
{
	const TableColumn *column = &search->table->columns[number];
	const Span *pieces = search->pieces + number;
	uint64 next = OFFSET(offset);

	if (column->shape != SHAPE_FEATURES && !has_shape(pieces[offset], column->shape))
		return 0;
	for (int i = offset; i < search->surplus && column->content == search->content; i++)
	{
		if (column->shape == SHAPE_FEATURES &&
			!(is_feature(pieces[i]) && is_feature(pieces[i + 1])))
			break;
		next |= OFFSET(i + 1);
	}
	return next;
}

/* Leaves the offsets that lie on a way from the row's start to its end, if there is one. */
static bool
find_offsets(Search *search)
{
	uint64 *offsets = search->offsets;
	int count = search->table->count;

	offsets[0] = OFFSET(0);
	for (int i = 0; i < count; i++)
	{
		offsets[i + 1] = 0;
		for (uint64 rest = offsets[i]; rest; rest &= rest - 1)
			offsets[i + 1] |= next_offsets(search, i, pg_rightmost_one_pos64(rest));
	}
	offsets[count] &= OFFSET(search->surplus);
	for (int i = count - 1; i >= 0; i--)
		for (uint64 rest = offsets[i]; rest; rest &= rest - 1)
			if (!(next_offsets(search, i, pg_rightmost_one_pos64(rest)) & offsets[i + 1]))
				offsets[i] &= ~OFFSET(pg_rightmost_one_pos64(rest));
	return offsets[0] != 0;
}

static bool
is_certain(const Search *search, int number)
{
	const TableColumn *column = &search->table->columns[number];
	const Span *pieces = search->pieces + number;
	uint64 offsets = search->offsets[number];
	Span first = pieces[pg_rightmost_one_pos64(offsets)];

	if (column->wanted < 0 || column->content == CONTENT_FREE)
		return true;
	if (column->content == search->content)
		return pg_popcount64(offsets) == 1 && pg_popcount64(search->offsets[number + 1]) == 1;
	for (; offsets; offsets &= offsets - 1)
		if (!span_equals(first, pieces[pg_rightmost_one_pos64(offsets)]))
			return false;
	return true;
}

/* Returns SPLIT_LONG if no way of sharing the pieces gives every column its shape. */
static Split
share_by_shape(const Table *table, Cells *cells, CellContent content)
{
	Search search = {table, cells->items, content, cells->count - table->count};
	int chosen[TABLE_MAX_COLUMNS + 1] = {0};

	if (search.surplus > MAX_SEARCHED_SURPLUS || !find_offsets(&search))
		return SPLIT_LONG;
	for (int i = 0; i < table->count; i++)
	{
		uint64 next = next_offsets(&search, i, chosen[i]) & search.offsets[i + 1];

		if (!is_certain(&search, i))
			return SPLIT_UNCERTAIN;
		/* In Constraints "|" means "or", so that is where it is most likely to belong. */
		chosen[i + 1] = table->columns[i].shape == SHAPE_FEATURES ? pg_leftmost_one_pos64(next)
																  : pg_rightmost_one_pos64(next);
	}
	for (int i = 0; i < table->count; i++)
		join_cells(cells, i, chosen[i + 1] - chosen[i], table->delimiter);
	return SPLIT_OK;
}

/* The first such column takes all, unless a column that is read lies before another one. */
static Split
give_to_first(const Table *table, Cells *cells, CellContent content)
{
	int first = -1;
	bool passed_wanted = false;

	for (int i = 0; i < table->count; i++)
	{
		const TableColumn *column = &table->columns[i];

		if (column->content == content && first < 0)
			first = i;
		else if (column->content == content && (passed_wanted || column->wanted >= 0))
			return SPLIT_UNCERTAIN;
		passed_wanted |= first >= 0 && column->wanted >= 0;
	}
	if (first < 0)
		return SPLIT_LONG;
	join_cells(cells, first, cells->count - table->count, table->delimiter);
	return SPLIT_OK;
}

Split
place_surplus(const Table *table, Cells *cells, bool lists_too)
{
	Split result = share_by_shape(table, cells, CONTENT_FREE);

	if (result == SPLIT_LONG && lists_too)
		result = share_by_shape(table, cells, CONTENT_LIST);

	/* A value is broken, then. The reader can say which, if it gets the row. */
	if (result == SPLIT_LONG)
		result = give_to_first(table, cells, CONTENT_FREE);
	if (result == SPLIT_LONG && lists_too)
		result = give_to_first(table, cells, CONTENT_LIST);
	return result;
}
