/*
 * node_sets.h
 *	  The nodes and NodeSets that a slurm.conf defines, and what a partition's Nodes= comes to.
 */
#ifndef FAIRSHARE_NODE_SETS_H
#define FAIRSHARE_NODE_SETS_H

#include "slurm/records/nodes.h"

typedef struct NodeSets NodeSets;

/* Allocated in input->context. */
extern NodeSets *node_sets_create(Input *input);

/* A node that is named again keeps its first type. */
extern void node_sets_add_nodes(NodeSets *sets, const char *hosts, const NodeType *type);

/* NodeSet: a name for some nodes, and for those that have a feature. Either may be NULL. */
extern void node_sets_add_set(NodeSets *sets, const char *name, const char *hosts,
							  const char *feature);

typedef struct NodeSelection
{
	const char *hosts; /* a host list that names no set, or ALL */
	const char *total; /* as TRES; NULL if one of the nodes is not defined */
} NodeSelection;

extern NodeSelection node_sets_select(NodeSets *sets, const char *hosts);

/* Puts each node, and the cluster's size, into the SiteSnapshot. */
extern void node_sets_put_nodes(NodeSets *sets);

#endif
