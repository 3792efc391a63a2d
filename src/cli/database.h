/*
 * database.h
 *		The command's one connection.
 *
 * The search_path is empty, so that no other role's objects are ever called.
 * As in the install script, a query writes @extschema@ for the schema of the
 * public functions.
 */
#ifndef FAIRSHARE_CLI_DATABASE_H
#define FAIRSHARE_CLI_DATABASE_H

#include "fe_utils/simple_list.h"
#include "libpq-fe.h"

typedef struct ConnectionOptions
{
	const char *dbname;
	const char *host;
	const char *port;
	const char *user;
	bool never_prompt;
} ConnectionOptions;

extern PGconn *database;

/* Exits unless the database has this version of the extension. */
extern void database_connect(const ConnectionOptions *options);
extern void database_disconnect(void);

#define SQLSTATE_AMBIGUOUS_PARAMETER "42P08"
#define SQLSTATE_INSUFFICIENT_PRIVILEGE "42501"
#define SQLSTATE_UNDEFINED_OBJECT "42704"

/* The parameters of a query, as text; NULL is SQL's NULL. */
#define PARAMS(...)                                                                                \
	(int) (sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)),                          \
		((const char *[]){__VA_ARGS__})
#define NO_PARAMS 0, NULL

/* These report an error and exit. The caller frees the result. */
extern PGresult *query(const char *sql, int count, const char *const *values);
extern char *query_value(const char *sql, int count, const char *const *values);
extern void execute(const char *sql, int count, const char *const *values);

/* This returns a failed result, unless the connection is lost. */
extern PGresult *try_query(const char *sql, int count, const char *const *values);
extern PGresult *try_query_with_bytes(const char *sql, int first_length, int count,
									  const char *const *values); /* $1 is binary */
extern PGresult *try_query_with_progress(const char *sql, int count,
										 const char *const *values); /* in a transaction */
extern bool query_failed(const PGresult *result);
extern void exit_if_failed(const PGresult *result);
extern bool failed_with(const PGresult *result, const char *sqlstate);

/* "subject" is what the query was about, such as a file's name; it may be NULL. */
extern void report_query_error(const PGresult *result, const char *subject);

/* Begins a transaction in which all queries see the same data, even while a load commits. */
extern void begin_reading(void);

/* For the rest of it. Each query with a what-if would repeat the warnings of the first. */
extern void give_no_more_warnings(void);

/* Also appends the server's warnings to this list; NULL stops that. */
extern void collect_warnings(SimpleStringList *list);

/* Adds this hint to any later error about a name that is unknown, or may not be asked for. */
extern void hint_on_unknown_name(const char *hint);

/* Passes the server's DEBUG messages to "receiver"; NULL drops them again. */
typedef void (*DebugReceiver)(const char *message, void *argument);
extern void on_debug_message(DebugReceiver receiver, void *argument);

/* A cell by its column's name. SQL's NULL gives NULL, NaN and false. */
extern const char *field(const PGresult *result, int row, const char *column);
extern double field_number(const PGresult *result, int row, const char *column);
extern bool field_is_true(const PGresult *result, int row, const char *column);

#endif
