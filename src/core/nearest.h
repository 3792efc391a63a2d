/*
 * nearest.h
 *	  "Did you mean" for unknown names.
 */
#ifndef FAIRSHARE_NEAREST_H
#define FAIRSHARE_NEAREST_H

#include "nodes/pg_list.h"

/* For use inside ereport(): a hint with the C string of the list that is most like "name". */
extern int errhint_nearest(const char *name, List *candidates);

#endif
