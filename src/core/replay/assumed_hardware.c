/*
 * assumed_hardware.c
 *	  What stands in for the nodes of a cluster that has loaded none.
 *
 * If the totals of each partition make equal nodes on which all of its jobs fit, those are assumed.
 * Otherwise the cluster and each partition are pools of CPUs and GRES, as large as their totals or,
 * without those, as the most that the record shows in use at once.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/replay/hardware.h"
#include "core/replay/record_walk.h"

#define MOST_POOLS 2000

typedef struct UsedPartition
{
	const char *name;
	const TresVector *total;
	List *kinds;
} UsedPartition;

/* The partitions that jobs name, in the order of their first jobs. */
static List *
used_partitions(const Workload *workload, const Policy *policy)
{
	List *partitions = NIL;
	ListCell *cell;

	foreach(cell, workload->kinds)
	{
		JobKind *kind = lfirst(cell);
		UsedPartition *found = NULL;

		CHECK_FOR_INTERRUPTS();
		if (kind->partition == NULL)
			continue;
		for (int i = 0; found == NULL && i < list_length(partitions); i++)
			if (strcmp(((UsedPartition *) list_nth(partitions, i))->name, kind->partition) == 0)
				found = list_nth(partitions, i);
		if (found == NULL)
		{
			if (list_length(partitions) == MOST_POOLS)
				ereport(
					ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("a replay without nodes can have at most %d partitions", MOST_POOLS));
			found = palloc0(sizeof(UsedPartition));
			found->name = kind->partition;
			found->total =
				tres_vector(workload->names, policy_partition(policy, kind->partition)->total_tres);
			partitions = lappend(partitions, found);
		}
		found->kinds = lappend(found->kinds, kind);
	}
	return partitions;
}

static bool
makes_equal_nodes(const UsedPartition *partition, const TresNames *names)
{
	double nodes = tres_at(partition->total, TRES_NODE);
	double cpus = tres_at(partition->total, TRES_CPU);
	ListCell *cell;

	if (nodes < 1 || nodes > HARDWARE_MAX_NODES || cpus < nodes || fmod(cpus, nodes) != 0)
		return false;
	foreach(cell, partition->kinds)
	{
		const JobKind *kind = lfirst(cell);
		double own_nodes = tres_at(kind->allocated, TRES_NODE);

		for (int tres = 0; kind->has_run && tres < kind->allocated->width; tres++)
			if ((tres == TRES_CPU || tres == TRES_MEM || tres_is_gres(names, tres)) &&
				(tres != TRES_MEM || tres_at(partition->total, tres) > 0) &&
				kind->allocated->counts[tres] >
					own_nodes * floor(tres_at(partition->total, tres) / nodes))
				return false;
	}
	return true;
}

static int
compare_node_counts(const ListCell *a, const ListCell *b)
{
	const UsedPartition *x = lfirst(a);
	const UsedPartition *y = lfirst(b);
	double difference = tres_at(x->total, TRES_NODE) - tres_at(y->total, TRES_NODE);

	return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(x->name, y->name);
}

static NodeSpec
equal_node(const UsedPartition *partition, const TresNames *names)
{
	const TresVector *total = partition->total;
	double nodes = tres_at(total, TRES_NODE);
	NodeSpec spec = {(int64) (tres_at(total, TRES_CPU) / nodes), PG_INT32_MAX, 1, "",
					 .partitions = partition->name};

	if (tres_at(total, TRES_MEM) > 0)
		spec.memory = (int64) (tres_at(total, TRES_MEM) / nodes);
	for (int tres = 0; tres < total->width; tres++)
		if (tres_is_gres(names, tres) && total->counts[tres] >= nodes)
			spec.gres = psprintf("%s%s%s=%.0f", spec.gres, *spec.gres ? "," : "",
								 tres_name(names, tres), floor(total->counts[tres] / nodes));
	return spec;
}

