/*
 * terminal.h
 *		Text for people. Every string from the database or a file goes through here.
 */
#ifndef FAIRSHARE_CLI_TERMINAL_H
#define FAIRSHARE_CLI_TERMINAL_H

#define LINE_WIDTH 80

typedef enum Style
{
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
} Style;

/* Applies to what is printed next. Does nothing in a pipe, or with NO_COLOR. */
extern void set_style(Style style);

/* May bars use block characters? */
extern bool terminal_is_utf8(void);

extern bool is_control_character(const char *character);

/* A new string, with "?" for each control character or broken byte. */
extern char *printable(const char *text);

/* The columns that printable(text) takes. */
extern int display_width(const char *text);

/* A new printable string of exactly "width" columns: padded, or cut and ending in "+". */
extern char *fit_to_width(const char *text, int width);

extern void print_text(const char *text);
extern void print_fitted(const char *text, int width);

/* Whole lines, broken at spaces to fit LINE_WIDTH. */
extern void print_wrapped(int indent, const char *text);
extern void print_sentence(int indent, const char *format, ...) pg_attribute_printf(2, 3);
extern void print_hanging(const char *label, int indent, const char *text);

/* An empty line, and then a line in bold. */
extern void print_title(const char *title);

#endif
