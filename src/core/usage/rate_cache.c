/*
 * rate_cache.c
 *	  run_base_rate() for many runs, without parsing each one's TRES list in full.
 *
 * A site has a hundred thousand different lists, but few patterns: a list's pattern is its text
 * with 1 for every number, as in "cpu=1,mem=1G". So one pass over a list takes out its numbers, and
 * its pattern finds the tariff that prices them.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "base/bytes_map.h"
#include "core/usage/rate_cache.h"

#define MOST_PATTERNS 2000
#define LONGEST_KEY 1024

/* A double holds so many digits exactly, so that one division gives what strtod() would. */
#define MOST_DIGITS 15

typedef struct Pattern
{
	int count;				/* of its entries; -1 if it cannot be read */
	double units[TRES_MAX]; /* what each one's suffix multiplies by */
	Tariff tariff;
} Pattern;

struct RateCache
{
	const Measure *measure;
	MemoryContext context;
	BytesMap *patterns; /* by prices, partition and pattern: the QOS bears only on the factor */
	int pattern_count;
};

RateCache *
rate_cache_create(const Measure *measure)
{
	RateCache *cache = palloc0(sizeof(RateCache));

	cache->measure = measure;
	cache->context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare rates", ALLOCSET_DEFAULT_SIZES);
	return cache;
}

static inline bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Reads digits, perhaps with a point among them. Returns NULL for any other kind of number. */
static inline const char *
read_number(const char *text, double *number)
{
	const char *start = text;
	uint64 digits = 0;
	double divisor = 1;

	while (is_digit(*text))
		digits = digits * 10 + (*text++ - '0');
	*number = (double) (int64) digits;
	if (unlikely(*text == '.') && text > start)
	{
		for (text++; is_digit(*text); divisor *= 10)
			digits = digits * 10 + (*text++ - '0');
		*number = (double) (int64) digits / divisor;
	}
	if (text == start || text - start > MOST_DIGITS || *text == '.')
		return NULL;

	/* Only a suffix may follow, and no exponent. */
	return text[0] == '\0' || text[0] == ',' || text[1] == '\0' || text[1] == ',' ? text : NULL;
}

/*
 * Writes the list's pattern, which is no longer than the list, and returns its end. Returns NULL if
 * a number is unusual.
 */
static inline char *
split_list(const char *list, char *pattern, double *numbers, int *count)
{
	int found = 0;

	for (char c; (c = *pattern++ = *list++) != '\0';)
		if (c == '=')
		{
			if (found == TRES_MAX || (list = read_number(list, &numbers[found++])) == NULL)
				return NULL;
			*pattern++ = '1';
		}
	*count = found;
	return pattern;
}

static const Pattern *
add_pattern(RateCache *cache, const char *key, int length, const char *text, const Run *run,
			const Policy *prices)
{
	MemoryContext old = MemoryContextSwitchTo(cache->context);
	Pattern *pattern;
	TresList names;

	if (cache->patterns == NULL || cache->pattern_count == MOST_PATTERNS)
	{
		MemoryContextReset(cache->context);
		cache->patterns = bytes_map_create(sizeof(Pattern));
		cache->pattern_count = 0;
	}
	pattern = bytes_map_add(cache->patterns, &key, length);
	cache->pattern_count++;
	MemoryContextSwitchTo(old);

	pattern->count = -1;
	if (tres_try_parse(text, (int) strlen(text), TRES_COUNTS, &names) == NULL)
	{
		tariff_prepare(&pattern->tariff, prices, cache->measure, run->partition, NULL, &names);
		for (int i = 0; i < names.count; i++)
			pattern->units[i] = names.items[i].value;
		pattern->count = names.count;
	}
	return pattern;
}

/* NULL if the list needs the parser, as one does that is invalid or names a TRES twice. */
static inline const Pattern *
find_pattern(RateCache *cache, const Run *run, const Policy *prices, double *numbers)
{
	const char *partition = run->partition ? run->partition : "";
	size_t prefix = sizeof(prices) + strlen(partition) + 1;
	char key[LONGEST_KEY];
	const Pattern *pattern;
	const char *end;
	int count;

	if (prefix + strlen(run->alloc_tres) >= LONGEST_KEY)
		return NULL;
	memcpy(key, &prices, sizeof(prices));
	memcpy(key + sizeof(prices), partition, prefix - sizeof(prices));
	end = split_list(run->alloc_tres, key + prefix, numbers, &count);
	if (end == NULL)
		return NULL;

	pattern = cache->patterns ? bytes_map_find(cache->patterns, key, (int) (end - key)) : NULL;
	if (unlikely(pattern == NULL))
		pattern = add_pattern(cache, key, (int) (end - key), key + prefix, run, prices);
	return pattern->count == count ? pattern : NULL;
}

double
rate_cache_get(RateCache *cache, const Run *run, const Policy *prices)
{
	double counts[TRES_MAX];
	const Pattern *pattern = run->alloc_tres ? find_pattern(cache, run, prices, counts) : NULL;

	for (int i = 0; pattern && i < pattern->count; i++)
		if (unlikely((counts[i] *= pattern->units[i]) > TRES_MAX_VALUE))
			pattern = NULL;
	return pattern ? tariff_rate(&pattern->tariff, counts, run->billing)
				   : run_base_rate(run, prices, cache->measure);
}
