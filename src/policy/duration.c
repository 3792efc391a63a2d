/*
 * duration.c
 *	  Slurm's spellings of a length of time.
 */
#include "postgres.h"

#include "datatype/timestamp.h"

#include "base/digits.h"
#include "policy/duration.h"

/* Slurm counts minutes in 32 bits. */
#define MAX_SECONDS ((double) PG_UINT32_MAX * SECS_PER_MINUTE)

static bool
parse_word(const char *text, int length, double *seconds)
{
	static const struct
	{
		const char *word;
		int meaning;
	} words[] = {{"UNLIMITED", DURATION_UNLIMITED},
				 {"INFINITE", DURATION_UNLIMITED},
				 {"", DURATION_UNSET},
				 {"Partition_Limit", DURATION_UNSET},
				 {"NOT_SET", DURATION_UNSET},
				 {"NONE", DURATION_UNSET},
				 {"INVALID", DURATION_UNSET},
				 {"N/A", DURATION_UNSET}};

	for (size_t i = 0; i < lengthof(words); i++)
		if ((int) strlen(words[i].word) == length &&
			pg_strncasecmp(text, words[i].word, length) == 0)
		{
			*seconds = words[i].meaning;
			return true;
		}
	return false;
}

/* Returns how many digits it has read. */
static int
read_digits(const char **p, const char *end, double *value)
{
	int64 whole;
	int digits = read_number(p, (int) Min(end - *p, MAX_DIGITS), &whole);

	*value = (double) whole;
	return digits;
}

bool
duration_parse(const char *text, int length, double *seconds)
{
	static const int units[] = {SECS_PER_DAY, SECS_PER_HOUR, SECS_PER_MINUTE, 1};
	const char *end = text + length;
	double fields[lengthof(units)];
	int count = 1;
	int first_unit;
	bool has_days = false;

	if (read_digits(&text, end, &fields[0]) == 0)
		return parse_word(text, length, seconds);
	while (text < end && count < 3 + has_days && (*text == ':' || (*text == '-' && count == 1)))
	{
		has_days |= *text++ == '-';
		if (read_digits(&text, end, &fields[count++]) == 0)
			return false;
	}

	first_unit = has_days ? 0 : count == 3 ? 1 : 2;
	*seconds = 0;
	for (int i = 0; i < count; i++)
		*seconds += fields[i] * units[first_unit + i];

	if (text < end && *text == '.' && units[first_unit + count - 1] == 1)
	{
		double fraction;

		text++;
		for (int digits = read_digits(&text, end, &fraction); digits > 0; digits--)
			fraction /= 10;
		*seconds += fraction;
	}
	return text == end && *seconds <= MAX_SECONDS;
}
