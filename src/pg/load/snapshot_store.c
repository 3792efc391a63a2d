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

#include "pg/load/periods.h"
#include "pg/load/snapshot_log.h"
#include "pg/load/snapshot_store.h"
#include "pg/server/statement.h"
#include "slurm/records/settings.h"

/* When the rows have been deleted, their sightings must not cut the next snapshot short. */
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
	Lives *lives;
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
	lives_add_record(summary->lives, record);
}

/* Moves the group's records into "lives". */
static Sighting
make_sighting(const Load *load, const SiteSnapshot *snapshot, RecordSort *records,
			  const RecordGroup *group, Lives *lives)
{
	static const Field carries_field = {"carries"};
	const Topic *topic = &topics[group->topic];
	Summary summary = {lives, snapshot->carried[group->topic] | ((1U << topic->key_count) - 1),
					   snapshot->authority + snapshot->salt};
	Sighting sighting = {group->cluster, group->topic, load->as_of, snapshot->authority};

	initStringInfo(&summary.carries);
	for (int i = 0; i < topic->field_count && group->topic != TOPIC_SETTING; i++)
		if (summary.carried & (1U << i))
			appendStringInfo(&summary.carries, "|%s", topic->fields[i].name);
	record_sort_read(records, group, sum_up, &summary);
	sighting.carries = summary.carries.data + 1;
	sighting.digest = (int64) hash_fields(summary.digest, &carries_field, &sighting.carries, 1);
	return sighting;
}

static Column
make_column(const Sighting *sighting, const Neighbours *all, const char *name)
{
	Neighbours others = sighting_neighbours(sighting, name);
	bool carried = key_is_one_of(name, sighting->carries);

	return (Column){
		.written = carried && !others.outranked,
		.of_this_moment = carried || others.previous == sighting->at,
		.source = others.previous != DT_NOBEGIN ? others.previous : others.next,
		.from = others.first < sighting->at ? sighting->at : Min(all->first, sighting->at),
		.until = others.next,
	};
}

static const char *
value_at(const Overlay *overlay, const Life *life, TimestampTz at, int field)
{
	const Period *period = life_at(life, at);

	return period ? period->values[field] : overlay->topic->fields[field].initial;
}

static void
overlay_life(const Overlay *overlay, Life *life)
{
	const Topic *topic = overlay->topic;
	TimestampTz at = overlay->at;

	/* A change before the next snapshot was made by hand, and is news that came after ours. */
	TimestampTz end = life_next_change(life, at, overlay->others.next);

	if (!overlay->others.outranked && life->record == NULL)
		life_remove(life, at, end);
	else if (!overlay->others.outranked && life_at(life, at) == NULL)
	{
		Record record = *life->record;

		for (int i = topic->key_count; i < topic->field_count; i++)
			record.values[i] = value_at(overlay, life, overlay->columns[i].source, i);
		life_add(life, at, end, record.values);
	}

	for (int i = topic->key_count; i < topic->field_count; i++)
	{
		const Column *column = &overlay->columns[i];
		const char *value;

		if (column->written)
			life_set(life, at, end, i,
					 life->record ? life->record->values[i] : topic->fields[i].initial);
		if (!column->of_this_moment)
			continue;

		/* The snapshots around this one that could not carry the column */
		value = value_at(overlay, life, at, i);
		life_set(life, column->from, at, i, value);
		life_set(life, overlay->others.next, column->until, i, value);
	}
}

