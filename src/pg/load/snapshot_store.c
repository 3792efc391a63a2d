/*
 * snapshot_store.c
 *	  The store of the tree and the policy.
 *
 * The rows depend only on which snapshots were loaded, never on their order:
 *
 * - What exists at a time is what the latest snapshot up to then lists.
 * - A column, or a setting, has the value of the latest snapshot that could carry it; before the
 *   first of those, the value of that one.
 * - Of several snapshots of one moment, the one with precedence counts (see sighting.c).
 *
 * No snapshot's content is kept apart from the rows: what it said is what they say at its time.
 * So a change made with plain SQL is part of the history like any other.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/periods.h"
#include "pg/load/sighting.h"
#include "pg/load/snapshot_store.h"
#include "pg/statement.h"
#include "slurm/settings.h"

/* When the rows have been deleted, their sightings must not cut the next snapshot short. */
static Statement forget_deleted = {
	"DELETE FROM fairshare.snapshot WHERE cluster = $1 AND topic = $2 AND NOT CASE $2"
	" WHEN 'association' THEN EXISTS (SELECT FROM fairshare.association WHERE cluster = $1)"
	" WHEN 'setting' THEN EXISTS (SELECT FROM fairshare.setting WHERE cluster = $1)"
	" WHEN 'partition' THEN EXISTS (SELECT FROM fairshare.partition WHERE cluster = $1)"
	" WHEN 'qos' THEN EXISTS (SELECT FROM fairshare.qos WHERE cluster = $1) END",
	{TEXTOID, TEXTOID}};

static Statement withdraw_sshare = {"SELECT fairshare.withdraw_sshare_tree($1)", {TEXTOID}};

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

