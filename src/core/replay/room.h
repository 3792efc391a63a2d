/*
 * room.h
 *	  What is free on each node at one time, and which nodes a job gets.
 */
#ifndef FAIRSHARE_ROOM_H
#define FAIRSHARE_ROOM_H

#include "core/replay/machine.h"

#define CPU_LEVELS 8

/* What is known about 64 nodes. */
typedef struct RoomWord
{
	NodeWord taken;					/* by a job that shares nothing; "free" does not show it */
	NodeWord unshared;				/* no other job is on them */
	NodeWord with_cpus[CPU_LEVELS]; /* at least 2^level are free */
} RoomWord;

typedef struct Room
{
	const Machine *machine;
	RoomWord *words;
	int32 *free; /* by node, then resource */
} Room;

typedef struct HeldWord
{
	int word;
	NodeWord nodes;
} HeldWord;

/* What a running job has. The needs on each node follow the words, in the same allocation. */
typedef struct Holding
{
	bool whole;
	int fuller_nodes;
	int word_count;
	HeldWord words[FLEXIBLE_ARRAY_MEMBER];
} Holding;

extern Room *room_create(const Machine *machine);
extern void room_copy(Room *to, const Room *from);

extern Holding *holding_create(const Machine *machine, const NodeDemand *demand,
							   const NodeWord *nodes);

/* "change" is -1 when the job starts, and 1 when it ends. */
extern void room_change(Room *room, const Holding *holding, int change);

/* Those of some nodes in one word that have room for their part of a job. */
extern NodeWord room_filter(const Room *room, const NodeDemand *demand, int word, NodeWord nodes);

/* The nodes of one word that may have room. This is quick, and includes all that do. */
static inline NodeWord
room_estimate(const Room *room, const NodeDemand *demand, int word)
{
	const RoomWord *bits = &room->words[word];
	int level = Min(pg_leftmost_one_pos32(demand->needs[RESOURCE_CPU]), CPU_LEVELS - 1);

	return demand->nodes[word] & ~bits->taken &
		   (demand->whole ? bits->unshared : bits->with_cpus[level]);
}

/* node_choice.c */
typedef struct NodeChooser NodeChooser;

extern NodeChooser *node_chooser_create(const Machine *machine);

/* Of enough nodes that have room, those that Slurm would take. The set lasts until the next call.
 */
extern const NodeWord *choose_nodes(NodeChooser *chooser, const Room *room,
									const NodeDemand *demand, const NodeWord *candidates);

#endif
