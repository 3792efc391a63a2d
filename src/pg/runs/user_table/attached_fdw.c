/*
 * attached_fdw.c
 *	  The foreign table fairshare.attached_run: the runs of all attached job tables.
 *
 * A view cannot name a table that is attached later, and a function never learns of the filters on
 * its result. A foreign table does, and hands them on to the attached table and its indexes.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "executor/executor.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "parser/parse_relation.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/runs/source.h"
#include "pg/server/access.h"
#include "pg/server/foreign.h"

#define CLUSTER_COLUMN 1
#define TIME_LIMIT_COLUMN 13
#define RUN_KEY_COLUMN 20

/* Whether a table is attached at all is not known until the plan runs. */
#define ASSUMED_ROWS 1000

typedef struct AttachedScan
{
	List *operands;		   /* of ExprState */
	Tuplestorestate *rows; /* NULL until the first is asked for */
	TupleTableSlot *slot;
} AttachedScan;

/* The column that "node" is, if it holds text or a time; else 0. */
static int
filtered_column(Node *node)
{
	Var *var = (Var *) node;

	if (!IsA(node, Var) || (var->vartype != TEXTOID && var->vartype != TIMESTAMPTZOID))
		return 0;
	return Max(var->varattno, 0);
}

/*
 * The filter will run with another role's rights, so it may use only the server's own operators,
 * and its operand travels as a value.
 */
static bool
is_plain_comparison(Oid opno, Oid collation, Node *column, Node *operand)
{
	return filtered_column(column) && OidIsValid(opno) && opno < FirstGenbkiObjectId &&
		   get_func_leakproof(get_opcode(opno)) &&
		   (!OidIsValid(collation) || collation == DEFAULT_COLLATION_OID) &&
		   exprType(operand) < FirstGenbkiObjectId && is_fixed_in_scan(operand);
}

/* Returns the column that a clause tests, or 0 if it cannot be handed on. */
static int
split_clause(Node *clause, char **test, Node **operand)
{
	if (IsA(clause, NullTest))
	{
		NullTest *null_test = (NullTest *) clause;

		*test = null_test->nulltesttype == IS_NULL ? "IS NULL" : "IS NOT NULL";
		return filtered_column((Node *) null_test->arg);
	}
	if (IsA(clause, ScalarArrayOpExpr))
	{
		ScalarArrayOpExpr *in = (ScalarArrayOpExpr *) clause;

		*operand = lsecond(in->args);
		*test = psprintf("%s %s", get_opname(in->opno), in->useOr ? "ANY" : "ALL");
		if (is_plain_comparison(in->opno, in->inputcollid, linitial(in->args), *operand))
			return filtered_column(linitial(in->args));
	}
	else if (IsA(clause, OpExpr) && list_length(((OpExpr *) clause)->args) == 2)
	{
		OpExpr *comparison = (OpExpr *) clause;
		int side = filtered_column(linitial(comparison->args)) ? 0 : 1;
		Oid opno = side == 0 ? comparison->opno : get_commutator(comparison->opno);
		Node *column = list_nth(comparison->args, side);

		*operand = list_nth(comparison->args, 1 - side);
		*test = get_opname(opno);
		if (is_plain_comparison(opno, comparison->inputcollid, column, *operand))
			return filtered_column(column);
	}
	return 0;
}

static void
estimate_size(PlannerInfo *root, RelOptInfo *rel, Oid table)
{
	rel->rows = clamp_row_est(
		ASSUMED_ROWS * clauselist_selectivity(root, rel->baserestrictinfo, 0, JOIN_INNER, NULL));
}

static void
add_scan_path(PlannerInfo *root, RelOptInfo *rel, Oid table)
{
	foreign_add_path(root, rel, ASSUMED_ROWS);
}

/* The columns that the query shows or tests. */
static List *
needed_columns(RelOptInfo *rel, List *clauses)
{
	Bitmapset *used = NULL;
	List *columns = NIL;

	pull_varattnos((Node *) list_concat_copy(rel->reltarget->exprs, clauses), rel->relid, &used);
	for (int i = CLUSTER_COLUMN + 1; i <= rel->max_attr; i++)
		if (bms_is_member(i - FirstLowInvalidHeapAttributeNumber, used) ||
			bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used))
			columns = lappend_int(columns, i);
	return columns;
}

