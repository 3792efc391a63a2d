/*
 * rank.c
 *	  fairshare_rank()
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/access.h"
#include "pg/compat.h"
#include "pg/own_table.h"
#include "pg/rank.h"
#include "pg/statement.h"
#include "pg/usage.h"
#include "slurm/policy_keys.h"

text *
association_key(MemoryContext context, const char *cluster, const char *account, const char *user,
				const char *partition)
{
	const char *names[] = {cluster, account, user, user ? partition : NULL, NULL};
	size_t room = VARHDRSZ;
	text *key;
	char *end;

	for (const char **name = names; *name; name++)
		room += 2 * strlen(*name) + 1;
	key = MemoryContextAlloc(context, room);
	end = VARDATA(key);
	for (const char **name = names; *name; name++)
	{
		for (const char *c = *name; *c; c++)
		{
			if (*c == '/' || *c == '\\')
				*end++ = '\\';
			*end++ = *c;
		}
		*end++ = '/';
	}
	SET_VARSIZE(key, end - 1 - (char *) key);
	return key;
}

PG_FUNCTION_INFO_V1(fairshare_association_key);
Datum
fairshare_association_key(PG_FUNCTION_ARGS)
{
	const char *names[4];

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();
	for (int i = 0; i < 4; i++)
	{
		names[i] = ARG_STRING(i);
		if (i >= 2 && names[i] && *names[i] == '\0')
			names[i] = NULL;
	}
	PG_RETURN_TEXT_P(association_key(CurrentMemoryContext, names[0], names[1], names[2], names[3]));
}

void
result_association_key(ResultSet *result, const Site *site, const TreeNode *node)
{
	result_datum(result,
				 PointerGetDatum(association_key(result->scratch, site->cluster, node->account,
												 node->user, node->partition)),
				 false);
}

void
result_names(ResultSet *result, const Site *site, const TreeNode *node)
{
	result_text(result, site->cluster);
	result_text(result, node->account);
	result_text(result, node->user);
	result_text(result, node->partition);
}

void
result_shares(ResultSet *result, const TreeNode *node)
{
	result_datum(result, Int64GetDatum(node->shares),
				 node->parent == NO_NODE || node->shares == SHARES_PARENT);
}

void
result_ranked_node(ResultSet *result, const Site *site, const Tree *tree, const TreeNode *node)
{
	const TreeNode *root = tree->nodes;

	result_names(result, site, node);
	result_text(result, node == root ? NULL : root[node->parent].account);
	result_datum(result, Int32GetDatum(node->depth), false);
	result_shares(result, node);
	result_float8(result, node->norm_shares);
	result_float8(result, node->usage);
	result_float8(result, node == root ? NAN : usage_ratio(node->usage, root->usage));
	result_float8(result, node->effective_usage);
	result_float8(result, node->level_fs);
	result_float8(result, node->fairshare);
	result_datum(result, Int32GetDatum(node->rank), node->user == NULL);
	result_datum(result, Int32GetDatum(root->user_count), false);
	result_association_key(result, site, node);
}

static void
rank_cluster(ResultSet *result, const SiteRequest *request, Site *site, bool live)
{
	Tree *tree = usage_compute(site, &(UsageQuery){&request->as_of, 1, .live = live});
	bool *visible;

	/* Root alone, made up for want of a tree, is no ranking. */
	if (site->forest->count == 0 && tree->count == 1 && tree->nodes[0].usage == 0)
		return;
	tree_rank(tree, &eras_policy_at(site->eras, request->as_of)->settings);
	visible = site_visible_nodes(site, tree);
	for (int i = 0; i < tree->count; i++)
		if (visible[i])
		{
			result_ranked_node(result, site, tree, &tree->nodes[i]);
			result_end_row(result);
		}
}

static void
note_matches(SiteRequest *request, const Site *site)
{
	ListCell *cell;

	foreach(cell, site->what_if)
		if (!((const Change *) lfirst(cell))->missed)
			request->matched = bms_add_member(request->matched, foreach_current_index(cell));
}

static Datum
rank_clusters(FunctionCallInfo fcinfo, SiteRequest request, bool live)
{
	ResultSet *result = result_begin(fcinfo);
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare ranking", ALLOCSET_DEFAULT_SIZES);
	List *clusters = NIL;
	ListCell *cell;

	access_viewer();
	if (request.cluster == NULL && !OidIsValid(request.jobs) && !OidIsValid(request.associations))
		clusters = cluster_names();
	else if (request.cluster == NULL && OidIsValid(request.jobs) &&
			 own_table_has(request.jobs, "cluster"))
		clusters = own_table_clusters(request.jobs);
	request.cluster_is_known = clusters != NIL;

	foreach(cell, clusters ? clusters : list_make1(unconstify(char *, request.cluster)))
	{
		MemoryContext old = MemoryContextSwitchTo(context);
		Site *site;

		request.cluster = lfirst(cell);
		request.more_clusters = foreach_current_index(cell) < list_length(clusters) - 1;
		site = site_open(&request);
		if (site)
			rank_cluster(result, &request, site, live);
		MemoryContextSwitchTo(old);
		if (request.more_clusters)
			note_matches(&request, site);
		MemoryContextReset(context);
	}
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(fairshare_rank);
Datum
fairshare_rank(PG_FUNCTION_ARGS)
{
	return rank_clusters(
		fcinfo,
		(SiteRequest){.as_of = time_argument(fcinfo, 0),
					  .cluster = ARG_STRING(1),
					  .what_if = ARG_STRING(2),
					  .jobs = PG_ARGISNULL(3) ? InvalidOid : PG_GETARG_OID(3),
					  .associations = PG_ARGISNULL(4) ? InvalidOid : PG_GETARG_OID(4)},
		false);
}

PG_FUNCTION_INFO_V1(fairshare_live_rank);
Datum
fairshare_live_rank(PG_FUNCTION_ARGS)
{
	return rank_clusters(
		fcinfo, (SiteRequest){.as_of = time_argument(fcinfo, 0), .cluster = ARG_STRING(1)}, true);
}
