/*
 * record_sort.c
 *	  Putting a file's records in the order of their keys, and the checks that need all of them.
 *
 * An account's users sort right after it. So that its sub-accounts do too, each has a second row, a
 * link, under its parent's name. One pass then finds every missing parent. Only accounts with
 * sub-accounts can form a cycle, so only those few are kept in memory.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/usage/slots.h"
#include "slurm/records/record_sort.h"

/* A link has this for its user, as no association does, and the sub-account for its partition. */
#define LINK ""

typedef struct Account
{
	const char *name; /* first, so that compare_values() can order accounts */
	const char *parent;
	int64 line;
	int walk; /* the first that passed it */
} Account;

typedef struct TreeCheck
{
	Account latest;
	List *inner; /* of Account, by name: those that have sub-accounts */
} TreeCheck;

RecordSort *
record_sort_begin(void)
{
	RecordSort *sort = palloc0(sizeof(RecordSort));

	sort->spool = spool_begin(1 + RECORD_MAX_FIELDS, sizeof(int64));
	return sort;
}

static RecordGroup *
find_group(RecordSort *sort, const char *cluster, TopicId topic)
{
	MemoryContext old;
	RecordGroup *group;
	ListCell *cell;

	foreach(cell, sort->groups)
	{
		group = lfirst(cell);
		if (group->topic == topic && strcmp(group->cluster, cluster) == 0)
			return group;
	}
	old = MemoryContextSwitchTo(GetMemoryChunkContext(sort));
	group = palloc(sizeof(RecordGroup));
	*group = (RecordGroup){cluster, topic};
	snprintf(group->tag, sizeof(group->tag), "%03x", list_length(sort->groups));
	sort->groups = lappend(sort->groups, group);
	MemoryContextSwitchTo(old);
	return group;
}

static void
add_row(RecordSort *sort, RecordGroup *group, const Record *record)
{
	const char *row[1 + RECORD_MAX_FIELDS] = {group->tag};

	memcpy(row + 1, record->values, sizeof(record->values));
	spool_add(sort->spool, row, &record->line);
	group->rows++;
}

void
record_sort_add(RecordSort *sort, const char *cluster, const Record *record)
{
	RecordGroup *group = find_group(sort, cluster, record->topic);
	const char *const *values = record->values;

	if (values[0] == NULL)
		ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
				errmsg("line %lld has no %s", (long long) record->line,
					   topics[record->topic].fields[0].keys));
	add_row(sort, group, record);
	if (record->topic != TOPIC_ASSOCIATION || values[ASSOC_USER])
		return;
	group->has_root |= strcmp(values[ASSOC_ACCOUNT], ROOT_ACCOUNT) == 0 && !values[ASSOC_PARTITION];
	if (values[ASSOC_PARENT])
		add_row(
			sort, group,
			&(Record){{values[ASSOC_PARENT], LINK, values[ASSOC_ACCOUNT]}, .line = record->line});
}

void
record_sort_close(RecordSort *sort)
{
	Record root = record_make(TOPIC_ASSOCIATION, 0);
	ListCell *cell;

	root.values[ASSOC_ACCOUNT] = ROOT_ACCOUNT;
	foreach(cell, sort->groups)
	{
		RecordGroup *group = lfirst(cell);

		if (group->topic == TOPIC_ASSOCIATION && !group->has_root)
			add_row(sort, group, &root);
	}
}

static bool
is_link(const Record *record)
{
	return record->topic == TOPIC_ASSOCIATION && record->values[ASSOC_USER] &&
		   strcmp(record->values[ASSOC_USER], LINK) == 0;
}

static char *
describe(const Record *record)
{
	const char *const *values = record->values;

	if (record->topic != TOPIC_ASSOCIATION)
		return psprintf("%s \"%s\"",
						record->topic == TOPIC_QOS ? "QOS" : topics[record->topic].name, values[0]);
	if (values[ASSOC_USER] == NULL || is_link(record))
		return psprintf("account \"%s\"",
						values[is_link(record) ? ASSOC_PARTITION : ASSOC_ACCOUNT]);
	return psprintf(
		"user \"%s\" in account \"%s\"%s", values[ASSOC_USER], values[ASSOC_ACCOUNT],
		values[ASSOC_PARTITION] ? psprintf(" and partition \"%s\"", values[ASSOC_PARTITION]) : "");
}

