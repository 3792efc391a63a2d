/*
 * cache.c
 *	  The dictionaries and totals that this connection has read.
 *
 * Neither ever changes, and an id never comes to mean something else, so an entry is right in any
 * snapshot that asks for it. There is nothing to invalidate, only a size to keep to.
 */
#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "pg/runs/pack/pack.h"

/* The dictionaries and totals of ten million runs take about a third of this. */
#define CACHE_BYTES (32 * 1024 * 1024)

typedef struct CacheEntry
{
	int64 id;
	void *value;
} CacheEntry;

static MemoryContext cache_context;
static HTAB *cache;
static size_t cache_bytes;

bool
pack_cache_has_room(void)
{
	return cache_bytes < CACHE_BYTES;
}

void
pack_cache_make_room(void)
{
	if (cache && pack_cache_has_room())
		return;
	if (cache_context == NULL)
		cache_context =
			AllocSetContextCreate(CacheMemoryContext, "fairshare pack", ALLOCSET_SMALL_SIZES);
	cache = NULL;
	cache_bytes = 0;
	MemoryContextReset(cache_context);
	cache = hash_create("fairshare pack ids", 64,
						&(HASHCTL){.keysize = sizeof(int64),
								   .entrysize = sizeof(CacheEntry),
								   .hcxt = cache_context},
						HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

void *
pack_cache_get(int64 id, void *(*read)(int64 id, void *arg), void *arg)
{
	CacheEntry *entry = hash_search(cache, &id, HASH_FIND, NULL);
	MemoryContext context;
	MemoryContext old;
	void *value;

	if (entry)
		return entry->value;

	/* The entry joins the cache only when it is complete, so that an error leaves nothing behind.
	 */
	context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare pack entry", ALLOCSET_SMALL_SIZES);
	old = MemoryContextSwitchTo(context);
	value = read(id, arg);
	MemoryContextSwitchTo(old);
	if (value && pack_cache_has_room())
	{
		entry = hash_search(cache, &id, HASH_ENTER, NULL);
		entry->value = value;
		MemoryContextSetParent(context, cache_context);
		cache_bytes += MemoryContextMemAllocated(context, true);
	}
	return value;
}
