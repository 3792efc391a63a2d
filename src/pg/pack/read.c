/*
 * read.c
 *	  Charges the runs of the packed copy. Nearly all of a ranking's time is spent here.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "pg/pack/pack.h"
#include "pg/scan.h"

/* A page comes cold from memory; ask for it this far ahead. */
#define PREFETCH_BYTES 1024

bool use_pack = true;

/* The rate of every shape, with its usage factor. */
typedef struct PriceList
{
	const Policy *prices;
	double rates[FLEXIBLE_ARRAY_MEMBER];
} PriceList;

typedef struct SegmentScan
{
	Tally *tally;
	const Marks *marks;
	const Dictionary *dictionary;
	int *slots;					   /* by user; NO_SLOT for those whose partition matters */
	const char **shape_partitions; /* only if there are such users */
	List *price_lists;
} SegmentScan;

static const double *
shape_rates(SegmentScan *scan, const Policy *prices)
{
	const Dictionary *dictionary = scan->dictionary;
	const double *counts = dictionary->counts;
	PriceList *list;
	double *rate;

	/* Runs come in the order of their ends, so the list wanted is nearly always the last. */
	for (int i = list_length(scan->price_lists) - 1; i >= 0; i--)
		if (((PriceList *) list_nth(scan->price_lists, i))->prices == prices)
			return ((PriceList *) list_nth(scan->price_lists, i))->rates;

	list = palloc(offsetof(PriceList, rates) + dictionary->shape_count * sizeof(double));
	list->prices = prices;
	rate = list->rates;
	for (const ShapeClass *class = dictionary->classes;
		 class < dictionary->classes + dictionary->class_count; class ++)
	{
		TresList names;
		Tariff tariff;

		tres_parse(class->names, TRES_COUNTS, &names);
		tariff_prepare(&tariff, prices, &scan->tally->rules.measure, class->partition, class->qos,
					   &names);
		for (int i = 0; i < class->shape_count; i++, counts += names.count)
			*rate++ = tariff_rate(&tariff, counts, NAN) * tariff.factor;
	}
	scan->price_lists = lappend(scan->price_lists, list);
	return list->rates;
}

typedef struct ShapeInScan
{
	SegmentScan *scan;
	int shape;
} ShapeInScan;

static double
rate_of_shape(const Policy *prices, const void *arg)
{
	const ShapeInScan *shape = arg;

	return shape_rates(shape->scan, prices)[shape->shape];
}

static int
slot_in_partition(const SegmentScan *scan, PackedRun run)
{
	const Dictionary *dictionary = scan->dictionary;
	Ledger *ledger = scan->tally->ledger;

	return ledger_narrow(
		ledger,
		ledger_find(ledger, dictionary->accounts[run.user], dictionary->users[run.user], NULL),
		scan->shape_partitions[run.shape]);
}

static pg_noinline void
charge_any_run(SegmentScan *scan, PackedRun run)
{
	int slot = scan->slots[run.user];

	tally_add(scan->tally, slot == NO_SLOT ? slot_in_partition(scan, run) : slot,
			  (Seconds) run.end - run.length, Min(run.end, scan->tally->rules.until), rate_of_shape,
			  &(ShapeInScan){scan, run.shape});
}

/*
 * Charges the runs from "index" on for as long as they lie within this window's ticks, and returns
 * the index of the first that does not. It gives what charge_any_run() would, to the last bit, but
 * works out each tick's discount only once. The loop calls nothing, so it stays in registers.
 */
static pg_noinline int
charge_within(const Window *window, Seconds through, const int *slots, const double *rates,
			  Sum *restrict sums, PackPage page, const char *words, int index, int count)
{
	const Decay *decay = window->decay;
	const Seconds first_tick = window->first_tick;

	while (index < count)
	{
		PackedRun run = unpack_word(&page, words, index);
		Seconds tick;
		Seconds tick_ends;
		Seconds longest;
		double discount;

		if (run.end < first_tick || run.end > through)
			break;
		discount = window_discount(window, run.end, &tick);
		tick_ends = Min(tick + decay->period - 1, through);
		longest = Min(decay->longest - 1, tick - first_tick);
		do
		{
			int slot = slots[run.user];

			if (unlikely(run.length > longest || slot == NO_SLOT))
				return index;
			__builtin_prefetch(words + index * sizeof(uint64) + PREFETCH_BYTES);
			sum_add(&sums[slot], discount * decay_short_run(decay, run.length, run.end - tick) *
									 rates[run.shape]);
			if (++index == count)
				return index;
			run = unpack_word(&page, words, index);
		} while (run.end <= tick_ends);
	}
	return index;
}

