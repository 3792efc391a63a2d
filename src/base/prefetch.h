/*
 * prefetch.h
 *	  Asks memory for what will be needed soon.
 */
#ifndef FAIRSHARE_PREFETCH_H
#define FAIRSHARE_PREFETCH_H

#define CACHE_LINE_BYTES ((size_t) 64)

/* Unless this is inlined, GCC takes it for a function without effect and drops the call. */
static pg_attribute_always_inline void
prefetch(const void *start, size_t size)
{
	for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
		__builtin_prefetch((const char *) start + offset);
}

#endif
