/*
 * standing.c
 *	  Whether the stored standing is complete, and who may see a row. Every look-up asks both, so
 *	  they must cost less than the look-up does.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "catalog/pg_collation.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/views/standing.h"

/* The first column of both fairshare.cluster and fairshare.stored_standing */
#define CLUSTER_COLUMN 1

static bool
is_stored(Relation standing, Oid index, Datum cluster)
{
	ScanKeyData key;
	SysScanDesc scan;
	bool found;

	ScanKeyEntryInitialize(&key, 0, CLUSTER_COLUMN, BTEqualStrategyNumber, InvalidOid,
						   DEFAULT_COLLATION_OID, F_TEXTEQ, cluster);
	scan = systable_beginscan(standing, index, true, GetActiveSnapshot(), 1, &key);
	found = HeapTupleIsValid(systable_getnext(scan));
	systable_endscan(scan);
	return found;
}

/* Written in C, since a query here would double the cost of looking a user up. */
bool
standing_has_gaps(void)
{
	Oid index = extension_relation("stored_standing_account");
	Relation clusters = table_open(extension_relation("cluster"), AccessShareLock);
	Relation standing = table_open(extension_relation("stored_standing"), AccessShareLock);
	SysScanDesc scan =
		systable_beginscan(clusters, InvalidOid, false, GetActiveSnapshot(), 0, NULL);
	bool complete = false;
	HeapTuple tuple;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		bool is_null;
		Datum name = heap_getattr(tuple, CLUSTER_COLUMN, RelationGetDescr(clusters), &is_null);

		complete = is_stored(standing, index, name);
		if (!complete)
			break;
	}
	systable_endscan(scan);
	table_close(standing, NoLock);
	table_close(clusters, NoLock);
	return !complete;
}

static void
copy_array(const Datum *values, const bool *nulls, void *arg)
{
	*(void **) arg = nulls[0] ? NULL : PG_DETOAST_DATUM_COPY(values[0]);
}

PG_FUNCTION_INFO_V1(fairshare_unstored_clusters);
Datum
fairshare_unstored_clusters(PG_FUNCTION_ARGS)
{
	/* One that failed its refresh would fail here too, and hide all the others. */
	static Statement unstored = {
		"SELECT array_agg(k.name ORDER BY k.name) FROM fairshare.known_cluster k "
		"WHERE NOT EXISTS (SELECT FROM fairshare.stored_standing s WHERE s.cluster = k.name) "
		"AND NOT EXISTS (SELECT FROM fairshare.refresh_failure f WHERE f.cluster = k.name)"};
	void *names = NULL;

	(void) access_viewer();
	if (standing_has_gaps())
		statement_read(&unstored, NULL, copy_array, &names);
	if (names == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(names);
}

static int
compare_keys(const void *a, const void *b)
{
	return strcmp(lfirst((const ListCell *) a), lfirst((const ListCell *) b));
}

/* Sorted, since a coordinator can have thousands. */
static List *
visible_keys(const char *viewer)
{
	static Statement stored = {"SELECT fairshare.standing_keys_of($1)", {TEXTOID}};
	Datum name = CStringGetTextDatum(viewer);
	List *keys = NIL;

	statement_read(&stored, &name, collect_strings, &keys);
	if (standing_has_gaps())
		statement_read_as(GetUserId(), "SELECT association_key FROM " UNSTORED_STANDING,
						  collect_strings, &keys);
	if (keys != NIL)
		qsort(keys->elements, list_length(keys), sizeof(ListCell), compare_keys);
	return keys;
}

bool
sight_is_full(Sight *sight)
{
	/* A cursor, or an expression in PL/pgSQL, can outlive a SET ROLE. */
	if (sight->role != GetUserId())
	{
		MemoryContext old = MemoryContextSwitchTo(sight->context);

		*sight = (Sight){sight->context, GetUserId(), access_viewer()};
		MemoryContextSwitchTo(old);
	}
	return sight->viewer == NULL;
}

bool
sight_includes(Sight *sight, NullableDatum user_name, NullableDatum key)
{
	if (sight_is_full(sight))
		return true;
	if (!user_name.isnull && strcmp(TextDatumGetCString(user_name.value), sight->viewer) == 0)
		return true;
	if (!sight->has_keys)
	{
		MemoryContext old = MemoryContextSwitchTo(sight->context);

		sight->keys = visible_keys(sight->viewer);
		sight->has_keys = true;
		MemoryContextSwitchTo(old);
	}
	return !key.isnull && sight->keys != NIL &&
		   bsearch(&list_make_ptr_cell(TextDatumGetCString(key.value)), sight->keys->elements,
				   list_length(sight->keys), sizeof(ListCell), compare_keys) != NULL;
}
