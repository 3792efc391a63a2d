/*
 * node_set.h
 *	  Sets of a machine's nodes, as arrays of 64-bit words.
 *
 * The scheduler combines several sets word by word without storing the steps between, which
 * PostgreSQL's Bitmapset does not allow.
 */
#ifndef FAIRSHARE_NODE_SET_H
#define FAIRSHARE_NODE_SET_H

#include "port/pg_bitutils.h"

typedef uint64 NodeWord;

#define WORD_NODES 64
#define NODE_WORDS(nodes) (((nodes) + WORD_NODES - 1) / WORD_NODES)
#define NODE_BIT(node) ((NodeWord) 1 << ((unsigned) (node) % WORD_NODES))

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
/* Declares "node", and runs the next statement for each node in one word. */
#define foreach_node_in(node, word, bits)                                                          \
	for (NodeWord left_ = (bits); left_; left_ &= left_ - 1)                                       \
		for (int node = (word) *WORD_NODES + pg_rightmost_one_pos64(left_); (node) >= 0;           \
			 (node) = -1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline NodeWord *
node_set_create(int words)
{
	return palloc0(words * sizeof(NodeWord));
}

static inline void
node_set_add(NodeWord *set, int node)
{
	set[node / WORD_NODES] |= NODE_BIT(node);
}

static inline void
node_set_remove(NodeWord *set, int node)
{
	set[node / WORD_NODES] &= ~NODE_BIT(node);
}

static inline bool
node_set_has(const NodeWord *set, int node)
{
	return (set[node / WORD_NODES] & NODE_BIT(node)) != 0;
}

static inline int
node_word_count(NodeWord bits)
{
	return bits & (bits - 1) ? pg_popcount64(bits) : bits != 0;
}

static inline int
node_set_count(const NodeWord *set, int words)
{
	return (int) pg_popcount((const char *) set, words * (int) sizeof(NodeWord));
}

#endif
