/*
 * slot_usage.c
 *	  The usage of every slot, as it is carried through time.
 */
#include "postgres.h"

#include "core/usage/slot_usage.h"

void
slot_usage_grow(SlotUsage *slots, int count)
{
	if (count <= slots->count)
		return;
	slots->usage = slots->usage ? repalloc(slots->usage, count * sizeof(LongDouble))
								: palloc(count * sizeof(LongDouble));
	slots->replaced_at = slots->replaced_at ? repalloc(slots->replaced_at, count * sizeof(Seconds))
											: palloc(count * sizeof(Seconds));
	for (; slots->count < count; slots->count++)
	{
		slots->usage[slots->count] = 0;
		slots->replaced_at[slots->count] = SECONDS_MIN;
	}
}

SlotUsage
slot_usage_copy(const SlotUsage *slots)
{
	size_t usage_size = slots->count * sizeof(LongDouble);
	size_t times_size = slots->count * sizeof(Seconds);
	SlotUsage copy = *slots;

	copy.usage = memcpy(palloc(usage_size), slots->usage, usage_size);
	copy.replaced_at = memcpy(palloc(times_size), slots->replaced_at, times_size);
	return copy;
}

void
slot_usage_free(SlotUsage *slots)
{
	pfree(slots->usage);
	pfree(slots->replaced_at);
}

void
slot_usage_reset(SlotUsage *slots)
{
	memset(slots->usage, 0, slots->count * sizeof(LongDouble));
	slots->unexplained = 0;
}

void
slot_usage_apply_resets(SlotUsage *slots, const Resets *resets, Seconds after, Seconds through)
{
	for (int slot = 0; slot < slots->count; slot++)
	{
		Seconds reset = resets_last(resets, slot, through);

		if (reset > after)
		{
			slots->usage[slot] = 0;
			slots->replaced_at[slot] = reset;
		}
	}
}

void
slot_usage_carry(SlotUsage *slots, LongDouble carry, const Sum *charges, int count)
{
	LongDouble *usage = slots->usage;
	bool decays = carry != 1 && slots->is_used;
	int end = decays ? slots->count : Min(count, slots->count);

	/* In one pass, since a long double is slow to load and store. */
	for (int slot = 0; slot < end; slot++)
	{
		LongDouble total = decays ? usage_decayed(usage[slot], carry) : usage[slot];

		usage[slot] = slot < count ? total + sum_value(charges[slot]) : total;
	}
	slots->is_used |= count > 0;
	slots->unexplained *= carry;
}
