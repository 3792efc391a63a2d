/*
 * table.h
 *		A query's result on standard output.
 */
#ifndef FAIRSHARE_CLI_TABLE_H
#define FAIRSHARE_CLI_TABLE_H

#include "libpq-fe.h"

/* Aligned under its column names, numbers to the right; the widest text is cut to fit the line. */
extern void print_table(const PGresult *result, int indent);

/* A result that the command fills itself, for print_table(). A NULL cell stays empty. */
typedef struct TableColumn
{
	const char *title;
	bool is_number;
} TableColumn;

extern PGresult *table_create(const TableColumn *columns, int count);
extern void table_add_row(PGresult *table, const char *const *cells);

#define TABLE_ADD_ROW(table, ...) table_add_row(table, (const char *[]){__VA_ARGS__})

extern void print_csv(const PGresult *result);

/* One object, with an array of rows under each name. */
extern void print_json_sections(int count, const char *const *names, PGresult *const *results);

/* Prints the result as --csv or --json asks. Returns false, having done nothing, without them. */
extern bool print_in_format(const PGresult *result);

#endif
