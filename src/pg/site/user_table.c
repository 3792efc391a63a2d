/*
 * user_table.c
 *	  Users' tables and views, seen through the columns that we expect.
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

#include "core/limit_kinds.h"
#include "pg/server/statement.h"
#include "pg/site/user_table.h"

static const char *const type_names[] = {"text",		"float8",	"int8",	   "boolean",
										 "timestamptz", "interval", "interval"};

#define KIND_NUMBER COLUMN_TEXT
#define KIND_DURATION COLUMN_MINUTES
#define KIND_LIST COLUMN_TEXT
#define LIMIT_COLUMN(column, name, others, scope, quantity, ...)                                   \
	{#column, FORM_OF_##quantity(KIND)},

static const ExpectedColumn association_columns[] = {
	{"account", COLUMN_TEXT, true}, {"user_name", COLUMN_TEXT, true},
	{"partition", COLUMN_TEXT},		{"parent_account", COLUMN_TEXT, true},
	{"shares", COLUMN_TEXT, true},	{"valid_from", COLUMN_TIME},
	{"valid_until", COLUMN_TIME},	{"priority", COLUMN_INTEGER},
	{"qos", COLUMN_TEXT},			ASSOCIATION_LIMITS(LIMIT_COLUMN)};
#define ASSOCIATION_COLUMNS_OF_TREE 7

char *
user_table_name(Oid table)
{
	char *name = get_rel_name(table);

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", table));
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)), name);
}

UserTable
user_table_attached(const char *name, const char *cluster, bool hides_errors)
{
	UserTable attached = {.is_attached = true, .hides_errors = hides_errors};
	HeapTuple tuple;
	List *parts;

	if (name == NULL)
		return attached;
	if (SplitIdentifierString(pstrdup(name), '.', &parts) && list_length(parts) == 2)
		attached.table =
			get_relname_relid(lsecond(parts), get_namespace_oid(linitial(parts), true));
	tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(attached.table));
	if (!HeapTupleIsValid(tuple))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("table %s, which is attached to cluster \"%s\", does not exist", name, cluster),
			errdetail(
				"A table is attached by its name, so renaming it or its schema breaks the link."),
			errhint(
				"Attach it under its new name, or attach another or none, with fairshare_attach()."));
	attached.role = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);

	/* Otherwise naming a table in fairshare.cluster would be a way to read it. */
	if (pg_class_aclcheck(attached.table, extension_owner(), ACL_SELECT) != ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for table %s, which is attached to cluster \"%s\"", name,
					   cluster),
				errhint("Grant SELECT on it to %s.",
						quote_identifier(GetUserNameFromId(extension_owner(), false))));
	return attached;
}

/* Whether the error is about the server's state or a limit, and so quotes no row. */
static bool
is_server_trouble(int code)
{
	int category = ERRCODE_TO_CATEGORY(code);

	return category == ERRCODE_TRANSACTION_ROLLBACK || category == ERRCODE_INSUFFICIENT_RESOURCES ||
		   category == ERRCODE_PROGRAM_LIMIT_EXCEEDED || category == ERRCODE_OPERATOR_INTERVENTION;
}

static void
reword_error(ErrorData *error, const UserTable *table, const char *contents, const char *name)
{
	/* Our query would be the context, and it can fill many screens. */
	error->context = psprintf("reading the %s in %s", contents, name);
	if (table->hides_errors && !is_server_trouble(error->sqlerrcode))
	{
		error->message = psprintf("the attached table %s cannot be read", name);
		error->detail = pstrdup("The cause is not shown, since it may lie in another user's row.");
		error->hint = pstrdup("An administrator who asks the same is told the cause.");
		error->internalquery = NULL;
	}
	else if (table->is_attached && error->internalquery &&
			 (error->sqlerrcode == ERRCODE_UNDEFINED_TABLE ||
			  error->sqlerrcode == ERRCODE_UNDEFINED_FUNCTION ||
			  error->sqlerrcode == ERRCODE_UNDEFINED_OBJECT))
		error->hint =
			pstrdup("The functions that an attached view calls run with search_path = pg_catalog. "
					"Qualify the names in them, or use ALTER FUNCTION ... SET search_path.");
}

