/*
 * totals.c
 *	  Keeps what the large segments come to, so that a ranking need not visit their old runs.
 *
 * A segment never changes, so what it charges in a window depends only on that window. A repack
 * stores those sums for the stored policy, with the segments' ids and a signature of each window.
 * A reader uses them only where both match its own. They are the very sums that it would compute,
 * so nothing ever has to invalidate them.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "pg/compat.h"
#include "pg/pack/pack.h"
#include "pg/tally_message.h"
#include "pg/usage_pass.h"

/* Smaller segments come and go with every few loads, and are read in no time. */
#define LARGE_SEGMENT_RUNS 50000

/* Windows beyond these, from many eras or manual resets, are left to the reader. */
#define MOST_WINDOWS 64

/* Two lists of int64, as they are stored. */
typedef struct TotalsKey
{
	bytea *segments;
	bytea *windows;
} TotalsKey;

static int
id_count(const bytea *list)
{
	return (int) ((VARSIZE(list) - VARHDRSZ) / sizeof(int64));
}

static int
id_place(const bytea *list, int64 value)
{
	for (int i = 0; i < id_count(list); i++)
		if (memcmp(VARDATA(list) + i * sizeof(int64), &value, sizeof(int64)) == 0)
			return i;
	return -1;
}

static void
append_id(StringInfo list, int64 value)
{
	appendBinaryStringInfo(list, (const char *) &value, sizeof(int64));
}

static uint64
mix_string(uint64 hash, const char *string)
{
	return hash_bytes_extended((const unsigned char *) (string ? string : ""),
							   string ? (int) strlen(string) + 1 : 0, hash);
}

static uint64
mix_number(uint64 hash, double number)
{
	return hash_bytes_extended((const unsigned char *) &number, sizeof(double), hash);
}

/* Which users have associations for partitions decides where their runs go. */
static uint64
ledger_signature(const Ledger *ledger)
{
	uint64 signature = 0;

	for (const Slot *slot = ledger->slots;
		 ledger->has_partitions && slot < ledger->slots + ledger->count; slot++)
		if (slot->partition)
			signature +=
				mix_string(mix_string(mix_string(0, slot->account), slot->user), slot->partition);
	return mix_string(signature, FAIRSHARE_VERSION);
}

static int64
window_signature(const Window *window, uint64 hash)
{
	const Policy *prices = window->prices;
	const Decay *decay = window->decay;
	const Seconds numbers[] = {
		window->after,		window->through, window->previous_tick,
		window->first_tick, decay->period,	 decay->continuous,
		decay->end_slices,	prices->reprice, prices->settings.flags & FLAGS_OF_BILLING};

	hash = mix_number(hash_bytes_extended((const unsigned char *) numbers, sizeof(numbers), hash),
					  decay->half_life);
	for (const PartitionPolicy *p = prices->partitions;
		 p < prices->partitions + prices->partition_count; p++)
		hash = mix_number(mix_string(mix_string(hash, p->name), p->billing_weights), p->reprice);
	for (const QosPolicy *qos = prices->qos; qos < prices->qos + prices->qos_count; qos++)
		hash = mix_number(mix_string(hash, qos->name), qos->usage_factor);
	return (int64) hash;
}

static void
read_key(const Datum *values, const bool *nulls, void *arg)
{
	*(TotalsKey *) arg = (TotalsKey){DatumGetByteaPCopy(values[0]), DatumGetByteaPCopy(values[1])};
}

static TotalsKey
stored_key(const char *cluster)
{
	static Statement find = {
		"SELECT segments, windows FROM fairshare.pack_total WHERE cluster = $1", {TEXTOID}};
	TotalsKey key = {NULL, NULL};

	statement_read(&find, (Datum[]){CStringGetTextDatum(cluster)}, read_key, &key);
	return key;
}

static List *
large_segments(List *segments)
{
	List *large = NIL;
	ListCell *cell;

	foreach(cell, segments)
		if (((Segment *) lfirst(cell))->runs >= LARGE_SEGMENT_RUNS)
			large = lappend(large, lfirst(cell));
	return large;
}

typedef struct TotalsReader
{
	Tally *tally;
	int *windows; /* ours for each of the stored ones */
	int count;
} TotalsReader;

static void
read_sums(const Datum *values, const bool *nulls, void *arg)
{
	const TotalsReader *reader = arg;

	tally_read_some_sums(reader->tally, DatumGetByteaPP(values[0]), false, reader->windows,
						 reader->count);
}

/* Returns how many of the tally's first windows are known: stored, or before the first run. */
static int
match_windows(TotalsReader *reader, const bytea *stored, Seconds first_start)
{
	const Tally *tally = reader->tally;
	uint64 seed = ledger_signature(tally->ledger);
	int known;
	bool any_stored = false;

	reader->count = id_count(stored);
	reader->windows = memset(palloc(reader->count * sizeof(int)), -1, reader->count * sizeof(int));
	for (known = 0; known < tally->count && tally->windows[known].through <= tally->rules.until;
		 known++)
	{
		int place;

		if (tally->windows[known].through <= first_start)
			continue;
		place = id_place(stored, window_signature(&tally->windows[known], seed));
		if (place < 0)
			break;
		reader->windows[place] = known;
		any_stored = true;
	}
	return any_stored ? known : 0;
}

