/*
 * path_rank.h
 *	  Single users' ranks in a tree whose usage keeps changing.
 */
#ifndef FAIRSHARE_PATH_RANK_H
#define FAIRSHARE_PATH_RANK_H

#include "core/tree/tree.h"
#include "core/state/accrual.h"

typedef struct UserRank
{
	int slot; /* of the node */
	int rank;
	int user_count;
	double factor;
	bool in_doubt; /* it hangs on a tie that the last bits of a sum decide */
} UserRank;

typedef struct PathRanking PathRanking;

/* Takes a copy of the tree with its usage. Nothing is running yet. */
extern PathRanking *path_ranking_create(const Tree *tree);

/* Changes the usage of a node and of all above it, as accrual_change() does. */
extern void path_ranking_charge(PathRanking *ranking, int node, LongDouble meter, LongDouble charge,
								int runs, double rate);

/* Follows any charges and precedes any question. */
extern void path_ranking_calculate(PathRanking *ranking, LongDouble meter,
								   const Settings *settings);

extern LongDouble path_ranking_usage(const PathRanking *ranking, int node);
extern double path_ranking_factor(PathRanking *ranking, int node);
extern UserRank path_ranking_rank(PathRanking *ranking, int node);

#endif
