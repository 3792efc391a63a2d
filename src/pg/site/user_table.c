/*
 * user_table.c
 *	  Users' own tables and views, seen through the columns that we expect.
 *
 * Conversions are written with built-in immutable functions where possible, and left out where the
 * type is already right, so that postgres_fdw can ship them and indexes still apply.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/varlena.h"

#include "pg/server/statement.h"
#include "pg/site/user_table.h"

typedef enum ColumnKind
{
	COLUMN_TEXT,
	COLUMN_FLOAT,
	COLUMN_INTEGER,
	COLUMN_BOOLEAN,
	COLUMN_TIME,
	COLUMN_MINUTES,
	COLUMN_SECONDS
} ColumnKind;

static const char *const type_names[] = {"text",		"float8",	"int8",	   "boolean",
										 "timestamptz", "interval", "interval"};

typedef struct Column
{
	const char *name;
	ColumnKind kind;
	bool required;
} Column;

/* In the order of RunColumn. */
static const Column job_columns[] = {
	{"account", COLUMN_TEXT, true},	 {"user_name", COLUMN_TEXT, true},
	{"partition", COLUMN_TEXT},		 {"qos", COLUMN_TEXT},
	{"alloc_tres", COLUMN_TEXT},	 {"billing", COLUMN_FLOAT},
	{"usage_factor", COLUMN_FLOAT},	 {"start_time", COLUMN_TIME, true},
	{"end_time", COLUMN_TIME, true}, {"time_limit", COLUMN_MINUTES},
	{"job_id", COLUMN_TEXT},		 {"last_seen", COLUMN_TIME},
	{"suspended", COLUMN_SECONDS},	 {"lost", COLUMN_BOOLEAN},
	{"submit_time", COLUMN_TIME},	 {"total_cpu", COLUMN_SECONDS},
	{"max_rss", COLUMN_INTEGER}};

static const Column association_columns[] = {{"account", COLUMN_TEXT, true},
											 {"user_name", COLUMN_TEXT, true},
											 {"partition", COLUMN_TEXT},
											 {"parent_account", COLUMN_TEXT, true},
											 {"shares", COLUMN_TEXT, true},
											 {"valid_from", COLUMN_TIME},
											 {"valid_until", COLUMN_TIME},
											 {"priority", COLUMN_INTEGER},
											 {"qos", COLUMN_TEXT},
											 {"grp_tres_mins", COLUMN_TEXT},
											 {"grp_tres_run_mins", COLUMN_TEXT},
											 {"grp_tres", COLUMN_TEXT},
											 {"grp_jobs", COLUMN_TEXT},
											 {"max_jobs", COLUMN_TEXT}};
#define ASSOCIATION_COLUMNS_OF_TREE 7

static char *
table_name(Oid table)
{
	char *name = get_rel_name(table);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", table));
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)), name);
}

OwnTable
own_table_attached(const char *name, const char *cluster)
{
	OwnTable own = {InvalidOid, InvalidOid};
	HeapTuple tuple;
	List *parts;

	if (name == NULL)
		return own;
	if (SplitIdentifierString(pstrdup(name), '.', &parts) && list_length(parts) == 2)
		own.table = get_relname_relid(lsecond(parts), get_namespace_oid(linitial(parts), true));
	tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(own.table));
	if (!HeapTupleIsValid(tuple))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("table %s, which is attached to cluster \"%s\", does not exist", name, cluster),
			errhint("Attach another, or none, with fairshare_attach()."));
	own.role = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);

	/* Otherwise naming a table in fairshare.cluster would be a way to read it. */
	if (pg_class_aclcheck(own.table, extension_owner(), ACL_SELECT) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table %s, which is attached to cluster \"%s\"", name,
					   cluster),
				errhint("Grant SELECT on it to %s.",
						quote_identifier(GetUserNameFromId(extension_owner(), false))));
	return own;
}

/* A table made from a CSV file often has capitals in its column names. */
static AttrNumber
find_column(Oid table, const char *name)
{
	AttrNumber number = get_attnum(table, name);
	char *other;

	for (AttrNumber i = 1; number == InvalidAttrNumber && (other = get_attname(table, i, true));
		 i++)
		if (pg_strcasecmp(other, name) == 0)
			number = i;
	return number;
}

bool
own_table_has(Oid table, const char *column)
{
	return find_column(table, column) != InvalidAttrNumber;
}

static char *
local_time(const Site *site, const char *expression)
{
	return psprintf(
		"timezone(%s, %s::timestamp)",
		quote_literal_cstr(pg_get_timezone_name(site->zone ? site->zone : session_timezone)),
		expression);
}

