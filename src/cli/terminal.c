/*
 * terminal.c
 *		Colour, widths and line breaks. All text is UTF-8, the connection's encoding.
 */
#include "postgres_fe.h"

#include <langinfo.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "libpq-fe.h"
#include "mb/pg_wchar.h"

#include "cli/terminal.h"

void
set_style(Style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "0",   [STYLE_BOLD] = "0;1",	 [STYLE_DIM] = "0;2",
		[STYLE_GOOD] = "0;32", [STYLE_WARNING] = "0;33", [STYLE_BAD] = "0;31",
	};
	static int has_colour = -1;

	if (has_colour < 0)
	{
		const char *no_color = getenv("NO_COLOR");
		const char *term = getenv("TERM");

		has_colour = isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
					 !(term && strcmp(term, "dumb") == 0);
	}
	if (has_colour)
		printf("\033[%sm", codes[style]);
}

bool
terminal_is_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* Besides C0 and C1, these separate lines or reverse the direction of what follows. */
bool
is_control_character(const char *character)
{
	uint32 code = utf8_to_unicode((const unsigned char *) character);

	return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
		   (code >= 0x2066 && code <= 0x2069);
}

char *
printable(const char *text)
{
	char *result = pg_malloc(strlen(text) + 1);
	char *out = result;

	while (*text)
	{
		int length = PQmblenBounded(text, PG_UTF8);
		bool is_valid = length == PQmblen(text, PG_UTF8) &&
						pg_utf8_islegal((const unsigned char *) text, length);

		if (is_valid && !is_control_character(text))
		{
			memcpy(out, text, length);
			out += length;
		}
		else
			*out++ = *text == '\t' ? ' ' : '?';
		text += is_valid ? length : 1;
	}
	*out = '\0';
	return result;
}

/* The bytes of printable text that fit in "room" columns, and the columns that they take. */
static int
fitting_length(const char *text, int room, int *width)
{
	int length = 0;

	*width = 0;
	while (text[length] && PQdsplen(text + length, PG_UTF8) <= room - *width)
	{
		*width += PQdsplen(text + length, PG_UTF8);
		length += PQmblen(text + length, PG_UTF8);
	}
	return length;
}

int
display_width(const char *text)
{
	char *clean = printable(text);
	int width;

	fitting_length(clean, PG_INT32_MAX, &width);
	pg_free(clean);
	return width;
}

char *
fit_to_width(const char *text, int width)
{
	char *clean = printable(text);
	int used;
	int length = fitting_length(clean, width, &used);
	bool is_cut = clean[length] != '\0' && width > 0;
	char *result;

	if (is_cut)
		length = fitting_length(clean, width - 1, &used);
	result =
		psprintf("%.*s%s%*s", length, clean, is_cut ? "+" : "", Max(width - used - is_cut, 0), "");
	pg_free(clean);
	return result;
}

void
print_text(const char *text)
{
	char *clean = printable(text);

	printf("%s", clean);
	pg_free(clean);
}

void
print_fitted(const char *text, int width)
{
	char *fitted = fit_to_width(text, width);

	printf("%s", fitted);
	pg_free(fitted);
}

/* Prints one line's worth of printable text, and returns the rest. */
static const char *
print_line(const char *text, int room)
{
	int width;
	int length = fitting_length(text, room, &width);

	if (text[length] != '\0')
	{
		int space = length;

		while (space > 0 && text[space] != ' ')
			space--;
		if (space > 0)
			length = space;
	}
	printf("%.*s\n", length, text);
	return text + length + strspn(text + length, " ");
}

void
print_hanging(const char *label, int indent, const char *text)
{
	char *paragraphs = pg_strdup(text);
	char *next = paragraphs;
	int column = display_width(label);

	indent = Min(indent, LINE_WIDTH / 2);
	print_text(label);
	if (column > indent)
	{
		printf("\n");
		column = 0;
	}
	while (next)
	{
		char *paragraph = printable(strsep(&next, "\n"));
		const char *rest = paragraph;

		do
		{
			printf("%*s", *rest ? indent - column : 0, "");
			rest = print_line(rest, LINE_WIDTH - indent);
			column = 0;
		} while (*rest);
		pg_free(paragraph);
	}
	pg_free(paragraphs);
}

void
print_wrapped(int indent, const char *text)
{
	print_hanging("", indent, text);
}

void
print_sentence(int indent, const char *format, ...)
{
	StringInfoData text;
	int needed = 0;

	initStringInfo(&text);
	do
	{
		va_list arguments;

		enlargeStringInfo(&text, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(&text, format, arguments);
		va_end(arguments);
	} while (needed > 0);
	print_wrapped(indent, text.data);
	pfree(text.data);
}

void
print_title(const char *title)
{
	printf("\n");
	set_style(STYLE_BOLD);
	print_wrapped(0, title);
	set_style(STYLE_PLAIN);
}
