/*
 * path_rank.c
 *	  Single users' ranks in a tree whose usage keeps changing.
 *
 * Under Fair Tree a user's place in the walk is the sum, over the levels on their path, of the
 * users in the siblings that go first. A level is sorted when it is asked for, and stays sorted
 * while nothing is charged below it. The classic factors need only the path too, but their rank
 * compares the user with everyone.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/state/path_rank.h"
#include "core/tree/classic.h"
#include "core/tree/fair_tree.h"

#define NEVER (-1)
#define NO_USER (-1)
#define NOT_KNOWN (-2)

/* A level is nearly sorted from the last time. After this many moves a row, it was not. */
#define MOVES_FOR_EACH_ROW 8

/* A node as one of the rows that compete in a level. */
typedef struct Place
{
	int index;	   /* in the sorted level */
	int position;  /* the number of users in the rows before it */
	int tie_start; /* the index of the first row with the same Level FS */
	bool in_doubt; /* see mark_doubts() */
} Place;

/* A node as the parent of a level. */
typedef struct Level
{
	int64 calculation; /* at which it was last worked out; NEVER after a charge */
	int last_untied;   /* see last_untied_below() */
	LongDouble usage;  /* see classic_level_usage() */
} Level;

struct PathRanking
{
	Tree tree;
	const Settings *settings;
	Algorithm algorithm;
	LongDouble meter;
	int64 calculation;
	bool in_doubt;		 /* the answer that is being worked out */
	int64 whole_ranking; /* the calculation at which a classic algorithm ranked everyone */

	/* By node */
	Accrual *accruals;
	Place *places;
	Level *levels;

	Competitor *competitors; /* as Tree.competitors, with the Level FS of the last sort */
	int *path;
};

static void *
copy_of(const void *bytes, size_t size)
{
	return memcpy(palloc(size), bytes, size);
}

PathRanking *
path_ranking_create(const Tree *tree)
{
	PathRanking *ranking = palloc0(sizeof(PathRanking));
	int count = tree->count;

	ranking->tree = (Tree){count, copy_of(tree->nodes, count * sizeof(TreeNode)),
						   copy_of(tree->competitors, count * sizeof(int))};
	ranking->accruals = palloc0(count * sizeof(Accrual));
	ranking->places = palloc0(count * sizeof(Place));
	ranking->levels = palloc(count * sizeof(Level));
	ranking->competitors = palloc(count * sizeof(Competitor));
	ranking->path = palloc(count * sizeof(int));
	for (int i = 0; i < count; i++)
	{
		ranking->accruals[i].settled.sum = tree->nodes[i].usage;
		ranking->levels[i].calculation = NEVER;
		if (i < count - 1)
			ranking->competitors[i] = competitor_of(tree, tree->competitors[i]);
	}
	return ranking;
}

void
path_ranking_charge(PathRanking *ranking, int node, LongDouble meter, LongDouble charge, int runs,
					double rate)
{
	for (; node != NO_NODE; node = ranking->tree.nodes[node].parent)
	{
		accrual_change(&ranking->accruals[node], meter, charge, runs, rate);
		ranking->levels[node].calculation = NEVER;
	}
}

void
path_ranking_calculate(PathRanking *ranking, LongDouble meter, const Settings *settings)
{
	Algorithm algorithm = settings_algorithm(settings);

	for (int i = 0; algorithm != ranking->algorithm && i < ranking->tree.count; i++)
		ranking->levels[i].calculation = NEVER;
	ranking->algorithm = algorithm;
	ranking->settings = settings;
	ranking->meter = meter;
	ranking->calculation++;
}

LongDouble
path_ranking_usage(const PathRanking *ranking, int node)
{
	return accrual_value(&ranking->accruals[node], ranking->meter);
}

