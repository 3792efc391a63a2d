/*
 * store_totals.c
 *	  fairshare.repack(): tidies the packed copy, and then brings fairshare.pack_total in step with
 *	  its segments and the stored policy. See pack/totals.c.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/hsearch.h"

#include "pg/engine/usage_pass.h"
#include "pg/runs/pack/totals.h"

/* Totals are also kept for the TRES that GrpTRESMins limits, up to this many. */
#define MOST_TRES_KEPT "8"

typedef struct KeptWindow
{
	int64 signature;
	bool wanted;
} KeptWindow;

typedef struct Renewal
{
	Datum cluster;
	List *segments;
	SlotTable *slot_table; /* not the site's, which also has the names of its balances */
	HTAB *kept;			   /* of KeptWindow */
} Renewal;

static void
keep_window(const Eras *eras, const Measure *measure, const Resets *resets, const Seconds *cuts,
			void *arg)
{
	static Statement insert = {"INSERT INTO fairshare.pack_total VALUES ($1, $2, $3, $4)",
							   {INT8OID, TEXTOID, BYTEAOID, BYTEAOID}};
	const Renewal *renewal = arg;
	int64 signature = window_signature(eras, measure, resets, renewal->slot_table,
									   renewal->segments, cuts[0], cuts[1]);
	StoredTotals totals;
	bool found;

	if (signature == NO_SIGNATURE)
		return;
	((KeptWindow *) hash_search(renewal->kept, &signature, HASH_ENTER, &found))->wanted = true;
	if (found)
		return;

	pack_cache_make_room();
	totals = totals_compute(eras, measure, resets, renewal->slot_table, renewal->segments, cuts[0],
							cuts[1]);
	statement_write(&insert,
					(Datum[]){Int64GetDatum(signature), renewal->cluster,
							  PointerGetDatum(totals.names), PointerGetDatum(totals.sums)},
					NULL, NULL);
	pfree(totals.names);
	pfree(totals.sums);
}

static void
add_partition_slot(const Datum *values, const bool *nulls, void *arg)
{
	slot_table_add(arg, TextDatumGetCString(values[0]), TextDatumGetCString(values[1]),
				   TextDatumGetCString(values[2]));
}

/* Keeps the windows that rankings and limits use, from the first run until just after today. */
static void
keep_windows(Renewal *renewal, const char *cluster)
{
	static Statement partitions = {
		"SELECT account, user_name, partition FROM fairshare.association"
		" WHERE cluster = $1 AND partition IS NOT NULL AND user_name IS NOT NULL",
		{TEXTOID}};
	static Statement limited = {
		"SELECT DISTINCT lower(btrim(split_part(item, '=', 1))) FROM (SELECT DISTINCT grp_tres_mins"
		" FROM fairshare.association WHERE cluster = $1 AND grp_tres_mins IS NOT NULL) a,"
		" string_to_table(grp_tres_mins, ',') item ORDER BY 1 LIMIT " MOST_TRES_KEPT,
		{TEXTOID}};
	Site *site = site_open(&(SiteRequest){cluster, .cluster_is_known = true});
	List *tres_names = list_make1(NULL);
	Seconds since = SECONDS_MAX;
	Seconds until = transaction_time();
	ListCell *cell;

	foreach(cell, renewal->segments)
	{
		since = Min(since, ((Segment *) lfirst(cell))->first_start);
		until = Max(until, ((Segment *) lfirst(cell))->last_end);
	}
	statement_read(&partitions, &renewal->cluster, add_partition_slot, renewal->slot_table);
	statement_read(&limited, &renewal->cluster, collect_strings, &tres_names);
	foreach(cell, tres_names)
		usage_shared_windows(site, renewal->slot_table, &(Measure){.tres = lfirst(cell)}, since,
							 until + LANDMARK_SECONDS, keep_window, renewal);
}

static void
note_kept(const Datum *values, const bool *nulls, void *arg)
{
	int64 signature = DatumGetInt64(values[0]);

	((KeptWindow *) hash_search(arg, &signature, HASH_ENTER, NULL))->wanted = false;
}

PG_FUNCTION_INFO_V1(fairshare_renew_totals);
Datum
fairshare_renew_totals(PG_FUNCTION_ARGS)
{
	static Statement stored = {"SELECT signature FROM fairshare.pack_total WHERE cluster = $1",
							   {TEXTOID}};
	static Statement forget = {"DELETE FROM fairshare.pack_total WHERE signature = $1", {INT8OID}};
	const char *cluster = text_to_cstring(PG_GETARG_TEXT_PP(0));
	Marks marks = pack_marks(cluster);
	Renewal renewal = {.cluster = PG_GETARG_DATUM(0),
					   .segments = lasting_segments(pack_segments(cluster), &marks),
					   .slot_table = slot_table_create(),
					   .kept = hash_create("fairshare kept windows", 256,
										   &(HASHCTL){.keysize = sizeof(int64),
													  .entrysize = sizeof(KeptWindow),
													  .hcxt = CurrentMemoryContext},
										   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT)};
	HASH_SEQ_STATUS all;

	statement_read(&stored, &renewal.cluster, note_kept, renewal.kept);
	if (renewal.segments != NIL)
		keep_windows(&renewal, cluster);

	hash_seq_init(&all, renewal.kept);
	for (const KeptWindow *window; (window = hash_seq_search(&all));)
		if (!window->wanted)
			statement_write(&forget, (Datum[]){Int64GetDatum(window->signature)}, NULL, NULL);
	PG_RETURN_VOID();
}

/* A small site has no totals. The query spares it the subtransaction of try_totals(). */
static void
keep_totals(const char *cluster)
{
	static Statement try = {
		"SELECT fairshare.try_totals($1)"
		" WHERE EXISTS (SELECT FROM fairshare.pack_segment WHERE cluster = $1 AND runs >= $2)"
		" OR EXISTS (SELECT FROM fairshare.pack_total WHERE cluster = $1)",
		{TEXTOID, INT4OID}};

	statement_write(&try,
					(Datum[]){CStringGetTextDatum(cluster), Int32GetDatum(LARGE_SEGMENT_RUNS)},
					NULL, NULL);
}

PG_FUNCTION_INFO_V1(fairshare_repack);
Datum
fairshare_repack(PG_FUNCTION_ARGS)
{
	ListCell *cell;

	foreach(cell, pack_repack(PG_GETARG_BOOL(0)))
		keep_totals(lfirst(cell));
	PG_RETURN_VOID();
}
