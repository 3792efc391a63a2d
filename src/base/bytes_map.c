/*
 * bytes_map.c
 *	  A hash table from strings of bytes to values of one size.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/bytes_map.h"

typedef struct Key
{
	const char *bytes; /* in a kept key, the value lies just before them */
	int length;
} Key;

typedef struct Entry
{
	Key key;
	uint32 hash;
	char status;
} Entry;

#define SH_PREFIX entries
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE Key
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key).bytes, (key).length)
#define SH_EQUAL(table, a, b)                                                                      \
	((a).length == (b).length && memcmp((a).bytes, (b).bytes, (a).length) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct BytesMap
{
	entries_hash *entries;
	size_t value_size;
};

BytesMap *
bytes_map_create(size_t value_size)
{
	BytesMap *map = palloc(sizeof(BytesMap));

	*map = (BytesMap){entries_create(CurrentMemoryContext, 16, NULL), value_size};
	return map;
}

void *
bytes_map_find(BytesMap *map, const char *key, int length)
{
	const Entry *entry = entries_lookup(map->entries, (Key){key, length});

	return entry ? unconstify(char *, entry->key.bytes) - map->value_size : NULL;
}

void *
bytes_map_add(BytesMap *map, const char **key, int length)
{
	char *value = MemoryContextAllocZero(map->entries->ctx, map->value_size + length);
	bool found;

	*key = memcpy(value + map->value_size, *key, length);
	entries_insert(map->entries, (Key){*key, length}, &found);
	return value;
}

void *
bytes_map_enter(BytesMap *map, const char *key, int length, bool *is_new)
{
	void *value = bytes_map_find(map, key, length);

	if (is_new)
		*is_new = value == NULL;
	return value ? value : bytes_map_add(map, &key, length);
}
