/*
 * indented_tree.h
 *	  A tree that is printed as indentation, as by sshare and "sacctmgr show assoc tree".
 */
#ifndef FAIRSHARE_INDENTED_TREE_H
#define FAIRSHARE_INDENTED_TREE_H

#include "nodes/pg_list.h"

#include "slurm/input/reader.h"

/* Starts as zeroes. */
typedef struct IndentedTree
{
	List *accounts; /* the path to the latest one */
	List *indents;
} IndentedTree;

/* The account under which a row with this indentation stands, or NULL. Lasts for that row. */
extern const char *indented_parent(IndentedTree *tree, int indent);

/* After indented_parent(), if the row is an account. */
extern void indented_enter(Input *input, IndentedTree *tree, int indent, const char *account);

#endif
