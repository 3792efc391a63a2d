/*
 * table.h
 *	  One row of a table, whether it was delimited or aligned.
 */
#ifndef FAIRSHARE_TABLE_H
#define FAIRSHARE_TABLE_H

#define TABLE_MAX_WANTED 64

/* The arrays are in the order of the reader's "columns". */
typedef struct TableRow
{
	char *cells[TABLE_MAX_WANTED];	/* trimmed, and "" if empty; NULL if there is no such column */
	int indent[TABLE_MAX_WANTED];	/* the blanks that stood before the value */
	int position[TABLE_MAX_WANTED]; /* of the column in the file, from 0 */
	bool cut[TABLE_MAX_WANTED];		/* the value filled its fixed width and ends in "+" */
	int last;						/* which cell ends the line, or -1 */
	bool unterminated;				/* the file ends here, without a line end */
} TableRow;

/* NULL if the cell is empty or there is no such column. */
static inline char *
table_value(const TableRow *row, int column)
{
	char *cell = row->cells[column];

	return cell && cell[0] ? cell : NULL;
}

#endif
