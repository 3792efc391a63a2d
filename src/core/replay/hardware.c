/*
 * hardware.c
 *	  A cluster's nodes over time, and the times at which they took no jobs.
 */
#include "postgres.h"

#include "base/bytes_map.h"
#include "base/host_list.h"
#include "core/replay/hardware.h"

typedef struct NodeSearch
{
	const Hardware *hardware;
	List *nodes;
	const char *unknown;
} NodeSearch;

Hardware *
hardware_create(void)
{
	Hardware *hardware = palloc0(sizeof(Hardware));

	hardware->node_numbers = bytes_map_create(sizeof(int));
	return hardware;
}

Hardware *
hardware_copy(const Hardware *hardware)
{
	Hardware *copy = hardware_create();
	ListCell *cell;

	foreach(cell, hardware->node_names)
		hardware_add_node(copy, lfirst(cell));
	copy->source = hardware->source;
	copy->periods = list_copy(hardware->periods);
	copy->reservations = list_copy(hardware->reservations);
	copy->pools = hardware->pools;
	copy->has_outages = hardware->has_outages;
	copy->closures = list_copy(hardware->closures);
	return copy;
}

int
hardware_find_node(const Hardware *hardware, const char *name)
{
	const int *number = bytes_map_find(hardware->node_numbers, name, (int) strlen(name) + 1);

	return number ? *number : NO_SUCH_NODE;
}

int
hardware_add_node(Hardware *hardware, const char *name)
{
	int node = hardware_find_node(hardware, name);

	if (node != NO_SUCH_NODE)
		return node;
	node = list_length(hardware->node_names);
	if (node == HARDWARE_MAX_NODES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a replay can have at most %d nodes", HARDWARE_MAX_NODES));
	*(int *) bytes_map_add(hardware->node_numbers, &name, (int) strlen(name) + 1) = node;
	hardware->node_names = lappend(hardware->node_names, unconstify(char *, name));
	return node;
}

void
hardware_add_period(Hardware *hardware, NodePeriod period)
{
	hardware->periods =
		lappend(hardware->periods, memcpy(palloc(sizeof(period)), &period, sizeof(period)));
}

void
hardware_add_closure(Hardware *hardware, Closure closure)
{
	if (closure.from >= closure.until)
		return;
	hardware->closures =
		lappend(hardware->closures, memcpy(palloc(sizeof(closure)), &closure, sizeof(closure)));
	if (closure.reservation)
		hardware->reservations = lappend(hardware->reservations, llast(hardware->closures));
}

static void
search_node(const char *name, void *arg)
{
	NodeSearch *search = arg;
	int node = hardware_find_node(search->hardware, name);

	if (node != NO_SUCH_NODE)
		search->nodes = lappend_int(search->nodes, node);
	else if (pg_strcasecmp(name, "ALL") == 0)
		for (node = 0; node < list_length(search->hardware->node_names); node++)
			search->nodes = lappend_int(search->nodes, node);
	else if (search->unknown == NULL)
		search->unknown = pstrdup(name);
}

List *
hardware_nodes_in(const Hardware *hardware, const char *hosts, const char **unknown)
{
	NodeSearch search = {hardware};

	if (!host_list_each(hosts, search_node, &search))
		search.unknown = hosts;
	if (unknown)
		*unknown = search.unknown;
	return search.nodes;
}

static void
override_spec(NodeSpec *spec, const NodeSpec *period)
{
	spec->cpus = period->cpus == UNCHANGED ? spec->cpus : period->cpus;
	spec->memory = period->memory == UNCHANGED ? spec->memory : period->memory;
	spec->weight = period->weight == UNCHANGED ? spec->weight : period->weight;
	spec->gres = period->gres ? period->gres : spec->gres;
	spec->features = period->features ? period->features : spec->features;
	spec->partitions = period->partitions ? period->partitions : spec->partitions;
}

NodeSpec *
hardware_nodes_at(const Hardware *hardware, Seconds time, Seconds *until)
{
	int count = list_length(hardware->node_names);
	NodeSpec *specs = palloc(count * sizeof(NodeSpec));
	ListCell *cell;

	for (int node = 0; node < count; node++)
		specs[node] = (NodeSpec){.memory = PG_INT32_MAX, .weight = 1};
	foreach(cell, hardware->periods)
	{
		const NodePeriod *period = lfirst(cell);

		if (period->from > time)
			*until = Min(*until, period->from);
		else if (period->until > time)
		{
			*until = Min(*until, period->until);
			override_spec(&specs[period->node], &period->spec);
		}
	}
	return specs;
}
