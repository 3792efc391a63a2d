/*
 * table_columns.h
 *	  How the lines of a table divide into cells: learnt from its header, applied to its rows.
 */
#ifndef FAIRSHARE_TABLE_COLUMNS_H
#define FAIRSHARE_TABLE_COLUMNS_H

#include "slurm/input/lines.h"

#define TABLE_MAX_COLUMNS 512
#define TABLE_MAX_DELIMITER 16
#define TABLE_MAX_PIECES 4096 /* of a line, before those of one cell are joined again */

typedef enum TableStyle
{
	TABLE_DELIMITED,
	TABLE_FIXED,  /* a line of dashes gives the widths */
	TABLE_ALIGNED /* blanks alone, as from squeue */
} TableStyle;

/* Slurm quotes nothing, so what a column can hold decides where a surplus delimiter belongs. */
typedef enum CellContent
{
	CONTENT_WORD,
	CONTENT_TRES,  /* commas between name=value */
	CONTENT_STATE, /* "CANCELLED by 7" */
	CONTENT_LIST,  /* commas or blanks */
	CONTENT_FREE   /* anything, even a line break */
} CellContent;

/* What a column's values look like, as far as its name tells. */
typedef enum CellShape
{
	SHAPE_ANY,
	SHAPE_JOB_ID,
	SHAPE_TIME,
	SHAPE_COUNT, /* a whole number, a length of time, or a word such as UNLIMITED */
	SHAPE_TRES,
	SHAPE_STATE,
	SHAPE_NAME,
	SHAPE_PATH,
	SHAPE_FEATURES /* as in "intel|amd" */
} CellShape;

typedef struct TableColumn
{
	int wanted; /* its place among the reader's columns, or -1 */
	CellContent content;
	CellShape shape;
	int start; /* where there is no delimiter: of its dashes, or else of its name */
	int end;
} TableColumn;

typedef struct Table
{
	TableStyle style;
	char delimiter[TABLE_MAX_DELIMITER + 1];
	bool quotes;	   /* cells may be quoted, as in CSV */
	char padding;	   /* a spreadsheet's own separator, with which it filled up the lines; or 0 */
	bool to_the_right; /* is how they are aligned */
	int count;
	TableColumn columns[TABLE_MAX_COLUMNS];

	const Reader *reader;
	int known; /* how many of the columns it reads */
	bool present[TABLE_MAX_WANTED];
	int cluster_column; /* or -1 */
} Table;

/*
 * These return NULL unless one of "readers", which ends with NULL, accepts the columns. "next" is
 * the line after the header. "names" are those of a file without a header, and "rows" its first
 * lines.
 */
extern Table *table_from_header(const Reader *const *readers, Span header, Span next);
extern Table *table_from_names(const Reader *const *readers, const char *names, const Span *rows,
							   int row_count);

extern bool line_is_dashes(Span line);

typedef enum Split
{
	SPLIT_OK,
	SPLIT_SHORT,
	SPLIT_LONG,
	SPLIT_UNCERTAIN, /* the surplus could belong to several columns */
	SPLIT_MISALIGNED
} Split;

typedef struct Cells
{
	int count;
	bool open_quote; /* it was taken for plain text, but the next line may close it */
	Span items[TABLE_MAX_PIECES];
} Cells;

/* One cell for each column. They point into the line, or into the current memory context. */
extern Split table_split(const Table *table, Span line, Cells *cells);

/* The line as it was before a spreadsheet that did not know its delimiter saved it. */
extern Span table_unwrap(const Table *table, Span line);

/* These take no notice of the columns. Only an open quote makes the first return false. */
extern bool split_at_delimiter(Span line, const char *delimiter, bool quotes, Cells *cells);
extern void split_at_blanks(Span line, Cells *cells);

/* Makes one cell of "first" and the "more" that follow it. */
extern void join_cells(Cells *cells, int first, int more, const char *delimiter);

/* Joins extra pieces to the columns of free text or, with "lists_too", to those of lists. */
extern Split place_surplus(const Table *table, Cells *cells, bool lists_too);

#endif
