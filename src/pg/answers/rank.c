/*
 * rank.c
 *	  fairshare_rank()
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "base/compat.h"
#include "pg/answers/rank_columns.h"
#include "pg/engine/sites.h"
#include "pg/engine/usage.h"
#include "pg/runs/user_table/unknown_users.h"
#include "pg/server/access.h"
#include "pg/server/row_stream.h"
#include "pg/server/statement.h"
#include "pg/site/user_table.h"
#include "pg/site/visibility.h"
#include "policy/policy_keys.h"

enum
{
	ARG_AS_OF,
	ARG_CLUSTER,
	ARG_WHAT_IF,
	ARG_JOBS,
	ARG_ASSOCIATIONS,
	ARG_LIVE
};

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
	if (site->trees->count == 0 && tree->count == 1 && tree->nodes[0].usage == 0)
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
