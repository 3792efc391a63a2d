/*
 * conf_syntax.c
 *	  The Key=value words of slurm.conf's syntax, for configuration files and what-ifs alike.
 */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"

#include "policy/conf_syntax.h"

#define BLANKS " \t\r\f\v"

static bool
ends_record(char c, char separator)
{
	return c == '\0' || c == '\n' || c == separator;
}

/* The text after the backslash and line end at p, or NULL if p does not continue a line. */
static const char *
after_continuation(const char *p)
{
	if (*p != '\\')
		return NULL;
	p += 1 + strspn(p + 1, BLANKS);
	return *p == '\n' ? p + 1 : *p == '\0' ? p : NULL;
}

static const char *
skip_blanks(const char *p)
{
	for (;;)
	{
		const char *next;

		p += strspn(p, BLANKS);
		if (*p == '#')
			return p + strcspn(p, "\n");
		next = after_continuation(p);
		if (next == NULL)
			return p;
		p = next;
	}
}

static bool
at_operator(const char *p)
{
	return p[0] == '=' || ((p[0] == '+' || p[0] == '-') && p[1] == '=');
}

static char *
read_token(const char **cursor, char separator, bool is_key)
{
	const char *p = *cursor;
	bool quoted = false;
	StringInfoData token;
	char *result;

	initStringInfo(&token);
	while (!ends_record(*p, quoted ? '\0' : separator))
	{
		const char *next = after_continuation(p);

		if (next)
		{
			p = next;
			continue;
		}
		if (!quoted && (strchr(BLANKS "#", *p) || (is_key && at_operator(p))))
			break;
		if (p[0] == '\\' && p[1] == '#')
			p++;
		if (*p == '"')
			quoted = !quoted;
		else
			appendStringInfoChar(&token, *p);
		p++;
	}
	if (quoted)
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("missing closing quote in %.*s", (int) (p - *cursor), *cursor));
	*cursor = p;
	result = pstrdup(token.data);
	pfree(token.data);
	return result;
}

/* Blanks may follow the equals sign; but in "A= B=1" the value of A is empty. */
static const char *
start_of_value(const char *p, char separator)
{
	const char *next = skip_blanks(p);
	const char *rest = next;

	if (next == p)
		return p;
	pfree(read_token(&rest, separator, true));
	return at_operator(rest) ? p : next;
}

List *
conf_next_record(const char **cursor, char separator)
{
	const char *p = skip_blanks(*cursor);
	List *words = NIL;

	while (!ends_record(*p, separator))
	{
		ConfWord *word = palloc0(sizeof(ConfWord));

		word->key = read_token(&p, separator, true);
		p = skip_blanks(p);
		if (at_operator(p))
		{
			word->op = *p;
			p = start_of_value(p + (word->op == '=' ? 1 : 2), separator);
			word->value = read_token(&p, separator, false);
			p = skip_blanks(p);
		}
		words = lappend(words, word);
	}
	*cursor = *p ? p + 1 : p;
	return words;
}

List *
split_words(const char *text)
{
	List *words = NIL;

	while (*(text += strspn(text, ", ")) != '\0')
	{
		size_t length = strcspn(text, ", ");

		words = lappend(words, pnstrdup(text, length));
		text += length;
	}
	return words;
}

bool
conf_parse_count(const char *text, double *count)
{
	char *rest;

	*count = PG_UINT32_MAX;
	if (pg_strcasecmp(text, "UNLIMITED") == 0 || pg_strcasecmp(text, "INFINITE") == 0)
		return true;
	text += *text == '+';
	*count = (double) strtoull(text, &rest, 0);
	if (*rest == 'k' || *rest == 'K')
	{
		*count *= 1024;
		rest++;
	}
	return isdigit((unsigned char) *text) && *rest == '\0';
}
