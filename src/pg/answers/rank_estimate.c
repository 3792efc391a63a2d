/*
 * rank_estimate.c
 *	  Tells the planner how many rows fairshare_rank() returns: one for each association.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_class.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "pg/server/statement.h"

#define ASSOCIATIONS_ARGUMENT 4

/* For a table that has not been analyzed. */
#define ASSOCIATIONS_PER_PAGE 50

static Oid
table_argument(const SupportRequestRows *request, int n)
{
	Node *argument =
		estimate_expression_value(request->root, list_nth(((FuncExpr *) request->node)->args, n));

	return IsA(argument, Const) && !((Const *) argument)->constisnull
			   ? DatumGetObjectId(((Const *) argument)->constvalue)
			   : InvalidOid;
}

static double
estimate_rows(Oid table)
{
	Relation relation = try_relation_open(table, AccessShareLock);
	double rows = 0;

	if (relation == NULL)
		return 0;
	if (relation->rd_rel->relkind == RELKIND_RELATION ||
		relation->rd_rel->relkind == RELKIND_MATVIEW)
	{
		bool analyzed = relation->rd_rel->reltuples > 0 && relation->rd_rel->relpages > 0;

		rows = (double) RelationGetNumberOfBlocks(relation) *
			   (analyzed ? (double) relation->rd_rel->reltuples / relation->rd_rel->relpages
						 : ASSOCIATIONS_PER_PAGE);
	}
	relation_close(relation, AccessShareLock);
	return rows;
}

PG_FUNCTION_INFO_V1(fairshare_rank_support);
Datum
fairshare_rank_support(PG_FUNCTION_ARGS)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);
	Oid table;

	if (!IsA(request, SupportRequestRows) || request->root == NULL || !IsA(request->node, FuncExpr))
		PG_RETURN_POINTER(NULL);
	table = table_argument(request, ASSOCIATIONS_ARGUMENT);
	request->rows = estimate_rows(OidIsValid(table) ? table : extension_relation("association"));
	PG_RETURN_POINTER(request->rows > 0 ? request : NULL);
}
