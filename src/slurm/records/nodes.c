/*
 * nodes.c
 *	  The records of nodes, and the cluster's size that they add up to.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "slurm/records/nodes.h"
#include "slurm/records/settings.h"

/* Names in all host lists of a file; a few bytes of brackets can stand for billions. */
#define MAX_EXPANSIONS 20000000

typedef struct CountedCallback
{
	NodeCounts *counts;
	HostCallback callback;
	void *arg;
} CountedCallback;

void
nodes_count_expansion(NodeCounts *counts)
{
	CHECK_FOR_INTERRUPTS();
	if (++counts->expansions > MAX_EXPANSIONS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file's host lists have more than %d names", MAX_EXPANSIONS));
}

static void
count_and_call(const char *name, void *arg)
{
	const CountedCallback *counted = arg;

	nodes_count_expansion(counted->counts);
	counted->callback(name, counted->arg);
}

void
nodes_expand(NodeCounts *counts, const char *hosts, HostCallback callback, void *arg)
{
	if (!host_list_each(hosts, count_and_call, &(CountedCallback){counts, callback, arg}))
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("invalid host list \"%.100s\"", hosts),
				errhint("Write it like c[01-16,20],gpu1, with at most %d names.", HOST_LIST_MAX));
}

void
nodes_count(NodeCounts *counts, double cpus)
{
	if (++counts->nodes > HOST_LIST_MAX)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file has more than %d nodes", HOST_LIST_MAX));
	counts->cpus += cpus;
	if (counts->cpus > PG_UINT32_MAX)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("the nodes have %.0f CPUs, more than Slurm can count", counts->cpus));
}

void
node_add_record(Input *input, int64 line, const char *name, const NodeType *type)
{
	const struct
	{
		int field;
		double value;
	} numbers[] = {{NODE_CPUS, type->cpus},
				   {NODE_MEMORY, type->memory},
				   {NODE_WEIGHT, type->weight},
				   {NODE_THREADS, type->threads_per_core},
				   {NODE_SPECIALIZED_CPUS, type->specialized_cpus},
				   {NODE_SPECIALIZED_MEMORY, type->specialized_memory}};
	char digits[lengthof(numbers)][MAXINT8LEN + 1];
	Record record = {{[NODE_NAME] = name,
					  [NODE_GRES] = type->gres,
					  [NODE_FEATURES] = type->features,
					  [NODE_STATE] = type->state},
					 .line = line,
					 .topic = TOPIC_NODE};

	for (size_t i = 0; i < lengthof(numbers); i++)
	{
		pg_lltoa((int64) Min(numbers[i].value, PG_UINT32_MAX), digits[i]);
		record.values[numbers[i].field] = digits[i];
	}
	snapshot_carries_all(input, TOPIC_NODE);
	record_add(input, &record);
}

void
nodes_put_size(Input *input, const NodeCounts *counts)
{
	if (counts->nodes == 0)
		return;
	setting_put(input, "ClusterCPUs", psprintf("%.0f", counts->cpus));
	setting_put(input, "ClusterNodes", psprintf(INT64_FORMAT, counts->nodes));
}
