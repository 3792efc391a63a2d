/*
 * times.c
 *	  Points in time, as Slurm's commands and spreadsheets write them.
 *
 * The server's own parser follows DateStyle, and so guesses where day and month could be swapped.
 * It also picks one reading of the repeated hour, where we need both.
 */
#include "postgres.h"

#include <ctype.h>

#include "utils/datetime.h"

#include "base/digits.h"
#include "base/seconds.h"
#include "slurm/input/times.h"

#define MAX_UNIX_SECONDS 1e11

typedef struct WrittenTime
{
	int date[3]; /* the numbers of the date, in the order written */
	int digits[3];
	int count;
	int named_month;
	int clock[3];
	int clock_fields;
	bool has_offset;
	int offset;						  /* seconds east of UTC */
	char abbreviation[TOKMAXLEN + 1]; /* such as CEST, or empty */
} WrittenTime;

TimestampTz
time_from_unix(double seconds)
{
	return seconds >= 1 && seconds < MAX_UNIX_SECONDS ? seconds_to_timestamp((int64) seconds)
													  : NO_TIME;
}

/* H:M or H:M:S, whose fraction is dropped. */
static bool
read_clock(const char **p, int64 number, WrittenTime *time)
{
	if (time->clock_fields > 0)
		return false;
	time->clock[time->clock_fields++] = (int) number;
	while (**p == ':' && time->clock_fields < 3)
	{
		(*p)++;
		if (read_number(p, 2, &number) == 0)
			return false;
		time->clock[time->clock_fields++] = (int) number;
	}
	if (time->clock_fields == 3 && (**p == '.' || **p == ','))
		*p += 1 + strspn(*p + 1, "0123456789");
	return true;
}

/* +01, +0100 or +01:00 */
static bool
read_offset(const char **p, WrittenTime *time)
{
	int sign = *(*p)++ == '-' ? -1 : 1;
	int64 hours;
	int64 minutes;

	if (read_number(p, 2, &hours) == 0)
		return false;
	*p += **p == ':';
	read_number(p, 2, &minutes);
	time->has_offset = true;
	time->offset = sign * (int) (hours * SECS_PER_HOUR + minutes * SECS_PER_MINUTE);
	return hours <= MAX_TZDISP_HOUR && minutes < MINS_PER_HOUR;
}

static bool
read_word(const char **p, WrittenTime *time)
{
	char word[TOKMAXLEN + 1];
	int length = 0;
	int value;

	while (isalpha((unsigned char) **p) && length < TOKMAXLEN)
		word[length++] = (char) pg_ascii_tolower(*(*p)++);
	word[length] = '\0';
	if (strcmp(word, "z") == 0 || strcmp(word, "utc") == 0 || strcmp(word, "gmt") == 0)
	{
		time->has_offset = true;
		return true;
	}

	switch (DecodeSpecial(0, word, &value))
	{
		case MONTH:
			time->named_month = value;
			return true;
		case AMPM:
			if (time->clock_fields == 0 || time->clock[0] > HOURS_PER_DAY / 2)
				return false;
			time->clock[0] = time->clock[0] % 12 + (value == PM ? 12 : 0);
			return true;
		case DOW:
			return true;
		default:
			if (length < 3 || time->clock_fields == 0 || time->abbreviation[0])
				return false;
			for (int i = 0; i < length; i++)
				time->abbreviation[i] = (char) pg_ascii_toupper(word[i]);
			return true;
	}
}

static bool
read_fields(const char *p, WrittenTime *time)
{
	while (*p)
	{
		int64 number;
		int digits = read_number(&p, 4, &number);

		if (digits > 0 && *p == ':')
		{
			if (!read_clock(&p, number, time))
				return false;
		}
		else if (digits > 0)
		{
			if (time->count == 3 || is_digit(*p))
				return false;
			time->date[time->count] = (int) number;
			time->digits[time->count++] = digits;
		}
		else if ((*p == '+' || *p == '-') && time->clock_fields > 0)
		{
			if (!read_offset(&p, time))
				return false;
		}
		else if (strchr("-/.,_ ", *p) || (pg_ascii_toupper(*p) == 'T' && is_digit(p[1])))
			p++;
		else if (!read_word(&p, time))
			return false;
	}
	return time->count + (time->named_month > 0) == 3;
}

static void
refuse_ambiguous(const char *text, const char *why)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			errmsg("the date \"%s\" is ambiguous: %s", text, why),
			errhint("Save dates as YYYY-MM-DD, or export them with SLURM_TIME_FORMAT=%%s."));
}

/* Returns false if there is no such day. */
static bool
julian_day(const char *text, const WrittenTime *time, int *julian)
{
	const int *date = time->date;
	bool year_first = time->digits[0] == 4;
	int year = date[year_first ? 0 : time->count - 1];
	int month = time->named_month;
	int day = date[year_first ? time->count - 1 : 0];

	if (!year_first && time->digits[time->count - 1] != 4)
		refuse_ambiguous(text, month ? "day and year could be swapped"
									 : "day, month and year could be swapped");
	if (month == 0 && (year_first || date[0] > MONTHS_PER_YEAR || date[0] == date[1]))
		month = date[1];
	else if (month == 0 && date[1] > MONTHS_PER_YEAR)
	{
		month = date[0];
		day = date[1];
	}
	else if (month == 0)
		refuse_ambiguous(text, "day and month could be swapped");

	if (year < 1970 || month < 1 || month > MONTHS_PER_YEAR || day < 1 ||
		day > day_tab[isleap(year)][month - 1])
		return false;
	*julian = date2j(year, month, day);
	return true;
}

