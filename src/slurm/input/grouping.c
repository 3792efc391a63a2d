/*
 * grouping.c
 *	  Whole numbers that a spreadsheet has written with thousands separators.
 *
 * 1,234,567 and 1 234 can mean only one thing. 1,234 and 1.234 are a thousand in one locale and a
 * fraction in another.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "base/digits.h"
#include "slurm/input/grouping.h"

/* The length of the separator that stands here before a digit, or 0. */
static int
separator_at(const char *p)
{
	/* The last four are a no-break space, a narrow one, a thin space and a curly apostrophe. */
	static const char *const separators[] = {
		",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};

	for (size_t i = 0; i < lengthof(separators) && *p; i++)
	{
		size_t length = strlen(separators[i]);

		if (strncmp(p, separators[i], length) == 0 && strspn(p + length, DIGITS) > 0)
			return (int) length;
	}
	return 0;
}

/* Where the first one to three digits end, or NULL if the text does not begin so. */
static const char *
end_of_first_group(const char *text)
{
	const char *start = text + (*text == '-');
	size_t digits = strspn(start, DIGITS);

	return digits >= 1 && digits <= 3 && *start != '0' ? start + digits : NULL;
}

bool
looks_grouped(const char *text)
{
	const char *mark = end_of_first_group(text);

	return mark && separator_at(mark) > 0 && strspn(mark + separator_at(mark), DIGITS) == 3;
}

/* A spreadsheet saves a number that is too wide for its column as 1.23457E+11. */
static const char *
expand_exponent(const char **text, const char *exponent)
{
	int decimals = Max((int) (exponent - *text) - 2, 0);
	char *digits = pnstrdup(*text, decimals + 2);
	long power = strtol(exponent + 1, NULL, 10);

	if (power > decimals)
		return "a spreadsheet has rounded it; save numbers with all their digits";
	memmove(digits + 1, digits + 2, decimals);
	digits[decimals + 1] = '\0';
	if (power >= 0 && digits[power + 1 + strspn(digits + power + 1, "0")] == '\0')
		*text = pnstrdup(digits, power + 1);
	return NULL;
}

const char *
ungroup_number(const char **text)
{
	const char *mark = end_of_first_group(*text);
	int mark_length = mark ? separator_at(mark) : 0;
	const char *p = mark;
	StringInfoData plain;
	int groups = 0;
	int digits = 0;

	if (mark == *text + 1)
	{
		const char *exponent =
			mark + (*mark && strchr(",.", *mark) ? 1 + strspn(mark + 1, DIGITS) : 0);

		if (strncmp(exponent, "E+", 2) == 0)
			return expand_exponent(text, exponent);
	}
	if (mark_length == 0)
		return NULL;

	/* In India all groups but the last have two digits. */
	initStringInfo(&plain);
	appendBinaryStringInfo(&plain, *text, (int) (mark - *text));
	for (; strncmp(p, mark, mark_length) == 0; p += mark_length + digits, groups++)
	{
		digits = (int) strspn(p + mark_length, DIGITS);
		if (digits != 2 && digits != 3)
			return NULL;
		appendBinaryStringInfo(&plain, p + mark_length, digits);
	}
	if (digits != 3 || (*p && !(strchr(",.", *p) && p[1 + strspn(p + 1, "0")] == '\0')))
		return NULL;
	if (groups == 1 && *p == '\0' && strchr(",.", *mark))
		return AMBIGUOUS_GROUPING;
	*text = plain.data;
	return NULL;
}
