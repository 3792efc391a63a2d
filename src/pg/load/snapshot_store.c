/*
 * snapshot_store.c
 *	  The store of the tree and the policy.
 *
 * The rows depend only on which snapshots were loaded, never on their order:
 *
 * - What exists at a time is what the latest snapshot up to then lists.
 * - A column, or a setting, has the value of the latest snapshot that could carry it; before the
 *   first of those, the value of that one.
 * - Of several snapshots of one moment, the one with precedence counts (see snapshot_log.c).
 *
 * No snapshot's content is kept apart from the rows: what it said is what they say at its time.
 * So a change made with plain SQL is part of the history like any other.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/load/known_nodes.h"
#include "pg/load/periods.h"
#include "pg/load/snapshot_log.h"
#include "pg/load/snapshot_store.h"
#include "pg/server/statement.h"
#include "slurm/records/settings.h"

/* When the rows have been deleted, their entries in the log must not cut the next snapshot short.
 */
static Statement forget_deleted = {
	"DELETE FROM fairshare.snapshot WHERE cluster = $1 AND topic = $2 AND NOT CASE $2"
	" WHEN 'association' THEN EXISTS (SELECT FROM fairshare.association WHERE cluster = $1)"
	" WHEN 'setting' THEN EXISTS (SELECT FROM fairshare.setting WHERE cluster = $1)"
	" WHEN 'partition' THEN EXISTS (SELECT FROM fairshare.partition WHERE cluster = $1)"
	" WHEN 'qos' THEN EXISTS (SELECT FROM fairshare.qos WHERE cluster = $1)"
	" WHEN 'node' THEN EXISTS (SELECT FROM fairshare.node WHERE cluster = $1) END",
	{TEXTOID, TEXTOID}};

static Statement withdraw_sshare = {"SELECT fairshare.withdraw_sshare_tree($1)", {TEXTOID}};
static Statement withdraw_algorithm = {"SELECT fairshare.withdraw_sshare_algorithm($1)", {TEXTOID}};

/* How one column of the new snapshot stands to the other snapshots */
typedef struct Column
{
	bool written;		 /* the new snapshot has the say at its moment */
	bool of_this_moment; /* it or another one of its moment has */
	TimestampTz source;	 /* else the moment that has; infinite if there is none */
	TimestampTz from;	 /* what this moment says holds in [from, until) */
	TimestampTz until;
} Column;

typedef struct Overlay
{
	const Topic *topic;
	TimestampTz at;
	Neighbours others;
	Column columns[RECORD_MAX_FIELDS];
} Overlay;

/* What is gathered from the records of one group as they pass */
typedef struct Summary
{
	Histories *histories;
	uint32 carried;
	uint64 digest;
	StringInfoData carries;
} Summary;

static void
sum_up(void *arg, const Record *record)
{
	Summary *summary = arg;
	const Topic *topic = &topics[record->topic];
	const char *values[RECORD_MAX_FIELDS];

	/* The default of a field that a later version adds must not change the digest. */
	for (int i = 0; i < topic->field_count; i++)
		values[i] = summary->carried & (1U << i) ? record->values[i] : NULL;
	summary->digest = hash_fields(summary->digest, topic->fields, values, topic->field_count);
	if (record->topic == TOPIC_SETTING)
		appendStringInfo(&summary->carries, "|%s", record->values[SETTING_NAME]);
	histories_add_record(summary->histories, record);
}

/* Moves the group's records into "histories". */
static SnapshotEntry
make_entry(const Load *load, const SiteSnapshot *snapshot, RecordSort *records,
		   const RecordGroup *group, Histories *histories)
{
	static const Field carries_field = {"carries"};
	const Topic *topic = &topics[group->topic];
	Summary summary = {histories, snapshot->carried[group->topic] | ((1U << topic->key_count) - 1),
					   snapshot->authority + snapshot->salt};
	SnapshotEntry entry = {group->cluster, group->topic, load->as_of, snapshot->authority};

	initStringInfo(&summary.carries);
	for (int i = 0; i < topic->field_count && group->topic != TOPIC_SETTING; i++)
		if (summary.carried & (1U << i))
			appendStringInfo(&summary.carries, "|%s", topic->fields[i].name);
	record_sort_read(records, group, sum_up, &summary);
	entry.carries = summary.carries.data + 1;
	entry.digest = (int64) hash_fields(summary.digest, &carries_field, &entry.carries, 1);
	return entry;
}

static Column
make_column(const SnapshotEntry *entry, const Neighbours *all, const char *name)
{
	Neighbours others = snapshot_log_neighbours(entry, name);
	bool carried = key_is_one_of(name, entry->carries);

	return (Column){
		.written = carried && !others.outranked,
		.of_this_moment = carried || others.previous == entry->at,
		.source = others.previous != DT_NOBEGIN ? others.previous : others.next,
		.from = others.first < entry->at ? entry->at : Min(all->first, entry->at),
		.until = others.next,
	};
}

