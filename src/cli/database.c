/*
 * database.c
 *		Connects as psql does, runs queries, and cancels them when interrupted.
 */
#include "postgres_fe.h"

#include <math.h>
#include <signal.h>

#include "common/connect.h"
#include "common/string.h"
#include "lib/stringinfo.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"

#define SCHEMA_PLACEHOLDER "@extschema@"

PGconn *database;

static char *extension_schema; /* quoted */
static PGcancel *volatile cancel_key;
static DebugReceiver debug_receiver;
static void *debug_argument;
static const char *name_hint;
static SimpleStringList *warnings;

/* Dying is not enough: the server would work on until it next wrote to us. */
static void
cancel_and_die(int signal_number)
{
	char ignored[256];

	if (cancel_key)
		PQcancel(cancel_key, ignored, sizeof(ignored));
	(void) raise(signal_number);
}

static void
cancel_on(int signal_number)
{
	struct sigaction action;

	/* What nohup or a shell has told us to ignore stays ignored. */
	if (sigaction(signal_number, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
		return;
	action.sa_handler = cancel_and_die;
	action.sa_flags = SA_RESETHAND;
	sigaction(signal_number, &action, NULL);
}

static void
report_detail_and_hint(const PGresult *result)
{
	const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
	const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

	if (detail)
		report_detail("%s", detail);
	if (hint)
		report_hint("%s", hint);
}

static void
receive_notice(void *unused, const PGresult *notice)
{
	const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
	const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
	const char *detail = PQresultErrorField(notice, PG_DIAG_MESSAGE_DETAIL);

	if (severity && strcmp(severity, "WARNING") == 0)
	{
		report_warning("%s", message);
		report_detail_and_hint(notice);
		if (warnings)
			simple_string_list_append(warnings, psprintf("%s. %s", message, detail ? detail : ""));
	}
	else if (debug_receiver)
		debug_receiver(message, debug_argument);
}

void
collect_warnings(SimpleStringList *list)
{
	warnings = list;
}

void
on_debug_message(DebugReceiver receiver, void *argument)
{
	debug_receiver = receiver;
	debug_argument = argument;
}

static PGconn *
open_connection(const ConnectionOptions *options, const char *password)
{
	/* What follows dbname overrides a connection string given there. */
	const char *const keywords[] = {"host",
									"port",
									"user",
									"password",
									"fallback_application_name",
									"dbname",
									"client_encoding",
									NULL};
	const char *const values[] = {options->host, options->port,	  options->user, password,
								  "fairshare",	 options->dbname, "UTF8",		 NULL};

	return PQconnectdbParams(keywords, values, true);
}

static void
find_extension(void)
{
	PGresult *found = query("SELECT extnamespace::regnamespace AS schema, extversion AS version"
							" FROM pg_extension WHERE extname = 'fairshare'",
							NO_PARAMS);

	if (PQntuples(found) == 0)
	{
		report_error("database \"%s\" does not have the fairshare extension", PQdb(database));
		fail_with_hint("Choose another with -d, or run CREATE EXTENSION fairshare in it.");
	}
	if (strcmp(field(found, 0, "version"), FAIRSHARE_VERSION) != 0)
	{
		report_error("this command is version %s, but database \"%s\" has fairshare %s",
					 FAIRSHARE_VERSION, PQdb(database), field(found, 0, "version"));
		fail_with_hint("Install the same version for both, and run ALTER EXTENSION fairshare "
					   "UPDATE.");
	}
	extension_schema = pg_strdup(field(found, 0, "schema"));
	PQclear(found);
}

void
database_connect(const ConnectionOptions *options)
{
	database = open_connection(options, NULL);
	if (PQstatus(database) == CONNECTION_BAD && PQconnectionNeedsPassword(database) &&
		!options->never_prompt)
	{
		char *password = simple_prompt("Password: ", false);

		PQfinish(database);
		database = open_connection(options, password);
		free(password);
	}
	if (PQstatus(database) == CONNECTION_BAD)
		fail("%s", PQerrorMessage(database));

	PQsetNoticeReceiver(database, receive_notice, NULL);
	cancel_key = PQgetCancel(database);
	cancel_on(SIGINT);
	cancel_on(SIGTERM);
	cancel_on(SIGHUP);

	execute(ALWAYS_SECURE_SEARCH_PATH_SQL, NO_PARAMS);
	/* Compiling these queries would take far longer than running them. */
	execute("SET jit = off", NO_PARAMS);
	execute("SELECT set_config('DateStyle', 'ISO', false),"
			" set_config('IntervalStyle', 'postgres', false),"
			" set_config('extra_float_digits', '1', false),"
			" set_config('client_min_messages', 'warning', false)",
			NO_PARAMS);
	/* If we are killed outright, the server soon drops our work and locks. Not every system can. */
	PQclear(try_query("SET client_connection_check_interval = '1s'", NO_PARAMS));
	find_extension();
}

void
database_disconnect(void)
{
	PGcancel *key = cancel_key;

	cancel_key = NULL;
	PQfreeCancel(key);
	PQfinish(database);
	database = NULL;
}

static PGresult *
send_query(const char *sql, int count, const char *const *values, const int *lengths,
		   const int *formats)
{
	StringInfoData text;
	const char *placeholder;
	PGresult *result;

	initStringInfo(&text);
	while ((placeholder = strstr(sql, SCHEMA_PLACEHOLDER)) != NULL)
	{
		appendBinaryStringInfo(&text, sql, (int) (placeholder - sql));
		appendStringInfoString(&text, extension_schema);
		sql = placeholder + strlen(SCHEMA_PLACEHOLDER);
	}
	appendStringInfoString(&text, sql);

	result = PQexecParams(database, text.data, count, NULL, values, lengths, formats, 0);
	pfree(text.data);
	if (PQstatus(database) == CONNECTION_BAD)
		fail("%s", PQerrorMessage(database));
	return result;
}

PGresult *
try_query(const char *sql, int count, const char *const *values)
{
	return send_query(sql, count, values, NULL, NULL);
}

PGresult *
try_query_with_bytes(const char *sql, int first_length, int count, const char *const *values)
{
	int *lengths = pg_malloc0(count * sizeof(int));
	int *is_binary = pg_malloc0(count * sizeof(int));
	PGresult *result;

	lengths[0] = first_length;
	is_binary[0] = true;
	result = send_query(sql, count, values, lengths, is_binary);
	pg_free(lengths);
	pg_free(is_binary);
	return result;
}

/* A long function tells how far it has come in debug messages. */
static void
receive_progress(const char *message, void *unused)
{
	static const char prefix[] = "fairshare: done ";

	if (strncmp(message, prefix, strlen(prefix)) == 0)
		show_progress("replaying: %s", message + strlen(prefix));
}

PGresult *
try_query_with_progress(const char *sql, int count, const char *const *values)
{
	PGresult *result;

	execute("SET LOCAL client_min_messages = debug1", NO_PARAMS);
	on_debug_message(receive_progress, NULL);
	result = try_query(sql, count, values);
	on_debug_message(NULL, NULL);
	clear_progress();
	return result;
}

bool
query_failed(const PGresult *result)
{
	return PQresultStatus(result) == PGRES_FATAL_ERROR;
}

bool
failed_with(const PGresult *result, const char *sqlstate)
{
	const char *actual = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	return actual && strcmp(actual, sqlstate) == 0;
}

void
report_query_error(const PGresult *result, const char *subject)
{
	const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

	report_error("%s%s%s", subject ? subject : "", subject ? ": " : "",
				 message ? message : PQerrorMessage(database));
	report_detail_and_hint(result);
	if (name_hint && (failed_with(result, SQLSTATE_UNDEFINED_OBJECT) ||
					  failed_with(result, SQLSTATE_INSUFFICIENT_PRIVILEGE)))
		report_hint("%s", name_hint);
}

void
hint_on_unknown_name(const char *hint)
{
	name_hint = hint;
}

void
exit_if_failed(const PGresult *result)
{
	if (query_failed(result))
	{
		report_query_error(result, NULL);
		exit(EXIT_FAILED);
	}
}

PGresult *
query(const char *sql, int count, const char *const *values)
{
	PGresult *result = try_query(sql, count, values);

	exit_if_failed(result);
	return result;
}

/* The first cell, or NULL if it is NULL or there is no row. */
char *
query_value(const char *sql, int count, const char *const *values)
{
	PGresult *result = query(sql, count, values);
	char *value = NULL;

	if (PQntuples(result) > 0 && !PQgetisnull(result, 0, 0))
		value = pg_strdup(PQgetvalue(result, 0, 0));
	PQclear(result);
	return value;
}

void
execute(const char *sql, int count, const char *const *values)
{
	PQclear(query(sql, count, values));
}

void
begin_reading(void)
{
	execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", NO_PARAMS);
}

void
give_no_more_warnings(void)
{
	execute("SET LOCAL client_min_messages = error", NO_PARAMS);
}

const char *
field(const PGresult *result, int row, const char *column)
{
	int number = PQfnumber(result, column);

	if (number < 0)
		fail("the server's answer has no column \"%s\"", column);
	return PQgetisnull(result, row, number) ? NULL : PQgetvalue(result, row, number);
}

double
field_number(const PGresult *result, int row, const char *column)
{
	const char *text = field(result, row, column);

	return text ? strtod(text, NULL) : NAN;
}

bool
field_is_true(const PGresult *result, int row, const char *column)
{
	const char *text = field(result, row, column);

	return text && *text == 't';
}
