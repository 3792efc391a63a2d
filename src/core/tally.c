/*
 * tally.c
 *	  What some windows charge to each slot.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "core/tally.h"

/* Most runs ask for one of a few sizes, so their rates are remembered rather than parsed again. */
#define MOST_REMEMBERED_RATES 50000

typedef struct RateKey
{
	const Policy *prices;
	const char *alloc_tres;
	const char *partition;
	double billing;
} RateKey;

typedef struct RateEntry
{
	RateKey key;
	double rate;
	char status;
	uint32 hash;
} RateEntry;

static inline uint32
hash_key(RateKey key)
{
	return hash_bytes((const unsigned char *) key.alloc_tres, (int) strlen(key.alloc_tres)) ^
		   hash_bytes((const unsigned char *) key.partition, (int) strlen(key.partition)) ^
		   murmurhash32((uint32) key.prices->from) ^
		   hash_bytes((const unsigned char *) &key.billing, sizeof(double));
}

static inline bool
same_key(RateKey a, RateKey b)
{
	return a.prices == b.prices && strcmp(a.alloc_tres, b.alloc_tres) == 0 &&
		   strcmp(a.partition, b.partition) == 0 && a.billing == b.billing;
}

#define SH_PREFIX rate_map
#define SH_ELEMENT_TYPE RateEntry
#define SH_KEY_TYPE RateKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_key(key)
#define SH_EQUAL(table, a, b) same_key(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

Tally *
tally_create(const TallyRules *rules, const Eras *eras, const Window *windows, int count,
			 Ledger *ledger)
{
	Tally *tally = palloc0(sizeof(Tally));

	tally->rules = *rules;
	tally->eras = eras;
	tally->windows = windows;
	tally->count = count;
	tally->ledger = ledger;
	tally->context = CurrentMemoryContext;
	tally->sums = palloc0(count * sizeof(Sum *));
	tally->capacities = palloc0(count * sizeof(int));
	tally->overdue = palloc0(count * sizeof(bool));
	tally->rate_context =
		AllocSetContextCreate(tally->context, "fairshare rates", ALLOCSET_DEFAULT_SIZES);
	return tally;
}

Sum *
tally_grow(Tally *tally, int window)
{
	int had = tally->capacities[window];
	int capacity = tally->ledger->count + tally->ledger->count / 8 + 16;

	tally->sums[window] = had ? repalloc(tally->sums[window], capacity * sizeof(Sum))
							  : MemoryContextAlloc(tally->context, capacity * sizeof(Sum));
	memset(tally->sums[window] + had, 0, (capacity - had) * sizeof(Sum));
	tally->capacities[window] = capacity;
	return tally->sums[window];
}

/* Inlined below, where the rate function is known. */
static pg_attribute_always_inline void
add_to_windows(Tally *tally, int slot, Seconds start, Seconds end, RateFunction rate,
			   const void *arg)
{
	int i = tally->recent;

	/* Rows tend to come in order of time. */
	if (i >= tally->count || start < tally->windows[i].after || start >= tally->windows[i].through)
		i = tally->recent = timeline_find(tally->windows, tally->count, start);
	for (; i < tally->count && tally->windows[i].after < end; i++)
	{
		const Window *window = &tally->windows[i];

		sum_add(&tally_sums(tally, i)[slot],
				window_charge(window, start, end) * rate(window->prices, arg));
	}
}

void
tally_add(Tally *tally, int slot, Seconds start, Seconds end, RateFunction rate, const void *arg)
{
	add_to_windows(tally, slot, start, end, rate, arg);
}

static double
remembered_rate(Tally *tally, const Policy *prices, const Run *run)
{
	RateKey key = {prices, run->alloc_tres, run->partition ? run->partition : "",
				   isnan(run->billing) ? -1 : run->billing};
	RateEntry *entry;
	bool found;

	if (tally->rates == NULL || tally->rates->members >= MOST_REMEMBERED_RATES)
	{
		MemoryContextReset(tally->rate_context);
		tally->rates = rate_map_create(tally->rate_context, 64, NULL);
	}
	entry = rate_map_insert(tally->rates, key, &found);
	if (!found)
	{
		entry->key.alloc_tres = MemoryContextStrdup(tally->rate_context, key.alloc_tres);
		entry->key.partition = MemoryContextStrdup(tally->rate_context, key.partition);
		entry->rate = run_base_rate(run, prices, &tally->rules.measure);
	}
	return entry->rate;
}

typedef struct TalliedRun
{
	Tally *tally;
	const Run *run;
} TalliedRun;

static double
rate_of_run(const Policy *prices, const void *arg)
{
	Tally *tally = ((const TalliedRun *) arg)->tally;
	const Run *run = ((const TalliedRun *) arg)->run;
	const Measure *measure = &tally->rules.measure;

	return (run->alloc_tres ? remembered_rate(tally, prices, run)
							: run_base_rate(run, prices, measure)) *
		   run_factor(run, prices, measure);
}

static Seconds
end_of_open_run(Tally *tally, const Run *run)
{
	Seconds as_of = tally->rules.as_of;
	Seconds end = run_charged_until(run, tally->eras, as_of);

	if (!run_is_runaway(run, tally->eras, as_of))
		return tally->rules.live && end >= eras_last_tick(tally->eras, as_of) ? SECONDS_MAX : end;

	if (run->last_seen == SECONDS_MAX && !run->lost)
		for (int i = timeline_find(tally->windows, tally->count, end);
			 i < tally->count && tally->windows[i].through <= end + RUNAWAY_GRACE; i++)
			tally->overdue[i] = true;
	return end;
}

void
tally_add_run(Tally *tally, int slot, const Run *run)
{
	TalliedRun tallied = {tally, run};
	Seconds end = run->end == SECONDS_MAX ? end_of_open_run(tally, run) : run->end;

	add_to_windows(tally, slot, run->start, Min(end, tally->rules.until), rate_of_run, &tallied);
}
