/*
 * node_allocator.h
 *	  What node_allocator.c, which places jobs, shares with node_plan.c, which plans them.
 */
#ifndef FAIRSHARE_NODE_ALLOCATOR_H
#define FAIRSHARE_NODE_ALLOCATOR_H

#include "core/replay/allocator.h"
#include "core/replay/room.h"

/* Some nodes of one word that are set aside for a time. */
typedef struct Booking
{
	Seconds from;
	Seconds until;
	NodeWord nodes;
} Booking;

typedef struct Bookings
{
	NodeWord nodes; /* of them all */
	Booking *items;
	int count;
	int capacity;
} Bookings;

typedef struct Reservation
{
	const Closure *closure;
	NodeWord *nodes;
} Reservation;

/* A job that was planned in this pass, and later than the plans before it implied. */
typedef struct Plan
{
	const NodeDemand *demand;
	Seconds time_limit;
	Seconds start;
} Plan;

typedef struct NodeAllocator
{
	Allocator base;
	MemoryContext context;
	Machine *machine;
	NodeChooser *chooser;

	List *rooms; /* one for each step, and the first is the present */
	int rooms_ready;

	int *outages; /* by node, how many it is in */
	NodeWord *down;
	NodeWord *blocked;
	List *reservations; /* those that have not ended, in the order of their starts */

	int64 pass;
	Bookings *bookings; /* by word */
	Plan *plans;
	int plan_count;
	int plan_capacity;

	NodeWord *candidates;
	NodeWord *scratch;
} NodeAllocator;

/*
 * Sets self->candidates to the nodes on which a job could start at some time, and returns whether
 * they are enough. Lowers *retry to the first time at which a node that is set aside comes back.
 */
extern bool find_candidates(NodeAllocator *self, const ActiveJob *job, const Room *room,
							Seconds start, Seconds *retry);

extern Seconds plan_on_nodes(Allocator *allocator, const ActiveJob *job);

#endif
