/*
 * commands_nodes.c
 *	  The lines of slurm.conf for a what-if's NodeName= records.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/host_list.h"
#include "base/key_names.h"
#include "core/tres.h"
#include "pg/answers/commands.h"
#include "pg/server/statement.h"

/* The columns of the query, in the order of NodeEdit's keys. */
static const char *const column_keys[] = {"CPUs", "RealMemory",		  "Weight",
										  "Gres", "Features|Feature", "State"};

/* Nodes that follow each other in a host list, and have the same values now. */
typedef struct NodeGroup
{
	const char *old_words; /* NULL for nodes that are new */
	StringInfoData names;
} NodeGroup;

typedef struct NodeRecord
{
	Steps *steps;
	const char *hosts;
	List *changes;
	const char *old_words; /* of the node last read */
	List *groups;
} NodeRecord;

/* Turns gres/gpu=4,gres/gpu:a100=3 into gpu:1,gpu:a100:3. */
static const char *
gres_from_tres(const char *text)
{
	const char *gres = "";
	TresList list;

	tres_parse(text, TRES_COUNTS, &list);
	for (const Tres *tres = list.items; tres < list.items + list.count; tres++)
	{
		const char *slash = memchr(tres->name, '/', tres->length);
		int prefix = slash ? (int) (slash + 1 - tres->name) : 0;
		double count = tres->value;

		for (const Tres *type = list.items; type < list.items + list.count; type++)
			if (tres_is_type_of(type, tres->name, tres->length))
				count -= type->value;
		if (count > 0)
			gres = psprintf("%s%s%.*s:%.0f", gres, *gres ? "," : "", tres->length - prefix,
							tres->name + prefix, count);
	}
	return gres;
}

static void
read_old_words(const Datum *values, const bool *nulls, void *arg)
{
	NodeRecord *record = arg;
	ListCell *cell;

	record->old_words = "";
	foreach(cell, changed_keys(record->changes))
		for (size_t i = 0; i < lengthof(column_keys); i++)
		{
			const char *key = ((const PolicyKey *) lfirst(cell))->name;
			const char *old;

			if (!key_is_one_of(key, column_keys[i]))
				continue;
			old = TextDatumGetCString(values[i]);
			record->old_words =
				psprintf("%s%s", record->old_words,
						 conf_word(record->steps, key,
								   strcmp(key, "Gres") == 0 ? gres_from_tres(old) : old));
		}
}

static void
add_node(const char *name, void *arg)
{
	static Statement find = {
		"SELECT cpus::text, coalesce(memory, 1)::text, weight::text, coalesce(gres, ''), coalesce(features, ''),"
		" coalesce(state, 'UNKNOWN') FROM fairshare.node WHERE cluster = $1 AND name = $2 AND valid_until = 'infinity'",
		{TEXTOID, TEXTOID}};
	NodeRecord *record = arg;
	NodeGroup *group = record->groups ? llast(record->groups) : NULL;

	CHECK_FOR_INTERRUPTS();
	record->old_words = NULL;
	statement_read(
		&find,
		(Datum[]){CStringGetTextDatum(record->steps->site->cluster), CStringGetTextDatum(name)},
		read_old_words, record);
	if (group == NULL ||
		(group->old_words && record->old_words ? strcmp(group->old_words, record->old_words) != 0
											   : group->old_words != record->old_words))
	{
		group = palloc(sizeof(NodeGroup));
		group->old_words = record->old_words;
		initStringInfo(&group->names);
		record->groups = lappend(record->groups, group);
	}
	appendStringInfo(&group->names, "%s%s", group->names.len > 0 ? "," : "", name);
}

static void
group_nodes(NodeRecord *record)
{
	static Statement all = {
		"SELECT name FROM fairshare.node WHERE cluster = $1 AND valid_until = 'infinity' ORDER BY name",
		{TEXTOID}};
	List *names = NIL;
	ListCell *cell;

	if (pg_strcasecmp(record->hosts, "ALL") == 0)
		statement_read(&all, (Datum[]){CStringGetTextDatum(record->steps->site->cluster)},
					   collect_strings, &names);
	else if (!host_list_each(record->hosts, add_node, record))
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("invalid host list in the what-if: \"%s\"", record->hosts));
	foreach(cell, names)
		add_node(lfirst(cell), record);
}

static void
add_record_steps(NodeRecord *record)
{
	Steps *steps = record->steps;
	const char *words = "";
	ListCell *cell;

	if (record->changes == NIL)
		return;
	group_nodes(record);
	foreach(cell, record->changes)
	{
		const Change *change = lfirst(cell);

		words =
			psprintf("%s%s", words,
					 conf_word(steps, change->key->name, spell_value(change->key, change->value)));
	}
	foreach(cell, record->groups)
	{
		const NodeGroup *group = lfirst(cell);
		bool is_as_typed =
			list_length(record->groups) == 1 && pg_strcasecmp(record->hosts, "ALL") != 0;
		const char *line =
			conf_word(steps, "NodeName", is_as_typed ? record->hosts : group->names.data) + 1;
		const char *unspellable = steps->unspellable;

		add_step(steps, &steps->configuration, "slurm.conf", psprintf("%s%s", line, words),
				 group->old_words ? psprintf("%s%s", line, group->old_words)
								  : psprintf("# remove %s", line));
		steps->unspellable = unspellable;
	}
	steps->unspellable = NULL;
	steps->needs_restart = true;
}

/* The controller keeps such a state across a restart, whatever slurm.conf says. */
static bool
add_state_step(Steps *steps, const Change *change)
{
	const char *update;

	if (strcmp(change->key->name, "State") != 0 ||
		!key_is_one_of(change->value, "DOWN|DRAIN|FAIL|FAILING|RESUME"))
		return false;
	update = psprintf("scontrol update%s", shell_word(steps, "NodeName", change->name));
	if (pg_strcasecmp(change->value, "RESUME") == 0)
		add_step(steps, &steps->afterwards, "shell", psprintf("%s State=RESUME", update),
				 psprintf("%s State=DRAIN Reason=policy", update));
	else
		add_step(steps, &steps->afterwards, "shell",
				 psprintf("%s State=DRAIN Reason=policy", update),
				 psprintf("%s State=RESUME", update));
	return true;
}

void
add_node_steps(Steps *steps)
{
	NodeRecord record = {steps};
	ListCell *cell;

	foreach(cell, changes_in_force(steps, SUBJECT_NODE))
	{
		Change *change = lfirst(cell);

		if (add_state_step(steps, change))
			continue;
		if (change->name != record.hosts)
		{
			add_record_steps(&record);
			record = (NodeRecord){steps, change->name};
		}
		record.changes = lappend(record.changes, change);
	}
	add_record_steps(&record);
	if (record.changes != NIL)
		add_note(
			steps,
			"A node's slurmd must be restarted after a change of its size, and gres.conf must list its GRES.");
}