static void
sort_again(Competitor *rows, int count)
{
	int64 moves_left = (int64) count * MOVES_FOR_EACH_ROW;

	for (int i = 1; i < count && moves_left >= 0; i++)
	{
		Competitor row;
		int to = i;

		if (compare_competitors(&rows[i - 1], &rows[i]) < 0)
			continue;
		for (row = rows[i]; to > 0 && compare_competitors(&rows[to - 1], &row) > 0; to--)
			rows[to] = rows[to - 1];
		rows[to] = row;
		moves_left -= i - to;
	}
	if (moves_left < 0)
		sort_competitors(rows, count);
}

static inline bool
are_close(const Competitor *better, const Competitor *worse)
{
	return worse->level_fs >= better->level_fs * (1 - USAGE_ROUNDING);
}

/*
 * Equal shares and equal jobs tie in any arithmetic. Rows that are equal only on paper can come out
 * either way, and so can all that are close to them.
 */
static void
mark_doubts(PathRanking *ranking, const Competitor *rows, int count)
{
	for (int first = 0, end; first < count; first = end)
	{
		bool in_doubt = false;

		for (end = first + 1; end < count && are_close(&rows[end - 1], &rows[end]); end++)
			in_doubt |= rows[end].level_fs > 0 && !isinf(rows[end].level_fs) &&
						!isnan(rows[end].norm_shares) &&
						(rows[end].level_fs != rows[first].level_fs ||
						 rows[end].norm_shares != rows[first].norm_shares);
		for (int i = first; in_doubt && i < end; i++)
			ranking->places[rows[i].node].in_doubt = true;
	}
}

static pg_noinline void
sort_level(PathRanking *ranking, int parent, Competitor *rows)
{
	const TreeNode *nodes = ranking->tree.nodes;
	LongDouble total = path_ranking_usage(ranking, parent);
	int count = nodes[parent].competitor_count;
	Place place = {0};

	for (Competitor *row = rows; row < rows + count; row++)
		competitor_rate(row, usage_ratio(path_ranking_usage(ranking, row->node), total));
	sort_again(rows, count);
	for (; place.index < count; place.index++)
	{
		const Competitor *row = &rows[place.index];

		if (place.index > 0 && row->level_fs != row[-1].level_fs)
			place.tie_start = place.index;
		ranking->places[row->node] = place;
		place.position += row->user_count;
	}
	mark_doubts(ranking, rows, count);
	ranking->levels[parent] = (Level){ranking->calculation, NOT_KNOWN};
}

/* The rows that compete below a node, best first. */
static inline const Competitor *
sorted_level(PathRanking *ranking, int parent)
{
	Competitor *rows = &ranking->competitors[ranking->tree.nodes[parent].first_competitor];
	int64 sorted_at = ranking->levels[parent].calculation;

	if (sorted_at != ranking->calculation &&
		(sorted_at == NEVER || ranking->accruals[parent].runs > 0))
		sort_level(ranking, parent, rows);
	return rows;
}

/*
 * A row that is not tied with the sibling before it gives a new rank to the first user below it,
 * unless an account without users comes before that user.
 */
static bool
begins_new_rank(PathRanking *ranking, int node)
{
	const TreeNode *nodes = ranking->tree.nodes;
	const Place *place = &ranking->places[node];

	if (place->index == 0 || place->tie_start < place->index)
		return false;
	while (nodes[node].user == NULL && nodes[node].user_count > 0)
		node = sorted_level(ranking, node)->node;
	return nodes[node].user != NULL;
}

static int last_untied_below(PathRanking *ranking, int node);

/* The position, in the level, of the last user with a new rank in its first "count" rows. */
static int
last_untied_among(PathRanking *ranking, const Competitor *rows, int count)
{
	for (int i = count - 1; i >= 0; i--)
	{
		const Place *place = &ranking->places[rows[i].node];
		int below = rows[i].is_account ? last_untied_below(ranking, rows[i].node) : NO_USER;

		ranking->in_doubt |= place->in_doubt;
		if (below != NO_USER)
			return place->position + below;
		if (begins_new_rank(ranking, rows[i].node))
			return place->position;
		/* Users lead a tie, so all the rows back to its start are users too. */
		if (!rows[i].is_account && place->tie_start < i)
			i = place->tie_start + 1;
	}
	return NO_USER;
}