/*
 * The plan keeps the needed columns, and (column, test, has an operand) for each filter. All
 * filters are checked again here.
 */
static ForeignScan *
plan_scan(PlannerInfo *root, RelOptInfo *rel, Oid table, ForeignPath *path, List *targets,
		  List *clauses, Plan *outer)
{
	List *filters = NIL;
	List *operands = NIL;
	ListCell *cell;

	clauses = extract_actual_clauses(clauses, false);
	foreach(cell, clauses)
	{
		char *test = NULL;
		Node *operand = NULL;
		int column = split_clause(lfirst(cell), &test, &operand);

		if (column == 0 || column == RUN_KEY_COLUMN)
			continue;
		filters = lappend(filters, list_make3(makeInteger(column), makeString(test),
											  makeInteger(operand != NULL)));
		if (operand)
			operands = lappend(operands, copyObject(operand));
	}
	return make_foreignscan(targets, clauses, rel->relid, operands,
							list_make2(needed_columns(rel, clauses), filters), NIL, NIL, outer);
}

static void
begin_scan(ForeignScanState *node, int flags)
{
	AttachedScan *scan = palloc0(sizeof(AttachedScan));

	scan->operands = ExecInitExprList(((ForeignScan *) node->ss.ps.plan)->fdw_exprs, &node->ss.ps);
	scan->slot = ExecInitExtraTupleSlot(
		node->ss.ps.state, RelationGetDescr(node->ss.ss_currentRelation), &TTSOpsMinimalTuple);
	node->fdw_state = scan;
}

static const char *
column_name(Relation table, int column)
{
	return quote_identifier(NameStr(*attnumAttName(table, column)));
}

