/*
 * machine.c
 *	  The nodes at one time, and which of them a job can use.
 *
 * Accounting has a job's totals, but not how it asked for them. So it is taken to need as many
 * nodes as it got, and an equal part of its resources on each.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "base/bytes_map.h"
#include "core/replay/machine.h"

/* The nodes that have the same resources. */
typedef struct NodeSize
{
	const int32 *capacity;
	NodeWord *nodes;
} NodeSize;

static int32
to_amount(double count)
{
	return (int32) Min(count, PG_INT32_MAX);
}

/* They depend on the workload alone, so that what a job holds means the same on the next machine.
 */
static void
number_resources(Machine *machine, const Workload *workload)
{
	int count = tres_name_count(workload->names);
	bool *asked = palloc0(count * sizeof(bool));
	ListCell *cell;

	foreach(cell, workload->kinds)
	{
		const JobKind *kind = lfirst(cell);

		for (int tres = TRES_BILLING + 1; tres < kind->allocated->width; tres++)
			asked[tres] |= kind->allocated->counts[tres] > 0;
	}
	machine->tres_of_resource[machine->resource_count++] = TRES_CPU;
	machine->tres_of_resource[machine->resource_count++] = TRES_MEM;
	for (int tres = 0; tres < count; tres++)
	{
		if (!asked[tres] || !tres_is_gres(workload->names, tres))
			continue;
		if (machine->resource_count == MOST_RESOURCES)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("a replay can have at most %d kinds of GRES", MOST_RESOURCES - 2));
		machine->tres_of_resource[machine->resource_count++] = tres;
	}
}

static void
measure_nodes(Machine *machine, TresNames *names)
{
	BytesMap *sizes = bytes_map_create(sizeof(NodeSize));
	int bytes = machine->resource_count * (int) sizeof(int32);

	machine->capacities = palloc((size_t) machine->node_count * bytes);
	for (int node = 0; node < machine->node_count; node++)
	{
		const NodeSpec *spec = &machine->specs[node];
		const TresVector *gres = tres_vector(names, spec->gres);
		int32 *capacity = unconstify(int32 *, machine_capacity(machine, node));
		const char *key = (const char *) capacity;
		NodeSize *size;

		capacity[RESOURCE_CPU] = to_amount((double) spec->cpus);
		capacity[RESOURCE_MEMORY] = to_amount((double) spec->memory);
		for (int i = RESOURCE_MEMORY + 1; i < machine->resource_count; i++)
			capacity[i] = to_amount(tres_at(gres, machine->tres_of_resource[i]));
		if (spec->cpus <= 0)
			continue;
		if ((size = bytes_map_find(sizes, key, bytes)) == NULL)
		{
			size = bytes_map_add(sizes, &key, bytes);
			*size = (NodeSize){capacity, node_set_create(machine->words)};
			machine->sizes = lappend(machine->sizes, size);
		}
		node_set_add(size->nodes, node);
	}
}

static void
sort_by_weight(Machine *machine)
{
	for (int64 done = -1;;)
	{
		int64 weight = PG_INT64_MAX;
		NodeWord *set;

		CHECK_FOR_INTERRUPTS();
		for (int node = 0; node < machine->node_count; node++)
			if (machine->specs[node].weight > done)
				weight = Min(weight, machine->specs[node].weight);
		if (weight == PG_INT64_MAX)
			return;
		set = node_set_create(machine->words);
		for (int node = 0; node < machine->node_count; node++)
			if (machine->specs[node].weight == weight)
				node_set_add(set, node);
		machine->weight_sets = lappend(machine->weight_sets, set);
		done = weight;
	}
}

Machine *
machine_create(const Hardware *hardware, const Workload *workload, const Policy *policy,
			   Seconds time, Seconds *until)
{
	Machine *machine = palloc0(sizeof(Machine));
	const char *consumed = policy->settings.select_parameters;

	machine->hardware = hardware;
	machine->policy = policy;
	machine->node_count = list_length(hardware->node_names);
	machine->words = NODE_WORDS(machine->node_count);
	machine->specs = hardware_nodes_at(hardware, time, until);
	machine->counts_memory = consumed == NULL || strcasestr(consumed, "memory") != NULL;
	machine->groups = bytes_map_create(sizeof(NodeGroup));
	machine->sets = bytes_map_create(sizeof(NodeWord *));
	number_resources(machine, workload);
	measure_nodes(machine, workload->names);
	sort_by_weight(machine);
	return machine;
}

NodeWord *
machine_node_set(const Machine *machine, List *nodes)
{
	NodeWord *set = node_set_create(machine->words);
	ListCell *cell;

	foreach(cell, nodes)
		node_set_add(set, lfirst_int(cell));
	return set;
}

