/*
 * commands_tree.c
 *	  The sacctmgr commands that turn the stored tree into the what-if's.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "pg/answers/commands.h"

static const AssociationPolicy no_policy = {.priority = -1};

static const char *
value_of(const PolicyKey *key, const TreeNode *node)
{
	AssociationEdit edit = {.policy = node->policy ? *node->policy : no_policy};

	if (key->syntax == SYNTAX_SHARES)
		return node->shares == SHARES_PARENT ? "parent" : psprintf(INT64_FORMAT, node->shares);
	if (key->syntax == SYNTAX_INHERITED_COUNT)
		return psprintf(INT64_FORMAT, edit.policy.priority);
	return spell_value(key, *(const char **) ((char *) &edit + key->offset));
}

/* The keys of sacctmgr that an association has a value for. */
static List *
association_keys(void)
{
	List *keys =
		list_make1(unconstify(PolicyKey *, policy_key_find(SUBJECT_ASSOCIATION, "Fairshare")));
	ListCell *cell;

	foreach(cell, policy_key_names(SUBJECT_ASSOCIATION))
	{
		const PolicyKey *key = policy_key_find(SUBJECT_ASSOCIATION, lfirst(cell));

		if (key->effect == EFFECT_QUEUE)
			keys = lappend(keys, unconstify(PolicyKey *, key));
	}
	return keys;
}

/* The words that give an association the values of "to" where it has those of "from". */
static char *
differences(Steps *steps, List *keys, const TreeNode *from, const TreeNode *to)
{
	char *words = "";
	ListCell *cell;

	if (from->shares == to->shares && from->policy == to->policy)
		return words;
	foreach(cell, keys)
	{
		const char *old = value_of(lfirst(cell), from);
		const char *new = value_of(lfirst(cell), to);

		if (strcmp(old, new) != 0)
			words = psprintf("%s%s", words, sacctmgr_change(steps, lfirst(cell), old, new));
	}
	return words;
}

/* Such as "sacctmgr -i modify user where Name=ana Account=bio Cluster=hpc" */
static char *
command_for(Steps *steps, const char *verb, const TreeNode *node)
{
	const Site *site = steps->site;
	bool selects = strcmp(verb, "add") != 0;
	const char *partition = "";

	/* Without a partition, sacctmgr would select all of the user's associations in the account. */
	if (node->partition || (selects && site->slot_table->slots[node->slot].has_partitions))
		partition = shell_name(steps, "Partition", node->partition ? node->partition : "");
	return psprintf(
		"sacctmgr -i %s %s%s%s%s%s%s", verb, node->user ? "user" : "account",
		selects ? " where" : "", shell_name(steps, "Name", node->user ? node->user : node->account),
		node->user ? shell_name(steps, "Account", node->account) : "", partition,
		strcmp(site->cluster, DEFAULT_CLUSTER) != 0 ? shell_name(steps, "Cluster", site->cluster)
													: "");
}

static char *
command_to_add(Steps *steps, List *keys, const Tree *tree, const TreeNode *node)
{
	const TreeNode *parent = &tree->nodes[node->parent];
	const char *qos = node->policy ? node->policy->qos : NULL;
	bool inherits_qos = qos == NULL || (parent->policy && parent->policy->qos &&
										strcmp(qos, parent->policy->qos) == 0);

	return psprintf("%s%s%s%s", command_for(steps, "add", node),
					node->user ? "" : shell_name(steps, "Parent", parent->account),
					differences(steps, keys, &(TreeNode){.shares = 1}, node),
					inherits_qos ? "" : shell_word(steps, "QOS", qos));
}

static void
add_modification(Steps *steps, const TreeNode *node, const char *words, const char *undo_words)
{
	const char *command = command_for(steps, "modify", node);

	add_step(steps, &steps->accounting, "sacctmgr", psprintf("%s set%s", command, words),
			 psprintf("%s set%s", command, undo_words));
}

/* By slot; the what-if's slot table begins as the stored one does. */
static const TreeNode **
nodes_by_slot(const Tree *tree, const SlotTable *slot_table)
{
	const TreeNode **nodes = palloc0(slot_table->count * sizeof(TreeNode *));

	for (const TreeNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
		nodes[node->slot] = node;
	return nodes;
}

/* Parents come first, so each is in its place before anything is added or moved below it. */
static void
add_and_modify(Steps *steps, List *keys, const Tree *before, const Tree *after)
{
	const TreeNode **old_nodes = nodes_by_slot(before, steps->site->slot_table);

	for (const TreeNode *node = after->nodes; node < after->nodes + after->count; node++)
	{
		const TreeNode *old = old_nodes[node->slot];
		const char *words;

		CHECK_FOR_INTERRUPTS();
		if (old == NULL)
		{
			add_step(steps, &steps->accounting, "sacctmgr",
					 command_to_add(steps, keys, after, node), command_for(steps, "delete", node));
			continue;
		}
		if (node->parent != NO_NODE &&
			before->nodes[old->parent].slot != after->nodes[node->parent].slot)
			add_modification(steps, node,
							 shell_name(steps, "Parent", after->nodes[node->parent].account),
							 shell_name(steps, "Parent", before->nodes[old->parent].account));
		words = differences(steps, keys, old, node);
		if (*words)
			add_modification(steps, node, words, differences(steps, keys, node, old));
	}
}

/* Children come first, and so do a user's associations for partitions. */
static void
delete_removed(Steps *steps, List *keys, const Tree *before, const Tree *after)
{
	const TreeNode **new_nodes = nodes_by_slot(after, steps->site->slot_table);
	bool deletes = false;

	for (int i = before->count - 1; i > 0; i--)
	{
		const TreeNode *node = &before->nodes[i];

		CHECK_FOR_INTERRUPTS();
		if (new_nodes[node->slot])
			continue;
		add_step(steps, &steps->accounting, "sacctmgr", command_for(steps, "delete", node),
				 command_to_add(steps, keys, before, node));
		deletes = true;
	}
	if (deletes)
		add_note(
			steps,
			"Slurm does not delete an association that has jobs, or the default one of a user who has others."
			" Undoing a deletion brings back neither its usage nor its coordinators.");
}

void
add_tree_steps(Steps *steps)
{
	Site *site = steps->site;
	List *keys = association_keys();
	const Tree *before;
	const Tree *after;

	if (changes_in_force(steps, SUBJECT_ASSOCIATION) == NIL)
		return;
	if (site->trees->count == 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("commands for associations need the tree of cluster \"%s\"", site->cluster),
				errhint("Load the output of \"sacctmgr -P show assoc\"."));
	before = trees_at(site->stored->trees, steps->time);
	after = trees_at(site->trees, steps->time);
	add_and_modify(steps, keys, before, after);
	delete_removed(steps, keys, before, after);
}
