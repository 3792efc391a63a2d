/*
 * standing_scan.c
 *	  The foreign table behind fairshare.standing.
 *
 * It has the rows of the materialized view that the caller may see, and then those of clusters that
 * no refresh has met. A UNION ALL behind a security barrier would give the same, but planning that
 * takes longer than looking a user up, and its row counts in EXPLAIN would tell of hidden rows.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_operator.h"
#include "executor/executor.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/plancat.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/server/access.h"
#include "pg/server/foreign.h"
#include "pg/server/schema_version.h"
#include "pg/server/statement.h"
#include "pg/views/standing.h"

enum
{
	CLUSTER = 1,
	ACCOUNT = 2,
	USER_NAME = 3,
	ASSOCIATION_KEY = 16
};

#define MOST_KEYS 2

typedef struct StandingIndex
{
	const char *name;
	AttrNumber columns[MOST_KEYS];
	double rows; /* for one value, on a usual site */
} StandingIndex;

/* Best first. The last stands for reading all rows. */
static const StandingIndex indexes[] = {{"stored_standing_key", {ASSOCIATION_KEY}, 1},
										{"stored_standing_user_name", {USER_NAME}, 1},
										{"stored_standing_account", {CLUSTER, ACCOUNT}, 10},
										{NULL}};

/* With nothing stored, all rows are computed. */
#define ASSUMED_LIVE_ROWS 1000
#define ASSUMED_ARRAY_LENGTH 10

/* Expecting one row, the planner would run the other side of a join again for each. */
#define FEWEST_ROWS 10

typedef struct StandingScan
{
	Relation table;
	Relation index; /* NULL to read all rows */
	const AttrNumber *columns;
	List *operands; /* an ExprState for each of those */
	Sight sight;

	bool begun;
	SysScanDesc stored;	   /* NULL when all have been read */
	MemoryContext context; /* of its keys */

	bool gaps_checked;
	Tuplestorestate *live; /* NULL if there are no gaps */
	TupleTableSlot *live_slot;
} StandingScan;

static bool
is_search_for(AttrNumber column, Node *side, Node *other)
{
	return IsA(side, Var) && ((Var *) side)->varattno == column && is_fixed_in_scan(other);
}

static bool
is_array(const Node *operand)
{
	return type_is_array(getBaseType(exprType(operand)));
}

/* The text that a clause requires a column to equal, or the array that it must be in; else NULL. */
static Node *
operand_for(const RestrictInfo *restriction, AttrNumber column)
{
	OpExpr *test = (OpExpr *) restriction->clause;
	ScalarArrayOpExpr *in = (ScalarArrayOpExpr *) restriction->clause;

	if (IsA(in, ScalarArrayOpExpr) && in->useOr && in->opno == TextEqualOperator &&
		in->inputcollid == DEFAULT_COLLATION_OID &&
		is_search_for(column, linitial(in->args), lsecond(in->args)))
		return lsecond(in->args);
	if (IsA(test, OpExpr) && test->opno == TextEqualOperator &&
		test->inputcollid == DEFAULT_COLLATION_OID)
		for (int side = 0; side < 2; side++)
			if (is_search_for(column, list_nth(test->args, side), list_nth(test->args, 1 - side)))
				return list_nth(test->args, 1 - side);
	return NULL;
}

static const StandingIndex *
choose_index(const RelOptInfo *rel, List **operands)
{
	for (const StandingIndex *index = indexes;; index++)
	{
		int count = 0;

		*operands = NIL;
		for (; count < MOST_KEYS && index->columns[count]; count++)
			for (int i = 0; i < list_length(rel->baserestrictinfo); i++)
			{
				Node *operand =
					operand_for(list_nth(rel->baserestrictinfo, i), index->columns[count]);

				if (operand && list_length(*operands) == count)
					*operands = lappend(*operands, operand);
			}
		if (list_length(*operands) == count)
			return index;
	}
}

/*
 * By the statistics of the materialized view, which has the same columns. Those tell of all rows,
 * so a role that sees only some must do without. For that reason the foreign table has no
 * statistics, and as the planner looks them up by the range table entry, that is pointed at the
 * view for this one call.
 */
