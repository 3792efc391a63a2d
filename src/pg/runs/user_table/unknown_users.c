/*
 * unknown_users.c
 *	  The users of a table of jobs whom the cluster that lends it a tree has never had.
 *
 * Slurm charges the account for a user who has left. But a table may have nothing to do with the
 * cluster that happens to be loaded beside it, and its users must not vanish from its own ranking.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/runs/user_table/unknown_users.h"
#include "pg/server/statement.h"

/* By slot: whether some version of the tree has that user in that account. */
static bool *
ever_members(const TreeVersions *trees)
{
	bool *members = palloc0(trees->slot_table->count * sizeof(bool));

	for (const Membership *row = trees->memberships; row < trees->memberships + trees->count; row++)
		for (int slot = row->slot; slot != NO_SLOT; slot = trees->slot_table->slots[slot].wider)
			members[slot] = true;
	for (int i = 0; i < trees->tree->count; i++)
		members[trees->tree->nodes[i].slot] = true;
	return members;
}

static bool
has_loaded_usage(const Site *site, const Slot *name)
{
	static Statement find = {
		"SELECT FROM fairshare.job WHERE (cluster, account, user_name) = ($1, $2, $3) UNION ALL"
		" SELECT FROM fairshare.balance WHERE (cluster, account, user_name) = ($1, $2, $3) LIMIT 1",
		{TEXTOID, TEXTOID, TEXTOID}};

	return statement_read(&find,
						  (Datum[]){CStringGetTextDatum(site->cluster),
									CStringGetTextDatum(name->account),
									CStringGetTextDatum(name->user)},
						  NULL, NULL) > 0;
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	const TreeNode *left = lfirst(a);
	const TreeNode *right = lfirst(b);
	int order = strcmp(left->account, right->account);

	return order ? order : strcmp(left->user, right->user);
}

List *
unknown_users(const Site *site)
{
	const TreeVersions *trees = site->trees;
	const TreeNode *first;
	const bool *members;
	List *users = NIL;

	if (!OidIsValid(site->request.jobs) || OidIsValid(site->request.associations) ||
		trees->count == 0)
		return NIL;
	members = ever_members(trees);
	for (int slot = 0; slot < trees->slot_usage_count; slot++)
	{
		const Slot *name = &site->slot_table->slots[slot];
		TreeNode *user;

		if (name->user == NULL || members[slot] || trees->slot_usage[slot] == 0 ||
			has_loaded_usage(site, name))
			continue;
		user = palloc(sizeof(TreeNode));
		*user = (TreeNode){
			.account = name->account, .user = name->user, .usage = trees->slot_usage[slot]};
		users = lappend(users, user);
	}
	if (users == NIL)
		return NIL;

	list_sort(users, compare_names);
	first = linitial(users);
	ereport(
		WARNING,
		errmsg_plural("%d user of %s is not in the tree of cluster \"%s\", and has no rank",
					  "%d users of %s are not in the tree of cluster \"%s\", and have no rank",
					  list_length(users), list_length(users), user_table_name(site->request.jobs),
					  site->cluster),
		errdetail("The first is \"%s\" in account \"%s\".", first->user, first->account),
		errhint(
			"Give their tree as \"associations\". To rank the table by itself, give a new name as \"cluster\"."));
	return users;
}