/* A partition whose nodes are not known has them all. */
static NodeWord *
nodes_of_partition(const Machine *machine, const char *name)
{
	const PartitionPolicy *partition = policy_partition(machine->policy, name);
	NodeWord *set;

	if (machine->hardware->source == HARDWARE_LOADED)
		return machine_node_set(
			machine, hardware_nodes_in(machine->hardware,
									   partition->nodes ? partition->nodes : "ALL", NULL));
	set = node_set_create(machine->words);
	for (int node = 0; node < machine->node_count; node++)
		if (name == NULL || features_meet(machine->specs[node].partitions, name))
			node_set_add(set, node);
	return set;
}

/* A job that names a reservation runs on its nodes, if those are known. */
static void
narrow_to_reservation(const Machine *machine, NodeGroup *group, const char *name)
{
	List *nodes = NIL;
	NodeWord *reserved;
	ListCell *cell;

	foreach(cell, machine->hardware->reservations)
	{
		const Closure *closure = lfirst(cell);

		if (strcmp(closure->reservation, name) == 0)
			nodes = list_concat(nodes, closure->nodes);
	}
	if (nodes == NIL)
		return;
	reserved = machine_node_set(machine, nodes);
	for (int word = 0; word < machine->words; word++)
		group->partition_nodes[word] &= reserved[word];
	group->reservation = name;
}

/* Constraints that no node meets are about features that we were not told of. */
static NodeWord *
narrow_to_constraints(const Machine *machine, NodeWord *nodes, const char *constraints)
{
	NodeWord *meeting = node_set_create(machine->words);

	for (int word = 0; word < machine->words; word++)
		foreach_node_in(node, word, nodes[word])
			if (features_meet(machine->specs[node].features, constraints))
				node_set_add(meeting, node);
	return node_set_count(meeting, machine->words) > 0 ? meeting : nodes;
}

static const NodeGroup *
group_of(Machine *machine, const JobKind *kind)
{
	const PartitionPolicy *partition = policy_partition(machine->policy, kind->partition);
	const Settings *settings = &machine->policy->settings;
	char *names = psprintf("%s\n%s\n%s", kind->partition ? kind->partition : "",
						   kind->reservation ? kind->reservation : "",
						   kind->constraints ? kind->constraints : "");
	const char *key = names;
	NodeGroup *group = bytes_map_find(machine->groups, key, (int) strlen(key));

	if (group == NULL)
	{
		group = bytes_map_add(machine->groups, &key, (int) strlen(key));
		group->partition_nodes = nodes_of_partition(machine, kind->partition);
		if (kind->reservation)
			narrow_to_reservation(machine, group, kind->reservation);
		group->nodes = kind->constraints ? narrow_to_constraints(machine, group->partition_nodes,
																 kind->constraints)
										 : group->partition_nodes;
		group->exclusive = partition_is_exclusive(partition) ||
						   (settings->select_type && strcasestr(settings->select_type, "linear"));
		group->least_loaded =
			partition->least_loaded_nodes ||
			(settings->select_parameters && strcasestr(settings->select_parameters, "cr_lln"));
	}
	pfree(names);
	return group;
}

static bool
group_has_size(const Machine *machine, const NodeGroup *group, const NodeSize *size)
{
	for (int word = 0; word < machine->words; word++)
		if (group->nodes[word] & size->nodes[word])
			return true;
	return false;
}

/* A job with --exclusive shows in the record by getting whole nodes that it did not ask for. */
static bool
got_whole_nodes(const Machine *machine, const NodeGroup *group, const JobKind *kind, int node_count)
{
	double cpus = kind_cpus(kind) / node_count;
	ListCell *cell;

	if (tres_at(kind->allocated, TRES_CPU) <= tres_at(kind->requested, TRES_CPU))
		return false;
	foreach(cell, machine->sizes)
	{
		const NodeSize *size = lfirst(cell);
		double whole = size->capacity[RESOURCE_CPU];

		if ((cpus == whole || (node_count > 1 && cpus > whole)) &&
			group_has_size(machine, group, size))
			return true;
	}
	return false;
}

NodeDemand *
machine_demand_on(Machine *machine, const JobKind *kind, int node_count)
{
	NodeDemand *demand =
		palloc0(offsetof(NodeDemand, needs) + machine->resource_count * sizeof(int32));
	bool exclusive;
	double cpus;

	demand->group = group_of(machine, kind);
	demand->node_count = node_count;
	exclusive = got_whole_nodes(machine, demand->group, kind, node_count);
	demand->whole = exclusive || demand->group->exclusive;
	cpus = exclusive ? Max(tres_at(kind->requested, TRES_CPU), 1) : kind_cpus(kind);
	demand->needs[RESOURCE_CPU] = to_amount(ceil(cpus / node_count));
	demand->fuller_nodes = cpus > node_count ? (int) fmod(cpus - 1, node_count) + 1 : node_count;
	for (int i = RESOURCE_MEMORY + !machine->counts_memory; i < machine->resource_count; i++)
	{
		int tres = machine->tres_of_resource[i];
		double count = tres_at(exclusive ? kind->requested : kind->allocated, tres);

		/* A job that asked for any GPU is not bound to the type that it got. */
		if (i > RESOURCE_MEMORY && tres_at(kind->requested, tres) == 0)
			count = 0;
		demand->needs[i] =
			to_amount(i == RESOURCE_MEMORY ? floor(count / node_count) : ceil(count / node_count));
	}
	return demand;
}

