/*
 * node_choice.c
 *	  Which of the nodes that have room a job gets.
 *
 * Nodes of a lower Weight go first. Among equal ones Slurm keeps a job on neighbours: it takes the
 * smallest row of consecutive nodes that is long enough, or else the longest rows until one is.
 * Slurm 22.05 measures a row by its free CPUs, and gives a job the fullest node of the row. Slurm
 * 24.11 counts a row's nodes, and gives the first. Both rules were read off the busy recordings.
 */
#include "postgres.h"

#include "core/replay/room.h"

/* The first release that is taken to choose as 24.11 does. */
#define FIRST_FIT_VERSION 2311

/* Consecutive nodes that all have room. */
typedef struct Row
{
	int first;
	int length;
	int64 size; /* its free CPUs or its length */
} Row;

struct NodeChooser
{
	NodeWord *chosen;
	NodeWord *of_weight;
	Row *rows;
	int row_count;
	const Room *room;
	const NodeDemand *demand;
	bool by_cpus;
};

#define ST_SORT sort_longest_first
#define ST_ELEMENT_TYPE Row
#define ST_COMPARE(a, b)                                                                           \
	((a)->length != (b)->length ? (b)->length - (a)->length : (a)->first - (b)->first)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

NodeChooser *
node_chooser_create(const Machine *machine)
{
	NodeChooser *chooser = palloc(sizeof(NodeChooser));

	*chooser = (NodeChooser){node_set_create(machine->words), node_set_create(machine->words),
							 palloc(machine->node_count * sizeof(Row))};
	return chooser;
}

static inline int32
free_cpus(const Room *room, int node)
{
	return room->free[(size_t) node * room->machine->resource_count + RESOURCE_CPU];
}

static void
find_rows(NodeChooser *chooser, const NodeWord *nodes)
{
	const NodeDemand *demand = chooser->demand;
	Row *end = chooser->rows;

	for (int word = demand->first_word; word < demand->end_word; word++)
		for (NodeWord left = nodes[word]; left;)
		{
			/* Adding its lowest bit clears the lowest run of ones, and sets the bit above it. */
			NodeWord carried = left + (left & -left);
			int first = word * WORD_NODES + pg_rightmost_one_pos64(left);
			int stop = word * WORD_NODES + (carried ? pg_rightmost_one_pos64(carried) : WORD_NODES);

			if (end == chooser->rows || end[-1].first + end[-1].length != first)
				*end++ = (Row){first};
			end[-1].length += stop - first;
			if (!chooser->by_cpus)
				end[-1].size = end[-1].length;
			else
				for (int node = first; node < stop; node++)
					end[-1].size += free_cpus(chooser->room, node);
			left &= carried;
		}
	chooser->row_count = (int) (end - chooser->rows);
}

static void
take_nodes(NodeChooser *chooser, int first, int count)
{
	while (count > 0)
	{
		int offset = first % WORD_NODES;
		int here = Min(count, WORD_NODES - offset);

		chooser->chosen[first / WORD_NODES] |= (~(NodeWord) 0 >> (WORD_NODES - here)) << offset;
		first += here;
		count -= here;
	}
}

/* Takes the nodes from the smallest of these rows that is long enough, if there is one. */
static bool
take_from_one_row(NodeChooser *chooser, const Row *rows, int count, int wanted)
{
	const Row *best = NULL;
	int first;

	for (const Row *row = rows; row < rows + count; row++)
		if (row->length >= wanted && (best == NULL || row->size < best->size))
			best = row;
	if (best == NULL)
		return false;
	first = best->first;
	if (wanted == 1 && chooser->by_cpus)
		for (int node = first + 1; node < best->first + best->length; node++)
			if (free_cpus(chooser->room, node) < free_cpus(chooser->room, first))
				first = node;
	take_nodes(chooser, first, wanted);
	return true;
}

static void
take_best_fit(NodeChooser *chooser, const NodeWord *nodes, int wanted)
{
	Row *row = chooser->rows;

	find_rows(chooser, nodes);
	if (take_from_one_row(chooser, row, chooser->row_count, wanted))
		return;
	sort_longest_first(row, chooser->row_count);
	for (; row->length < wanted; wanted -= row++->length)
		take_nodes(chooser, row->first, row->length);
	take_from_one_row(chooser, row, chooser->row_count - (int) (row - chooser->rows), wanted);
}

/* LLN */
static void
take_least_loaded(NodeChooser *chooser, const NodeWord *nodes, int wanted)
{
	Row *rows = chooser->rows;
	int count = 0;

	for (int word = chooser->demand->first_word; word < chooser->demand->end_word; word++)
		foreach_node_in(node, word, nodes[word])
			rows[count++] = (Row){node, .length = free_cpus(chooser->room, node)};
	sort_longest_first(rows, count);
	for (int i = 0; i < wanted; i++)
		node_set_add(chooser->chosen, rows[i].first);
}

const NodeWord *
choose_nodes(NodeChooser *chooser, const Room *room, const NodeDemand *demand,
			 const NodeWord *candidates)
{
	int version = room->machine->policy->settings.version;
	int wanted = demand->node_count;
	ListCell *cell;

	chooser->room = room;
	chooser->demand = demand;
	chooser->by_cpus = !demand->whole && version > 0 && version < FIRST_FIT_VERSION;
	memset(chooser->chosen, 0, room->machine->words * sizeof(NodeWord));
	foreach(cell, room->machine->weight_sets)
	{
		const NodeWord *weight_set = lfirst(cell);
		int count = 0;

		for (int word = demand->first_word; word < demand->end_word; word++)
			count +=
				node_word_count(chooser->of_weight[word] = candidates[word] & weight_set[word]);
		if (count >= wanted)
		{
			(demand->group->least_loaded ? take_least_loaded
										 : take_best_fit)(chooser, chooser->of_weight, wanted);
			break;
		}
		for (int word = demand->first_word; word < demand->end_word; word++)
			chooser->chosen[word] |= chooser->of_weight[word];
		wanted -= count;
	}
	return chooser->chosen;
}
