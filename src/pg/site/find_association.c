/*
 * find_association.c
 *	  From the names that a caller gives to the nodes of a tree.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "base/did_you_mean.h"
#include "pg/server/access.h"
#include "pg/site/find_association.h"
#include "pg/site/visibility.h"

/* An empty name asks for a node that has none. */
static bool
name_matches(const char *wanted, const char *name)
{
	return wanted == NULL || strcmp(wanted, name ? name : "") == 0;
}

bool
names_match(Names names, const TreeNode *node)
{
	return name_matches(names.user, node->user) && name_matches(names.account, node->account) &&
		   name_matches(names.partition, node->partition);
}

List *
lookup_nodes(const Site *site, const Tree *tree, Names names)
{
	bool *visible = site_visible_nodes(site, tree);
	List *nodes = NIL;

	for (int i = 0; i < tree->count; i++)
		if (visible[i] && names_match(names, &tree->nodes[i]))
			nodes = lappend_int(nodes, i);
	pfree(visible);
	return nodes;
}

static int
errdetail_associations(const Tree *tree, List *nodes)
{
	StringInfoData list;
	ListCell *cell;

	initStringInfo(&list);
	foreach(cell, nodes)
	{
		const TreeNode *node = &tree->nodes[lfirst_int(cell)];

		appendStringInfo(&list, "%saccount \"%s\"", list.len > 0 ? ", " : "", node->account);
		if (node->partition)
			appendStringInfo(&list, " with partition \"%s\"", node->partition);
	}
	return errdetail("The user has: %s.", list.data);
}

static void
report_unknown(const Site *site, const Tree *tree, const char *name, bool is_user)
{
	List *known = NIL;
	bool is_other_kind = false;
	ListCell *cell;

	foreach(cell, lookup_nodes(site, tree, (Names){0}))
	{
		const TreeNode *node = &tree->nodes[lfirst_int(cell)];
		char *own = unconstify(char *, node->user ? node->user : node->account);

		if ((node->user != NULL) == is_user)
			known = lappend(known, own);
		else
			is_other_kind |= strcmp(own, name) == 0;
	}
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("%s \"%s\" is not in the tree of cluster \"%s\"", is_user ? "user" : "account",
				   name, site->cluster),
			is_other_kind ? errdetail("That is the name of %s.", is_user ? "an account" : "a user")
						  : 0,
			errhint_nearest(name, known));
}

bool
lookup_was_known(const Site *site, Names names)
{
	for (const Slot *slot = site->slot_table->slots;
		 slot < site->slot_table->slots + site->slot_table->count; slot++)
		if (names_match(names, &(TreeNode){.account = slot->account,
										   .user = slot->user,
										   .partition = slot->partition}))
			return true;
	return false;
}

void
lookup_check_access(const Site *site, Names names)
{
	if (site_only_user(site) && !name_matches(names.user, site_only_user(site)))
		access_require_read("another user's fair-share");
}

void
lookup_check(const Site *site, const Tree *tree, Names names)
{
	List *own;

	lookup_check_access(site, names);
	if (lookup_nodes(site, tree, names) != NIL)
		return;

	own = lookup_nodes(site, tree, (Names){.user = names.user});
	if (own == NIL && names.user)
		report_unknown(site, tree, names.user, true);
	if (names.account && lookup_nodes(site, tree, (Names){.account = names.account}) == NIL)
		report_unknown(site, tree, names.account, false);

	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("there is no association%s%s%s",
				   names.user ? psprintf(" of user \"%s\"", names.user) : "",
				   names.account ? psprintf(" in account \"%s\"", names.account) : "",
				   names.partition ? psprintf(" with partition \"%s\"", names.partition) : ""),
			names.user ? errdetail_associations(tree, own) : 0);
}

const char *
lookup_user_name(const Site *site, Names names)
{
	if (names.user == NULL)
		names.user = GetUserNameFromId(GetUserId(), false);
	if (names.user[0] == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the user's name is empty"));
	lookup_check_access(site, names);
	return names.user;
}

int
lookup_user(const Site *site, const Tree *tree, Names names)
{
	List *found;

	names.user = lookup_user_name(site, names);
	found = lookup_nodes(site, tree, names);
	if (found == NIL || (names.account && list_length(found) > 1))
	{
		List *general = lookup_nodes(site, tree, (Names){names.user, names.account, ""});

		if (general != NIL)
			found = general;
	}

	if (found == NIL)
		lookup_check(site, tree, names);
	if (list_length(found) > 1)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
				errmsg("user \"%s\" has several associations", names.user),
				errdetail_associations(tree, found),
				errhint("Name the account, and the partition where there is one."));
	return linitial_int(found);
}

Site *
lookup_site(const SiteRequest *request)
{
	Site *site = site_open(request);

	if (site == NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the database has no cluster yet"),
			errhint("Load Slurm's exports with \"fairshare load\", or use fairshare_attach()."));
	return site;
}

/* In C, so that a role with "own" access can give the command a local time too. */
