/*
 * foreign.h
 *	  What our foreign tables have in common.
 */
#ifndef FAIRSHARE_FOREIGN_H
#define FAIRSHARE_FOREIGN_H

#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

/* Whether an expression can be worked out once, when a scan begins. */
static inline bool
is_fixed_in_scan(Node *operand)
{
	return !contain_var_clause(operand) && !contain_volatile_functions(operand) &&
		   !contain_subplans(operand);
}

/* By hand, since create_foreignscan_path() has other arguments in nearly every version. */
static inline void
foreign_add_path(PlannerInfo *root, RelOptInfo *rel, Cost startup_cost)
{
	ForeignPath *scan = makeNode(ForeignPath);

	scan->path.pathtype = T_ForeignScan;
	scan->path.parent = rel;
	scan->path.pathtarget = rel->reltarget;
	scan->path.param_info = get_baserel_parampathinfo(root, rel, rel->lateral_relids);
	scan->path.rows = rel->rows;
	scan->path.startup_cost = startup_cost;
	scan->path.total_cost = startup_cost + Max(rel->tuples, rel->rows) * cpu_tuple_cost;
	add_path(rel, &scan->path);
}

#endif
