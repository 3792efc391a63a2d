/*
 * key_names.h
 *	  Slurm's several names for one key or column, written with "|" between them.
 */
#ifndef FAIRSHARE_KEY_NAMES_H
#define FAIRSHARE_KEY_NAMES_H

/* Whether "key" is one of "keys", in any case. An empty key is none of them. */
static inline bool
key_is_one_of(const char *key, const char *keys)
{
	size_t length = strlen(key);

	for (; keys && length > 0; keys = strchr(keys, '|'))
	{
		keys += *keys == '|';
		if (strcspn(keys, "|") == length && pg_strncasecmp(key, keys, length) == 0)
			return true;
	}
	return false;
}

#endif