static const char *
value_at(const Overlay *overlay, const History *history, TimestampTz at, int field)
{
	const Period *period = history_at(history, at);

	return period ? period->values[field] : overlay->topic->fields[field].initial;
}

static void
overlay_history(const Overlay *overlay, History *history)
{
	const Topic *topic = overlay->topic;
	TimestampTz at = overlay->at;

	/* A change before the next snapshot was made by hand, and is news that came after ours. */
	TimestampTz end = history_next_change(history, at, overlay->others.next);

	if (!overlay->others.outranked && history->record == NULL)
		history_remove(history, at, end);
	else if (!overlay->others.outranked && history_at(history, at) == NULL)
	{
		Record record = *history->record;

		for (int i = topic->key_count; i < topic->field_count; i++)
			record.values[i] = value_at(overlay, history, overlay->columns[i].source, i);
		history_add(history, at, end, record.values);
	}

	for (int i = topic->key_count; i < topic->field_count; i++)
	{
		const Column *column = &overlay->columns[i];
		const char *value;

		if (column->written)
			history_set(history, at, end, i,
						history->record ? history->record->values[i] : topic->fields[i].initial);
		if (!column->of_this_moment)
			continue;

		/* The snapshots around this one that could not carry the column */
		value = value_at(overlay, history, at, i);
		history_set(history, column->from, at, i, value);
		history_set(history, overlay->others.next, column->until, i, value);
	}
}

/* A command that was given a filter, or that PrivateData restricts, prints less and no error. */
static void
check_most_remain(Load *load, const SnapshotEntry *entry, int before, int dropped)
{
	if (dropped * 2 <= before || load->force)
		return;
	if (entry->topic != TOPIC_ASSOCIATION)
		input_warn(&load->input, "the file drops %d of the %d %s; each export must list them all",
				   dropped, before,
				   entry->topic == TOPIC_QOS ? "QOS" : psprintf("%ss", topics[entry->topic].name));
	else
		ereport(ERROR, errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
				errmsg("the tree drops %d of the %d users of cluster \"%s\"", dropped, before,
					   entry->cluster),
				errdetail("With PrivateData set, Slurm shows others only their own associations."),
				errhint("Export it as an operator or as root. If the users are really gone, load "
						"it with --force."));
}

/* Whether its loss counts for check_most_remain(). Before 23.02, scontrol hides idle cloud nodes.
 */
static bool
should_remain(TopicId topic, const Period *period)
{
	if (topic == TOPIC_ASSOCIATION)
		return period->values[ASSOC_USER] != NULL;
	return topic != TOPIC_NODE || period->values[NODE_STATE] == NULL;
}

static void
overlay_histories(Load *load, const SnapshotEntry *entry, const Overlay *overlay,
				  Histories *histories)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare history", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(scratch);
	int before = 0;
	int dropped = 0;

	for (History *history; (history = histories_next(histories)) != NULL;
		 MemoryContextReset(scratch))
	{
		const Period *period = history_at(history, entry->at);

		if (period && should_remain(entry->topic, period))
		{
			before++;
			dropped += history->record == NULL;
		}
		overlay_history(overlay, history);
		histories_put(histories, history);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(scratch);
	check_most_remain(load, entry, before, dropped);
}

static void
overlay_records(Load *load, const SnapshotEntry *entry, Histories *histories)
{
	const Topic *topic = &topics[entry->topic];
	Overlay overlay = {topic, entry->at, snapshot_log_neighbours(entry, NULL)};
	TimestampTz from = entry->at;
	TimestampTz until = overlay.others.next;
	TimestampTz sources[RECORD_MAX_FIELDS];
	int source_count = 0;

	for (int i = topic->key_count; i < topic->field_count; i++)
	{
		Column column = make_column(entry, &overlay.others, topic->fields[i].name);

		if (column.of_this_moment)
		{
			from = Min(from, column.from);
			until = Max(until, column.until);
		}
		else if (!TIMESTAMP_NOT_FINITE(column.source))
			sources[source_count++] = column.source;
		overlay.columns[i] = column;
	}

	histories_add_stored(histories, from, until, sources, source_count);
	overlay_histories(load, entry, &overlay, histories);
}

static History *
find_setting(const List *histories, const char *name)
{
	ListCell *cell;

	foreach(cell, histories)
	{
		History *history = lfirst(cell);

		if (history->periods != NIL &&
			strcmp(((Period *) linitial(history->periods))->values[SETTING_NAME], name) == 0)
			return history;
	}
	return NULL;
}

/* Says which flags scontrol's NO_NORMAL_ALL stood for during [from, until). */
static void
name_no_normal_flags(const List *histories, TimestampTz from, TimestampTz until)
{
	History *flags = find_setting(histories, "PriorityFlags");
	const History *named = find_setting(histories, SETTING_NO_NORMAL);

	while (flags && named && from < until)
	{
		const Period *period = history_at(flags, from);
		const Period *exact = history_at(named, from);
		TimestampTz end = history_next_change(flags, from, history_next_change(named, from, until));

		if (exact == NULL)
			exact = linitial(named->periods);
		if (period)
			history_set(
				flags, from, end, SETTING_VALUE,
				flags_with_no_normal(period->values[SETTING_VALUE], exact->values[SETTING_VALUE]));
		from = end;
	}
}

