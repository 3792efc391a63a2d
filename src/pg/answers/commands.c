/*
 * commands.c
 *	  fairshare_commands(): how to bring a what-if into force in Slurm, and how to undo it.
 *
 * The steps come from comparing the stored policy with the what-if's, so "*" and "+=" are resolved,
 * and a change that changes nothing has none.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "base/key_names.h"
#include "pg/answers/commands.h"
#include "pg/engine/check_what_if.h"
#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/server/seconds_text.h"
#include "pg/site/find_association.h"
#include "policy/what_if.h"

/* These keys describe a cluster, and no command sets them. */
#define OBSERVED_KEYS "BOOT_TIME|SLURM_VERSION|ClusterCPUs|ClusterNodes|ClusterTRES|TRES|Exists"

#define KEYS_READ_AT_START                                                                         \
	"AccountingStorageEnforce|PriorityType|SchedulerType|SelectType|SelectTypeParameters|PreemptType|TopologyPlugin"

static bool
is_in_force(const Change *change, Seconds time)
{
	return change->from <= time && time < change->until;
}

List *
changes_in_force(const Steps *steps, Subject subject)
{
	List *changes = NIL;
	ListCell *cell;

	foreach(cell, steps->site->what_if)
	{
		Change *change = lfirst(cell);

		if (change->key->subject == subject && is_in_force(change, steps->time) &&
			!key_is_one_of(change->key->name, OBSERVED_KEYS))
			changes = lappend(changes, change);
	}
	return changes;
}

List *
changed_keys(List *changes)
{
	List *keys = NIL;
	ListCell *cell;

	foreach(cell, changes)
		keys = list_append_unique_ptr(
			keys, unconstify(PolicyKey *, ((const Change *) lfirst(cell))->key));
	return keys;
}

/* Now, or when the first of the changes that are still to come begins. */
static Seconds
time_to_apply(const Site *site, Seconds now)
{
	Seconds first = SECONDS_MAX;
	ListCell *cell;

	foreach(cell, site->what_if)
		if (((const Change *) lfirst(cell))->until > now)
			first = Min(first, ((const Change *) lfirst(cell))->from);
	return first == SECONDS_MAX ? now : Max(first, now);
}

static void
note_what_slurm_cannot_do(Steps *steps, Seconds now)
{
	bool reaches_back = false;
	ListCell *cell;

	if (steps->time > now)
		add_note(steps, psprintf("Slurm cannot schedule a change. Take these steps at %s.",
								 seconds_text(steps->time)));
	foreach(cell, steps->site->what_if)
	{
		const Change *change = lfirst(cell);

		reaches_back |= change->from < now && change->key->effect == EFFECT_CHARGE;
		if (key_is_one_of(change->key->name, OBSERVED_KEYS))
			add_note(steps, psprintf("%s describes the cluster, and no command sets it.",
									 change_text(change)));
		else if (change->until <= steps->time)
			add_note(steps, psprintf("%s ended at %s, and Slurm cannot change the past.",
									 change_text(change), seconds_text(change->until)));
		else if (change->from > steps->time)
			add_note(steps, psprintf("%s begins only at %s, and is left out.", change_text(change),
									 seconds_text(change->from)));
		else if (change->until != SECONDS_MAX)
			add_note(steps, psprintf("Slurm cannot schedule a change. Undo %s at %s.",
									 change_text(change), seconds_text(change->until)));
		else if (change->key->syntax == SYNTAX_RESET_PERIOD &&
				 pg_strcasecmp(change->value, "NOW") == 0)
			add_note(
				steps,
				"PriorityUsageResetPeriod=NOW clears all usage at every start of the controller. No undo brings it back.");
	}
	if (reaches_back && steps->site->stored_eras)
		add_note(
			steps,
			"Slurm does not reprice the past: the usage that it has now stays, and the change applies from here on."
			" To see that, add Since= with today's date to the what-if.");
}

/* A key of the settings, or of one partition or QOS, before and after. */
typedef struct Difference
{
	const PolicyKey *key;
	const char *old;
	const char *new;
	bool is_old_known;
} Difference;

static List *
changes_of_key(List *changes, const PolicyKey *key)
{
	List *selected = NIL;
	ListCell *cell;

	foreach(cell, changes)
		if (((Change *) lfirst(cell))->key->subject == key->subject &&
			((Change *) lfirst(cell))->key->offset == key->offset)
			selected = lappend(selected, lfirst(cell));
	return selected;
}

/* A key without a value is removed: the controller would not start with QOS="". */
static void
add_conf_line(Steps *steps, const char *partition, Difference change)
{
	const char *name = change.key->name;
	const char *line = partition ? conf_word(steps, "PartitionName", partition) : "";
	const char *sides[] = {change.new, change.old};

	for (size_t i = 0; i < lengthof(sides); i++)
		sides[i] = sides[i] && *sides[i]
					   ? psprintf("%s%s", line, conf_word(steps, name, sides[i])) + 1
					   : psprintf("# remove %s%s%s", name, partition ? " from" : "", line);
	add_step(steps, &steps->configuration, "slurm.conf", sides[0],
			 change.is_old_known ? sides[1] : NULL);
	steps->needs_restart |= key_is_one_of(name, KEYS_READ_AT_START);
}

