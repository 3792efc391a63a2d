/*
 * explain.c
 *	  fairshare_explain(): where on the way from root a user falls behind whom.
 */
#include "postgres.h"

#include <math.h>

#include "pg/answers/explain.h"
#include "pg/site/association_columns.h"
#include "pg/engine/usage.h"
#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/site/find_association.h"
#include "pg/engine/check_what_if.h"

enum
{
	ARG_USER_NAME,
	ARG_ACCOUNT,
	ARG_VERSUS,
	ARG_VERSUS_ACCOUNT,
	ARG_AS_OF,
	ARG_CLUSTER,
	ARG_WHAT_IF,
	ARG_PARTITION,
	ARG_VERSUS_PARTITION
};

static bool
competes(const TreeNode *node)
{
	return node->parent != NO_NODE && (node->user || node->shares != SHARES_PARENT);
}

/* What siblings are compared by; higher is better. */
static LongDouble
standing(const Explanation *explanation, const TreeNode *node)
{
	if (settings_algorithm(explanation->settings) != ALGORITHM_FAIR_TREE)
		return node->fairshare;
	return node->shares == SHARES_PARENT ? INFINITY : node->level_fs;
}

static void
meet_siblings(const Explanation *explanation, Level *level)
{
	const Tree *tree = explanation->tree;
	LongDouble level_standing = standing(explanation, level->node);

	for (int i = 0; i < level->within->competitor_count; i++)
	{
		TreeNode *sibling = &tree->nodes[tree->competitors[level->within->first_competitor + i]];

		if (!competes(sibling))
			continue;
		level->sibling_count++;
		if (standing(explanation, sibling) > level_standing)
			level->better = lappend(level->better, sibling);
		else if (standing(explanation, sibling) == level_standing && sibling != level->node)
			level->tied = lappend(level->tied, sibling);
	}
}

/*
 * Every other user parts from ours at one level: the one just below the last account in which both
 * compete. Counting there those who rank better needs no knowledge of the algorithm or its ties.
 */
static void
find_partings(Explanation *explanation)
{
	const Tree *tree = explanation->tree;
	Level **parting = palloc0(tree->count * sizeof(Level *)); /* of all who compete in a node */

	for (Level *level = explanation->levels; level->node; level++)
		if (competes(level->node))
			parting[level->node->effective_parent] = level;

	for (int i = 1; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];

		if (parting[i] == NULL)
			parting[i] = parting[node->effective_parent];
		if (node->user && node->rank < explanation->user->rank)
			parting[i]->users_ahead++;
		if (node == explanation->versus)
		{
			while (node->effective_parent != parting[i]->node->effective_parent)
				node = &tree->nodes[node->effective_parent];
			parting[i]->rival = node;
		}
	}
}

/* The levels end with one that has no node. */
static void
trace_levels(Explanation *explanation)
{
	const TreeNode *nodes = explanation->tree->nodes;

	explanation->levels = palloc0((explanation->user->depth + 2) * sizeof(Level));
	explanation->levels[0].node = nodes;
	for (const TreeNode *node = explanation->user; node != nodes; node = &nodes[node->parent])
	{
		Level *level = &explanation->levels[node->depth];

		level->node = node;
		level->within = &nodes[node->effective_parent];
		if (competes(node))
			meet_siblings(explanation, level);
	}
	find_partings(explanation);
}

static void
write_level(ResultSet *result, const Explanation *explanation, const Level *level)
{
	const TreeNode *node = level->node;
	const TreeNode *within = level->within;

	result_datum(result, Int32GetDatum(node->depth), false);
	result_names(result, explanation->site, node);
	result_shares(result, node);
	result_datum(result, Int64GetDatum(within ? within->level_shares : 0), within == NULL);
	result_float8(result, node->norm_shares);
	result_float8(result, node->usage);
	result_float8(result, within ? within->usage : NAN);
	result_float8(result, node->effective_usage);
	result_float8(result, node->level_fs);
	result_datum(result, Int32GetDatum(list_length(level->better) + 1), !competes(node));
	result_datum(result, Int32GetDatum(level->sibling_count), !competes(node));
	result_datum(result, Int32GetDatum(level->users_ahead), false);
	result_float8(result, node->fairshare);
	result_datum(result, Int32GetDatum(node->rank), node->user == NULL);
	result_datum(result, Int32GetDatum(explanation->tree->nodes[0].user_count), false);
	result_datum(result, BoolGetDatum(level->rival != NULL), explanation->versus == NULL);
	result_text(result, describe_level(explanation, level));
	result_association_key(result, explanation->site, node);
	result_end_row(result);
}

PG_FUNCTION_INFO_V1(fairshare_explain);

Datum
fairshare_explain(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Names names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT), ARG_STRING(ARG_PARTITION)};
	Names versus = {ARG_STRING(ARG_VERSUS), ARG_STRING(ARG_VERSUS_ACCOUNT),
					ARG_STRING(ARG_VERSUS_PARTITION)};
	bool has_versus = versus.user || versus.account || versus.partition;
	Seconds as_of = time_argument(fcinfo, ARG_AS_OF);
	Explanation explanation;
	Site *site;
	Tree *tree;

	if (has_versus)
		access_require_read("versus");
	site = check_what_if(lookup_site(&(SiteRequest){
		.cluster = ARG_STRING(ARG_CLUSTER), .what_if = ARG_STRING(ARG_WHAT_IF), .as_of = as_of}));
	tree = site_rank(site, as_of);
	explanation = (Explanation){.site = site,
								.tree = tree,
								.settings = &eras_policy_at(site->eras, as_of)->settings,
								.as_of = as_of,
								.user = &tree->nodes[lookup_user(site, tree, names)]};

	if (has_versus)
	{
		/* An account or partition alone compares two associations of the same user. */
		if (versus.user == NULL)
			versus.user = explanation.user->user;
		explanation.versus = &tree->nodes[lookup_user(site, tree, versus)];
		if (explanation.versus == explanation.user)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("cannot compare user \"%s\" with the same association", versus.user),
					errhint("Name another user in versus, or another account in versus_account."));
	}

	trace_levels(&explanation);
	for (const Level *level = explanation.levels; level->node; level++)
		write_level(result, &explanation, level);
	return (Datum) 0;
}
