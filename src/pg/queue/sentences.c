/*
 * sentences.c
 *	  Numbers and times as a sentence has them.
 */
#include "postgres.h"

#include <math.h>

#include "pg/queue/sentences.h"

void
say(StringInfo text, const char *format, ...)
{
	int needed = 1;

	if (text->len > 0)
		appendStringInfoChar(text, ' ');
	while (needed > 0)
	{
		va_list arguments;

		enlargeStringInfo(text, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(text, format, arguments);
		va_end(arguments);
	}
}

const char *
number_text(double number)
{
	char *digits = psprintf("%.0f", fabs(number));
	size_t length = strlen(digits);
	char *words = palloc(length + length / 3 + 2);
	char *next = words;

	if (number < -0.5)
		*next++ = '-';
	for (size_t i = 0; i < length; i++)
	{
		if (i > 0 && (length - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	*next = '\0';
	return words;
}

const char *
time_text(const Site *site, Seconds time)
{
	pg_time_t moment = time;
	const struct pg_tm *local = pg_localtime(&moment, site->zone ? site->zone : session_timezone);
	char words[64];

	pg_strftime(words, sizeof(words), "%Y-%m-%d %H:%M %Z", local);
	return pstrdup(words);
}

static const char *
count_text(int64 count, const char *unit)
{
	return psprintf(INT64_FORMAT " %s%s", count, unit, count == 1 ? "" : "s");
}

const char *
duration_text(Seconds duration)
{
	int64 minutes = (duration + SECS_PER_MINUTE - 1) / SECS_PER_MINUTE;
	int64 hours = minutes / MINS_PER_HOUR;
	bool in_days = hours >= HOURS_PER_DAY;
	int64 rest = in_days ? hours % HOURS_PER_DAY : minutes % MINS_PER_HOUR;
	const char *large =
		count_text(in_days ? hours / HOURS_PER_DAY : hours, in_days ? "day" : "hour");
	const char *small = count_text(rest, in_days ? "hour" : "minute");

	if (hours == 0)
		return small;
	return rest == 0 ? large : psprintf("%s %s", large, small);
}