/* "local" is the clock's reading in seconds, as if it were in UTC. */
static void
resolve_local(int64 local, const pg_tz *zone, TimeReading *time)
{
	pg_time_t day_before = local - SECS_PER_DAY;
	pg_time_t change;
	long offset_before;
	long offset_after;
	int summer_before;
	int summer_after;
	int found = pg_next_dst_boundary(&day_before, &offset_before, &summer_before, &change,
									 &offset_after, &summer_after, zone);

	if (found < 0)
		elog(ERROR, "could not find the offset of time zone \"%s\"",
			 pg_get_timezone_name(unconstify(pg_tz *, zone)));
	time->earlier = time->later = seconds_to_timestamp(local - offset_before);
	if (found > 0 && local - offset_after >= change)
	{
		time->later = seconds_to_timestamp(local - offset_after);
		if (local - offset_before >= change)
			time->earlier = time->later;
	}
}

bool
is_no_time(const char *text)
{
	static const char *const words[] = {"",		"Unknown", "None", "N/A", "(null)",
										"NULL", "NA",	   "NaN",  "NaT"};

	for (size_t i = 0; i < lengthof(words); i++)
		if (pg_strcasecmp(text, words[i]) == 0)
			return true;
	return false;
}

/* An abbreviation means what it does in the cluster's zone: IST or CST alone could be anywhere. */
static bool
resolve_abbreviated(int64 local, const char *abbreviation, const pg_tz *zone, TimeReading *time)
{
	pg_time_t near = local;
	long offset;
	int summer;

	if (!pg_interpret_timezone_abbrev(abbreviation, &near, &offset, &summer, zone))
		return false;
	time->earlier = time->later = seconds_to_timestamp(local - offset);
	return true;
}

/* Gives 20250314, 20250314100000 and 20250314T100000 their punctuation. Else returns the text. */
static const char *
punctuate(const char *text)
{
	size_t digits = strspn(text, "0123456789");
	const char *clock;

	if ((digits != 8 && digits != 14) || strncmp(text, "20", 2) != 0)
		return text;
	clock = text + 8 + (text[8] == 'T');
	if (strspn(clock, "0123456789") != 6)
		return psprintf("%.4s-%.2s-%s", text, text + 4, text + 6);
	return psprintf("%.4s-%.2s-%.2s %.2s:%.2s:%s", text, text + 4, text + 6, clock, clock + 2,
					clock + 4);
}

bool
time_parse(Input *input, const char *cluster, const char *text, TimeReading *time)
{
	WrittenTime written = {0};
	const char *rest = text;
	const pg_tz *zone;
	int64 seconds;
	int julian;

	*time = (TimeReading){NO_TIME, NO_TIME};
	if (text == NULL || (!is_digit(text[0]) && is_no_time(text)))
		return true;

	/* A column of numbers with gaps comes back from a data frame as 1740823200.0. */
	if (read_number(&rest, MAX_DIGITS, &seconds) >= 8 && text[0] == '2')
	{
		rest = text = punctuate(text);
		read_number(&rest, MAX_DIGITS, &seconds);
	}
	if (rest > text && (*rest == '\0' || strcmp(rest, ".0") == 0))
	{
		time->earlier = time->later = time_from_unix((double) seconds);
		return seconds == 0 || time->earlier != NO_TIME;
	}

	if (!read_fields(text, &written) || !julian_day(text, &written, &julian) ||
		written.clock[0] >= HOURS_PER_DAY || written.clock[1] >= MINS_PER_HOUR ||
		written.clock[2] > SECS_PER_MINUTE)
		return false;
	if (written.clock_fields == 0)
	{
		time->only_date = true;
		return false;
	}
	seconds =
		(int64) (julian - UNIX_EPOCH_JDATE) * SECS_PER_DAY +
		(written.clock[0] * SECS_PER_HOUR + written.clock[1] * SECS_PER_MINUTE + written.clock[2]);
	time->coarse = written.clock_fields < 3;
	if (written.has_offset)
	{
		time->earlier = time->later = seconds_to_timestamp(seconds - written.offset);
		return true;
	}

	zone = input->zone(input, cluster);
	if (zone == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_TIME_ZONE_DISPLACEMENT_VALUE),
				errmsg("\"%s\" is a local time, and no --time-zone is known for its cluster", text),
				errhint("Give the zone once, as in --time-zone Europe/Berlin or, in SQL, "
						"time_zone => 'Europe/Berlin'."));
	if (written.abbreviation[0])
		return resolve_abbreviated(seconds, written.abbreviation, zone, time);
	resolve_local(seconds, zone, time);
	return true;
}

bool
time_stops_short(const char *text, const char *whole)
{
	const char *colon = strchr(text, ':');

	colon = colon ? strchr(colon + 1, ':') : NULL;
	if ((colon && strlen(colon) > 2) || strlen(whole) < strlen("00:00:00"))
		return false;
	for (; *text; text++, whole++)
		if (*text != *whole && !(is_digit(*text) && is_digit(*whole)))
			return false;
	return *whole != '\0';
}
