/*
 * tally_query.c
 *	  Charges the runs in a user's table, with one aggregate query.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "base/compat.h"
#include "pg/runs/user_table/tally_message.h"
#include "pg/runs/user_table/tally_query.h"

/*
 * postgres_fdw ships an aggregate over a partitioned table only if it groups by the partition key,
 * and a key such as start_time would make a group of every row. So where some partition is foreign
 * each is asked by itself, provided that this shows what the table itself would.
 */
static List *
tables_to_ask(const UserTable *jobs)
{
	List *leaves = NIL;
	bool foreign = false;
	ListCell *cell;

	if (get_rel_relkind(jobs->table) != RELKIND_PARTITIONED_TABLE ||
		check_enable_rls(jobs->table, jobs->role, true) == RLS_ENABLED)
		return list_make1_oid(jobs->table);
	foreach(cell, find_all_inheritors(jobs->table, AccessShareLock, NULL))
	{
		Oid table = lfirst_oid(cell);

		if (pg_class_aclcheck(table, jobs->role, ACL_SELECT) != ACLCHECK_OK ||
			check_enable_rls(table, jobs->role, true) == RLS_ENABLED)
			return list_make1_oid(jobs->table);
		foreign |= get_rel_relkind(table) == RELKIND_FOREIGN_TABLE;
		if (get_rel_relkind(table) != RELKIND_PARTITIONED_TABLE)
			leaves = lappend_oid(leaves, table);
	}
	return foreign ? leaves : list_make1_oid(jobs->table);
}

static char *
orders_literal(const Site *site, Origin origin, const Tally *tally)
{
	bytea *orders;
	char *hex;

	orders = tally_write_orders(tally, site->changes, origin, site->ledger->has_partitions);
	hex = palloc0(2 * VARSIZE(orders));
	hex_encode(VARDATA(orders), VARSIZE(orders) - VARHDRSZ, hex);
	return psprintf("decode('%s', 'hex')", hex);
}

static void
receive_sums(const Datum *values, const bool *nulls, void *arg)
{
	if (!nulls[0])
		tally_read_sums(arg, DatumGetByteaPP(values[0]), false);
}

/* Every argument costs time for each row, so the last four are passed only if the table has some.
 */
static char *
aggregate_arguments(Oid table)
{
	RunColumn last = RUN_TIME_LIMIT;
	StringInfoData list;

	for (RunColumn i = RUN_LAST_SEEN; i <= RUN_LOST; i++)
		if (user_table_has(table, run_columns[i].name))
			last = RUN_LOST;
	initStringInfo(&list);
	for (RunColumn i = 0; i <= last; i++)
		appendStringInfo(&list, ", %s", i == RUN_JOB_ID ? "NULL" : run_columns[i].name);
	return list.data;
}

void
user_table_tally(const Site *site, Origin origin, Tally *tally)
{
	char *orders = orders_literal(site, origin, tally);
	char *arguments = aggregate_arguments(site->jobs.table);
	Seconds after = tally->windows[0].after;
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach(cell, tables_to_ask(&site->jobs))
	{
		Oid table = lfirst_oid(cell);

		appendStringInfo(&sql, "%sSELECT fairshare.tally(%s%s) FROM (SELECT %s %s) run",
						 sql.len ? " UNION ALL " : "", orders, arguments,
						 run_select_list(table, CHARGED_COLUMNS, site->zone),
						 user_table_from(table, site->cluster));
		if (site->forest->count > 0 && after > SECONDS_MIN)
			appendStringInfo(&sql, " WHERE end_time IS NULL OR end_time > %s",
							 source_time_literal(after));
	}
	user_table_read(&site->jobs, "jobs", sql.data, receive_sums, tally);
}
