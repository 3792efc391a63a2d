/*
 * visible_rows.c
 *	  How views keep other users' data out of the plans of a role with "own" access.
 *
 * A filter hides rows, but EXPLAIN still shows how many the planner expects of a name, and EXPLAIN
 * ANALYZE how many were removed. So no view filters a table for such a role. It reads
 *
 *		the table WHERE sees_all()  UNION ALL  a function of this file WHERE NOT sees_all()
 *
 * and for that role sees_all() becomes false before planning. Its plan then holds only the
 * function, which has no statistics and returns only rows that the role may see.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"

#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"

PG_FUNCTION_INFO_V1(fairshare_sees_all);
Datum
fairshare_sees_all(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(access_viewer() == NULL);
}

/* For other roles the call stays, since a kept plan can outlive their access. */
PG_FUNCTION_INFO_V1(fairshare_sees_all_support);
Datum
fairshare_sees_all_support(PG_FUNCTION_ARGS)
{
	SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSimplify) || request->root == NULL)
		PG_RETURN_POINTER(NULL);
	request->root->glob->dependsOnRole = true;
	PG_RETURN_POINTER(access_viewer() == NULL ? NULL : makeBoolConst(false, false));
}

static void
return_row(const Datum *values, const bool *nulls, void *arg)
{
	ResultSet *result = arg;

	for (int i = 0; i < result->column_count; i++)
		result_datum(result, values[i], nulls[i]);
	result_end_row(result);
}

/* The statement's argument is the viewer. It is NULL if the role gained access after planning. */
static Datum
return_rows_of_viewer(FunctionCallInfo fcinfo, Statement *statement)
{
	Datum viewer = text_or_null(access_viewer());

	statement_read(statement, &viewer, return_row, result_begin(fcinfo));
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(fairshare_jobs_of_viewer);
Datum
fairshare_jobs_of_viewer(PG_FUNCTION_ARGS)
{
	static Statement jobs = {
		"SELECT * FROM fairshare.job WHERE $1 IS NULL OR user_name = $1"
		" UNION ALL SELECT j.* FROM fairshare.coordinated_accounts($1) JOIN fairshare.job j"
		" USING (cluster, account) WHERE j.user_name <> $1"
		" AND EXISTS (SELECT FROM fairshare.coordinator WHERE user_name = $1)",
		{TEXTOID},
		.plan_each_time = true};

	return return_rows_of_viewer(fcinfo, &jobs);
}

PG_FUNCTION_INFO_V1(fairshare_daily_associations_of_viewer);
Datum
fairshare_daily_associations_of_viewer(PG_FUNCTION_ARGS)
{
	static Statement associations = {
		"SELECT * FROM fairshare.daily_association WHERE $1 IS NULL OR user_name = $1"
		" OR association_key = ANY (ARRAY(SELECT fairshare.standing_keys_of($1)))",
		{TEXTOID},
		.plan_each_time = true};

	return return_rows_of_viewer(fcinfo, &associations);
}
