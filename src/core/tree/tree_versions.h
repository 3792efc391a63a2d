/*
 * tree_versions.h
 *	  Every version of a cluster's tree, and the node to which each slot is charged.
 */
#ifndef FAIRSHARE_TREE_VERSIONS_H
#define FAIRSHARE_TREE_VERSIONS_H

#include "nodes/pg_list.h"

#include "core/tree/tree.h"
#include "core/usage/slots.h"

/* An association during one period. */
typedef struct Membership
{
	int slot;
	int parent; /* the slot of its parent account */
	int64 shares;
	Seconds from;
	Seconds until;
	const AssociationPolicy *policy;
	bool removed; /* by a what-if, with all below it */
} Membership;

/* Orders by slot, then by time. */
static inline int
membership_compare(const Membership *a, const Membership *b)
{
	return a->slot != b->slot ? a->slot - b->slot : (a->from > b->from) - (a->from < b->from);
}

typedef struct TreeVersions TreeVersions;

/* Changes the memberships in force at "time", which are indexed by slot. */
typedef void (*TreeEditor)(TreeVersions *trees, Seconds time);

struct TreeVersions
{
	SlotTable *slot_table;
	bool by_path; /* how sshare orders accounts */
	int count;	  /* with none, the tree is made of all slots */
	int capacity;
	Membership *memberships;
	Seconds first_snapshot; /* before this, the tree is assumed */
	bool hides_names;		/* in errors, from a caller who may not see them all */

	TreeEditor editor; /* a what-if on the tree, or NULL */
	List *edits;

	/* The version last asked for, which holds for from <= time < until. */
	MemoryContext context;
	Tree *tree;
	Seconds from;
	Seconds until;
	Membership *current; /* by slot; "slot" is NO_SLOT in those that are not in force */
	int current_count;
	int *node_of_slot;
	bool *has_node;
	int depth;

	/* What trees_roll_up() was last given. */
	const LongDouble *slot_usage;
	int slot_usage_count;
};

extern TreeVersions *trees_create(SlotTable *slot_table, const Eras *eras);

/*
 * The same memberships, for other edits or a copy of the slot table; no more may be added to
 * either. If a version without edits has been built, the fork begins with a copy of it.
 */
extern TreeVersions *trees_fork(const TreeVersions *trees, SlotTable *slot_table, const Eras *eras);

extern void trees_add(TreeVersions *trees, Membership membership);

/* The tree in force. It lasts until another version is asked for. */
extern Tree *trees_at(TreeVersions *trees, Seconds time);

/* In that tree: the slot's own node, or else its nearest known ancestor. */
extern int trees_node_of(TreeVersions *trees, int slot);

/*
 * In that tree: the node to which such a job belongs. Its slot tells whether it is the
 * user's own.
 */
extern int trees_node_of_job(TreeVersions *trees, const char *account, const char *user,
							 const char *partition);

/* Sets the usage of that tree's nodes from the usage of the first "count" slots. */
extern void trees_roll_up(TreeVersions *trees, const LongDouble *usage, int count);

/* For editors: the version being built does not hold across this time. */
extern void trees_note_change(TreeVersions *trees, Seconds time, Seconds change);

#endif
