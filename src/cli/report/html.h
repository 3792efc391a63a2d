/*
 * html.h
 *		A page of HTML, built in memory. Text from the database enters only through escaped().
 */
#ifndef FAIRSHARE_CLI_HTML_H
#define FAIRSHARE_CLI_HTML_H

#include "lib/stringinfo.h"

/* A new string that shows as this text, in an element or a quoted attribute. NULL is empty. */
extern char *escaped(const char *text);

/* Such as "12,345" or "12.7%"; for NaN a dash. */
extern char *count_text(double count);
extern char *percent_text(double part);

extern void html_begin(StringInfo page, const char *title);
extern void html_end(StringInfo page);

/* A heading, and a line that says how to read what follows. Both are plain text. */
extern void html_begin_section(StringInfo page, const char *title, const char *guide);
extern void html_end_section(StringInfo page);
extern void html_paragraph(StringInfo page, const char *text);

/* The first column names the row, and the others are set to the right. All cells are plain text. */
extern void html_begin_table(StringInfo page, int count, const char *const *titles);
extern void html_row(StringInfo page, int count, const char *const *cells);
extern void html_end_table(StringInfo page);

#define CELLS(...) (int) lengthof(((const char *[]){__VA_ARGS__})), ((const char *[]){__VA_ARGS__})

#endif