static Selectivity
part_that_passes(PlannerInfo *root, const RelOptInfo *rel, List *filters)
{
	RangeTblEntry *entry = root->simple_rte_array[rel->relid];
	Oid foreign_table = entry->relid;
	Selectivity part;

	if (filters != NIL && access_viewer() == NULL)
		entry->relid = extension_relation("stored_standing");
	part = clauselist_selectivity(root, filters, 0, JOIN_INNER, NULL);
	entry->relid = foreign_table;
	return part;
}

static void
estimate_size(PlannerInfo *root, RelOptInfo *rel, Oid foreign_table)
{
	List *operands;
	const StandingIndex *index = choose_index(rel, &operands);
	List *filters = NIL;
	Relation table;
	BlockNumber pages;
	double visible;
	ListCell *cell;

	if (index->name)
	{
		rel->rows = rel->tuples =
			index->rows * (is_array(llast(operands)) ? ASSUMED_ARRAY_LENGTH : 1);
		return;
	}

	table = table_open(extension_relation("stored_standing"), AccessShareLock);
	estimate_rel_size(table, NULL, &pages, &rel->tuples, &visible);
	table_close(table, NoLock);
	if (rel->tuples == 0)
		rel->tuples = ASSUMED_LIVE_ROWS;

	/* There are few clusters, where the planner would assume two hundred. */
	foreach(cell, rel->baserestrictinfo)
		if (operand_for(lfirst(cell), CLUSTER) == NULL)
			filters = lappend(filters, lfirst(cell));
	rel->rows = clamp_row_est(Max(rel->tuples * part_that_passes(root, rel, filters), FEWEST_ROWS));
}

static void
add_scan_path(PlannerInfo *root, RelOptInfo *rel, Oid foreign_table)
{
	foreign_add_path(root, rel, random_page_cost);
}

/* All clauses are checked again, as the live rows have met none. */
static ForeignScan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, Oid foreign_table, ForeignPath *path, List *targets,
		  List *clauses, Plan *outer)
{
	List *operands;
	const StandingIndex *index = choose_index(rel, &operands);

	return make_foreignscan(targets, extract_actual_clauses(clauses, false), rel->relid,
							copyObject(operands), list_make1_int((int) (index - indexes)), NIL, NIL,
							outer);
}

static void
begin_scan(ForeignScanState *node, int flags)
{
	const ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;
	const StandingIndex *index = &indexes[linitial_int(plan->fdw_private)];
	StandingScan *scan = palloc0(sizeof(StandingScan));

	scan->columns = index->columns;
	scan->operands = ExecInitExprList(plan->fdw_exprs, &node->ss.ps);
	scan->sight.context = CurrentMemoryContext;
	scan->table = table_open(extension_relation("stored_standing"), AccessShareLock);
	scan->index = index->name ? index_open(extension_relation(index->name), AccessShareLock) : NULL;
	scan->context = CreateExprContext(node->ss.ps.state)->ecxt_per_tuple_memory;
	node->fdw_state = scan;
	if (RelationGetNumberOfAttributes(scan->table) !=
		RelationGetNumberOfAttributes(node->ss.ss_currentRelation))
		report_other_layout();
}

static void
begin_stored(ForeignScanState *node)
{
	StandingScan *scan = node->fdw_state;
	MemoryContext old = MemoryContextSwitchTo(scan->context);
	Snapshot snapshot = node->ss.ps.state->es_snapshot;
	ScanKeyData keys[MOST_KEYS];
	ListCell *cell;

	MemoryContextReset(scan->context);
	foreach(cell, scan->operands)
	{
		int i = foreach_current_index(cell);
		ExprState *operand = lfirst(cell);
		bool is_null;
		Datum value = ExecEvalExpr(operand, node->ss.ps.ps_ExprContext, &is_null);
		int flags =
			(is_null ? SK_ISNULL : 0) | (is_array((Node *) operand->expr) ? SK_SEARCHARRAY : 0);

		ScanKeyEntryInitialize(&keys[i], flags, scan->columns[i], BTEqualStrategyNumber, InvalidOid,
							   DEFAULT_COLLATION_OID, F_TEXTEQ,
							   is_null ? 0 : PointerGetDatum(PG_DETOAST_DATUM_COPY(value)));
	}
	scan->stored = scan->index
					   ? systable_beginscan_ordered(scan->table, scan->index, snapshot,
													list_length(scan->operands), keys)
					   : systable_beginscan(scan->table, InvalidOid, false, snapshot, 0, NULL);
	scan->begun = true;
	MemoryContextSwitchTo(old);
}

