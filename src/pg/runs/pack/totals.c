/*
 * totals.c
 *	  Sums over the large segments, so that a ranking need not visit their old runs.
 *
 * A total is what the large segments charge to each user in one window. Segments never
 * change, so a total can be kept under a signature: a hash of the window, its policy and the
 * segments. A repack stores the totals of the stored policy (engine/store_totals.c), and a
 * connection keeps those of a what-if that it is asked twice. After any change the signature
 * differs, so no total goes stale.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/compat.h"
#include "base/hash_text.h"
#include "pg/runs/pack/totals.h"
#include "pg/server/text_buffer.h"

/* Fewer runs than this are charged as quickly as their total is read. */
#define FEWEST_RUNS_TO_KEEP 20000

#define MISSES_REMEMBERED 256

typedef struct Totals
{
	UserList users;
	const char **partitions;
	const Sum *sums;
} Totals;

static uint64
hash_prices(const Policy *policy, const Measure *measure, uint64 hash)
{
	const uint64 numbers[] = {policy->prices, measure->without_factor};

	hash = hash_bytes_extended((const unsigned char *) numbers, sizeof(numbers), hash);
	return hash_text(measure->tres, hash_text(measure->qos, hash));
}

int64
window_signature(const Eras *eras, const Measure *measure, const Resets *resets,
				 const SlotTable *slot_table, List *segments, Seconds after, Seconds through)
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
	uint64 hash = slot_table->partitions_hash; /* they decide where a user's runs go */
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
	hash += resets_hash(resets, after, through);
	hash = hash_bytes_extended((const unsigned char *) numbers, sizeof(numbers), hash);
	return (int64) hash_prices(policy, measure, hash_text(FAIRSHARE_VERSION, hash));
}

List *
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

static bytea *
copy_bytes(StringInfo buffer, MemoryContext context)
{
	return memcpy(MemoryContextAlloc(context, buffer->len), pq_endtypsend(buffer), buffer->len);
}

static StoredTotals
spell_sums(Tally *tally, MemoryContext context)
{
	const Sum *sums = tally_sums(tally, 0);
	StringInfoData names;
	StringInfoData values;

	pq_begintypsend(&names);
	begin_doubles(&values);
	for (int i = 0; i < tally->slot_table->count; i++)
		if (sums[i].sum != 0)
		{
			append_string(&names, tally->slot_table->slots[i].account);
			append_string(&names, tally->slot_table->slots[i].user);
			append_string(&names, tally->slot_table->slots[i].partition);
			appendBinaryStringInfo(&values, (const char *) &sums[i], sizeof(Sum));
		}
	return (StoredTotals){copy_bytes(&names, context), copy_bytes(&values, context)};
}

StoredTotals
totals_compute(const Eras *eras, const Measure *measure, const Resets *resets,
			   SlotTable *slot_table, List *segments, Seconds after, Seconds through)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare totals", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	Window *window = timeline_windows(eras, (Seconds[]){after, through}, 1);
	Tally *tally =
		tally_create(&(TallyRules){*measure, through, SECONDS_MAX}, eras, window, 1, slot_table);
	StoredTotals totals;

	timeline_add_resets(window, 1, resets);
	charge_segments(tally, segments, &(Marks){0});
	totals = spell_sums(tally, old);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
	return totals;
}

static Totals *
parse_totals(StoredTotals stored)
{
	Totals *totals = palloc(sizeof(Totals));
	const char *names = VARDATA(stored.names);
	int count = (int) ((VARSIZE(stored.sums) - DOUBLES_OFFSET) / sizeof(Sum));

	*totals = (Totals){user_list_create(count), palloc(count * sizeof(char *)),
					   (const Sum *) ((char *) stored.sums + DOUBLES_OFFSET)};
	for (int i = 0; i < count; i++)
	{
		totals->users.accounts[i] = step_over_string(&names);
		totals->users.names[i] = step_over_string(&names);
		totals->partitions[i] = step_over_string(&names);
	}
	return totals;
}

static void
copy_stored(const Datum *values, const bool *nulls, void *arg)
{
	*(StoredTotals *) arg =
		(StoredTotals){DatumGetByteaPCopy(values[0]), DatumGetByteaPCopy(values[1])};
}

/* Making totals costs more than charging the runs, and most what-ifs are asked only once. */
static bool
was_missed_before(int64 signature)
{
	static int64 misses[MISSES_REMEMBERED];
	static uint32 count;

	for (int i = 0; i < MISSES_REMEMBERED; i++)
		if (misses[i] == signature)
			return true;
	misses[count++ % MISSES_REMEMBERED] = signature;
	return false;
}

typedef struct TotalsWanted
{
	const Tally *tally;
	const Window *window;
	List *segments;
} TotalsWanted;

static void *
find_totals(int64 signature, void *arg)
{
	static Statement find = {"SELECT names, sums FROM fairshare.pack_total WHERE signature = $1",
							 {INT8OID}};
	const TotalsWanted *wanted = arg;
	const Tally *tally = wanted->tally;
	const Window *window = wanted->window;
	StoredTotals stored = {0};

	statement_read(&find, (Datum[]){Int64GetDatum(signature)}, copy_stored, &stored);
	if (stored.names == NULL && window->through % LANDMARK_SECONDS == 0 && pack_cache_has_room() &&
		was_missed_before(signature))
		stored =
			totals_compute(tally->eras, &tally->rules.measure, window->resets, tally->slot_table,
						   wanted->segments, window->after, window->through);
	return stored.names ? parse_totals(stored) : NULL;
}

/* Returns whether the window has totals. */
static bool
charge_totals(Tally *tally, int number, List *segments)
{
	const Window *window = &tally->windows[number];
	int64 signature = window_signature(tally->eras, &tally->rules.measure, window->resets,
									   tally->slot_table, segments, window->after, window->through);
	Totals *totals;
	const int *slots;
	Sum *sums;

	if (signature == NO_SIGNATURE || window->through >= tally->rules.until)
		return false;
	totals = pack_cache_get(signature, find_totals, &(TotalsWanted){tally, window, segments});
	if (totals == NULL)
		return false;

	slots = slot_table_add_list(tally->slot_table, &totals->users);
	sums = tally_sums(tally, number);
	for (int i = 0; i < totals->users.count; i++)
		sum_merge(&sums[tally->slot_table->has_partitions
							? slot_table_narrow(tally->slot_table, slots[i], totals->partitions[i])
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