static bool
may_be_charged(const Tally *tally, Seconds first_start, Seconds last_end)
{
	return last_end > tally->windows[0].after &&
		   first_start < Min(tally->windows[tally->count - 1].through, tally->rules.until);
}

static void
charge_page(const PackPage *page, const char *words, int count, void *arg)
{
	SegmentScan *scan = arg;
	const Tally *tally = scan->tally;
	bool marked = marks_overlap(scan->marks, page->first_end, page->last_end);

	if (!may_be_charged(tally, page->first_start, page->last_end))
		return;
	for (int index = 0, number = 0; index < count; index++)
	{
		PackedRun run = unpack_word(page, words, index);

		if (number < tally->count && run.end > tally->windows[number].through)
			number = timeline_find(tally->windows, tally->count, (Seconds) run.end - 1);
		if (!marked && number < tally->count)
		{
			const Window *window = &tally->windows[number];

			index = charge_within(window, Min(window->through, tally->rules.until), scan->slots,
								  shape_rates(scan, window->prices),
								  tally_sums(scan->tally, number), *page, words, index, count);
			if (index == count)
				break;
			run = unpack_word(page, words, index);
		}
		if (!marked || !marks_overlap(scan->marks, run.end, run.end))
			charge_any_run(scan, run);
	}
}

static void
find_slots(SegmentScan *scan)
{
	const Dictionary *dictionary = scan->dictionary;
	Ledger *ledger = scan->tally->ledger;
	bool by_partition = false;

	scan->slots = palloc(dictionary->user_count * sizeof(int));
	for (int i = 0; i < dictionary->user_count; i++)
	{
		int slot = ledger_add(ledger, dictionary->accounts[i], dictionary->users[i], NULL);

		scan->slots[i] = ledger->slots[slot].has_partitions ? NO_SLOT : slot;
		by_partition |= scan->slots[i] == NO_SLOT;
	}
	if (by_partition)
	{
		const char **partition = scan->shape_partitions =
			palloc(dictionary->shape_count * sizeof(char *));

		for (int i = 0; i < dictionary->class_count; i++)
			for (int shape = 0; shape < dictionary->classes[i].shape_count; shape++)
				*partition++ = dictionary->classes[i].partition;
	}
}

static void
charge_segments(Tally *tally, List *segments, const Marks *marks, bool all_names)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare segment", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	foreach(cell, segments)
	{
		const Segment *segment = lfirst(cell);
		bool charged = may_be_charged(tally, segment->first_start, segment->last_end);
		SegmentScan scan = {tally, marks};
		MemoryContext old;

		if (!charged && !all_names)
			continue;
		old = MemoryContextSwitchTo(context);
		scan.dictionary = pack_dictionary(segment);
		find_slots(&scan);
		if (charged)
			pack_pages(segment, charge_page, &scan);
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
}

static void
charge_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	Tally *tally = arg;

	tally_add_run(tally,
				  ledger_narrow(tally->ledger,
								ledger_add(tally->ledger, run->account, run->user, NULL),
								run->partition),
				  run);
}

void
scan_pack(const Site *site, Tally *tally)
{
	bool all_names = site->forest->count == 0;
	Seconds since = all_names ? SECONDS_MIN : tally->windows[0].after;
	List *segments;
	Marks marks;

	/* First, so that a TRUNCATE, which locks in this order, comes wholly before or after. */
	job_scan_open(site->cluster, all_names, charge_row, tally);
	segments = pack_segments(site->cluster);
	marks = pack_marks(site->cluster);

	/* Under a mark, a dictionary may hold names that no job has any more. */
	if (!use_pack || segments == NIL || (all_names && marks.count > 0))
	{
		job_scan_ended(site->cluster, (Mark){since, SECONDS_MAX}, charge_row, tally);
		return;
	}
	charge_segments(tally, segments, &marks, all_names);
	for (const Mark *mark = marks.ranges; mark < marks.ranges + marks.count; mark++)
		if (mark->until > since)
			job_scan_ended(site->cluster, *mark, charge_row, tally);
}

Seconds
pack_ended_by(const char *cluster, Seconds time)
{
	List *segments = pack_segments(cluster);
	Marks marks = pack_marks(cluster);
	Seconds end = use_pack && segments != NIL ? time : SECONDS_MAX;
	ListCell *cell;

	foreach(cell, segments)
		if (((Segment *) lfirst(cell))->first_start <= time)
			end = Max(end, ((Segment *) lfirst(cell))->last_end);
	for (int i = 0; i < marks.count; i++)
		end = Max(end, marks.ranges[i].until);
	return end;
}