/* Raises an error if the record repeats the key in "previous", and else copies its key there. */
static void
check_unique(Record *previous, const Record *record)
{
	const Topic *topic = &topics[record->topic];

	if (compare_values(previous->values, record->values, topic->key_count) == 0)
		ereport(
			ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
			errmsg("duplicate %s: %s is on lines %lld and %lld", topic->name, describe(record),
				   (long long) Min(previous->line, record->line),
				   (long long) Max(previous->line, record->line)),
			record->topic == TOPIC_ASSOCIATION
				? errhint(
					  "In a table, export Cluster and Partition too; they tell such rows apart.")
				: 0);
	for (int i = 0; i < topic->key_count; i++)
		replace_value(CurrentMemoryContext, &previous->values[i], record->values[i]);
	previous->line = record->line;
}

static void
check_parent(TreeCheck *tree, const Record *record)
{
	const char *const *values = record->values;
	Account *latest = &tree->latest;

	if (values[ASSOC_USER] == NULL)
	{
		if (values[ASSOC_PARENT] == NULL && strcmp(values[ASSOC_ACCOUNT], ROOT_ACCOUNT) != 0)
			ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
					errmsg("%s on line %lld has no parent", describe(record),
						   (long long) record->line));
		if (values[ASSOC_PARTITION])
			return;
		replace_value(CurrentMemoryContext, &latest->name, values[ASSOC_ACCOUNT]);
		replace_value(CurrentMemoryContext, &latest->parent, values[ASSOC_PARENT]);
		latest->line = record->line;
	}
	else if (compare_values(&latest->name, values, 1) != 0)
		ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
				errmsg("the parent of %s on line %lld is missing: there is no account \"%s\"",
					   describe(record), (long long) record->line, values[ASSOC_ACCOUNT]),
				errhint("Export the whole tree, as an operator or as root."));
	else if (is_link(record) &&
			 (tree->inner == NIL || compare_values(llast(tree->inner), values, 1) != 0))
	{
		Account *inner = palloc(sizeof(Account));

		*inner = (Account){pstrdup(latest->name), latest->parent ? pstrdup(latest->parent) : NULL,
						   latest->line};
		tree->inner = lappend(tree->inner, inner);
	}
}

static int
compare_with_account(const void *name, const void *cell)
{
	return strcmp(name, ((Account *) lfirst((const ListCell *) cell))->name);
}

static Account *
parent_of(const List *inner, const Account *account)
{
	const ListCell *found = account->parent
								? bsearch(account->parent, inner->elements, inner->length,
										  sizeof(ListCell), compare_with_account)
								: NULL;

	return found ? lfirst(found) : NULL;
}

/* Walks up from each account, as far as one that an earlier walk has passed. */
static void
check_cycles(const List *inner)
{
	for (int walk = 1; walk <= list_length(inner); walk++)
	{
		Account *at = list_nth(inner, walk - 1);

		CHECK_FOR_INTERRUPTS();
		for (; at && at->walk == 0; at = parent_of(inner, at))
			at->walk = walk;
		if (at && at->walk == walk)
			ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
					errmsg("the tree has a cycle: account \"%s\" on line %lld is its own ancestor",
						   at->name, (long long) at->line),
					errdetail("Its parent is \"%s\".", at->parent));
	}
}

void
record_sort_read(RecordSort *sort, const RecordGroup *group,
				 void (*callback)(void *arg, const Record *record), void *arg)
{
	const char *row[1 + RECORD_MAX_FIELDS];
	Record record = {.topic = group->topic};
	Record previous = {0};
	TreeCheck tree = {0};

	for (int64 i = 0; i < group->rows && spool_next(sort->spool, row, &record.line); i++)
	{
		memcpy(record.values, row + 1, sizeof(record.values));
		if (group->topic == TOPIC_ASSOCIATION)
			check_parent(&tree, &record);
		if (is_link(&record))
			continue;
		check_unique(&previous, &record);
		callback(arg, &record);
	}
	check_cycles(tree.inner);
}

void
record_sort_end(RecordSort *sort)
{
	spool_end(sort->spool);
}
