/*
 * hash_text.h
 *	  A 64-bit hash of a string that may be NULL, for telling whether something has changed.
 */
#ifndef FAIRSHARE_HASH_TEXT_H
#define FAIRSHARE_HASH_TEXT_H

#include "common/hashfn.h"

/* NULL and "" are the same. */
static inline uint64
hash_text(const char *string, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) (string ? string : ""),
							   string ? (int) strlen(string) + 1 : 1, seed);
}

#endif
