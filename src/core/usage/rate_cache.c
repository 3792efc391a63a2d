/*
 * rate_cache.c
 *	  Most runs ask for one of a few sizes, so their rates are remembered rather than parsed again.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "core/usage/rate_cache.h"

#define MOST_REMEMBERED_RATES 50000

/* All that run_base_rate() depends on. The QOS bears only on the factor. */
typedef struct RateKey
{
	const Policy *prices;
	const char *alloc_tres;
	const char *partition;
	double billing;
} RateKey;

typedef struct RateEntry
{
	RateKey key;
	double rate;
	char status;
	uint32 hash;
} RateEntry;

static inline uint32
hash_key(RateKey key)
{
	return hash_bytes((const unsigned char *) key.alloc_tres, (int) strlen(key.alloc_tres)) ^
		   hash_bytes((const unsigned char *) key.partition, (int) strlen(key.partition)) ^
		   murmurhash32((uint32) key.prices->from) ^
		   hash_bytes((const unsigned char *) &key.billing, sizeof(double));
}

static inline bool
same_key(RateKey a, RateKey b)
{
	return a.prices == b.prices && strcmp(a.alloc_tres, b.alloc_tres) == 0 &&
		   strcmp(a.partition, b.partition) == 0 && a.billing == b.billing;
}

#define SH_PREFIX rate_map
#define SH_ELEMENT_TYPE RateEntry
#define SH_KEY_TYPE RateKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_key(key)
#define SH_EQUAL(table, a, b) same_key(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct RateCache
{
	const Measure *measure;
	MemoryContext context;
	rate_map_hash *map;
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

double
rate_cache_get(RateCache *cache, const Run *run, const Policy *prices)
{
	RateKey key = {prices, run->alloc_tres, run->partition ? run->partition : "",
				   isnan(run->billing) ? -1 : run->billing};
	RateEntry *entry;
	bool found;

	if (run->alloc_tres == NULL)
		return run_base_rate(run, prices, cache->measure);
	if (cache->map == NULL || cache->map->members >= MOST_REMEMBERED_RATES)
	{
		MemoryContextReset(cache->context);
		cache->map = rate_map_create(cache->context, 64, NULL);
	}
	entry = rate_map_lookup(cache->map, key);
	if (entry == NULL)
	{
		/* First, so that a list that cannot be read leaves no entry behind. */
		double rate = run_base_rate(run, prices, cache->measure);

		key.alloc_tres = MemoryContextStrdup(cache->context, key.alloc_tres);
		key.partition = MemoryContextStrdup(cache->context, key.partition);
		entry = rate_map_insert(cache->map, key, &found);
		entry->rate = rate;
	}
	return entry->rate;
}
