/*
 * standing.h
 *	  Whether the stored standing is complete, and who may see a row.
 */
#ifndef FAIRSHARE_STANDING_H
#define FAIRSHARE_STANDING_H

#include "nodes/pg_list.h"

/* The rows of the clusters that no refresh has met, for the current role. */
#define UNSTORED_STANDING "fairshare.live_standing(fairshare.unstored_clusters(), now())"

/* Whether there may be such clusters. */
extern bool standing_has_gaps(void);

/* What the current role may see. To begin with, it has only a context that outlasts it. */
typedef struct Sight
{
	MemoryContext context;
	Oid role;
	const char *viewer;
	bool has_keys;
	List *keys; /* of the associations that the viewer may see; read when first needed */
} Sight;

/* Both refuse a role that has no access. */
extern bool sight_is_full(Sight *sight);
extern bool sight_includes(Sight *sight, NullableDatum user_name, NullableDatum key);

#endif