static void
append_operand(StringInfo sql, ExprState *operand, ExprContext *context)
{
	Oid type = exprType((Node *) operand->expr);
	bool is_null;
	Datum value = ExecEvalExpr(operand, context, &is_null);
	int guc_level = NewGUCNestLevel();
	Oid output;
	bool is_varlena;

	/* Other styles print a zone's abbreviation, which may be read back as another zone. */
	set_config_option("datestyle", "ISO", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	getTypeOutputInfo(type, &output, &is_varlena);
	appendStringInfo(sql, " (%s::%s)",
					 is_null ? "NULL" : quote_literal_cstr(OidOutputFunctionCall(output, value)),
					 format_type_be_qualified(type));
	AtEOXact_GUC(false, guc_level);
}

static void
append_filters(ForeignScanState *node, StringInfo on_clusters, StringInfo on_runs)
{
	AttachedScan *scan = node->fdw_state;
	int next_operand = 0;
	ListCell *cell;

	foreach(cell, lsecond(((ForeignScan *) node->ss.ps.plan)->fdw_private))
	{
		List *filter = lfirst(cell);
		int column = intVal(linitial(filter));
		StringInfo sql = column == CLUSTER_COLUMN ? on_clusters : on_runs;

		appendStringInfo(sql, " AND %s %s", column_name(node->ss.ss_currentRelation, column),
						 strVal(lsecond(filter)));
		if (intVal(lthird(filter)))
			append_operand(sql, list_nth(scan->operands, next_operand++),
						   node->ss.ps.ps_ExprContext);
	}
}

static void
store_run(const Datum *values, const bool *nulls, void *arg)
{
	AttachedScan *scan = arg;
	bool shown_nulls[RUN_KEY_COLUMN];

	memcpy(shown_nulls, nulls, sizeof(shown_nulls));
	shown_nulls[TIME_LIMIT_COLUMN - 1] =
		run_time_limit(values[TIME_LIMIT_COLUMN - 1], nulls[TIME_LIMIT_COLUMN - 1]) == SECONDS_MAX;
	tuplestore_putvalues(scan->rows, scan->slot->tts_tupleDescriptor, unconstify(Datum *, values),
						 shown_nulls);
}

/*
 * The runs with their keys. Where job id and submit time repeat, as for the tasks of an array in
 * some exports, the second run gets "/2" and so on. A filter must not change that number, so it
 * only chooses the job ids whose runs are numbered.
 */
static char *
runs_with_keys(const Site *site, const char *runs, const char *condition)
{
	return psprintf(
		"SELECT *, %1$s || '/' || job_id || '/' || submitted || coalesce('/' || nullif(row_number() OVER ("
		"PARTITION BY job_id COLLATE \"C\", submitted ORDER BY start_time, end_time, account, user_name,"
		" partition, qos, alloc_tres, billing), 1), '') AS run_key"
		" FROM (SELECT *, coalesce(date_part('epoch', coalesce(submit_time, start_time)), 0) AS submitted"
		" FROM (%2$s) run%3$s) run",
		quote_literal_cstr(site->cluster), runs,
		strcmp(condition, "true") == 0
			? ""
			: psprintf(" WHERE job_id IN (SELECT job_id FROM (%1$s) chosen WHERE %2$s)"
					   " UNION ALL SELECT *, 0 FROM (%1$s) unnamed WHERE job_id IS NULL AND %2$s",
					   runs, condition));
}

static void
read_cluster(ForeignScanState *node, const char *cluster, const char *filters)
{
	const Site *site = site_open(&(SiteRequest){.cluster = cluster, .only_policy = true});
	const List *needed = linitial(((ForeignScan *) node->ss.ps.plan)->fdw_private);
	Relation table = node->ss.ss_currentRelation;
	const char *condition = psprintf("%s%s", viewer_condition(site->viewer, cluster), filters);
	const char *runs = source_select(site, USUAL_COLUMNS | RUN_BIT(RUN_STATE));
	StringInfo sql = makeStringInfo();

	if (list_member_int(needed, RUN_KEY_COLUMN))
		runs = source_has(site, RUN_JOB_ID)
				   ? runs_with_keys(site, runs, condition)
				   : psprintf("SELECT *, NULL AS run_key FROM (%s) run", runs);
	appendStringInfo(sql, "SELECT %s::text", quote_literal_cstr(cluster));
	for (int i = CLUSTER_COLUMN + 1; i <= RUN_KEY_COLUMN; i++)
		appendStringInfo(sql, ", %s::%s",
						 list_member_int(needed, i) ? column_name(table, i) : "NULL",
						 format_type_be_qualified(attnumTypeId(table, i)));
	appendStringInfo(sql, " FROM (%s) run WHERE %s", runs, condition);
	source_query(site, sql->data, store_run, node->fdw_state);
}

static void
read_runs(ForeignScanState *node)
{
	StringInfo on_clusters = makeStringInfo();
	StringInfo on_runs = makeStringInfo();
	List *clusters = NIL;
	ListCell *cell;

	appendStringInfoString(
		on_clusters, "SELECT cluster FROM (SELECT name AS cluster, jobs FROM fairshare.cluster) c"
					 " WHERE jobs IS NOT NULL");
	(void) access_viewer();
	append_filters(node, on_clusters, on_runs);

	statement_read_as(extension_owner(), on_clusters->data, collect_strings, &clusters);
	foreach(cell, clusters)
		read_cluster(node, lfirst(cell), on_runs->data);
}

/* Runs in memory that is reset for each row. */
static TupleTableSlot *
next_run(ForeignScanState *node)
{
	AttachedScan *scan = node->fdw_state;

	if (scan->rows == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(node->ss.ps.state->es_query_cxt);

		scan->rows = tuplestore_begin_heap(false, false, work_mem);
		MemoryContextSwitchTo(old);
		read_runs(node);
	}
	if (!tuplestore_gettupleslot(scan->rows, true, false, scan->slot))
		return ExecClearTuple(node->ss.ss_ScanTupleSlot);
	return ExecCopySlot(node->ss.ss_ScanTupleSlot, scan->slot);
}

static void
end_scan(ForeignScanState *node)
{
	AttachedScan *scan = node->fdw_state;

	ExecClearTuple(scan->slot);
	if (scan->rows)
		tuplestore_end(scan->rows);
	scan->rows = NULL;
}

static void
restart_scan(ForeignScanState *node)
{
	AttachedScan *scan = node->fdw_state;

	if (scan->rows && node->ss.ps.chgParam == NULL)
		tuplestore_rescan(scan->rows);
	else
		end_scan(node);
}

PG_FUNCTION_INFO_V1(fairshare_attached_handler);
Datum
fairshare_attached_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	routine->GetForeignRelSize = estimate_size;
	routine->GetForeignPaths = add_scan_path;
	routine->GetForeignPlan = plan_scan;
	routine->BeginForeignScan = begin_scan;
	routine->IterateForeignScan = next_run;
	routine->ReScanForeignScan = restart_scan;
	routine->EndForeignScan = end_scan;
	PG_RETURN_POINTER(routine);
}
