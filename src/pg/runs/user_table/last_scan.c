/*
 * last_scan.c
 *	  What the last scan of an attached table gave, for the next question in the same snapshot.
 *
 * "fairshare explain" asks for a rank, a history and a forecast, and a refresh for the days and the
 * standing. Their timelines begin with the same windows (see LANDMARK_SECONDS), which hold nearly
 * all runs. So only the first question reads the whole table. Nothing outlives the transaction.
 */
#include "postgres.h"

#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/hash_text.h"
#include "pg/runs/user_table/last_scan.h"
#include "pg/runs/user_table/tally_message.h"

#define MOST_SCANS 8
#define MOST_BYTES_OF_A_SCAN (16 * 1024 * 1024)

typedef struct Scan
{
	MemoryContext context; /* NULL if there is no scan here */
	MemoryContextCallback on_delete;
	ScanHash key;
	uint64 snapshot;
	bool with_digest;
	int count;
	Seconds *ends; /* of the windows that another tally may share */
	List *answers;
} Scan;

static Scan scans[MOST_SCANS];

/* The same for two snapshots of this transaction that see the same rows. */
static uint64
hash_snapshot(void)
{
	const SnapshotData *snapshot = GetActiveSnapshot();
	const uint32 numbers[] = {snapshot->xmin, snapshot->xmax, snapshot->curcid};
	uint64 hash = hash_bytes_extended((const unsigned char *) numbers, sizeof(numbers), 0);

	hash = hash_bytes_extended((const unsigned char *) snapshot->xip,
							   (int) (snapshot->xcnt * sizeof(TransactionId)), hash);
	return hash_bytes_extended((const unsigned char *) snapshot->subxip,
							   (int) (snapshot->subxcnt * sizeof(TransactionId)), hash);
}

/* A refresh takes the digest of the days and then, a few statements later, stores the standing. */
static bool
is_storing_standing(void)
{
	const char *as_of = GetConfigOption("fairshare_refresh.as_of", true, false);

	return as_of && *as_of;
}

/* Up to there, the windows' sums depend on neither resets nor the tally's "until". */
static int
count_plain_windows(const Tally *tally)
{
	int count = 0;

	while (count < tally->count && tally->windows[count].resets == NULL &&
		   tally->windows[count].through < tally->rules.until)
		count++;
	return count;
}

static Scan *
find_scan(ScanHash key)
{
	for (Scan *scan = scans; scan < scans + MOST_SCANS; scan++)
		if (scan->context && scan->key == key)
			return scan;
	return NULL;
}

int
last_scan_reuse(ScanHash key, Tally *tally)
{
	const Scan *scan = find_scan(key);
	int most = count_plain_windows(tally);
	int count = 0;
	Tally shared;
	ListCell *cell;

	if (scan == NULL ||
		!(scan->snapshot == hash_snapshot() || (scan->with_digest && is_storing_standing())))
		return 0;
	while (count < Min(most, scan->count) && tally->windows[count].through == scan->ends[count])
		count++;
	if (count == 0)
		return 0;

	shared = tally_part(tally, 0, count);
	foreach(cell, scan->answers)
		tally_read_sums(&shared, NULL, lfirst(cell), false);
	return count;
}

static void
mark_as_free(void *scan)
{
	((Scan *) scan)->context = NULL;
}

void
last_scan_forget(ScanHash key)
{
	Scan *scan = find_scan(key);

	if (scan)
		MemoryContextDelete(scan->context);
}

void
last_scan_keep(ScanHash key, const Tally *tally, List *answers, bool with_digest)
{
	static uint32 next;
	Scan *scan = &scans[next++ % MOST_SCANS];
	Scan kept = {.key = key,
				 .snapshot = hash_snapshot(),
				 .with_digest = with_digest,
				 .count = count_plain_windows(tally)};
	size_t bytes = 0;
	MemoryContext old;
	ListCell *cell;

	foreach(cell, answers)
		bytes += VARSIZE(lfirst(cell));
	last_scan_forget(key);
	if (bytes > MOST_BYTES_OF_A_SCAN)
		return;
	if (scan->context)
		MemoryContextDelete(scan->context);

	/* A subtransaction that is rolled back may have changed the table, and takes its scans along.
	 */
	kept.context =
		AllocSetContextCreate(CurTransactionContext, "fairshare last scan", ALLOCSET_SMALL_SIZES);
	old = MemoryContextSwitchTo(kept.context);
	kept.ends = palloc(kept.count * sizeof(Seconds));
	for (int i = 0; i < kept.count; i++)
		kept.ends[i] = tally->windows[i].through;
	foreach(cell, answers)
		kept.answers = lappend(kept.answers, DatumGetByteaPCopy(PointerGetDatum(lfirst(cell))));
	MemoryContextSwitchTo(old);

	*scan = kept;
	scan->on_delete = (MemoryContextCallback){mark_as_free, scan};
	MemoryContextRegisterResetCallback(scan->context, &scan->on_delete);
}