/* Small partitions get nodes of their own. When the cluster has no more, partitions overlap. */
static void
add_equal_nodes(Hardware *hardware, List *partitions, const TresNames *names, int64 cluster_nodes)
{
	ListCell *cell;

	list_sort(partitions, compare_node_counts);
	foreach(cell, partitions)
	{
		const UsedPartition *partition = lfirst(cell);
		NodePeriod period = {
			.from = SECONDS_MIN, .until = SECONDS_MAX, equal_node(partition, names)};
		int had = list_length(hardware->periods);
		int count = (int) tres_at(partition->total, TRES_NODE);
		int shared = cluster_nodes > 0 ? (int) Min(Max(had + count - cluster_nodes, 0), had) : 0;

		for (int i = had - shared; i < had; i++)
		{
			NodeSpec *spec = &((NodePeriod *) list_nth(hardware->periods, i))->spec;

			spec->partitions = psprintf("%s,%s", spec->partitions, partition->name);
		}
		for (int i = 1; i <= count - shared; i++)
		{
			period.node = hardware_add_node(hardware, psprintf("%s-%d", partition->name, i));
			hardware_add_period(hardware, period);
		}
	}
	hardware->source = HARDWARE_EQUAL_NODES;
}

int64
pool_amount(const Pool *pool, const JobKind *kind)
{
	if (pool->partition &&
		(kind->partition == NULL || strcmp(pool->partition, kind->partition) != 0))
		return 0;
	return (int64) fmin(
		ceil(pool->tres == TRES_CPU ? kind_cpus(kind) : tres_at(kind->allocated, pool->tres)),
		PG_INT32_MAX);
}

/* The most of each pool that the record shows in use at once. */
static int64 *
recorded_peaks(const Workload *workload, List *pools)
{
	int64 *peaks = palloc0(list_length(pools) * sizeof(int64));
	int64 *used = palloc0(list_length(pools) * sizeof(int64));
	List **draws = palloc0(list_length(workload->kinds) * sizeof(List *));
	RecordWalk *walk = record_walk_begin(workload);
	ListCell *cell;

	for (RecordEvent event; record_walk_next(walk, &event);)
	{
		const JobKind *kind = workload_kind(workload, event.job);
		List **own = &draws[event.job->kind];

		if (event.type == RECORD_ARRIVAL)
			continue;
		if (*own == NIL)
			foreach(cell, pools)
				if (pool_amount(lfirst(cell), kind) > 0)
					*own = lappend_int(*own, foreach_current_index(cell));
		foreach(cell, *own)
		{
			int pool = lfirst_int(cell);
			int64 amount = pool_amount(list_nth(pools, pool), kind);

			used[pool] += event.type == RECORD_START ? amount : -amount;
			/* A run of no length may be a job that was cancelled, and never had its resources. */
			peaks[pool] =
				Max(peaks[pool], event.job->start == event.job->end ? amount : used[pool]);
		}
	}
	return peaks;
}

/* A pool for the CPUs, and one for each GRES that some of these jobs had. */
static List *
append_pools(List *pools, const TresNames *names, const UsedPartition *partition)
{
	for (int tres = 0; tres < tres_name_count(names); tres++)
	{
		bool is_used = tres == TRES_CPU;
		Pool *pool;

		for (int i = 0; !is_used && tres_is_gres(names, tres) && i < list_length(partition->kinds);
			 i++)
			is_used = tres_at(((JobKind *) list_nth(partition->kinds, i))->allocated, tres) > 0;
		if (!is_used)
			continue;
		pool = palloc(sizeof(Pool));
		*pool = (Pool){partition->name, tres, (int64) tres_at(partition->total, tres)};
		pools = lappend(pools, pool);
	}
	return pools;
}

static void
add_pools(Hardware *hardware, const Workload *workload, List *partitions, int64 cluster_cpus)
{
	UsedPartition cluster = {NULL, tres_vector(workload->names, NULL), workload->kinds};
	List *pools = append_pools(NIL, workload->names, &cluster);
	int64 *peaks;
	ListCell *cell;

	((Pool *) linitial(pools))->size = cluster_cpus;
	foreach(cell, partitions)
		pools = append_pools(pools, workload->names, lfirst(cell));
	peaks = recorded_peaks(workload, pools);
	foreach(cell, pools)
	{
		Pool *pool = lfirst(cell);

		if (pool->size == 0)
			pool->size = peaks[foreach_current_index(cell)];
	}
	hardware->pools = pools;
	hardware->source = HARDWARE_POOLS;
}

void
hardware_assume(Hardware *hardware, const Workload *workload, const Policy *policy)
{
	List *partitions = used_partitions(workload, policy);
	bool equal = partitions != NIL;
	ListCell *cell;

	foreach(cell, partitions)
		equal = equal && makes_equal_nodes(lfirst(cell), workload->names);
	if (equal)
		add_equal_nodes(hardware, partitions, workload->names, policy->settings.cluster_nodes);
	else
		add_pools(hardware, workload, partitions, policy->settings.cluster_cpus);
}
