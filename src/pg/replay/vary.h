/*
 * vary.h
 *	  The settings that fairshare_tune() may change, and their round values.
 */
#ifndef FAIRSHARE_VARY_H
#define FAIRSHARE_VARY_H

#include "core/tune/search.h"
#include "pg/site/site.h"

typedef struct Variation
{
	int count;
	SearchAxis axes[MOST_SETTINGS];
	List *changes[MOST_SETTINGS];	 /* of each choice, as a what-if; NULL for the present value */
	bool moves_usage[MOST_SETTINGS]; /* it can change the usage from before a replay */
	Choices present;
} Variation;

/*
 * Reads a what-if whose values may be ranges, as in 0..100, or lists, as in YES|NO. For NULL it is
 * the half-life and the priority weights. The present values are the site's at "time".
 */
extern Variation *variation_parse(const char *text, Site *site, Seconds time);

/* The what-if of these choices; empty for the present ones. */
extern char *variation_what_if(const Variation *variation, const Choices *choices);

/* The part of that which can change past usage. */
extern char *variation_charges_what_if(const Variation *variation, const Choices *choices);

#endif
