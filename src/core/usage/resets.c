/*
 * resets.c
 *	  Resets of single associations, kept so that they need not cut time into windows.
 */
#include "postgres.h"

#include "base/hash_text.h"
#include "core/policy.h"
#include "core/usage/resets.h"

Resets *
resets_create(const SlotTable *slot_table, Reset *items, int count)
{
	Resets *resets;

	if (count == 0)
		return NULL;
	resets = palloc(sizeof(Resets));
	*resets = (Resets){slot_table,
					   count,
					   items,
					   palloc0((count + 1) * sizeof(uint64)),
					   slot_table->count,
					   palloc0((slot_table->count + 1) * sizeof(int)),
					   palloc(count * sizeof(Seconds))};
	for (int i = 0; i < count; i++)
	{
		const Slot *name = &slot_table->slots[items[i].slot];

		resets->hashes[i + 1] =
			resets->hashes[i] +
			hash_text(name->partition,
					  hash_text(name->user, hash_text(name->account, items[i].at)));
		resets->first[items[i].slot]++;
	}
	for (int slot = 1; slot <= resets->slot_count; slot++)
		resets->first[slot] += resets->first[slot - 1];
	for (int i = count - 1; i >= 0; i--)
		resets->times[--resets->first[items[i].slot]] = items[i].at;
	return resets;
}

Resets *
resets_in_slot_table(const Resets *resets, SlotTable *slot_table)
{
	Reset *items;

	if (resets == NULL)
		return NULL;
	items = palloc(resets->count * sizeof(Reset));
	for (int i = 0; i < resets->count; i++)
	{
		const Slot *name = &resets->slot_table->slots[resets->items[i].slot];

		items[i] = (Reset){slot_table_add(slot_table, name->account, name->user, name->partition),
						   resets->items[i].at};
	}
	return resets_create(slot_table, items, resets->count);
}

int
resets_count_through(const Resets *resets, Seconds time)
{
	int low = 0;

	for (int high = resets ? resets->count : 0; low < high;)
	{
		int middle = (low + high) / 2;

		if (resets->items[middle].at <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64
resets_hash(const Resets *resets, Seconds after, Seconds through)
{
	return resets ? resets->hashes[resets_count_through(resets, through)] -
						resets->hashes[resets_count_through(resets, after)]
				  : 0;
}

static inline Seconds
last_of_slot(const Resets *resets, int slot, Seconds time)
{
	int count = slot < resets->slot_count ? resets->first[slot + 1] - resets->first[slot] : 0;
	const Seconds *times;

	if (count == 0)
		return SECONDS_MIN;
	times = &resets->times[resets->first[slot]];
	return times[0] <= time ? times[last_start_up_to(times, count, time)] : SECONDS_MIN;
}

Seconds
resets_last(const Resets *resets, int slot, Seconds time)
{
	Seconds last = resets ? last_of_slot(resets, ROOT_SLOT, time) : SECONDS_MIN;

	for (; resets && slot != NO_SLOT; slot = resets->slot_table->slots[slot].wider)
	{
		Seconds own = last_of_slot(resets, slot, time);

		last = Max(last, own);
	}
	return last;
}