/* A file lists only the settings that it can carry, so each has its own neighbours. */
static void
overlay_settings(const SnapshotEntry *entry, Histories *histories)
{
	TimestampTz at = entry->at;
	Neighbours all = snapshot_log_neighbours(entry, NULL);
	List *settings = NIL;
	ListCell *cell;

	histories_add_stored(histories, at, DT_NOEND, NULL, 0);
	for (History *history; (history = histories_next(histories)) != NULL;)
	{
		const char *name = history->record ? history->record->values[SETTING_NAME] : NULL;
		Column column;
		TimestampTz end;

		settings = lappend(settings, history);
		if (name == NULL)
			continue;
		column = make_column(entry, &all, name);
		end = history_next_change(history, at, column.until);
		if (column.written)
		{
			history_remove(history, at, end);
			history_add(history, at, end, history->record->values);
		}
	}

	if (key_is_one_of("PriorityFlags", entry->carries))
	{
		bool exact = key_is_one_of(SETTING_NO_NORMAL, entry->carries);
		Column column = make_column(entry, &all, exact ? SETTING_NO_NORMAL : "PriorityFlags");

		name_no_normal_flags(settings, column.from, column.until);
	}
	foreach(cell, settings)
		histories_put(histories, lfirst(cell));
}

static bool
store_group(Load *load, const SiteSnapshot *snapshot, RecordSort *records, const RecordGroup *group)
{
	Histories *histories = histories_begin(load, group->cluster, group->topic);
	SnapshotEntry entry = make_entry(load, snapshot, records, group, histories);
	Datum args[] = {CStringGetTextDatum(group->cluster),
					CStringGetTextDatum(topics[group->topic].name)};

	if (entry.topic == TOPIC_ASSOCIATION && snapshot->authority > AUTHORITY_SSHARE)
		statement_write(&withdraw_sshare, args, NULL, NULL);
	if (snapshot->authority > AUTHORITY_SSHARE &&
		(key_is_one_of("PriorityFlags", entry.carries) ||
		 key_is_one_of("FairShareDampeningFactor", entry.carries)))
		statement_write(&withdraw_algorithm, args, NULL, NULL);
	statement_write(&forget_deleted, args, NULL, NULL);

	if (!snapshot_log_add(&entry, load->force) && snapshot->authority > AUTHORITY_SSHARE)
		input_warn(&load->input,
				   "another file gives different %s records for the same moment, and stays in "
				   "force; give this one a later --as-of, or load it with --force",
				   topics[entry.topic].name);
	if (entry.topic == TOPIC_SETTING)
		overlay_settings(&entry, histories);
	else
		overlay_records(load, &entry, histories);
	histories_end(histories);
	return !snapshot_log_neighbours(&entry, NULL).outranked;
}

bool
snapshot_store(Load *load, const SiteSnapshot *snapshot, RecordSort *records)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare snapshot", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(scratch);
	bool in_force = true;
	ListCell *cell;

	record_sort_close(records);
	foreach(cell, records->groups)
	{
		in_force &= store_group(load, snapshot, records, lfirst(cell));
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(scratch);
	record_sort_end(records);
	return in_force;
}

typedef struct SnapshotStore
{
	SiteSnapshot snapshot; /* first, for the readers */
	RecordSort *records;
} SnapshotStore;

static void
add_record(Input *input, const Record *record)
{
	Load *load = (Load *) input;

	if (++load->records > SNAPSHOT_MAX_RECORDS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file has more than %d records", SNAPSHOT_MAX_RECORDS));
	record_sort_add(((SnapshotStore *) input->records)->records,
					load_cluster(load, record->cluster)->name, record);
}

static void *
begin_snapshot(Load *load)
{
	SnapshotStore *store = palloc(sizeof(SnapshotStore));

	*store = (SnapshotStore){{.add = add_record, .each_known_node = each_known_node},
							 record_sort_begin()};
	return store;
}

static void
end_snapshot(Load *load)
{
	const SnapshotStore *store = load->input.records;
	ListCell *cell;

	for (int i = 0; i < TOPIC_COUNT; i++)
		foreach(cell, store->snapshot.held[i])
			add_record(&load->input, lfirst(cell));
	if (load->records == 0)
		ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
				errmsg("the output of %s is empty", load->input.reader->name),
				errdetail("The %s stays as it was.", load->store->kind));
	snapshot_store(load, &store->snapshot, store->records);
}

const Store tree_store = {"tree", begin_snapshot, end_snapshot};
const Store policy_store = {"policy", begin_snapshot, end_snapshot};
