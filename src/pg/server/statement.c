/*
 * statement.c
 *	  Running SQL from C: under a known role and search_path, with rows passed on as they come.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/server/schema_version.h"
#include "pg/server/statement.h"

#define SAFE_SEARCH_PATH "pg_catalog, pg_temp"

/* SPI would copy every row into a table; this hands them over where they lie. */
typedef struct RowReceiver
{
	DestReceiver receiver;
	RowCallback callback;
	void *arg;
	MemoryContext context;
	uint64 rows;
} RowReceiver;

static bool
receive_row(TupleTableSlot *slot, DestReceiver *self)
{
	RowReceiver *rows = (RowReceiver *) self;

	rows->rows++;
	if (rows->callback)
	{
		MemoryContext old = MemoryContextSwitchTo(rows->context);

		slot_getallattrs(slot);
		rows->callback(slot->tts_values, slot->tts_isnull, rows->arg);
		MemoryContextSwitchTo(old);
	}
	return true;
}

static RowReceiver
make_receiver(RowCallback callback, void *arg)
{
	RowReceiver rows = {*None_Receiver, callback, arg, CurrentMemoryContext, 0};

	rows.receiver.receiveSlot = receive_row;
	/* With DestNone, SPI would not call it a SELECT. */
	rows.receiver.mydest = DestTuplestore;
	return rows;
}

static void
check_result(int result, const char *sql)
{
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", sql, SPI_result_code_string(result));
}

Oid
extension_relation(const char *name)
{
	return get_relname_relid(name, get_namespace_oid("fairshare", false));
}

/* Whoever owns our tables: pg_extension has no cache before PostgreSQL 18. */
Oid
extension_owner(void)
{
	Oid table = extension_relation("cluster");
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	Oid owner;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "table fairshare.cluster is missing");
	owner = ((Form_pg_class) GETSTRUCT(tuple))->relowner;
	ReleaseSysCache(tuple);
	return owner;
}

typedef struct SavedRole
{
	Oid user;
	int security_context;
	int guc_level;
} SavedRole;

/* An error needs no role_leave(): the abort restores role and settings. */
static SavedRole
role_enter(Oid role, const char *search_path)
{
	SavedRole saved;

	if (!OidIsValid(extension_relation(LAYOUT_TYPE)))
		report_other_layout();
	GetUserIdAndSecContext(&saved.user, &saved.security_context);
	SetUserIdAndSecContext(role, saved.security_context | SECURITY_LOCAL_USERID_CHANGE);
	saved.guc_level = NewGUCNestLevel();
	set_config_option("search_path", search_path, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
					  0, false);
	/* Compiling takes longer than any of our queries gains from it. */
	set_config_option("jit", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return saved;
}

static void
role_leave(SavedRole saved)
{
	AtEOXact_GUC(false, saved.guc_level);
	SetUserIdAndSecContext(saved.user, saved.security_context);
}

static uint64
run(Statement *statement, const Datum *args, bool read_only, RowCallback callback, void *arg)
{
	RowReceiver rows = make_receiver(callback, arg);
	SPIExecuteOptions options = {.read_only = read_only, .dest = &rows.receiver};
	SavedRole saved = role_enter(extension_owner(), SAFE_SEARCH_PATH);
	int count = 0;

	while (count < STATEMENT_MAX_ARGS && OidIsValid(statement->types[count]))
		count++;

	SPI_connect();
	if (statement->plan == NULL)
	{
		SPIPlanPtr plan =
			SPI_prepare_cursor(statement->sql, count, statement->types,
							   statement->plan_each_time ? CURSOR_OPT_CUSTOM_PLAN : 0);

		check_result(plan ? SPI_keepplan(plan) : SPI_result, statement->sql);
		statement->plan = plan;
	}

	options.params = makeParamList(count);
	for (int i = 0; i < count; i++)
	{
		Oid type = statement->types[i];

		options.params->params[i] =
			(ParamExternData){args[i], args[i] == 0 && !get_typbyval(type), PARAM_FLAG_CONST, type};
	}
	check_result(SPI_execute_plan_extended(statement->plan, &options), statement->sql);
	rows.rows = Max(rows.rows, SPI_processed);
	SPI_finish();
	role_leave(saved);
	return rows.rows;
}

uint64
statement_read(Statement *statement, const Datum *args, RowCallback callback, void *arg)
{
	return run(statement, args, true, callback, arg);
}

uint64
statement_write(Statement *statement, const Datum *args, RowCallback callback, void *arg)
{
	return run(statement, args, false, callback, arg);
}

static uint64
read_once(Oid role, const char *search_path, TriggerData *trigger, const char *sql,
		  RowCallback callback, void *arg)
{
	RowReceiver rows = make_receiver(callback, arg);
	SPIExecuteOptions options = {.read_only = true, .dest = &rows.receiver};
	SavedRole saved = role_enter(role, search_path);

	/* A view can call anything. Another role's code must leave nothing behind in this session. */
	if (role != saved.user)
		SetUserIdAndSecContext(role, saved.security_context | SECURITY_LOCAL_USERID_CHANGE |
										 SECURITY_RESTRICTED_OPERATION);
	SPI_connect();
	if (trigger)
		check_result(SPI_register_trigger_data(trigger), sql);
	check_result(SPI_execute_extended(sql, &options), sql);
	SPI_finish();
	role_leave(saved);
	return rows.rows;
}

uint64
statement_read_as(Oid role, const char *sql, RowCallback callback, void *arg)
{
	return read_once(role, SAFE_SEARCH_PATH, NULL, sql, callback, arg);
}

uint64
statement_read_as_caller(const char *sql, RowCallback callback, void *arg)
{
	const char *path = *namespace_search_path
						   ? psprintf("pg_catalog, %s, pg_temp", namespace_search_path)
						   : SAFE_SEARCH_PATH;

	return read_once(GetUserId(), path, NULL, sql, callback, arg);
}

uint64
statement_read_in_trigger(TriggerData *trigger, const char *sql, RowCallback callback, void *arg)
{
	return read_once(extension_owner(), SAFE_SEARCH_PATH, trigger, sql, callback, arg);
}

void
collect_strings(const Datum *values, const bool *nulls, void *arg)
{
	if (!nulls[0])
		*(List **) arg = lappend(*(List **) arg, TextDatumGetCString(values[0]));
}

void
take_int64(const Datum *values, const bool *nulls, void *arg)
{
	*(int64 *) arg = DatumGetInt64(values[0]);
}

Datum
text_or_null(const char *string)
{
	return string ? CStringGetTextDatum(string) : (Datum) 0;
}

char *
string_or_null(Datum value, bool is_null)
{
	return is_null ? NULL : TextDatumGetCString(value);
}
