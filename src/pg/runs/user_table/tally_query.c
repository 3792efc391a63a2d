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
#include "pg/runs/run_rows.h"
#include "pg/runs/scan.h"
#include "pg/runs/user_table/tally_message.h"
#include "pg/site/user_table.h"

/*
 * postgres_fdw ships an aggregate over a partitioned table only if it groups by the partition key,
 * and a key such as start_time would make a group of every row. So where some partition is foreign
 * each is asked by itself, provided that this shows what the table itself would.
 */
static List *
tables_to_ask(const OwnTable *jobs)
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

/* The query would be the context of an error, and its orders can fill many screens. */
static void
run_query(const OwnTable *jobs, const char *sql, Tally *tally)
{
	MemoryContext context = CurrentMemoryContext;
	const char *table = get_rel_name(jobs->table);

	PG_TRY();
	{
		statement_read_as(jobs->role, sql, receive_sums, tally);
	}
	PG_CATCH();
	{
		ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		error->context = psprintf("reading the jobs in %s", quote_identifier(table));
		ReThrowError(error);
	}
	PG_END_TRY();
}

void
scan_table(const Site *site, Origin origin, Tally *tally)
{
	Oid jobs = site->jobs.table;
	char *orders = orders_literal(site, origin, tally);
	bool has_more = own_table_has(jobs, "last_seen") || own_table_has(jobs, "suspended") ||
					own_table_has(jobs, "lost");
	Seconds after = tally->windows[0].after;
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach(cell, tables_to_ask(&site->jobs))
	{
		appendStringInfo(
			&sql,
			"%sSELECT fairshare.tally(%s, account, user_name, partition, qos, alloc_tres, billing,"
			" usage_factor, start_time, end_time, time_limit%s) FROM (%s) run",
			sql.len ? " UNION ALL " : "", orders,
			has_more ? ", NULL, last_seen, suspended, lost" : "",
			own_jobs_sql(site, lfirst_oid(cell)));
		if (site->forest->count > 0 && after > SECONDS_MIN)
			appendStringInfo(&sql, " WHERE end_time IS NULL OR end_time > %s",
							 source_time_literal(after));
	}
	run_query(&site->jobs, sql.data, tally);
}
