/*
 * nearest.h
 *	  "Did you mean" for unknown names.
 */
#ifndef FAIRSHARE_NEAREST_H
#define FAIRSHARE_NEAREST_H

#include "nodes/pg_list.h"

/* Of a list of C strings, the one most like "name", ignoring case; NULL if the list is empty. */
extern const char *nearest_name(const char *name, List *candidates);

/* For use inside ereport(): a hint that gives that name, if there is one. */
extern int errhint_nearest(const char *name, List *candidates);

#endif