static void
end_stored(StandingScan *scan)
{
	if (scan->stored && scan->index)
		systable_endscan_ordered(scan->stored);
	else if (scan->stored)
		systable_endscan(scan->stored);
	scan->stored = NULL;
}

static bool
next_stored(StandingScan *scan, TupleTableSlot *slot)
{
	HeapTuple tuple = scan->index ? systable_getnext_ordered(scan->stored, ForwardScanDirection)
								  : systable_getnext(scan->stored);

	if (tuple)
		ExecStoreHeapTuple(tuple, slot, false);
	return tuple != NULL;
}

static void
store_live_row(const Datum *values, const bool *nulls, void *arg)
{
	StandingScan *scan = arg;

	tuplestore_putvalues(scan->live, RelationGetDescr(scan->table), unconstify(Datum *, values),
						 unconstify(bool *, nulls));
}

static void
fill_gaps(ForeignScanState *node)
{
	StandingScan *scan = node->fdw_state;
	EState *state = node->ss.ps.state;
	MemoryContext old = MemoryContextSwitchTo(state->es_query_cxt);

	scan->gaps_checked = true;
	if (standing_has_gaps())
	{
		scan->live = tuplestore_begin_heap(false, false, work_mem);
		scan->live_slot =
			ExecInitExtraTupleSlot(state, RelationGetDescr(scan->table), &TTSOpsMinimalTuple);
		statement_read_as(GetUserId(), "SELECT * FROM " UNSTORED_STANDING, store_live_row, scan);
	}
	MemoryContextSwitchTo(old);
}

/* Reads the next row, stored or live, without checking who may see it. */
static bool
read_row(ForeignScanState *node, TupleTableSlot *slot)
{
	StandingScan *scan = node->fdw_state;

	if (scan->stored && next_stored(scan, slot))
		return true;
	end_stored(scan);
	if (!scan->gaps_checked)
		fill_gaps(node);
	if (scan->live == NULL || !tuplestore_gettupleslot(scan->live, true, false, scan->live_slot))
		return false;
	ExecCopySlot(slot, scan->live_slot);
	ExecClearTuple(scan->live_slot);
	return true;
}

static NullableDatum
column_of(TupleTableSlot *slot, int column)
{
	NullableDatum datum;

	datum.value = slot_getattr(slot, column, &datum.isnull);
	return datum;
}

static TupleTableSlot *
next_row(ForeignScanState *node)
{
	StandingScan *scan = node->fdw_state;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (!scan->begun)
		begin_stored(node);
	for (;;)
	{
		/* The current context is reset for each row, and a scan allocates for longer. */
		MemoryContext old = MemoryContextSwitchTo(scan->context);
		bool found = read_row(node, slot);

		MemoryContextSwitchTo(old);
		if (!found)
			return ExecClearTuple(slot);
		if (sight_is_full(&scan->sight) || sight_includes(&scan->sight, column_of(slot, USER_NAME),
														  column_of(slot, ASSOCIATION_KEY)))
			return slot;
		CHECK_FOR_INTERRUPTS();
	}
}

static void
restart_scan(ForeignScanState *node)
{
	StandingScan *scan = node->fdw_state;

	end_stored(scan);
	scan->begun = false;
	if (scan->live)
		tuplestore_rescan(scan->live);
}

static void
end_scan(ForeignScanState *node)
{
	StandingScan *scan = node->fdw_state;

	end_stored(scan);
	if (scan->live)
		tuplestore_end(scan->live);
	if (scan->index)
		index_close(scan->index, NoLock);
	table_close(scan->table, NoLock);
}

PG_FUNCTION_INFO_V1(fairshare_standing_handler);
Datum
fairshare_standing_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	routine->GetForeignRelSize = estimate_size;
	routine->GetForeignPaths = add_scan_path;
	routine->GetForeignPlan = plan_scan;
	routine->BeginForeignScan = begin_scan;
	routine->IterateForeignScan = next_row;
	routine->ReScanForeignScan = restart_scan;
	routine->EndForeignScan = end_scan;
	PG_RETURN_POINTER(routine);
}
