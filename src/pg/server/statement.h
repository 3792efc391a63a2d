/*
 * statement.h
 *	  Running SQL from C: under a known role and search_path, with rows passed on as they come.
 */
#ifndef FAIRSHARE_STATEMENT_H
#define FAIRSHARE_STATEMENT_H

#include "catalog/pg_type.h"
#include "executor/spi.h"

#define STATEMENT_MAX_ARGS 16

/*
 * A query on the extension's tables. Declare it static, so that its plan is kept:
 *
 *		static Statement find = {"SELECT ... WHERE name = $1", {TEXTOID}};
 */
typedef struct Statement
{
	const char *sql;
	Oid types[STATEMENT_MAX_ARGS];
	bool plan_each_time; /* the best plan depends on the arguments */
	SPIPlanPtr plan;
} Statement;

/* Called in the caller's memory context. The values last only until it returns. */
typedef void (*RowCallback)(const Datum *values, const bool *nulls, void *arg);

/*
 * These run as the extension's owner, so the caller's access must have been checked. An argument
 * that is passed by reference is NULL if its pointer is. Both return the number of rows, and the
 * callback may be NULL.
 *
 * Reading uses the active snapshot, so all reads of one call see one state. Writing takes a new
 * snapshot for each statement, as a volatile function does, and sees earlier writes.
 */
extern uint64 statement_read(Statement *statement, const Datum *args, RowCallback callback,
							 void *arg);
extern uint64 statement_write(Statement *statement, const Datum *args, RowCallback callback,
							  void *arg);

/* Reads with SQL that was built for this call, as "role". */
extern uint64 statement_read_as(Oid role, const char *sql, RowCallback callback, void *arg);

/* The same as the current role, whose search_path then follows pg_catalog. */
extern uint64 statement_read_as_caller(const char *sql, RowCallback callback, void *arg);

/* A RowCallback that appends the first column, unless it is NULL, to the List * at "arg". */
extern void collect_strings(const Datum *values, const bool *nulls, void *arg);

/* One that stores the first column in the int64 at "arg". */
extern void take_int64(const Datum *values, const bool *nulls, void *arg);

/* Reads a trigger's transition tables. */
extern uint64 statement_read_in_trigger(TriggerData *trigger, const char *sql, RowCallback callback,
										void *arg);

/* A table, view or index in the schema fairshare; InvalidOid if there is none. */
extern Oid extension_relation(const char *name);
extern Oid extension_owner(void);

/* Conversions in which a NULL pointer stands for SQL's NULL. */
extern Datum text_or_null(const char *string);
extern char *string_or_null(Datum value, bool is_null);

#define ARG_STRING(n) string_or_null(PG_GETARG_DATUM(n), PG_ARGISNULL(n))

#endif
