/*
 * same_name.h
 *	  Equality of names that may be NULL.
 */
#ifndef FAIRSHARE_SAME_NAME_H
#define FAIRSHARE_SAME_NAME_H

/* NULL equals only NULL. */
static inline bool
same_name(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

#endif