static char *
unix_time(const char *expression)
{
	return psprintf("CASE WHEN %1$s::float8 <> 0 THEN to_timestamp(%1$s::float8) END", expression);
}

static const char *
time_expression(const Site *site, const char *name, Oid type)
{
	if (type == TIMESTAMPTZOID)
		return name;
	if (type == TIMESTAMPOID || type == DATEOID)
		return local_time(site, name);
	if (TypeCategory(type) == TYPCATEGORY_NUMERIC)
		return unix_time(name);
	if (TypeCategory(type) != TYPCATEGORY_STRING)
		return NULL;
	return psprintf(
		"fairshare.time_from_text(%s::text, %s)", name,
		quote_literal_cstr(pg_get_timezone_name(site->zone ? site->zone : session_timezone)));
}

static const char *
interval_expression(const char *name, Oid type, ColumnKind kind)
{
	if (type == INTERVALOID || type == TIMEOID)
		return psprintf("%s::interval", name);
	if (TypeCategory(type) == TYPCATEGORY_NUMERIC)
		return psprintf("make_interval(secs => %s::float8 * %d)", name,
						kind == COLUMN_MINUTES ? SECS_PER_MINUTE : 1);
	if (TypeCategory(type) != TYPCATEGORY_STRING)
		return NULL;
	return psprintf("fairshare.interval_from_text(%s::text, %s)", name,
					kind == COLUMN_MINUTES ? "false" : "true");
}

static const char *
column_expression(const Site *site, Oid table, const Column *column)
{
	AttrNumber number = find_column(table, column->name);
	const char *expression;
	const char *name;
	Oid type;

	if (number == InvalidAttrNumber && column->required)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s has no column \"%s\"", table_name(table), column->name),
			errdetail(
				"Jobs need account, user_name, start_time, end_time, and billing or alloc_tres. "
				"Associations need account, user_name, parent_account and shares."),
			errhint("A view can give your columns these names."));
	if (number == InvalidAttrNumber)
		return psprintf("NULL::%s", type_names[column->kind]);

	name = quote_identifier(get_attname(table, number, false));
	type = getBaseType(get_atttype(table, number));
	if (column->kind == COLUMN_TIME)
		expression = time_expression(site, name, type);
	else if (column->kind == COLUMN_MINUTES || column->kind == COLUMN_SECONDS)
		expression = interval_expression(name, type, column->kind);
	else if (column->kind != COLUMN_TEXT && TypeCategory(type) == TYPCATEGORY_STRING)
		expression = psprintf("nullif(%s::text, '')::%s", name, type_names[column->kind]);
	else
		expression = psprintf("%s::%s", name, type_names[column->kind]);
	if (expression == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("column %s of %s has type %s, which cannot be read as %s", name,
					   table_name(table), format_type_be(type), type_names[column->kind]));
	return expression;
}

static const Column cluster_column = {"cluster", COLUMN_TEXT};

static char *
select_sql(const Site *site, Oid table, const Column *columns, int count)
{
	StringInfoData sql;

	initStringInfo(&sql);
	for (int i = 0; i < count; i++)
		appendStringInfo(&sql, "%s %s AS %s", i ? "," : "SELECT",
						 column_expression(site, table, &columns[i]), columns[i].name);
	appendStringInfo(&sql, " FROM %s", table_name(table));
	if (own_table_has(table, cluster_column.name))
		appendStringInfo(&sql, " WHERE %s = %s", column_expression(site, table, &cluster_column),
						 quote_literal_cstr(site->cluster));
	return sql.data;
}

char *
own_jobs_sql(const Site *site, Oid table)
{
	char *sql = select_sql(site, table, job_columns, lengthof(job_columns));

	if (!own_table_has(table, "billing") && !own_table_has(table, "alloc_tres"))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("%s has neither a column \"billing\" nor \"alloc_tres\"", table_name(table)),
				errhint("A view can name a count of CPUs \"billing\"."));
	return sql;
}

char *
own_associations_sql(const Site *site, bool with_policy)
{
	return select_sql(site, site->associations.table, association_columns,
					  with_policy ? lengthof(association_columns) : ASSOCIATION_COLUMNS_OF_TREE);
}

static void
append_cluster(const Datum *values, const bool *nulls, void *arg)
{
	if (nulls[0])
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("column \"cluster\" is NULL in some rows"));
	*(List **) arg = lappend(*(List **) arg, TextDatumGetCString(values[0]));
}

List *
own_table_clusters(Oid table)
{
	List *names = NIL;

	statement_read_as(GetUserId(),
					  psprintf("SELECT DISTINCT %s COLLATE \"C\" FROM %s ORDER BY 1",
							   column_expression(NULL, table, &cluster_column), table_name(table)),
					  append_cluster, &names);
	return names;
}
