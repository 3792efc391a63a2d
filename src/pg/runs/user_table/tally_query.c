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
#include "base/hash_text.h"
#include "pg/runs/user_table/last_scan.h"
#include "pg/server/arguments.h"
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
bytes_literal(const bytea *bytes)
{
	char *hex = palloc0(2 * VARSIZE(bytes));

	hex_encode(VARDATA(bytes), VARSIZE(bytes) - VARHDRSZ, hex);
	return psprintf("decode('%s', 'hex')", hex);
}

static void
collect_answers(const Datum *values, const bool *nulls, void *arg)
{
	if (!nulls[0])
		*(List **) arg = lappend(*(List **) arg, DatumGetByteaPCopy(values[0]));
}

/* Each argument costs time for each row, so the last four are left out if the table lacks them. */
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

/* The runs that can be charged in the tally's windows. */
static char *
period_condition(const Tally *tally)
{
	Seconds after = tally->windows[0].after;
	Seconds through = tally->windows[tally->count - 1].through;
	char *condition = after == SECONDS_MIN ? "true"
										   : psprintf("(end_time IS NULL OR end_time > %s)",
													  source_time_literal(after));

	/* Near the present, this test would cost more than it spares. */
	if (through < transaction_time() - LANDMARK_SECONDS)
		return psprintf("%s AND start_time <= %s", condition,
						source_time_literal(through + SECS_PER_DAY));
	return condition;
}

/* Charges the tally, and returns the aggregate's answers. */
static List *
scan_table(const Site *site, Origin origin, Tally *tally, RunDigest *digest, bool all_rows)
{
	char *orders = bytes_literal(
		tally_write_orders(tally, digest, site->changes, origin, site->slot_table->has_partitions));
	char *arguments = aggregate_arguments(site->jobs.table);
	List *answers = NIL;
	StringInfoData sql;
	ListCell *cell;

	initStringInfo(&sql);
	foreach(cell, tables_to_ask(&site->jobs))
	{
		Oid table = lfirst_oid(cell);

		appendStringInfo(&sql, "%sSELECT fairshare.tally(%s%s) FROM (SELECT %s %s) run WHERE %s",
						 sql.len ? " UNION ALL " : "", orders, arguments,
						 run_select_list(table, CHARGED_COLUMNS, site->zone),
						 user_table_from(table, site->cluster),
						 all_rows ? "true" : period_condition(tally));
	}
	user_table_read(&site->jobs, "jobs", sql.data, collect_answers, &answers);
	foreach(cell, answers)
		tally_read_sums(tally, digest, lfirst(cell), false);
	return answers;
}

/* The table as we read it, and the orders up to the first window. */
static ScanHash
scan_key(const Site *site, Origin origin, const Tally *tally)
{
	Tally first = tally_part(tally, 0, 1);
	bytea *orders;

	first.rules.until = SECONDS_MAX;
	orders =
		tally_write_orders(&first, NULL, site->changes, origin, site->slot_table->has_partitions);
	return hash_bytes_extended((const unsigned char *) orders, (int) VARSIZE(orders),
							   hash_text(source_select(site, CHARGED_COLUMNS),
										 2 * (uint64) site->jobs.role + (site->trees->count == 0)));
}

void
user_table_tally(const Site *site, Origin origin, Tally *tally)
{
	bool needs_names = site->trees->count == 0;
	ScanHash key;
	int known;

	/* Only RawUsage is asked for again. A table that the caller names may depend on their settings.
	 */
	if (!site->jobs.is_attached || tally->rules.measure.tres || tally->rules.measure.plain)
	{
		scan_table(site, origin, tally, NULL, needs_names);
		return;
	}
	key = scan_key(site, origin, tally);
	known = last_scan_reuse(key, tally);
	if (known == 0)
		last_scan_keep(key, tally, scan_table(site, origin, tally, NULL, needs_names), false);
	else if (known < tally->count)
	{
		Tally rest = tally_part(tally, known, tally->count - known);

		scan_table(site, origin, &rest, NULL, false);
	}
}

void
user_table_digest(const Site *site, RunDigest *digest)
{
	Seconds as_of = digest->times[digest->count - 1];
	Seconds tick = eras_last_tick(site->eras, as_of);
	Seconds *cuts;
	int count =
		timeline_cut(site->eras, eras_last_reset(site->eras, tick, site->zone), &tick, 1, &cuts);
	Tally *tally = tally_create(&(TallyRules){.as_of = as_of, .until = SECONDS_MAX}, site->eras,
								timeline_windows(site->eras, cuts, count), count, site->slot_table);
	ScanHash key = scan_key(site, ORIGIN_WHAT_IF, tally);

	last_scan_forget(key);
	last_scan_keep(key, tally, scan_table(site, ORIGIN_WHAT_IF, tally, digest, true), true);
}
