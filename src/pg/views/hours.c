/*
 * hours.c
 *	  What the reports share: hours without decay, and the share that a node is entitled to.
 */
#include "postgres.h"

#include <math.h>

#include "access/xact.h"

#include "pg/engine/run_charges.h"
#include "pg/engine/usage.h"
#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/views/hours.h"

const Measure hour_measures[HOUR_KINDS] = {
	[HOURS_BILLING] = {.plain = true},
	[HOURS_CPU] = {.plain = true, .tres = "cpu", .without_factor = true},
	[HOURS_GPU] = {.plain = true, .tres = "gres/gpu", .without_factor = true},
};

Site *
audited_site(FunctionCallInfo fcinfo, bool for_queue)
{
	access_require_read("an audit");
	return site_open(&(SiteRequest){
		.cluster = ARG_STRING(0), .as_of = transaction_time(), .for_queue = for_queue});
}

Tree *
current_tree(Site *site)
{
	/* Unlike the forest, a valuer reads the jobs if the tree must be made from them. */
	return valuer_tree(valuer_create(site, transaction_time(), false));
}

static void
copy_slot_usage(Site *site, Tree *tree, int index, void *arg)
{
	const Forest *forest = site->forest;
	BySlot *usage = arg;

	*usage = (BySlot){forest->slot_usage_count, palloc(forest->slot_usage_count * sizeof(double))};
	for (int slot = 0; slot < usage->count; slot++)
		usage->amounts[slot] = (double) forest->slot_usage[slot];
}

BySlot
usage_by_slot(Site *site, Measure measure, Seconds since, Seconds until)
{
	BySlot usage = {0};

	usage_compute(site, &(UsageQuery){.times = &until,
									  .count = 1,
									  .measure = measure,
									  .since = since,
									  .callback = copy_slot_usage,
									  .arg = &usage});
	return usage;
}

double *
node_totals(Forest *forest, BySlot by_slot)
{
	const Tree *tree = forest->tree;
	double *totals = palloc0(tree->count * sizeof(double));

	for (int slot = 0; slot < by_slot.count; slot++)
		if (by_slot.amounts[slot] != 0)
			totals[forest_node_of(forest, slot)] += by_slot.amounts[slot];
	for (int i = tree->count - 1; i > 0; i--)
		totals[tree->nodes[i].parent] += totals[i];
	return totals;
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

	/* A "parent" account has what its members bring along. */
	for (int i = tree->count - 1; i > 0; i--)
		if (nodes[nodes[i].parent].shares == SHARES_PARENT && !isnan(shares[i]))
			shares[nodes[i].parent] += shares[i];
	return shares;
}