List *
charge_kept_segments(const char *cluster, Tally *tally, List *segments, const Marks *marks)
{
	static Statement sums = {"SELECT sums FROM fairshare.pack_total WHERE cluster = $1", {TEXTOID}};
	const Measure *measure = &tally->rules.measure;
	TotalsReader reader = {tally};
	Seconds first_start = SECONDS_MAX;
	List *kept = NIL;
	TotalsKey key;
	Tally later;
	int known;
	ListCell *cell;

	if (measure->tres || measure->qos || measure->without_factor || large_segments(segments) == NIL)
		return segments;
	key = stored_key(cluster);
	if (key.segments == NULL)
		return segments;
	foreach(cell, segments)
	{
		Segment *segment = lfirst(cell);

		if (id_place(key.segments, segment->id) >= 0 &&
			!marks_overlap(marks, segment->first_end, segment->last_end))
		{
			kept = lappend(kept, segment);
			first_start = Min(first_start, segment->first_start);
		}
	}
	known = list_length(kept) == id_count(key.segments)
				? match_windows(&reader, key.windows, first_start)
				: 0;
	if (known == 0)
		return segments;

	statement_read(&sums, (Datum[]){CStringGetTextDatum(cluster)}, read_sums, &reader);
	later = *tally;
	later.windows += known;
	later.sums += known;
	later.capacities += known;
	later.count -= known;
	if (later.count > 0)
		charge_segments(&later, kept, marks, false);
	return list_difference_ptr(segments, kept);
}

static void
add_partition_slot(const Datum *values, const bool *nulls, void *arg)
{
	ledger_add(arg, TextDatumGetCString(values[0]), TextDatumGetCString(values[1]),
			   TextDatumGetCString(values[2]));
}

static bool
same_ids(const bytea *a, const bytea *b)
{
	return a && VARSIZE(a) == VARSIZE(b) && memcmp(a, b, VARSIZE(a)) == 0;
}

static int
compare_ids(const ListCell *a, const ListCell *b)
{
	int64 x = ((const Segment *) lfirst(a))->id;
	int64 y = ((const Segment *) lfirst(b))->id;

	return (x > y) - (x < y);
}

/* For a ranking at the end of the data, whose last window no other ranking is likely to have. */
static void
renew_totals(const char *cluster)
{
	static Statement partitions = {
		"SELECT account, user_name, partition FROM fairshare.association"
		" WHERE cluster = $1 AND partition IS NOT NULL AND user_name IS NOT NULL",
		{TEXTOID}};
	static Statement store = {
		"INSERT INTO fairshare.pack_total VALUES ($1, $2, $3, $4) ON CONFLICT (cluster)"
		" DO UPDATE SET segments = $2, windows = $3, sums = $4",
		{TEXTOID, BYTEAOID, BYTEAOID, BYTEAOID}};
	static Statement forget = {"DELETE FROM fairshare.pack_total WHERE cluster = $1", {TEXTOID}};
	Datum name = CStringGetTextDatum(cluster);
	List *all = pack_segments(cluster);
	List *large = large_segments(all);
	TotalsKey stored = stored_key(cluster);
	TallyRules rules = {.as_of = 0, .until = SECONDS_MAX};
	StringInfoData ids;
	StringInfoData signatures;
	Ledger *ledger = ledger_create(); /* the site's would bring the names of its balances */
	Site *site;
	Window *windows;
	Tally *tally;
	uint64 seed;
	int count = 0;
	ListCell *cell;

	foreach(cell, all)
		rules.as_of = Max(rules.as_of, ((Segment *) lfirst(cell))->last_end);
	site = large ? site_open(&(SiteRequest){cluster, .cluster_is_known = true, .only_policy = true})
				 : NULL;
	windows = site ? usage_windows(site, rules.as_of, &count) : NULL;
	count = Min(count - 1, MOST_WINDOWS);
	if (site == NULL || count == 0)
	{
		statement_write(&forget, &name, NULL, NULL);
		return;
	}

	statement_read(&partitions, &name, add_partition_slot, ledger);
	seed = ledger_signature(ledger);
	pq_begintypsend(&signatures);
	for (int i = 0; i < count; i++)
		append_id(&signatures, window_signature(&windows[i], seed));
	pq_begintypsend(&ids);
	list_sort(large, compare_ids);
	foreach(cell, large)
		append_id(&ids, ((Segment *) lfirst(cell))->id);
	if (same_ids(stored.segments, pq_endtypsend(&ids)) &&
		same_ids(stored.windows, pq_endtypsend(&signatures)))
		return;

	tally = tally_create(&rules, site->eras, windows, count, ledger);
	charge_segments(tally, large, &(Marks){0}, true);
	statement_write(&store,
					(Datum[]){name, PointerGetDatum(pq_endtypsend(&ids)),
							  PointerGetDatum(pq_endtypsend(&signatures)),
							  PointerGetDatum(tally_write_sums(tally))},
					NULL, NULL);
}

PG_FUNCTION_INFO_V1(fairshare_renew_totals);
Datum
fairshare_renew_totals(PG_FUNCTION_ARGS)
{
	renew_totals(text_to_cstring(PG_GETARG_TEXT_PP(0)));
	PG_RETURN_VOID();
}

/* Small sites have none, and should not pay for a subtransaction to learn that. */
void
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
