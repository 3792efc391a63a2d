/*
 * totals.c
 *	  Keeps what the large segments come to, so that a ranking need not visit their old runs.
 *
 * A segment never changes, so what it charges in a window depends only on that window. A repack
 * stores those sums for the windows of the stored policy, each under a signature of all that went
 * into it. A reader finds them by working out the signatures of its own windows. They are the very
 * sums that it would compute, so nothing ever has to invalidate them.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"

#include "core/hash_text.h"
#include "pg/compat.h"
#include "pg/pack/pack.h"
#include "pg/text_buffer.h"
#include "pg/usage_pass.h"

/* Smaller segments come and go with every few loads, and are read in no time. */
#define LARGE_SEGMENT_RUNS 50000

/* Fewer are charged as quickly as a total is read. */
#define FEWEST_RUNS_TO_KEEP 20000

/* Of the TRES that GrpTRESMins limits. */
#define MOST_TRES_KEPT "8"

#define NO_SIGNATURE 0

/* The column "names" holds account, user and partition, each terminated, for every sum. */
typedef struct Totals
{
	UserList users;
	const char **partitions;
	const Sum *sums;
} Totals;

static uint64
hash_number(double number, uint64 seed)
{
	return hash_bytes_extended((const unsigned char *) &number, sizeof(double), seed);
}

static uint64
hash_prices(const Policy *prices, const Measure *measure, uint64 hash)
{
	const int numbers[] = {prices->reprice, (int) (prices->settings.flags & FLAGS_OF_BILLING),
						   measure->without_factor};

	hash = hash_bytes_extended((const unsigned char *) numbers, sizeof(numbers), hash);
	hash = hash_text(measure->tres, hash_text(measure->qos, hash));
	for (const PartitionPolicy *p = prices->partitions;
		 p < prices->partitions + prices->partition_count; p++)
		hash = hash_number(
			p->reprice, hash_text(p->qos, hash_text(p->billing_weights, hash_text(p->name, hash))));
	for (const QosPolicy *qos = prices->qos; qos < prices->qos + prices->qos_count; qos++)
		hash = hash_number(qos->usage_factor, hash_text(qos->name, hash));
	return hash;
}

/* NO_SIGNATURE for a window that is not worth keeping. */
static int64
window_signature(const Eras *eras, const Measure *measure, const Ledger *ledger, List *segments,
				 Seconds after, Seconds through)
{
	const Policy *policy = eras_policy_at(eras, through);
	const Settings *settings = &policy->settings;
	const Seconds numbers[] = {after,
							   through,
							   eras_last_tick(eras, after),
							   settings_last_tick(settings, after),
							   settings->calc_period,
							   settings->half_life,
							   settings->enforce & ENFORCE_LIMITS};
	uint64 hash = ledger->partitions_print; /* they decide where a user's runs go */
	double runs = 0;
	ListCell *cell;

	foreach(cell, segments)
	{
		const Segment *segment = lfirst(cell);
		Seconds overlap = Min(through, segment->last_end) - Max(after, segment->first_end);

		if (segment->last_end > after && segment->first_start < through)
		{
			hash += segment->id;
			runs += segment->runs * (double) Max(overlap + 1, 0) /
					(double) (segment->last_end - segment->first_end + 1);
		}
	}
	if (runs < FEWEST_RUNS_TO_KEEP)
		return NO_SIGNATURE;
	hash = hash_bytes_extended((const unsigned char *) numbers, sizeof(numbers), hash);
	return (int64) hash_prices(policy, measure, hash_text(FAIRSHARE_VERSION, hash));
}

static List *
lasting_segments(List *segments, const Marks *marks)
{
	List *lasting = NIL;
	ListCell *cell;

	foreach(cell, segments)
	{
		Segment *segment = lfirst(cell);

		if (segment->runs >= LARGE_SEGMENT_RUNS &&
			!marks_overlap(marks, segment->first_end, segment->last_end))
			lasting = lappend(lasting, segment);
	}
	return lasting;
}

static void
parse_totals(const Datum *values, const bool *nulls, void *arg)
{
	Totals *totals = *(Totals **) arg = palloc(sizeof(Totals));
	const char *names = VARDATA(DatumGetByteaPCopy(values[0]));
	bytea *sums = DatumGetByteaPCopy(values[1]);
	int count = (int) ((VARSIZE(sums) - DOUBLES_OFFSET) / sizeof(Sum));

	*totals = (Totals){user_list_create(count), palloc(count * sizeof(char *)),
					   (const Sum *) ((char *) sums + DOUBLES_OFFSET)};
	for (int i = 0; i < count; i++)
	{
		totals->users.accounts[i] = step_over_string(&names);
		totals->users.names[i] = step_over_string(&names);
		totals->partitions[i] = step_over_string(&names);
	}
}

static void *
read_totals(int64 signature)
{
	static Statement find = {"SELECT names, sums FROM fairshare.pack_total WHERE signature = $1",
							 {INT8OID}};
	Totals *totals = NULL;

	statement_read(&find, (Datum[]){Int64GetDatum(signature)}, parse_totals, &totals);
	return totals;
}

