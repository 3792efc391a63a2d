/*
 * table.c
 *		Results as aligned columns, CSV or JSON.
 */
#include "postgres_fe.h"

#include "catalog/pg_type_d.h"
#include "mb/pg_wchar.h"

#include "cli/command.h"
#include "cli/message.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define COLUMN_GAP 2
#define NARROWEST_CUT 6
#define HEADER_ROW (-1)

PGresult *
table_create(const TableColumn *columns, int count)
{
	PGresult *table = PQmakeEmptyPGresult(NULL, PGRES_TUPLES_OK);
	PGresAttDesc *descriptions = pg_malloc0(count * sizeof(PGresAttDesc));

	for (int i = 0; i < count; i++)
		descriptions[i] = (PGresAttDesc){.name = unconstify(char *, columns[i].title),
										 .typid = columns[i].is_number ? NUMERICOID : TEXTOID};
	if (!PQsetResultAttrs(table, count, descriptions))
		fail("out of memory");
	pg_free(descriptions);
	return table;
}

void
table_add_row(PGresult *table, const char *const *cells)
{
	int row = PQntuples(table);

	for (int i = 0; i < PQnfields(table); i++)
		if (!PQsetvalue(table, row, i, unconstify(char *, cells[i]),
						cells[i] ? (int) strlen(cells[i]) : -1))
			fail("out of memory");
}

static bool
is_numeric(const PGresult *result, int column)
{
	Oid type = PQftype(result, column);

	return type == INT2OID || type == INT4OID || type == INT8OID || type == FLOAT4OID ||
		   type == FLOAT8OID || type == NUMERICOID;
}

static const char *
cell(const PGresult *result, int row, int column)
{
	return row == HEADER_ROW ? PQfname(result, column) : PQgetvalue(result, row, column);
}

static int *
column_widths(const PGresult *result, int room)
{
	int columns = PQnfields(result);
	int *widths = pg_malloc0(columns * sizeof(int));
	int total = COLUMN_GAP * (columns - 1);

	for (int column = 0; column < columns; column++)
	{
		for (int row = HEADER_ROW; row < PQntuples(result); row++)
		{
			int width = display_width(cell(result, row, column));

			widths[column] = Max(widths[column], width);
		}
		total += widths[column];
	}

	for (; total > room; total--)
	{
		int widest = -1;

		for (int column = 0; column < columns; column++)
			if (!is_numeric(result, column) &&
				widths[column] > (widest < 0 ? NARROWEST_CUT : widths[widest]))
				widest = column;
		if (widest < 0)
			break;
		widths[widest]--;
	}
	return widths;
}

static void
print_table_row(const PGresult *result, int row, const int *widths, int indent)
{
	int spaces = indent; /* held back, so that no line ends in them */

	for (int column = 0; column < PQnfields(result); column++)
	{
		const char *text = cell(result, row, column);
		int full_width = display_width(text);
		int width = Min(full_width, widths[column]);
		int before = is_numeric(result, column) ? widths[column] - width : 0;

		spaces += before;
		if (width > 0)
		{
			printf("%*s", spaces, "");
			print_fitted(text, width);
			spaces = 0;
		}
		spaces += widths[column] - width - before + COLUMN_GAP;
	}
}

void
print_table(const PGresult *result, int indent)
{
	int *widths = column_widths(result, LINE_WIDTH - indent);

	set_style(STYLE_BOLD);
	print_table_row(result, HEADER_ROW, widths, indent);
	set_style(STYLE_PLAIN);
	printf("\n");
	for (int row = 0; row < PQntuples(result); row++)
	{
		print_table_row(result, row, widths, indent);
		printf("\n");
	}
	pg_free(widths);
}

/*
 * A spreadsheet runs a cell that starts like a formula, even in quotes; an
 * apostrophe before it makes it text. Some split at semicolons, so quote those.
 */
static void
print_csv_cell(const char *value, bool is_number)
{
	char *text = printable(value);
	char first = text[strspn(text, " ")];
	bool is_formula = !is_number && first != '\0' && strchr("=+-@", first);
	const char *quote = strpbrk(text, ",;\"") ? "\"" : "";

	printf("%s%s", quote, is_formula ? "'" : "");
	for (const char *c = text; *c; c++)
	{
		if (*c == '"')
			putchar('"');
		putchar(*c);
	}
	printf("%s", quote);
	pg_free(text);
}

void
print_csv(const PGresult *result)
{
	for (int row = HEADER_ROW; row < PQntuples(result); row++)
	{
		for (int column = 0; column < PQnfields(result); column++)
		{
			if (column > 0)
				putchar(',');
			print_csv_cell(cell(result, row, column), is_numeric(result, column));
		}
		putchar('\n');
	}
}

/* Escapes keep every character, so JSON is the one format that gives any name exactly. */
static void
print_json_string(const char *text)
{
	putchar('"');
	while (*text)
	{
		int length = PQmblenBounded(text, PG_UTF8);

		if (is_control_character(text))
			printf("\\u%04x", (unsigned int) utf8_to_unicode((const unsigned char *) text));
		else
			printf("%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", length, text);
		text += length;
	}
	putchar('"');
}

/* JSON has no Infinity or NaN; like to_json(), give them as strings. */
static void
print_json_value(const PGresult *result, int row, int column)
{
	const char *text = PQgetvalue(result, row, column);

	if (PQgetisnull(result, row, column))
		printf("null");
	else if (PQftype(result, column) == BOOLOID)
		printf("%s", *text == 't' ? "true" : "false");
	else if (is_numeric(result, column) && !strpbrk(text, "IN"))
		printf("%s", text);
	else
		print_json_string(text);
}

static void
print_json_array(const PGresult *result)
{
	putchar('[');
	for (int row = 0; row < PQntuples(result); row++)
	{
		printf("%s\n  {", row > 0 ? "," : "");
		for (int column = 0; column < PQnfields(result); column++)
		{
			printf("%s", column > 0 ? ", " : "");
			print_json_string(PQfname(result, column));
			printf(": ");
			print_json_value(result, row, column);
		}
		putchar('}');
	}
	printf("%s]", PQntuples(result) > 0 ? "\n" : "");
}

static void
print_json(const PGresult *result)
{
	print_json_array(result);
	putchar('\n');
}

void
print_json_sections(int count, const char *const *names, PGresult *const *results)
{
	putchar('{');
	for (int i = 0; i < count; i++)
	{
		printf("%s", i > 0 ? ",\n" : "");
		print_json_string(names[i]);
		printf(": ");
		print_json_array(results[i]);
	}
	printf("}\n");
}

bool
print_in_format(const PGresult *result)
{
	if (common_options.csv)
		print_csv(result);
	else if (common_options.json)
		print_json(result);
	return common_options.csv || common_options.json;
}
