/*
 * node_line.h
 *	  What the words after NodeName= say of a node, in slurm.conf, scontrol's output or a what-if.
 */
#ifndef FAIRSHARE_NODE_LINE_H
#define FAIRSHARE_NODE_LINE_H

#include "nodes/pg_list.h"

#define NODE_LINE_KEYS 15

/* The values as they were written. It starts as zeroes, or as a copy of NodeName=DEFAULT's. */
typedef struct NodeLine
{
	const char *values[NODE_LINE_KEYS];
} NodeLine;

/* What the nodes of one line have in common. Memory is in MiB, and a string may be NULL. */
typedef struct NodeType
{
	double cpus;   /* including the specialized ones */
	double memory; /* the same */
	double specialized_cpus;
	double specialized_memory;
	double threads_per_core;
	double weight;
	const char *gres;	  /* as TRES, such as "gres/gpu=4,gres/gpu:a100=4" */
	const char *features; /* with commas between them */
	const char *state;	  /* "FUTURE" or "CLOUD" */
} NodeType;

/* Keeps a copy of the value. Returns false for a key that we do not use; a bad value is an error.
 */
extern bool node_line_set(NodeLine *line, const char *key, const char *value);
extern List *node_line_key_names(void);

/* With Slurm's defaults for what the line lacks */
extern NodeType node_line_type(const NodeLine *line);

#endif
