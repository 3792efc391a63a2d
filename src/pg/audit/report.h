/*
 * report.h
 *	  What the reports share: hours without decay, and the share that a node is entitled to.
 */
#ifndef FAIRSHARE_REPORT_H
#define FAIRSHARE_REPORT_H

#include "core/billing.h"
#include "pg/result.h"
#include "pg/site.h"

typedef enum HourKind
{
	HOURS_BILLING,
	HOURS_CPU,
	HOURS_GPU,
	HOUR_KINDS
} HourKind;

/* Each counts seconds. */
extern const Measure hour_measures[HOUR_KINDS];

/* The cluster that a function's first argument names, for a caller who may see everything. */
extern Site *audited_site(FunctionCallInfo fcinfo, bool for_queue);

extern Seconds transaction_time(void);

/* Today's tree, with or without usage. */
extern Tree *current_tree(Site *site);

/* By slot, the usage that the forest's tree was last given; in units of "unit" seconds. */
extern double *copy_slot_usage(const Forest *forest, double unit);

/* From amounts by slot, those of each node of the forest's tree, with all that lies below it. */
extern double *node_totals(Forest *forest, const double *by_slot);

/* By node, its part of the whole cluster; NaN for a "parent" user. */
extern double *entitled_shares(const Tree *tree);

/* Writes account, user_name and partition. */
extern void result_names(ResultSet *result, const TreeNode *node);

#endif
