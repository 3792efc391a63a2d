/*
 * snapshot.c
 *	  The records of the tree and the policy.
 */
#include "postgres.h"

#include "slurm/records/snapshot.h"

StaticAssertDecl(
	(int) RECORD_MAX_FIELDS >= (int) ASSOC_FIELDS && RECORD_MAX_FIELDS < 32,
	"a record must hold every topic's fields, and SiteSnapshot.carried a bit for each");

#define KIND_NUMBER FIELD_COUNT
#define KIND_DURATION FIELD_DURATION
#define KIND_LIST FIELD_TRES_LIMITS
#define LIMIT_FIELD(column, name, others, scope, quantity, ...)                                    \
	{#column, name others, FORM_OF_##quantity(KIND)},

static const Field association_fields[ASSOC_FIELDS] = {
	{"account", "Account", FIELD_NAME},
	{"user_name", "User", FIELD_NAME},
	{"partition", "Partition", FIELD_NAME},
	{"parent_account", "ParentName", FIELD_NAME},
	{"shares", "Fairshare|Share|Shares", FIELD_SHARES, "1"},
	{"priority", "Priority", FIELD_COUNT},
	ASSOCIATION_LIMITS(LIMIT_FIELD) /* from ASSOC_FIRST_LIMIT on */
		[ASSOC_QOS] = {"qos", "QOS|QOSLevel", FIELD_TEXT},
};

static const Field setting_fields[SETTING_FIELDS] = {
	{"name", "Name", FIELD_NAME},
	{"value", "Value", FIELD_TEXT, ""},
};

static const Field partition_fields[PARTITION_FIELDS] = {
	{"name", "PartitionName", FIELD_NAME},
	{"billing_weights", "TRESBillingWeights", FIELD_TRES_WEIGHTS},
	{"max_time", "MaxTime", FIELD_DURATION},
	{"priority_job_factor", "PriorityJobFactor", FIELD_COUNT, "1"},
	{"priority_tier", "PriorityTier", FIELD_COUNT, "1"},
	{"qos", "QOS", FIELD_NAME},
	{"total_tres", "TRES", FIELD_TRES},
	{"nodes", "Nodes", FIELD_TEXT},
	{"over_subscribe", "OverSubscribe|Shared", FIELD_NAME, "NO"},
	{"state", "State", FIELD_NAME, "UP"},
	{"default_time", "DefaultTime", FIELD_DURATION},
	{"def_mem_per_cpu", "DefMemPerCPU", FIELD_COUNT},
	{"def_mem_per_node", "DefMemPerNode", FIELD_COUNT},
	{"lln", "LLN", FIELD_NAME, "NO"},
	{"over_time_limit", "OverTimeLimit", FIELD_NAME},
	PARTITION_LIMITS(LIMIT_FIELD) /* from PARTITION_FIRST_LIMIT on */
};

static const Field qos_fields[QOS_FIELDS] = {
	{"name", "Name", FIELD_NAME},
	{"usage_factor", "UsageFactor", FIELD_AMOUNT, "1"},
	{"priority", "Priority", FIELD_COUNT, "0"},
	{"flags", "Flags", FIELD_TEXT},
	QOS_LIMITS(LIMIT_FIELD) /* from QOS_FIRST_LIMIT on */
		[QOS_LIMIT_FACTOR] = {"limit_factor", "LimitFactor", FIELD_AMOUNT},
};

static const Field node_fields[NODE_FIELDS] = {
	{"name", "NodeName", FIELD_NAME},
	{"cpus", "CPUs", FIELD_COUNT, "1"},
	{"memory", "RealMemory", FIELD_COUNT},
	{"gres", "Gres", FIELD_TRES},
	{"features", "Features", FIELD_TEXT},
	{"weight", "Weight", FIELD_COUNT, "1"},
	{"state", "State", FIELD_NAME},
	{"threads_per_core", "ThreadsPerCore", FIELD_COUNT, "1"},
	{"specialized_cpus", "CpuSpecList", FIELD_COUNT, "0"},
	{"specialized_memory", "MemSpecLimit", FIELD_COUNT, "0"},
};

const Topic topics[TOPIC_COUNT] = {
	{"association", association_fields, ASSOC_FIELDS, 3},
	{"setting", setting_fields, SETTING_FIELDS, 1},
	{"partition", partition_fields, PARTITION_FIELDS, 1},
	{"qos", qos_fields, QOS_FIELDS, 1},
	{"node", node_fields, NODE_FIELDS, 1},
};

Record
record_make(TopicId topic, int64 line)
{
	Record record = {.topic = topic, .line = line};

	for (int i = 0; i < topics[topic].field_count; i++)
		record.values[i] = topics[topic].fields[i].initial;
	return record;
}

void
record_add(Input *input, const Record *record)
{
	((SiteSnapshot *) input->records)->add(input, record);
}

Record *
record_hold(Input *input, TopicId topic)
{
	SiteSnapshot *snapshot = input->records;
	MemoryContext old = MemoryContextSwitchTo(input->context);
	Record *record = palloc(sizeof(Record));

	if (list_length(snapshot->held[topic]) == SNAPSHOT_MAX_HELD)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file has more than %d %ss", SNAPSHOT_MAX_HELD, topics[topic].name));
	*record = record_make(topic, input->line);
	snapshot->held[topic] = lappend(snapshot->held[topic], record);
	MemoryContextSwitchTo(old);
	return record;
}

void
record_set(Input *input, Record *record, int field, const char *text)
{
	SiteSnapshot *snapshot = input->records;
	bool is_held = record->topic == TOPIC_SETTING || record->topic == TOPIC_PARTITION;
	const char *value;

	field_read(input, &topics[record->topic].fields[field], text, &value);
	record->values[field] = value && is_held ? MemoryContextStrdup(input->context, value) : value;
	snapshot->carried[record->topic] |= 1U << field;
}

void
snapshot_carries_all(Input *input, TopicId topic)
{
	((SiteSnapshot *) input->records)->carried[topic] = (1U << topics[topic].field_count) - 1;
}

Record
record_from_row(Input *input, TopicId topic, const TableRow *row)
{
	Record record = record_make(topic, input->line);

	for (int i = 0; i < topics[topic].field_count; i++)
	{
		const Field *field = &topics[topic].fields[i];

		if (row->cells[i] == NULL)
			continue;
		/* An association's list of QOS is long as a rule, and no result depends on it. */
		if (row->cut[i] && !(topic == TOPIC_ASSOCIATION && i == ASSOC_QOS))
			input_reject(input, "%.*s \"%s\" is cut short; print the table with -P",
						 (int) strcspn(field->keys, "|"), field->keys, row->cells[i]);
		record_set(input, &record, i, row->cells[i]);
	}
	return record;
}

int
topic_field(TopicId topic, const char *key)
{
	for (int i = 0; i < topics[topic].field_count; i++)
		if (key_is_one_of(key, topics[topic].fields[i].keys))
			return i;
	return -1;
}
