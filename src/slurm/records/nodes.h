/*
 * nodes.h
 *	  Sets of nodes, named by host lists such as "n[01-16,20],gpu1", and what they add up to.
 */
#ifndef FAIRSHARE_NODES_H
#define FAIRSHARE_NODES_H

#include "slurm/input/reader.h"

#define NODES_MAX 1000000
#define NODE_MAX_NAME 256

typedef struct Nodes Nodes;

/* What the nodes of one line have in common */
typedef struct NodeType
{
	double cpus;
	double memory;		  /* MiB */
	const char *gres;	  /* as TRES, such as "gres/gpu=4"; or NULL */
	const char *features; /* with commas between them; or NULL */
} NodeType;

/* Allocated in input->context. */
extern Nodes *nodes_create(Input *input);

/* A node that is named again keeps its first type. */
extern void nodes_add(Nodes *nodes, const char *hosts, const NodeType *type);

/* The same for nodes that are only counted, which takes no memory. Not to be mixed with it. */
extern void nodes_tally(Nodes *nodes, const char *hosts, double cpus);

/* NodeSet: a name for some nodes, and for those that have a feature. Either may be NULL. */
extern void nodes_add_set(Nodes *nodes, const char *name, const char *hosts, const char *feature);

/* The totals of a host list or of ALL, as TRES. NULL if it names a node that is unknown. */
extern char *nodes_total(Nodes *nodes, const char *hosts);

/* Puts ClusterCPUs and ClusterNodes into the SiteSnapshot, unless there are no nodes. */
extern void nodes_put_size(Nodes *nodes);

#endif
