/*
 * tree_edit.c
 *	  Applies a what-if to the associations in force.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/did_you_mean.h"
#include "policy/what_if.h"

/* Changes that must search the tree, times its associations */
#define MOST_SEARCHED 50000000

static bool
is_any(const char *name)
{
	return strcmp(name, ANY_NAME) == 0;
}

static bool
has_wildcard(const Change *change)
{
	return is_any(change->name) || (change->user && is_any(change->user));
}

static bool
matches(const char *wanted, const char *name)
{
	return name && (is_any(wanted) || strcmp(wanted, name) == 0);
}

/* Without a partition, a change is for all of the user's associations in the account. */
static bool
is_about(const Change *change, const Slot *slot)
{
	if (change->user ? !matches(change->user, slot->user) : slot->user != NULL)
		return false;
	return matches(change->name, slot->account) &&
		   (!change->partition || matches(change->partition, slot->partition));
}

/* In the tree at any time, so that one what-if serves a whole history. */
static bool
is_known(const TreeVersions *trees, int slot)
{
	return trees->current[slot].slot != NO_SLOT || trees->current[slot].from != SECONDS_MAX;
}

static void
report_unknown(const TreeVersions *trees, const char *account, const char *user,
			   const char *partition)
{
	List *accounts = NIL;
	List *users = NIL;
	bool account_known = false;

	for (int i = 0; i < trees->current_count; i++)
	{
		const Slot *slot = &trees->slot_table->slots[i];

		if (!is_known(trees, i))
			continue;
		account_known |= matches(account, slot->account);
		if (slot->user == NULL)
			accounts = lappend(accounts, unconstify(char *, slot->account));
		else if (matches(account, slot->account))
			users = lappend(users, unconstify(char *, slot->user));
	}
	if (!account_known || user == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("unknown account \"%s\" in the what-if", account),
				errhint_nearest(account, accounts));
	if (partition)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("user \"%s\" has no association for partition \"%s\"", user, partition),
				errhint("Leave out Partition= to change all of the user's associations."));
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("unknown user \"%s\" in the what-if", user),
			is_any(account) ? 0 : errdetail("Account \"%s\" has no such user.", account),
			errhint_nearest(user, users));
}

static void
move(TreeVersions *trees, Change *change, Membership *membership, const char *parent)
{
	int slot = slot_table_find(trees->slot_table, parent, NULL, NULL);

	if (change->user)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("Parent=%s cannot move a user", parent),
			errhint(
				"Usage stays with an association. Use Remove=yes in one account and Add=yes in the other."));
	if (slot != NO_SLOT && is_known(trees, slot))
	{
		if (trees->current[slot].slot != NO_SLOT)
			membership->parent = slot;
	}
	else if (change_misses(change))
		report_unknown(trees, parent, NULL, NULL);
}

static void
edit_membership(TreeVersions *trees, Change *change, Membership *membership)
{
	AssociationEdit edit = {
		.shares = membership->shares, .remove = membership->removed, .policy.priority = -1};

	if (membership->policy)
		edit.policy = *membership->policy;
	what_if_check_memory(change);
	change_apply(change, &edit);
	if (membership->slot == ROOT_SLOT && change->key->effect != EFFECT_QUEUE)
	{
		if (!is_any(change->name))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s=%s does not apply to the root account", change->key->name,
						   change->value));
		return;
	}

	membership->shares = edit.shares;
	membership->removed = edit.remove;
	if (edit.parent)
		move(trees, change, membership, edit.parent);
	if (change->key->effect == EFFECT_QUEUE)
		membership->policy =
			memcpy(palloc(sizeof(AssociationPolicy)), &edit.policy, sizeof(AssociationPolicy));
}

static bool
adds(const Change *change)
{
	AssociationEdit edit = {0};

	if (change->key->subject == SUBJECT_ASSOCIATION &&
		change->key->offset == offsetof(AssociationEdit, add))
		change_apply(change, &edit);
	return edit.add;
}

