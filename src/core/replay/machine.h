/*
 * machine.h
 *	  The nodes at one time, and which of them a job can use.
 */
#ifndef FAIRSHARE_MACHINE_H
#define FAIRSHARE_MACHINE_H

#include "core/replay/hardware.h"
#include "core/replay/node_set.h"

/* A node's resources are its CPUs, its memory, and then each GRES that some job asks for. */
#define RESOURCE_CPU 0
#define RESOURCE_MEMORY 1
#define MOST_RESOURCES 64

/* The nodes of a partition that meet some constraints. */
typedef struct NodeGroup
{
	NodeWord *nodes;
	NodeWord *partition_nodes; /* all that a waiting job keeps from those behind it */
	const char *reservation;
	bool exclusive;
	bool least_loaded;
} NodeGroup;

/* What a kind of job needs. */
typedef struct NodeDemand
{
	const NodeGroup *group;
	const NodeWord *nodes; /* those of the group that are large enough */
	int first_word;		   /* the set is empty outside these */
	int end_word;
	int node_count;
	int fuller_nodes; /* if the CPUs do not divide evenly, the other nodes give one less */
	bool whole;		  /* it shares no node */
	/* The allocator's: the last pass in which such a job had no room, and its time limit */
	int64 failed_in;
	Seconds failed_limit;

	int32 needs[FLEXIBLE_ARRAY_MEMBER]; /* on each node, by resource */
} NodeDemand;

typedef struct Machine
{
	int node_count;
	int words;
	int resource_count;
	int32 *capacities; /* by node, then resource */
	List *weight_sets; /* the nodes of each Weight, the lowest first */

	const Hardware *hardware;
	const Policy *policy;
	const NodeSpec *specs;
	int tres_of_resource[MOST_RESOURCES];
	bool counts_memory;
	List *sizes;			 /* NodeSizes */
	struct BytesMap *groups; /* NodeGroups, by their names */
	struct BytesMap *sets;	 /* so that demands share equal sets */
} Machine;

/* Lowers *until to the next change of a node. */
extern Machine *machine_create(const Hardware *hardware, const Workload *workload,
							   const Policy *policy, Seconds time, Seconds *until);

/* NULL if the machine has no nodes for such a job. */
extern NodeDemand *machine_demand(Machine *machine, const JobKind *kind);

/* What such a job takes of each of this many nodes, whether or not they are large enough. */
extern NodeDemand *machine_demand_on(Machine *machine, const JobKind *kind, int node_count);

extern NodeWord *machine_node_set(const Machine *machine, List *nodes);

/* features.c: whether features such as "ib,avx2" meet constraints such as "ib&(avx2|avx512)". */
extern bool features_meet(const char *features, const char *constraints);

static inline const int32 *
machine_capacity(const Machine *machine, int node)
{
	return machine->capacities + (size_t) node * machine->resource_count;
}

static inline bool
resources_cover(const int32 *have, const int32 *needs, int count)
{
	for (int i = 0; i < count; i++)
		if (have[i] < needs[i])
			return false;
	return true;
}

#endif