/* Finds the nodes that are large enough, and returns whether there are enough of them. */
static bool
find_nodes(Machine *machine, NodeDemand *demand)
{
	int bytes = machine->words * (int) sizeof(NodeWord);
	NodeWord *nodes = node_set_create(machine->words);
	const char *key = (const char *) nodes;
	bool fills_all = true;
	NodeWord **kept;
	ListCell *cell;

	foreach(cell, machine->sizes)
	{
		const NodeSize *size = lfirst(cell);

		if (!resources_cover(size->capacity, demand->needs, machine->resource_count) ||
			!group_has_size(machine, demand->group, size))
			continue;
		fills_all &= size->capacity[RESOURCE_CPU] == demand->needs[RESOURCE_CPU];
		for (int word = 0; word < machine->words; word++)
			nodes[word] |= size->nodes[word] & demand->group->nodes[word];
	}
	if ((kept = bytes_map_find(machine->sets, key, bytes)) != NULL)
		pfree(nodes);
	else
		*(kept = bytes_map_add(machine->sets, &key, bytes)) = nodes;
	demand->nodes = *kept;
	if (node_set_count(demand->nodes, machine->words) < demand->node_count)
		return false;

	demand->whole |= fills_all && demand->fuller_nodes == demand->node_count;
	for (demand->end_word = machine->words; demand->nodes[demand->end_word - 1] == 0;)
		demand->end_word--;
	while (demand->nodes[demand->first_word] == 0)
		demand->first_word++;
	return true;
}

/* The fewest nodes of one size that hold all that a job asks for; 0 if no size has enough. */
static int
fewest_nodes(Machine *machine, const JobKind *kind)
{
	NodeDemand *all = machine_demand_on(machine, kind, 1);
	int fewest = 0;
	ListCell *cell;

	foreach(cell, machine->sizes)
	{
		const NodeSize *size = lfirst(cell);
		double count = 1;
		NodeDemand *demand;

		for (int i = 0; i < machine->resource_count; i++)
			if (all->needs[i] > 0)
				count = fmax(count, size->capacity[i] > 0
										? ceil((double) all->needs[i] / size->capacity[i])
										: HUGE_VAL);
		if (count > machine->node_count || (fewest > 0 && count >= fewest))
			continue;
		demand = machine_demand_on(machine, kind, (int) count);
		if (find_nodes(machine, demand))
			fewest = (int) count;
		pfree(demand);
	}
	pfree(all);
	return fewest;
}

/* Whether the group's largest nodes, as many as the demand has, hold its resources in sum. */
static bool
fits_unevenly(const Machine *machine, const NodeDemand *demand, const JobKind *kind)
{
	double sums[MOST_RESOURCES] = {0};
	int left = demand->node_count;

	for (int32 below = PG_INT32_MAX; left > 0 && below > 0;)
	{
		int32 next = 0;

		for (int word = 0; word < machine->words; word++)
			foreach_node_in(node, word, demand->group->nodes[word])
			{
				const int32 *capacity = machine_capacity(machine, node);

				if (capacity[RESOURCE_CPU] < below)
					next = Max(next, capacity[RESOURCE_CPU]);
				else if (capacity[RESOURCE_CPU] == below && left-- > 0)
					for (int i = 0; i < machine->resource_count; i++)
						sums[i] += capacity[i];
			}
		below = next;
	}
	for (int i = 0; i < machine->resource_count; i++)
		if (demand->needs[i] > 0 &&
			sums[i] < tres_at(kind->allocated, machine->tres_of_resource[i]))
			return false;
	return true;
}

NodeDemand *
machine_demand(Machine *machine, const JobKind *kind)
{
	double stated = tres_at(kind->allocated, TRES_NODE);
	NodeDemand *demand;

	if (stated > machine->node_count)
		return NULL;
	demand = machine_demand_on(machine, kind, (int) Max(stated, 1));
	if (find_nodes(machine, demand))
		return demand;

	/* Before a job starts, Slurm says node=1 for any number of tasks. */
	if (stated < 1 || (stated == 1 && !kind->has_run))
	{
		int fewest = fewest_nodes(machine, kind);

		demand = machine_demand_on(machine, kind, Max(fewest, 1));
		return find_nodes(machine, demand) ? demand : NULL;
	}

	/* A job that was spread over unequal nodes takes as many whole ones, of any size. */
	if (stated == 1 || !fits_unevenly(machine, demand, kind))
		return NULL;
	for (int i = 0; i < machine->resource_count; i++)
		demand->needs[i] = Min(demand->needs[i], 1);
	demand->whole = true;
	return find_nodes(machine, demand) ? demand : NULL;
}
