/*
 * eras.c
 *	  Turns a list of changes, each with its period, into one policy for each era.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "policy/what_if.h"

/* A change of policy every day for 27 years. */
#define MOST_ERAS 10000

static int
compare_seconds(const void *a, const void *b)
{
	return (*(const Seconds *) a > *(const Seconds *) b) -
		   (*(const Seconds *) a < *(const Seconds *) b);
}

/* Sorted, and beginning with "". */
static int
collect_names(List *changes, Subject subject, const char ***result)
{
	const char **names = palloc((list_length(changes) + 1) * sizeof(char *));
	int count = 0;
	ListCell *cell;

	names[count++] = "";
	foreach(cell, changes)
	{
		const Change *change = lfirst(cell);

		if (change->key->subject == subject && strcmp(change->name, ANY_NAME) != 0)
			names[count++] = change->name;
	}
	qsort(names, count, sizeof(char *), pg_qsort_strcmp);
	*result = names;
	return (int) qunique(names, count, sizeof(char *), pg_qsort_strcmp);
}

static int
collect_starts(List *changes, Seconds **result)
{
	Seconds *starts = palloc((2 * list_length(changes) + 2) * sizeof(Seconds));
	int count = 0;
	ListCell *cell;

	starts[count++] = SECONDS_MIN;
	starts[count++] = SECONDS_MAX;
	foreach(cell, changes)
	{
		starts[count++] = ((const Change *) lfirst(cell))->from;
		starts[count++] = ((const Change *) lfirst(cell))->until;
	}
	qsort(starts, count, sizeof(Seconds), compare_seconds);
	*result = starts;
	return (int) qunique(starts, count, sizeof(Seconds), compare_seconds) - 1;
}

static void
apply_to_partition(const Change *change, PartitionPolicy *partition)
{
	change_apply(change, partition);
	if (change->origin != ORIGIN_STORED &&
		change->key->offset == offsetof(PartitionPolicy, billing_weights))
		partition->reprice = true;
}

static void
apply_to_qos(const Change *change, QosPolicy *qos)
{
	change_apply(change, qos);
	if (change->origin != ORIGIN_STORED && change->key->offset == offsetof(QosPolicy, usage_factor))
		qos->reprice = true;
}

static void
apply(const Change *change, Policy *policy)
{
	bool to_all = change->key->subject != SUBJECT_SETTINGS && strcmp(change->name, ANY_NAME) == 0;
	uint32 flags = policy->settings.flags;

	if (change->key->subject == SUBJECT_SETTINGS)
	{
		change_apply(change, &policy->settings);
		if (change->origin != ORIGIN_STORED &&
			((flags ^ policy->settings.flags) & FLAGS_OF_BILLING))
			policy->reprice = true;
	}
	else if (change->key->subject == SUBJECT_PARTITION)
		for (int i = 0; i < (to_all ? policy->partition_count : 1); i++)
			apply_to_partition(change, to_all ? &policy->partitions[i]
											  : policy_partition(policy, change->name));
	else
		for (int i = 0; i < (to_all ? policy->qos_count : 1); i++)
			apply_to_qos(change, to_all ? &policy->qos[i] : policy_qos(policy, change->name));
}

Eras *
eras_build(List *all_changes, Origin last)
{
	Eras *eras = palloc(sizeof(Eras));
	List *changes = NIL;
	const char **partitions;
	const char **qos;
	Seconds *starts;
	int partition_count;
	int qos_count;
	ListCell *cell;

	foreach(cell, all_changes)
	{
		Change *change = lfirst(cell);

		if (change->origin <= last && change->key->subject != SUBJECT_ASSOCIATION)
			changes = lappend(changes, change);
	}
	partition_count = collect_names(changes, SUBJECT_PARTITION, &partitions);
	qos_count = collect_names(changes, SUBJECT_QOS, &qos);
	eras->count = collect_starts(changes, &starts);
	if (eras->count > MOST_ERAS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the policy changes at %d different times, and the limit is %d", eras->count,
					   MOST_ERAS));

	eras->policies = palloc(eras->count * sizeof(Policy));
	for (int era = 0; era < eras->count; era++)
	{
		Policy *policy = &eras->policies[era];

		*policy = (Policy){.from = starts[era],
						   .settings = default_settings,
						   .partition_count = partition_count,
						   .partitions = palloc(partition_count * sizeof(PartitionPolicy)),
						   .qos_count = qos_count,
						   .qos = palloc(qos_count * sizeof(QosPolicy))};
		for (int i = 0; i < partition_count; i++)
			policy->partitions[i] = (PartitionPolicy){partitions[i], .max_time = SECONDS_MAX,
													  .job_factor = 1, .tier = 1};
		for (int i = 0; i < qos_count; i++)
			policy->qos[i] = (QosPolicy){qos[i], .usage_factor = 1};

		foreach(cell, changes)
		{
			const Change *change = lfirst(cell);

			CHECK_FOR_INTERRUPTS();
			if (change->from <= policy->from && policy->from < change->until)
				apply(change, policy);
		}
	}
	return eras;
}
