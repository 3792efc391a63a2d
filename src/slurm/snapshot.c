/*
 * snapshot.c
 *	  The records of the tree and the policy, and the checks that need all of them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "slurm/snapshot.h"

static const Field association_fields[ASSOC_FIELDS] = {
	{"account", "Account", FIELD_NAME},
	{"user_name", "User", FIELD_NAME},
	{"partition", "Partition", FIELD_NAME},
	{"parent_account", "ParentName", FIELD_NAME},
	{"shares", "Fairshare|Share|Shares", FIELD_SHARES, "1"},
	{"priority", "Priority", FIELD_COUNT},
	{"grp_tres_mins", "GrpTRESMins", FIELD_TRES_LIMITS},
	{"grp_tres_run_mins", "GrpTRESRunMins", FIELD_TRES_LIMITS},
	{"grp_tres", "GrpTRES", FIELD_TRES_LIMITS},
	{"grp_jobs", "GrpJobs", FIELD_COUNT},
	{"max_jobs", "MaxJobs", FIELD_COUNT},
	{"qos", "QOS|QOSLevel", FIELD_TEXT},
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
};

static const Field qos_fields[QOS_FIELDS] = {
	{"name", "Name", FIELD_NAME},
	{"usage_factor", "UsageFactor", FIELD_AMOUNT, "1"},
	{"priority", "Priority", FIELD_COUNT, "0"},
	{"flags", "Flags", FIELD_TEXT},
	{"grp_tres_mins", "GrpTRESMins", FIELD_TRES_LIMITS},
	{"grp_tres_run_mins", "GrpTRESRunMins", FIELD_TRES_LIMITS},
	{"grp_tres", "GrpTRES", FIELD_TRES_LIMITS},
	{"grp_jobs", "GrpJobs", FIELD_COUNT},
	{"max_tres_per_user", "MaxTRESPerUser|MaxTRESPU", FIELD_TRES_LIMITS},
	{"max_jobs_per_user", "MaxJobsPerUser|MaxJobsPU", FIELD_COUNT},
};

const Topic topics[TOPIC_COUNT] = {
	{"association", association_fields, ASSOC_FIELDS, 3},
	{"setting", setting_fields, SETTING_FIELDS, 1},
	{"partition", partition_fields, PARTITION_FIELDS, 1},
	{"qos", qos_fields, QOS_FIELDS, 1},
};

static Record *
make_record(TopicId topic)
{
	Record *record = palloc0(sizeof(Record));

	record->topic = topic;
	for (int i = 0; i < topics[topic].field_count; i++)
		record->values[i] = topics[topic].fields[i].initial;
	return record;
}

Record *
record_add(Input *input, TopicId topic)
{
	SiteSnapshot *snapshot = input->records;
	MemoryContext old = MemoryContextSwitchTo(input->context);
	Record *record = make_record(topic);

	if (list_length(snapshot->records[topic]) == SNAPSHOT_MAX_RECORDS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file has more than %d records", SNAPSHOT_MAX_RECORDS));
	record->line = input->line;
	snapshot->records[topic] = lappend(snapshot->records[topic], record);
	MemoryContextSwitchTo(old);
	return record;
}

void
record_set(Input *input, Record *record, int field, const char *text)
{
	SiteSnapshot *snapshot = input->records;
	const char *value;

	field_read(input, &topics[record->topic].fields[field], text, &value);
	record->values[field] = value ? MemoryContextStrdup(input->context, value) : NULL;
	snapshot->carried[record->topic] |= 1U << field;
}

void
snapshot_carries_all(Input *input, TopicId topic)
{
	((SiteSnapshot *) input->records)->carried[topic] = (1U << topics[topic].field_count) - 1;
}

Record *
record_from_row(Input *input, TopicId topic, const TableRow *row)
{
	Record *record = record_add(input, topic);

	for (int i = 0; i < topics[topic].field_count; i++)
	{
		const Field *field = &topics[topic].fields[i];

		if (row->cells[i] == NULL)
			continue;
		/* An association's list of QOS is long as a rule, and no result depends on it. */
		if (row->cut[i] && !(topic == TOPIC_ASSOCIATION && i == ASSOC_QOS))
			input_reject(input, "%.*s \"%s\" is cut short; print the table with -P",
						 (int) strcspn(field->keys, "|"), field->keys, row->cells[i]);
		record_set(input, record, i, row->cells[i]);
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

