/*
 * resets.h
 *	  Resets of single associations, kept so that they need not cut time into windows.
 *
 * A site that resets each project's usage when it is renewed has thousands of these. A window that
 * holds one charges the slot only from then on, and the slot carries nothing into that window.
 */
#ifndef FAIRSHARE_RESETS_H
#define FAIRSHARE_RESETS_H

#include "base/seconds.h"
#include "core/usage/slots.h"

/* It clears the slot and its narrower ones. Root's clears all. */
typedef struct Reset
{
	int slot;
	Seconds at;
} Reset;

typedef struct Resets
{
	const SlotTable *slot_table;
	int count;
	Reset *items;	/* in order of time */
	uint64 *hashes; /* hashes[i] sums up the first i of them */
	int slot_count; /* later slots have none of their own */
	int *first;		/* by slot: where its times begin, and the previous slot's end */
	Seconds *times;
} Resets;

/* Takes over the items, which must be in order of time. Returns NULL if there are none. */
extern Resets *resets_create(const SlotTable *slot_table, Reset *items, int count);

/* The same resets with the slots of another slot table. */
extern Resets *resets_in_slot_table(const Resets *resets, SlotTable *slot_table);

/* How many have taken place by then. Here and below, "resets" may be NULL. */
extern int resets_count_through(const Resets *resets, Seconds time);

/* Of the names and times of those at after < time <= through; 0 if there are none. */
extern uint64 resets_hash(const Resets *resets, Seconds after, Seconds through);

/* When the slot was last cleared up to that time; SECONDS_MIN if never. */
extern Seconds resets_last(const Resets *resets, int slot, Seconds time);

#endif
