/*
 * bytes_map.h
 *	  A hash table from strings of bytes to values of one size.
 */
#ifndef FAIRSHARE_BYTES_MAP_H
#define FAIRSHARE_BYTES_MAP_H

typedef struct BytesMap BytesMap;

/* All that it keeps is allocated in the current context. */
extern BytesMap *bytes_map_create(size_t value_size);

/* Returns the value, which never moves; or NULL. */
extern void *bytes_map_find(BytesMap *map, const char *key, int length);

/* For a key that is not there yet. Returns its zeroed value, and points *key to the kept copy. */
extern void *bytes_map_add(BytesMap *map, const char **key, int length);

/* Finds a key's value, or else adds a zeroed one. "is_new" may be NULL. */
extern void *bytes_map_enter(BytesMap *map, const char *key, int length, bool *is_new);

#endif