int
compare_values(const char *const *a, const char *const *b, int count)
{
	for (int i = 0; i < count; i++)
	{
		int order = a[i] && b[i] ? strcmp(a[i], b[i]) : (a[i] != NULL) - (b[i] != NULL);

		if (order != 0)
			return order;
	}
	return 0;
}

static int
compare_records(const ListCell *a, const ListCell *b)
{
	const Record *left = lfirst(a);
	const Record *right = lfirst(b);

	return compare_values(left->values, right->values, topics[left->topic].key_count);
}

static char *
describe(const Record *record)
{
	const char *const *values = record->values;

	if (record->topic != TOPIC_ASSOCIATION)
		return psprintf("%s \"%s\"",
						record->topic == TOPIC_QOS ? "QOS" : topics[record->topic].name, values[0]);
	if (values[ASSOC_USER] == NULL)
		return psprintf("account \"%s\"", values[ASSOC_ACCOUNT]);
	return psprintf(
		"user \"%s\" in account \"%s\"%s", values[ASSOC_USER], values[ASSOC_ACCOUNT],
		values[ASSOC_PARTITION] ? psprintf(" and partition \"%s\"", values[ASSOC_PARTITION]) : "");
}

static void
check_unique(const List *records)
{
	for (int i = 1; i < list_length(records); i++)
	{
		const Record *a = list_nth(records, i - 1);
		const Record *b = list_nth(records, i);

		if (compare_records(list_nth_cell(records, i - 1), list_nth_cell(records, i)) == 0)
			ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
					errmsg("duplicate %s: %s is on lines %lld and %lld", topics[a->topic].name,
						   describe(a), (long long) Min(a->line, b->line),
						   (long long) Max(a->line, b->line)),
					a->topic == TOPIC_ASSOCIATION
						? errhint("Export Cluster and Partition too; they tell such rows apart.")
						: 0);
	}
}

/* The position of an account's own record, or -1. */
static int
find_account(const List *records, const char *name)
{
	Record wanted = {.values = {name}, .topic = TOPIC_ASSOCIATION};
	ListCell key = {.ptr_value = &wanted};
	const ListCell *found = bsearch(&key, records->elements, records->length, sizeof(ListCell),
									(int (*)(const void *, const void *)) compare_records);

	return found ? list_cell_number(records, found) : -1;
}

static int
find_parent(const List *records, const Record *record)
{
	const char *name = record->values[record->values[ASSOC_USER] ? ASSOC_ACCOUNT : ASSOC_PARENT];
	int parent = name ? find_account(records, name) : -1;

	if (name == NULL && strcmp(record->values[ASSOC_ACCOUNT], "root") != 0)
		ereport(
			ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
			errmsg("%s on line %lld has no parent", describe(record), (long long) record->line));
	if (name && parent < 0)
		ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
				errmsg("the parent of %s on line %lld is missing: there is no account \"%s\"",
					   describe(record), (long long) record->line, name),
				errhint("Export the whole tree, as an operator or as root."));
	return parent;
}

/* Walks up from each record, as far as a record that an earlier walk has passed. */
static void
check_tree(const List *records)
{
	int *walk = palloc0(list_length(records) * sizeof(int));

	for (int start = 0; start < list_length(records); start++)
	{
		int at = start;

		CHECK_FOR_INTERRUPTS();
		while (at >= 0 && walk[at] == 0)
		{
			walk[at] = start + 1;
			at = find_parent(records, list_nth(records, at));
		}
		if (at >= 0 && walk[at] == start + 1)
		{
			const Record *record = list_nth(records, at);

			ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
					errmsg("the tree has a cycle: %s on line %lld is its own ancestor",
						   describe(record), (long long) record->line),
					errdetail("Its parent is \"%s\".", record->values[ASSOC_PARENT]));
		}
	}
}

List *
records_check(List *records)
{
	ListCell *cell;

	foreach(cell, records)
	{
		const Record *record = lfirst(cell);

		if (record->values[0] == NULL)
			ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
					errmsg("line %lld has no %s", (long long) record->line,
						   topics[record->topic].fields[0].keys));
	}
	list_sort(records, compare_records);
	check_unique(records);
	if (((Record *) linitial(records))->topic != TOPIC_ASSOCIATION)
		return records;

	if (find_account(records, "root") < 0)
	{
		Record *root = make_record(TOPIC_ASSOCIATION);

		root->values[ASSOC_ACCOUNT] = "root";
		records = lappend(records, root);
		list_sort(records, compare_records);
	}
	check_tree(records);
	return records;
}