/* Returns whether the window has totals. */
static bool
charge_totals(Tally *tally, int number, List *segments)
{
	const Window *window = &tally->windows[number];
	int64 signature = window_signature(tally->eras, &tally->rules.measure, tally->ledger, segments,
									   window->after, window->through);
	Totals *totals;
	const int *slots;
	Sum *sums;

	if (signature == NO_SIGNATURE || window->through >= tally->rules.until)
		return false;
	totals = pack_cache_get(signature, read_totals);
	if (totals == NULL)
		return false;

	slots = ledger_add_list(tally->ledger, &totals->users);
	sums = tally_sums(tally, number);
	for (int i = 0; i < totals->users.count; i++)
		sum_merge(&sums[tally->ledger->has_partitions
							? ledger_narrow(tally->ledger, slots[i], totals->partitions[i])
							: slots[i]],
				  totals->sums[i]);
	return true;
}

void
charge_with_totals(Tally *tally, List *segments, const Marks *marks)
{
	List *lasting = lasting_segments(segments, marks);
	int first = 0; /* of the windows that are still to be charged */

	for (int i = 0; lasting != NIL && i <= tally->count; i++)
		if (i == tally->count || charge_totals(tally, i, lasting))
		{
			Tally some = tally_part(tally, first, i - first);

			if (some.count > 0)
				charge_segments(&some, lasting, marks);
			first = i + 1;
		}
	charge_segments(tally, list_difference_ptr(segments, lasting), marks);
}

typedef struct KeptWindow
{
	int64 signature;
	bool wanted;
} KeptWindow;

typedef struct Renewal
{
	Datum cluster;
	List *segments;
	Ledger *ledger; /* the site's would bring the names of its balances */
	HTAB *kept;		/* of KeptWindow */
} Renewal;

static void
store_totals(const Renewal *renewal, int64 signature, Tally *tally)
{
	static Statement insert = {"INSERT INTO fairshare.pack_total VALUES ($1, $2, $3, $4)",
							   {INT8OID, TEXTOID, BYTEAOID, BYTEAOID}};
	const Sum *sums = tally_sums(tally, 0);
	StringInfoData names;
	StringInfoData values;

	pq_begintypsend(&names);
	begin_doubles(&values);
	for (int i = 0; i < tally->ledger->count; i++)
		if (sums[i].sum != 0)
		{
			append_string(&names, tally->ledger->slots[i].account);
			append_string(&names, tally->ledger->slots[i].user);
			append_string(&names, tally->ledger->slots[i].partition);
			appendBinaryStringInfo(&values, (const char *) &sums[i], sizeof(Sum));
		}
	statement_write(&insert,
					(Datum[]){Int64GetDatum(signature), renewal->cluster,
							  PointerGetDatum(pq_endtypsend(&names)),
							  PointerGetDatum(pq_endtypsend(&values))},
					NULL, NULL);
}

static void
keep_window(const Eras *eras, const Measure *measure, const Seconds *cuts, void *arg)
{
	const Renewal *renewal = arg;
	int64 signature =
		window_signature(eras, measure, renewal->ledger, renewal->segments, cuts[0], cuts[1]);
	MemoryContext context;
	MemoryContext old;
	Tally *tally;
	bool found;

	if (signature == NO_SIGNATURE)
		return;
	((KeptWindow *) hash_search(renewal->kept, &signature, HASH_ENTER, &found))->wanted = true;
	if (found)
		return;

	context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare totals", ALLOCSET_DEFAULT_SIZES);
	old = MemoryContextSwitchTo(context);
	tally = tally_create(&(TallyRules){*measure, cuts[1], SECONDS_MAX}, eras,
						 timeline_windows(eras, cuts, 1), 1, renewal->ledger);
	pack_cache_make_room();
	charge_segments(tally, renewal->segments, &(Marks){0});
	store_totals(renewal, signature, tally);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
}

static void
add_partition_slot(const Datum *values, const bool *nulls, void *arg)
{
	ledger_add(arg, TextDatumGetCString(values[0]), TextDatumGetCString(values[1]),
			   TextDatumGetCString(values[2]));
}

/* For rankings and limits at any time, from the first run until a little after today. */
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
	Site *site = site_open(&(SiteRequest){cluster, .cluster_is_known = true, .only_policy = true});
	List *tres_names = list_make1(NULL);
	Seconds since = SECONDS_MAX;
	Seconds until = transaction_time();
	ListCell *cell;

	foreach(cell, renewal->segments)
	{
		since = Min(since, ((Segment *) lfirst(cell))->first_start);
		until = Max(until, ((Segment *) lfirst(cell))->last_end);
	}
	statement_read(&partitions, &renewal->cluster, add_partition_slot, renewal->ledger);
	statement_read(&limited, &renewal->cluster, collect_strings, &tres_names);
	foreach(cell, tres_names)
		usage_shared_windows(site, &(Measure){.tres = lfirst(cell)}, since,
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
					   .ledger = ledger_create(),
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
