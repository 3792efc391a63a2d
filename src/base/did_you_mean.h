/*
 * did_you_mean.h
 *	  "Did you mean" for unknown names.
 */
#ifndef FAIRSHARE_DID_YOU_MEAN_H
#define FAIRSHARE_DID_YOU_MEAN_H

#include "nodes/pg_list.h"

/* The C string of the list that is most like "name" in any case, or NULL; and by how many edits. */
extern const char *nearest_name(const char *name, List *candidates, int *edits);

/* For use inside ereport(): a hint with that name. */
extern int errhint_nearest(const char *name, List *candidates);

#endif
