/*
 * rank.c
 *	  fairshare_rank()
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/builtins.h"

#include "base/compat.h"
#include "base/prefetch.h"
#include "pg/answers/rank.h"
#include "pg/engine/sites.h"
#include "pg/engine/usage.h"
#include "pg/runs/user_table/unknown_users.h"
#include "pg/server/access.h"
#include "pg/server/row_stream.h"
#include "pg/server/statement.h"
#include "pg/site/user_table.h"
#include "pg/site/visibility.h"
#include "policy/policy_keys.h"

#define RANK_COLUMNS 16
#define COLUMNS_BEFORE_USAGE 3 /* depth to norm_shares */
#define COLUMNS_AFTER_USAGE 6  /* norm_usage to user_count */

enum
{
	ARG_AS_OF,
	ARG_CLUSTER,
	ARG_WHAT_IF,
	ARG_JOBS,
	ARG_ASSOCIATIONS,
	ARG_LIVE
};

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
result_unranked_user(ResultSet *result, const Site *site, const TreeNode *user)
{
	result_names(result, site, user);
	result_text(result, user->account);
	for (int i = 0; i < COLUMNS_BEFORE_USAGE; i++)
		result_null(result);
	result_float8(result, user->usage);
	for (int i = 0; i < COLUMNS_AFTER_USAGE; i++)
		result_null(result);
	result_association_key(result, site, user);
}

typedef struct Ranking
{
	const Site *site;
	const Tree *tree;
	const bool *visible; /* NULL: all nodes are */
	List *unknown_users; /* their rows follow the tree's */
} Ranking;

typedef struct RankRows
{
	bool live;
	List *rankings;
	int ranking; /* the next row's */
	int node;
} RankRows;

static void
rank_cluster(Site *site, void *arg)
{
	RankRows *rows = arg;
	Seconds as_of = site->request.as_of;
	Tree *tree = usage_compute(site, &(UsageQuery){&as_of, 1, .live = rows->live});
	Ranking *ranking = palloc(sizeof(Ranking));

	/* Root alone, made up for want of a tree, is no ranking. */
	if (site->forest->count == 0 && tree->count == 1 && tree->nodes[0].usage == 0)
		return;
	tree_rank(tree, &eras_policy_at(site->eras, as_of)->settings);
	*ranking = (Ranking){site, tree, site->viewer ? site_visible_nodes(site, tree) : NULL,
						 unknown_users(site)};
	rows->rankings = lappend(rows->rankings, ranking);
}

static void *
rank_clusters(FunctionCallInfo fcinfo)
{
	SiteRequest request = {.as_of = time_argument(fcinfo, ARG_AS_OF),
						   .cluster = ARG_STRING(ARG_CLUSTER),
						   .what_if = ARG_STRING(ARG_WHAT_IF),
						   .jobs = PG_ARGISNULL(ARG_JOBS) ? InvalidOid : PG_GETARG_OID(ARG_JOBS),
						   .associations = PG_ARGISNULL(ARG_ASSOCIATIONS)
											   ? InvalidOid
											   : PG_GETARG_OID(ARG_ASSOCIATIONS)};
	RankRows *rows = palloc0(sizeof(RankRows));

	rows->live = !PG_ARGISNULL(ARG_LIVE) && PG_GETARG_BOOL(ARG_LIVE);
	for_each_site(request, rank_cluster, rows);
	return rows;
}

static void
rewind_rows(void *state)
{
	RankRows *rows = state;

	rows->ranking = rows->node = 0;
}

static bool
next_row(void *state, Datum *values, bool *nulls)
{
	RankRows *rows = state;

	CHECK_FOR_INTERRUPTS();
	for (; rows->ranking < list_length(rows->rankings); rows->ranking++, rows->node = 0)
	{
		const Ranking *ranking = list_nth(rows->rankings, rows->ranking);
		const Tree *tree = ranking->tree;

		while (rows->node < tree->count && ranking->visible && !ranking->visible[rows->node])
			rows->node++;
		if (rows->node < tree->count)
		{
			ResultSet row = result_row(values, nulls, RANK_COLUMNS);

			/* Names lie in no useful order. */
			if (rows->node + 2 < tree->count)
			{
				prefetch(&tree->nodes[rows->node + 2], sizeof(TreeNode));
				prefetch(tree->nodes[rows->node + 1].user, 1);
			}
			result_ranked_node(&row, ranking->site, tree, &tree->nodes[rows->node++]);
			return true;
		}
		if (rows->node < tree->count + list_length(ranking->unknown_users))
		{
			ResultSet row = result_row(values, nulls, RANK_COLUMNS);

			result_unranked_user(&row, ranking->site,
								 list_nth(ranking->unknown_users, rows->node++ - tree->count));
			return true;
		}
	}
	return false;
}

PG_FUNCTION_INFO_V1(fairshare_rank_rows);
Datum
fairshare_rank_rows(PG_FUNCTION_ARGS)
{
	static const RowSource source = {RANK_COLUMNS, rank_clusters, rewind_rows, next_row};

	return row_stream(fcinfo, &source);
}
