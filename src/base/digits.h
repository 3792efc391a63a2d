/*
 * digits.h
 *	  Reading the whole numbers of times and lengths, without strtol()'s signs, blanks and cost.
 */
#ifndef FAIRSHARE_DIGITS_H
#define FAIRSHARE_DIGITS_H

#define DIGITS "0123456789"

/* So many fit exactly in a double. */
#define MAX_DIGITS 15

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Moves past up to "limit" digits, and returns how many. */
static inline int
read_number(const char **text, int limit, int64 *value)
{
	const char *p = *text;
	int64 number = 0;
	int digits = 0;

	for (; digits < limit && is_digit(p[digits]); digits++)
		number = number * 10 + (p[digits] - '0');
	*text += digits;
	*value = number;
	return digits;
}

#endif
