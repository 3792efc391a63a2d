/*
 * guarded_palloc.c
 *	  Lets AddressSanitizer see the bounds and the lifetime of what the extension allocates.
 *
 * A memory context carves small chunks out of large blocks, and ASan only knows the blocks. A
 * sanitized build therefore links these functions in place of the server's. They allocate in a
 * child context whose blocks are so small that each chunk of more than 8 bytes gets its own. The
 * child goes when its parent is reset, so lifetimes stay as they were.
 */
#include "postgres.h"

#include "utils/memutils.h"

/* A chunk may fill a quarter of a block, after the headers of both. */
#define TINY_BLOCK_SIZE 144

static const char guard_name[] = "guarded";

static void *
guarded_alloc(MemoryContext parent, Size size, int flags)
{
	MemoryContext guard = parent->name == guard_name ? parent : parent->firstchild;

	while (guard && guard->name != guard_name)
		guard = guard->nextchild;
	if (!guard)
		guard =
			AllocSetContextCreateInternal(parent, guard_name, 0, TINY_BLOCK_SIZE, TINY_BLOCK_SIZE);
	return MemoryContextAllocExtended(guard, size, flags);
}

void *
MemoryContextAlloc(MemoryContext context, Size size)
{
	return guarded_alloc(context, size, 0);
}

void *
MemoryContextAllocZero(MemoryContext context, Size size)
{
	return guarded_alloc(context, size, MCXT_ALLOC_ZERO);
}

void *
palloc(Size size)
{
	return guarded_alloc(CurrentMemoryContext, size, 0);
}

void *
palloc0(Size size)
{
	return guarded_alloc(CurrentMemoryContext, size, MCXT_ALLOC_ZERO);
}

void *
palloc_extended(Size size, int flags)
{
	return guarded_alloc(CurrentMemoryContext, size, flags);
}

char *
pnstrdup(const char *in, Size len)
{
	Size length = strnlen(in, len);

	return memcpy(palloc0(length + 1), in, length);
}

char *
pstrdup(const char *in)
{
	return pnstrdup(in, strlen(in));
}
