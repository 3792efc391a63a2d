/*
 * current_tree.c
 *	  Today's tree, and the part of the cluster that each node of a tree is entitled to.
 */
#include "postgres.h"

#include <math.h>

#include "pg/engine/usage.h"
#include "pg/views/current_tree.h"

Tree *
current_tree(Site *site)
{
	Seconds now = transaction_time();

	/* A site without a tree gets it from its jobs, so they must be read. */
	return site->trees->count == 0 ? usage_compute(site, &(UsageQuery){&now, 1})
								   : trees_at(site->trees, now);
}

double *
entitled_shares(const Tree *tree)
{
	const TreeNode *nodes = tree->nodes;
	double *shares = palloc(tree->count * sizeof(double));

	shares[0] = 1;
	for (int i = 1; i < tree->count; i++)
		if (nodes[i].shares == SHARES_PARENT)
			shares[i] = nodes[i].user ? NAN : 0;
		else
			shares[i] = shares[nodes[i].effective_parent] * tree_part(tree, &nodes[i]);

	/* An account with Fairshare=parent gets the sum of its members' shares. */
	for (int i = tree->count - 1; i > 0; i--)
		if (nodes[nodes[i].parent].shares == SHARES_PARENT && !isnan(shares[i]))
			shares[nodes[i].parent] += shares[i];
	return shares;
}
