/*
 * places.h
 *	  Where each association was in the tree at each time of a period.
 *
 * A place is an association together with the chain of accounts above it. A lab that moves to
 * another department gets a second place, as do its users, so what it used before stays behind.
 */
#ifndef FAIRSHARE_PLACES_H
#define FAIRSHARE_PLACES_H

#include "pg/site/site.h"

#define NO_PLACE (-1)
#define ROOT_PLACE 0

typedef struct Place
{
	int slot;
	int parent; /* an earlier place */
	int depth;
} Place;

/* Until that time, a slot's runs count at this place. */
typedef struct Stay
{
	Seconds until;
	int place;
	struct Stay *next;
} Stay;

typedef struct Places
{
	Site *site;
	MemoryContext context;
	int count;
	int capacity;
	Place *items;
	int slot_count;
	Stay **stays; /* by slot; the last stay of each has no end */
} Places;

/* Gets each version of the tree, with the seconds of the period for which it held. */
typedef void (*VersionCallback)(const Tree *tree, Seconds length, void *arg);

/* Leaves the period's last tree in force. The callback may be NULL. */
extern Places *places_trace(Site *site, Seconds since, Seconds until, VersionCallback callback,
							void *arg);

/* Gives places to the names that the slot table has gained since. This can move Places.items. */
extern void places_add_new_slots(Places *places);

static inline const Stay *
places_find(Places *places, int slot, Seconds time)
{
	const Stay *stay;

	if (unlikely(slot >= places->slot_count))
		places_add_new_slots(places);
	for (stay = places->stays[slot]; stay->until <= time;)
		stay = stay->next;
	return stay;
}

#endif