/* A command that was given a filter, or that PrivateData restricts, prints less and no error. */
static void
check_most_remain(Load *load, const Sighting *sighting, int before, int dropped)
{
	if (dropped * 2 <= before || load->force)
		return;
	if (sighting->topic != TOPIC_ASSOCIATION)
		input_warn(&load->input, "the file drops %d of the %d %s; each export must list them all",
				   dropped, before,
				   sighting->topic == TOPIC_QOS ? "QOS"
												: psprintf("%ss", topics[sighting->topic].name));
	else
		ereport(ERROR, errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
				errmsg("the tree drops %d of the %d users of cluster \"%s\"", dropped, before,
					   sighting->cluster),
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
overlay_lives(Load *load, const Sighting *sighting, const Overlay *overlay, Lives *lives)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare life", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(scratch);
	int before = 0;
	int dropped = 0;

	for (Life *life; (life = lives_next(lives)) != NULL; MemoryContextReset(scratch))
	{
		const Period *period = life_at(life, sighting->at);

		if (period && should_remain(sighting->topic, period))
		{
			before++;
			dropped += life->record == NULL;
		}
		overlay_life(overlay, life);
		lives_put(lives, life);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(scratch);
	check_most_remain(load, sighting, before, dropped);
}

static void
overlay_records(Load *load, const Sighting *sighting, Lives *lives)
{
	const Topic *topic = &topics[sighting->topic];
	Overlay overlay = {topic, sighting->at, sighting_neighbours(sighting, NULL)};
	TimestampTz from = sighting->at;
	TimestampTz until = overlay.others.next;
	TimestampTz sources[RECORD_MAX_FIELDS];
	int source_count = 0;

	for (int i = topic->key_count; i < topic->field_count; i++)
	{
		Column column = make_column(sighting, &overlay.others, topic->fields[i].name);

		if (column.of_this_moment)
		{
			from = Min(from, column.from);
			until = Max(until, column.until);
		}
		else if (!TIMESTAMP_NOT_FINITE(column.source))
			sources[source_count++] = column.source;
		overlay.columns[i] = column;
	}

	lives_add_stored(lives, from, until, sources, source_count);
	overlay_lives(load, sighting, &overlay, lives);
}

static Life *
find_setting(const List *lives, const char *name)
{
	ListCell *cell;

	foreach(cell, lives)
	{
		Life *life = lfirst(cell);

		if (life->periods != NIL &&
			strcmp(((Period *) linitial(life->periods))->values[SETTING_NAME], name) == 0)
			return life;
	}
	return NULL;
}

/* Says which flags scontrol's NO_NORMAL_ALL stood for during [from, until). */
static void
name_no_normal_flags(const List *lives, TimestampTz from, TimestampTz until)
{
	Life *flags = find_setting(lives, "PriorityFlags");
	const Life *named = find_setting(lives, SETTING_NO_NORMAL);

	while (flags && named && from < until)
	{
		const Period *period = life_at(flags, from);
		const Period *exact = life_at(named, from);
		TimestampTz end = life_next_change(flags, from, life_next_change(named, from, until));

		if (exact == NULL)
			exact = linitial(named->periods);
		if (period)
			life_set(
				flags, from, end, SETTING_VALUE,
				flags_with_no_normal(period->values[SETTING_VALUE], exact->values[SETTING_VALUE]));
		from = end;
	}
}

/* A file lists only the settings that it can carry, so each has its own neighbours. */
static void
overlay_settings(const Sighting *sighting, Lives *lives)
{
	TimestampTz at = sighting->at;
	Neighbours all = sighting_neighbours(sighting, NULL);
	List *settings = NIL;
	ListCell *cell;

	lives_add_stored(lives, DT_NOBEGIN, DT_NOEND, NULL, 0);
	for (Life *life; (life = lives_next(lives)) != NULL;)
	{
		const char *name = life->record ? life->record->values[SETTING_NAME] : NULL;
		Column column;
		TimestampTz end;

		settings = lappend(settings, life);
		if (name == NULL)
			continue;
		column = make_column(sighting, &all, name);
		end = life_next_change(life, at, column.until);
		if (column.written)
		{
			life_remove(life, at, end);
			life_add(life, at, end, life->record->values);
		}
	}

	if (key_is_one_of("PriorityFlags", sighting->carries))
	{
		bool exact = key_is_one_of(SETTING_NO_NORMAL, sighting->carries);
		Column column = make_column(sighting, &all, exact ? SETTING_NO_NORMAL : "PriorityFlags");

		name_no_normal_flags(settings, column.from, column.until);
	}
	foreach(cell, settings)
		lives_put(lives, lfirst(cell));
}

static bool
store_group(Load *load, const SiteSnapshot *snapshot, RecordSort *records, const RecordGroup *group)
{
	Lives *lives = lives_begin(load, group->cluster, group->topic);
	Sighting sighting = make_sighting(load, snapshot, records, group, lives);
	Datum args[] = {CStringGetTextDatum(group->cluster),
					CStringGetTextDatum(topics[group->topic].name)};

	if (sighting.topic == TOPIC_ASSOCIATION && snapshot->authority > AUTHORITY_SSHARE)
		statement_write(&withdraw_sshare, args, NULL, NULL);
	if (snapshot->authority > AUTHORITY_SSHARE &&
		(key_is_one_of("PriorityFlags", sighting.carries) ||
		 key_is_one_of("FairShareDampeningFactor", sighting.carries)))
		statement_write(&withdraw_algorithm, args, NULL, NULL);
	statement_write(&forget_deleted, args, NULL, NULL);

	if (!sighting_record(&sighting, load->force) && snapshot->authority > AUTHORITY_SSHARE)
		input_warn(&load->input,
				   "another file gives different %s records for the same moment, and stays in "
				   "force; give this one a later --as-of, or load it with --force",
				   topics[sighting.topic].name);
	if (sighting.topic == TOPIC_SETTING)
		overlay_settings(&sighting, lives);
	else
		overlay_records(load, &sighting, lives);
	lives_end(lives);
	return !sighting_neighbours(&sighting, NULL).outranked;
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

	*store = (SnapshotStore){{.add = add_record}, record_sort_begin()};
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