/* The same for all the rows below an account. */
static int
last_untied_below(PathRanking *ranking, int node)
{
	const Competitor *rows = sorted_level(ranking, node);
	Level *level = &ranking->levels[node];

	check_stack_depth();
	if (level->last_untied == NOT_KNOWN)
	{
		int position = last_untied_among(ranking, rows, ranking->tree.nodes[node].competitor_count);

		/* What is in doubt is worked out each time, so that each answer learns of it. */
		if (ranking->in_doubt)
			return position;
		level->last_untied = position;
	}
	return level->last_untied;
}

/* A tied user has the rank of the last one in the walk who was not: see fair_tree_rank(). */
static int
fair_tree_rank_of(PathRanking *ranking, int node)
{
	int position = NO_USER;

	ranking->in_doubt = false;
	for (int parent; node != 0; node = parent)
	{
		const Place *place = &ranking->places[node];
		const Competitor *rows;

		parent = ranking->tree.nodes[node].effective_parent;
		rows = sorted_level(ranking, parent);
		ranking->in_doubt |= place->in_doubt;
		if (position != NO_USER)
			position += place->position;
		else if (begins_new_rank(ranking, node))
			position = place->position;
		else
			position = last_untied_among(ranking, rows, place->index);
	}
	return position == NO_USER ? 1 : position + 1;
}

static void
fetch_usage(PathRanking *ranking, int node)
{
	ranking->tree.nodes[node].usage = path_ranking_usage(ranking, node);
}

static LongDouble
level_usage(PathRanking *ranking, int parent)
{
	const TreeNode *node = &ranking->tree.nodes[parent];
	Level *level = &ranking->levels[parent];

	if (ranking->algorithm == ALGORITHM_DEPTH_OBLIVIOUS &&
		level->calculation != ranking->calculation)
	{
		for (int i = 0; i < node->competitor_count; i++)
			fetch_usage(ranking, ranking->tree.competitors[node->first_competitor + i]);
		*level = (Level){ranking->calculation, .usage = classic_level_usage(&ranking->tree, node)};
	}
	return level->usage;
}

static double
classic_factor_of(PathRanking *ranking, int node)
{
	TreeNode *nodes = ranking->tree.nodes;
	int depth = 0;

	for (int i = node; i != NO_NODE; i = nodes[i].effective_parent)
		ranking->path[depth++] = i;
	while (depth-- > 0)
	{
		int i = ranking->path[depth];

		fetch_usage(ranking, i);
		classic_rate(&ranking->tree, &nodes[i], ranking->algorithm,
					 i == 0 ? 0 : level_usage(ranking, nodes[i].effective_parent));
	}
	return classic_factor(nodes[node].effective_usage, nodes[node].norm_shares,
						  (double) ranking->settings->dampening);
}

double
path_ranking_factor(PathRanking *ranking, int node)
{
	return ranking->algorithm == ALGORITHM_FAIR_TREE ? path_ranking_rank(ranking, node).factor
													 : classic_factor_of(ranking, node);
}

UserRank
path_ranking_rank(PathRanking *ranking, int node)
{
	const TreeNode *nodes = ranking->tree.nodes;
	int users = nodes[0].user_count;

	if (ranking->algorithm == ALGORITHM_FAIR_TREE)
	{
		int rank = nodes[node].user ? fair_tree_rank_of(ranking, node) : 0;

		return (UserRank){nodes[node].slot, rank, users, rank ? fair_tree_factor(rank, users) : NAN,
						  rank && ranking->in_doubt};
	}
	if (ranking->whole_ranking != ranking->calculation)
	{
		for (int i = 0; i < ranking->tree.count; i++)
			fetch_usage(ranking, i);
		tree_rank(&ranking->tree, ranking->settings);
		ranking->whole_ranking = ranking->calculation;
	}
	return (UserRank){nodes[node].slot, nodes[node].rank, users, nodes[node].fairshare};
}