static Sighting
make_sighting(const Load *load, const SiteSnapshot *snapshot, const char *cluster,
			  const List *records)
{
	TopicId id = ((Record *) linitial(records))->topic;
	const Topic *topic = &topics[id];
	uint64 digest = snapshot->authority + snapshot->salt;
	StringInfoData carries;
	ListCell *cell;

	initStringInfo(&carries);
	for (int i = 0; i < topic->field_count && id != TOPIC_SETTING; i++)
		if (i < topic->key_count || snapshot->carried[id] & (1U << i))
			appendStringInfo(&carries, "|%s", topic->fields[i].name);
	foreach(cell, records)
	{
		const Record *record = lfirst(cell);

		if (id == TOPIC_SETTING)
			appendStringInfo(&carries, "|%s", record->values[SETTING_NAME]);
		digest = hash_values(digest, record->values, topic->field_count);
	}
	return (Sighting){
		cluster,		  id,
		load->as_of,	  snapshot->authority,
		carries.data + 1, (int64) hash_values(digest, (const char **) &carries.data, 1)};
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
check_most_remain(Load *load, const Sighting *sighting, const List *lives)
{
	bool is_tree = sighting->topic == TOPIC_ASSOCIATION;
	int before = 0;
	int dropped = 0;
	ListCell *cell;

	foreach(cell, lives)
	{
		const Life *life = lfirst(cell);
		const Period *period = life_at(life, sighting->at);

		if (period == NULL || (is_tree && period->values[ASSOC_USER] == NULL))
			continue;
		before++;
		dropped += life->record == NULL;
	}
	if (dropped * 2 <= before)
		return;
	if (!is_tree)
		input_warn(&load->input, "the file drops %d of the %d %s; each export must list them all",
				   dropped, before, sighting->topic == TOPIC_QOS ? "QOS" : "partitions");
	else
		ereport(ERROR, errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
				errmsg("the tree drops %d of the %d users of cluster \"%s\"", dropped, before,
					   sighting->cluster),
				errdetail("With PrivateData set, Slurm shows others only their own associations."),
				errhint("Export it as an operator or as root. If the users are really gone, load "
						"it with --force."));
}

static List *
overlay_records(Load *load, const Sighting *sighting, const List *records)
{
	const Topic *topic = &topics[sighting->topic];
	Overlay overlay = {topic, sighting->at, sighting_neighbours(sighting, NULL)};
	TimestampTz from = sighting->at;
	TimestampTz until = overlay.others.next;
	TimestampTz sources[RECORD_MAX_FIELDS];
	int source_count = 0;
	List *lives;
	ListCell *cell;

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

	lives =
		lives_read(sighting->cluster, sighting->topic, records, from, until, sources, source_count);
	if (!load->force)
		check_most_remain(load, sighting, lives);
	foreach(cell, lives)
	{
		CHECK_FOR_INTERRUPTS();
		overlay_life(&overlay, lfirst(cell));
	}
	return lives;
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
static List *
overlay_settings(const Sighting *sighting, const List *records)
{
	TimestampTz at = sighting->at;
	List *lives =
		lives_read(sighting->cluster, TOPIC_SETTING, records, DT_NOBEGIN, DT_NOEND, NULL, 0);
	Neighbours all = sighting_neighbours(sighting, NULL);
	ListCell *cell;

	foreach(cell, lives)
	{
		Life *life = lfirst(cell);
		const char *name = life->record ? life->record->values[SETTING_NAME] : NULL;
		Column column;
		TimestampTz end;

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

		name_no_normal_flags(lives, column.from, column.until);
	}
	return lives;
}

bool
snapshot_store(Load *load, const SiteSnapshot *snapshot, const char *cluster, List *records)
{
	Sighting sighting;
	Datum args[2] = {CStringGetTextDatum(cluster)};

	records = records_check(records);
	sighting = make_sighting(load, snapshot, cluster, records);
	args[1] = CStringGetTextDatum(topics[sighting.topic].name);
	if (sighting.topic == TOPIC_ASSOCIATION && snapshot->authority > AUTHORITY_SSHARE)
		statement_write(&withdraw_sshare, args, NULL, NULL);
	statement_write(&forget_deleted, args, NULL, NULL);

	if (!sighting_record(&sighting, load->force) && snapshot->authority > AUTHORITY_SSHARE)
		input_warn(&load->input,
				   "another file gives different %s records for the same moment, and stays in "
				   "force; give this one a later --as-of, or load it with --force",
				   topics[sighting.topic].name);
	lives_write(load, cluster, sighting.topic,
				sighting.topic == TOPIC_SETTING ? overlay_settings(&sighting, records)
												: overlay_records(load, &sighting, records));
	return !sighting_neighbours(&sighting, NULL).outranked;
}

static int
compare_clusters(const ListCell *a, const ListCell *b)
{
	return strcmp(((Record *) lfirst(a))->cluster, ((Record *) lfirst(b))->cluster);
}

static void
store_by_cluster(Load *load, const SiteSnapshot *snapshot, List *records)
{
	List *group = NIL;
	ListCell *cell;

	foreach(cell, records)
	{
		Record *record = lfirst(cell);

		record->cluster = load_cluster(load, record->cluster)->name;
	}
	list_sort(records, compare_clusters);
	foreach(cell, records)
	{
		const Record *record = lfirst(cell);

		group = lappend(group, lfirst(cell));
		if (lnext(records, cell) == NULL || compare_clusters(cell, lnext(records, cell)) != 0)
		{
			snapshot_store(load, snapshot, record->cluster, group);
			group = NIL;
		}
	}
}

static void *
begin_snapshot(Load *load)
{
	return palloc0(sizeof(SiteSnapshot));
}

static void
end_snapshot(Load *load)
{
	const SiteSnapshot *snapshot = load->input.records;

	for (int i = 0; i < TOPIC_COUNT; i++)
	{
		load->records += list_length(snapshot->records[i]);
		store_by_cluster(load, snapshot, snapshot->records[i]);
	}
	if (load->records == 0)
		ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
				errmsg("the output of %s is empty", load->input.reader->name),
				errdetail("The %s stays as it was.", load->store->kind));
}

const Store tree_store = {"tree", begin_snapshot, end_snapshot};
const Store policy_store = {"policy", begin_snapshot, end_snapshot};
