/*
 * user_table.h
 *	  Users' tables and views, seen through the columns that we expect.
 */
#ifndef FAIRSHARE_USER_TABLE_H
#define FAIRSHARE_USER_TABLE_H

#include "nodes/pg_list.h"
#include "pgtime.h"

#include "pg/server/statement.h"

/* A user's table or view, and whose rights it is read with. */
typedef struct UserTable
{
	Oid table; /* InvalidOid: the extension's table is read instead */
	Oid role;
	bool is_attached;  /* else the caller has named it */
	bool hides_errors; /* the caller may not see all rows, so no error may quote one */
} UserTable;

typedef enum ColumnKind
{
	COLUMN_TEXT,
	COLUMN_FLOAT,
	COLUMN_INTEGER,
	COLUMN_BOOLEAN,
	COLUMN_TIME,
	COLUMN_MINUTES, /* an interval, of which a bare number counts minutes */
	COLUMN_SECONDS
} ColumnKind;

typedef struct ExpectedColumn
{
	const char *name;
	ColumnKind kind;
	bool required;
} ExpectedColumn;

/* A table that a cluster has attached. It is read with the rights of its owner. */
extern UserTable user_table_attached(const char *name, const char *cluster, bool hides_errors);

/* Runs a query on the table, whose "contents" are named in errors. Returns the number of rows. */
extern uint64 user_table_read(const UserTable *table, const char *contents, const char *sql,
							  RowCallback callback, void *arg);

/* With its schema, and quoted. */
extern char *user_table_name(Oid table);

extern bool user_table_has(Oid table, const char *column);

/*
 * An SQL expression that gives the column in the expected type, or NULL if the table lacks it.
 * Times without a zone are in "zone", or in the session's if that is NULL.
 */
extern const char *user_table_column(Oid table, const ExpectedColumn *column, pg_tz *zone);

/* "FROM table", limited to one cluster's rows if it has a column "cluster". */
extern char *user_table_from(Oid table, const char *cluster);

/* A SELECT with the columns that read_tree.c reads. */
extern char *user_table_associations(Oid table, const char *cluster, pg_tz *zone, bool with_policy);

/* The names in the table's cluster column, in order. */
extern List *user_table_clusters(Oid table);

#endif