uint64
user_table_read(const UserTable *table, const char *contents, const char *sql, RowCallback callback,
				void *arg)
{
	MemoryContext context = CurrentMemoryContext;
	const char *name = quote_identifier(get_rel_name(table->table));
	uint64 rows;

	PG_TRY();
	{
		/* With its owner's rights, an attached view must not run what the caller's path finds. */
		rows = table->is_attached ? statement_read_as(table->role, sql, callback, arg)
								  : statement_read_as_caller(sql, callback, arg);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		reword_error(error, table, contents, name);
		ReThrowError(error);
	}
	PG_END_TRY();
	return rows;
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
user_table_has(Oid table, const char *column)
{
	return find_column(table, column) != InvalidAttrNumber;
}

static char *
unix_time(const char *expression)
{
	return psprintf("CASE WHEN %1$s::float8 <> 0 THEN to_timestamp(%1$s::float8) END", expression);
}

static const char *
time_expression(const char *name, Oid type, pg_tz *zone)
{
	const char *zone_name =
		quote_literal_cstr(pg_get_timezone_name(zone ? zone : session_timezone));

	if (type == TIMESTAMPTZOID)
		return name;
	if (type == TIMESTAMPOID || type == DATEOID)
		return psprintf("timezone(%s, %s::timestamp)", zone_name, name);
	if (TypeCategory(type) == TYPCATEGORY_NUMERIC)
		return unix_time(name);
	if (TypeCategory(type) != TYPCATEGORY_STRING)
		return NULL;
	return psprintf("fairshare.time_from_text(%s::text, %s)", name, zone_name);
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

const char *
user_table_column(Oid table, const ExpectedColumn *column, pg_tz *zone)
{
	AttrNumber number = find_column(table, column->name);
	const char *expression;
	const char *name;
	Oid type;

	if (number == InvalidAttrNumber && column->required)
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s has no column \"%s\"", user_table_name(table), column->name),
			errdetail(
				"Jobs need account, user_name, start_time, end_time, and billing or alloc_tres. "
				"Associations need account, user_name, parent_account and shares."),
			errhint("A view can give your columns these names."));
	if (number == InvalidAttrNumber)
		return psprintf("NULL::%s", type_names[column->kind]);

	name = quote_identifier(get_attname(table, number, false));
	type = getBaseType(get_atttype(table, number));
	if (column->kind == COLUMN_TIME)
		expression = time_expression(name, type, zone);
	else if (column->kind == COLUMN_MINUTES || column->kind == COLUMN_SECONDS)
		expression = interval_expression(name, type, column->kind);
	else if (column->kind != COLUMN_TEXT && TypeCategory(type) == TYPCATEGORY_STRING)
		expression = psprintf("nullif(%s::text, '')::%s", name, type_names[column->kind]);
	else
		expression = psprintf("%s::%s", name, type_names[column->kind]);
	if (expression == NULL)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("column %s of %s has type %s, which cannot be read as %s", name,
					   user_table_name(table), format_type_be(type), type_names[column->kind]));
	return expression;
}

static const ExpectedColumn cluster_column = {"cluster", COLUMN_TEXT};

char *
user_table_from(Oid table, const char *cluster)
{
	if (!user_table_has(table, cluster_column.name))
		return psprintf("FROM %s", user_table_name(table));
	return psprintf("FROM %s WHERE %s = %s", user_table_name(table),
					user_table_column(table, &cluster_column, NULL), quote_literal_cstr(cluster));
}

char *
user_table_associations(Oid table, const char *cluster, pg_tz *zone, bool with_policy)
{
	int count = with_policy ? lengthof(association_columns) : ASSOCIATION_COLUMNS_OF_TREE;
	StringInfoData sql;

	initStringInfo(&sql);
	for (int i = 0; i < count; i++)
		appendStringInfo(&sql, "%s %s AS %s", i ? "," : "SELECT",
						 user_table_column(table, &association_columns[i], zone),
						 association_columns[i].name);
	appendStringInfo(&sql, " %s", user_table_from(table, cluster));
	return sql.data;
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
user_table_clusters(Oid table)
{
	List *names = NIL;

	statement_read_as_caller(psprintf("SELECT DISTINCT %s COLLATE \"C\" FROM %s ORDER BY 1",
									  user_table_column(table, &cluster_column, NULL),
									  user_table_name(table)),
							 append_cluster, &names);
	return names;
}