bool
changes_add_associations(List *changes)
{
	ListCell *cell;

	foreach(cell, changes)
		if (adds(lfirst(cell)))
			return true;
	return false;
}

bool
changes_reshape_tree(List *changes)
{
	ListCell *cell;

	foreach(cell, changes)
	{
		const PolicyKey *key = ((const Change *) lfirst(cell))->key;

		if (key->subject == SUBJECT_ASSOCIATION && key->effect == EFFECT_RANKING &&
			key->syntax != SYNTAX_SHARES)
			return true;
	}
	return false;
}

static void
add_association(TreeVersions *trees, Change *change, bool in_force)
{
	int slot = slot_table_find(trees->slot_table, change->name, change->user, change->partition);
	Membership *membership = &trees->current[slot];

	if (change->user)
		membership->parent = slot_table_find(trees->slot_table, change->name, NULL, NULL);
	if (!is_known(trees, membership->parent) && change_misses(change))
		report_unknown(trees, change->name, NULL, NULL);
	membership->from = Min(membership->from, change->from);
	if (in_force && trees->current[membership->parent].slot != NO_SLOT)
		membership->slot = slot;
}

static void
apply(TreeVersions *trees, Change *change, bool in_force)
{
	int first = 0;
	int end = trees->current_count;
	bool known = false;

	/* A what-if may set thousands of shares, so look a single name up rather than search for it. */
	if (!has_wildcard(change))
	{
		first = slot_table_find(trees->slot_table, change->name, change->user, NULL);
		if (first == NO_SLOT)
			first = end;
		else if (!trees->slot_table->slots[first].has_partitions)
			end = first + 1;
	}

	for (int slot = first; slot < end; slot++)
		if (is_known(trees, slot) && is_about(change, &trees->slot_table->slots[slot]))
		{
			known = true;
			if (in_force && trees->current[slot].slot != NO_SLOT)
				edit_membership(trees, change, &trees->current[slot]);
		}

	if (!known && change_misses(change))
		report_unknown(trees, change->name, change->user, change->partition);
}

/* Additions come first, so that the other changes can name them in any order. */
static void
edit_trees(TreeVersions *trees, Seconds time)
{
	ListCell *cell;

	for (int pass = 0; pass < 2; pass++)
		foreach(cell, trees->edits)
		{
			Change *change = lfirst(cell);
			bool in_force = change->from <= time && time < change->until;

			CHECK_FOR_INTERRUPTS();
			trees_note_change(trees, time, change->from);
			trees_note_change(trees, time, change->until);
			if (pass == 1)
				apply(trees, change, in_force);
			else if (adds(change))
				add_association(trees, change, in_force);
		}
}

static void
check_searches(const TreeVersions *trees)
{
	int64 searches = 0;
	ListCell *cell;

	foreach(cell, trees->edits)
	{
		const Change *change = lfirst(cell);

		searches += change->origin == ORIGIN_WHAT_IF && has_wildcard(change);
	}
	if (searches * trees->slot_table->count > MOST_SEARCHED)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg(
				"the what-if has %d changes that each search all %d associations, and the limit is %d",
				(int) searches, trees->slot_table->count, MOST_SEARCHED / trees->slot_table->count),
			errhint("Name the account and the user of each change, without \"*\"."));
}

void
trees_set_edits(TreeVersions *trees, List *changes, Origin last)
{
	ListCell *cell;

	trees->edits = NIL;
	foreach(cell, changes)
	{
		Change *change = lfirst(cell);

		if (change->origin > last || change->key->subject != SUBJECT_ASSOCIATION)
			continue;
		trees->edits = lappend(trees->edits, change);
		if (!adds(change))
			continue;
		if (has_wildcard(change))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("Add=yes needs names, not \"%s\"", ANY_NAME),
					errhint("Write Account=NAME Add=yes, or Account=NAME User=NAME Add=yes."));
		slot_table_add(trees->slot_table, change->name, change->user, change->partition);
	}
	check_searches(trees);
	trees->editor = trees->edits ? edit_trees : NULL;
	if (trees->editor)
		trees->tree = NULL;
}
