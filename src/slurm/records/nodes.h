/*
 * nodes.h
 *	  The records of nodes, and the cluster's size that they add up to.
 */
#ifndef FAIRSHARE_NODES_H
#define FAIRSHARE_NODES_H

#include "base/host_list.h"
#include "policy/node_line.h"
#include "slurm/input/reader.h"

/* Keeps one file's nodes, and the work of expanding its host lists, within their limits. */
typedef struct NodeCounts
{
	int64 nodes;
	double cpus;
	int64 expansions;
} NodeCounts;

/* host_list_each(), but a bad host list is an error. */
extern void nodes_expand(NodeCounts *counts, const char *hosts, HostCallback callback, void *arg);

/* Counts work that is like the expansion of one name. */
extern void nodes_count_expansion(NodeCounts *counts);

/*
 * Counts a node as the size term of a job's priority does: whatever its state, and with the CPUs
 * that are not specialized.
 */
extern void nodes_count(NodeCounts *counts, double cpus);

/* These work on the SiteSnapshot in input->records. */
extern void node_add_record(Input *input, int64 line, const char *name, const NodeType *type);

/* ClusterCPUs and ClusterNodes, unless there are no nodes */
extern void nodes_put_size(Input *input, const NodeCounts *counts);

#endif
