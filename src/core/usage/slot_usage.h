/*
 * slot_usage.h
 *	  The usage of every slot, as it is carried through time.
 */
#ifndef FAIRSHARE_SLOT_USAGE_H
#define FAIRSHARE_SLOT_USAGE_H

#include <float.h>

#include "base/seconds.h"
#include "base/sum.h"
#include "core/usage/resets.h"

/* Usage stops decaying here, with room left to divide by it. */
#define LEAST_USAGE (LDBL_MIN * 0x1p128L)

typedef struct SlotUsage
{
	LongDouble *usage;
	Seconds *replaced_at; /* by a balance; SECONDS_MIN if never */
	int count;
	bool is_used;			/* some slot may have usage */
	LongDouble unexplained; /* what is left of balances that a what-if could not reprice */
} SlotUsage;

static inline LongDouble
usage_decayed(LongDouble usage, LongDouble carry)
{
	return usage > 0 ? Max(usage * carry, LEAST_USAGE) : 0;
}

/* New slots have no usage. */
extern void slot_usage_grow(SlotUsage *slots, int count);

extern SlotUsage slot_usage_copy(const SlotUsage *slots);
extern void slot_usage_free(SlotUsage *slots);
extern void slot_usage_reset(SlotUsage *slots);

/* Clears the slots that have a reset at after < time <= through. */
extern void slot_usage_apply_resets(SlotUsage *slots, const Resets *resets, Seconds after,
									Seconds through);

/* Passes a window: all usage is multiplied by "carry", and the first "count" slots are charged. */
extern void slot_usage_carry(SlotUsage *slots, LongDouble carry, const Sum *charges, int count);

#endif
