/*
 * user_table.h
 *	  Users' own tables and views, seen through the columns that we expect.
 */
#ifndef FAIRSHARE_USER_TABLE_H
#define FAIRSHARE_USER_TABLE_H

#include "pg/site/site.h"

/* A table that a cluster has attached. It is read with the rights of its own owner. */
extern OwnTable own_table_attached(const char *name, const char *cluster);

extern bool own_table_has(Oid table, const char *column);

/* SELECTs with the columns of source_sql(), and with those that read_tree.c reads. */
extern char *own_jobs_sql(const Site *site, Oid table);
extern char *own_associations_sql(const Site *site, bool with_policy);

/* The names in the table's cluster column, in order. */
extern List *own_table_clusters(Oid table);

#endif
