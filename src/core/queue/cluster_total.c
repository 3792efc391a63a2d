/*
 * cluster_total.c
 *	  How much of a TRES the whole cluster has.
 */
#include "postgres.h"

#include "core/queue/cluster_total.h"

static double
partition_total(const Policy *policy, TresNames *names, int number, int tres)
{
	const PartitionPolicy *partition = policy_partition_at(policy, number);

	return partition->exists ? tres_at(tres_vector(names, partition->total_tres), tres) : 0;
}

static double
count_or_largest(const Policy *policy, TresNames *names, int tres, int64 count)
{
	double largest = 0;

	for (int i = 0; count == 0 && i < policy->partition_count; i++)
		largest = Max(largest, partition_total(policy, names, i, tres));
	return count > 0 ? (double) count : largest;
}

/* Partitions may overlap. They tell the total if one has all the CPUs, or if their CPUs add up. */
static double
total_of_partitions(const Policy *policy, TresNames *names, int tres)
{
	double all_cpus = count_or_largest(policy, names, TRES_CPU, policy->settings.cluster_cpus);
	double cpus = 0;
	double sum = 0;

	for (int i = 0; i < policy->partition_count; i++)
	{
		if (partition_total(policy, names, i, TRES_CPU) == all_cpus)
			return partition_total(policy, names, i, tres);
		cpus += partition_total(policy, names, i, TRES_CPU);
		sum += partition_total(policy, names, i, tres);
	}
	return cpus == all_cpus ? sum : 0;
}

double
cluster_total(const Policy *policy, TresNames *names, int tres)
{
	const Settings *settings = &policy->settings;

	if (tres == TRES_CPU || tres == TRES_NODE)
		return count_or_largest(policy, names, tres,
								tres == TRES_CPU ? settings->cluster_cpus
												 : settings->cluster_nodes);
	if (settings->cluster_tres)
		return tres_at(tres_vector(names, settings->cluster_tres), tres);
	return total_of_partitions(policy, names, tres);
}