static void
add_qos_command(Steps *steps, const char *qos, Difference change)
{
	const char *command =
		psprintf("sacctmgr -i modify qos where%s set", shell_name(steps, "Name", qos));

	add_step(
		steps, &steps->accounting, "sacctmgr",
		psprintf("%s%s", command, sacctmgr_change(steps, change.key, change.old, change.new)),
		change.is_old_known
			? psprintf("%s%s", command, sacctmgr_change(steps, change.key, change.new, change.old))
			: NULL);
}

/* "name" is NULL for a setting. What the row of a loaded partition or QOS leaves out is the
 * default. */
static void
compare_key(Steps *steps, const PolicyKey *key, const char *name, bool is_loaded, List *stored,
			List *changed)
{
	const char *old = changes_text_at(stored, key, name, steps->time);
	const char *new = changes_text_at(changed, key, name, steps->time);
	Difference change = {key, spell_value(key, old), spell_value(key, new),
						 old != NULL || is_loaded};

	CHECK_FOR_INTERRUPTS();
	if (old == new || (change.is_old_known && same_value(key, change.old, change.new)))
		return;
	if (key->syntax == SYNTAX_CALC_PERIOD && same_value(key, change.new, "0"))
	{
		add_note(steps, "Slurm has no continuous decay. The nearest to PriorityCalcPeriod=0 is 1.");
		return;
	}
	if (!change.is_old_known)
		add_note(
			steps,
			psprintf(
				"The present %s%s%s is not loaded, so that step replaces whatever it is, and has no undo.",
				key->name, name ? " of " : "", name ? name : ""));
	if (key->subject == SUBJECT_QOS)
		add_qos_command(steps, name, change);
	else
		add_conf_line(steps, name, change);
}

static bool
is_named(List *changes, const char *name)
{
	ListCell *cell;

	foreach(cell, changes)
		if (strcmp(((const Change *) lfirst(cell))->name, name) == 0)
			return true;
	return false;
}

static void
compare_subject(Steps *steps, Subject subject)
{
	const Policy *policy = eras_policy_at(steps->site->eras, steps->time);
	int count = subject == SUBJECT_QOS ? policy->qos_count : policy->partition_count;
	List *changes = changes_in_force(steps, subject);
	ListCell *cell;

	if (subject != SUBJECT_SETTINGS && count == 1 && changes != NIL)
		add_note(steps, psprintf("No %s are loaded, so \"*\" stands for none.",
								 subject == SUBJECT_QOS ? "QOS" : "partitions"));
	foreach(cell, changed_keys(changes))
	{
		const PolicyKey *key = lfirst(cell);
		List *stored = changes_of_key(steps->site->stored->changes, key);
		List *changed = changes_of_key(steps->site->changes, key);

		if (subject == SUBJECT_SETTINGS)
			compare_key(steps, key, NULL, false, stored, changed);
		for (int i = 1; subject != SUBJECT_SETTINGS && i < count; i++)
		{
			const char *name = subject == SUBJECT_QOS ? policy_qos_at(policy, i)->name
													  : policy_partition_at(policy, i)->name;
			bool exists = subject == SUBJECT_QOS ? policy_qos_at(policy, i)->exists
												 : policy_partition_at(policy, i)->exists;

			if (exists || is_named(changes, name))
				compare_key(steps, key, name, exists, stored, changed);
		}
	}
}

static void
add_reconfiguration(Steps *steps)
{
	const Settings *settings = &eras_policy_at(steps->site->eras, steps->time)->settings;
	const Settings *stored = &eras_policy_at(steps->site->stored->eras, steps->time)->settings;
	const char *command = steps->needs_restart && stored->version < RECONFIGURE_RESTARTS_VERSION
							  ? "systemctl restart slurmctld"
							  : "scontrol reconfigure";
	List *later = steps->afterwards;

	if (steps->configuration == NIL)
		return;
	if (settings->half_life == 0 && stored->half_life != 0 && settings->reset_period == RESET_NONE)
		add_note(
			steps,
			"Without decay the controller starts only if slurm.conf has a PriorityUsageResetPeriod, even if that is NONE.");
	steps->afterwards = NIL;
	add_step(steps, &steps->afterwards, "shell", command, command);
	steps->afterwards = list_concat(steps->afterwards, later);
}

PG_FUNCTION_INFO_V1(fairshare_commands);
Datum
fairshare_commands(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Seconds now = transaction_time();
	Steps steps = {0};
	List *all;
	ListCell *cell;

	access_require_read("fairshare_commands()");
	steps.site = lookup_site(&(SiteRequest){.cluster = ARG_STRING(1),
											.what_if = ARG_STRING(0),
											.as_of = now,
											.for_queue = true,
											.for_replay = true});
	steps.time = steps.site->request.as_of = time_to_apply(steps.site, now);
	check_what_if(steps.site);

	note_what_slurm_cannot_do(&steps, now);
	compare_subject(&steps, SUBJECT_QOS);
	add_tree_steps(&steps);
	compare_subject(&steps, SUBJECT_SETTINGS);
	add_node_steps(&steps);
	compare_subject(&steps, SUBJECT_PARTITION);
	add_reconfiguration(&steps);

	all = list_concat(list_concat(steps.notes, steps.accounting),
					  list_concat(steps.configuration, steps.afterwards));
	foreach(cell, all)
	{
		const Step *step = lfirst(cell);

		result_datum(result, Int32GetDatum(foreach_current_index(cell) + 1), false);
		result_text(result, step->kind);
		result_text(result, step->command);
		result_text(result, step->undo);
		result_end_row(result);
	}
	return (Datum) 0;
}
