/*
 * handover.h
 *	  Usage belongs to one life of an association, not to its name.
 *
 * Runs are charged by name, to a slot. What a slot has gathered is handed over to another one when
 * it must not pass to the name's next life: a user who is deleted and added again starts at zero.
 */
#ifndef FAIRSHARE_HANDOVER_H
#define FAIRSHARE_HANDOVER_H

#include "core/tree/tree_versions.h"
#include "core/usage/slot_usage.h"

typedef struct Handover
{
	Seconds at;
	int from; /* an account's slot stands for those of its users too */
	int to;
} Handover;

typedef struct Handovers
{
	Handover *items; /* in order of time */
	int count;
} Handovers;

/* Those that the tree's history calls for, at after < time <= through. */
extern Handovers handovers_find(const TreeVersions *trees, Seconds after, Seconds through);

/* Carries out the handovers of one moment. */
extern void handovers_apply(Handovers handovers, const SlotTable *slot_table, SlotUsage *slots);

/* The slot that has, after all of them, what this one had been charged by "time". */
extern int handovers_follow(Handovers handovers, const SlotTable *slot_table, int slot,
							Seconds time);

#endif
