/*
 * read.c
 *	  Charges the runs of the packed copy.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "pg/pack/charge.h"
#include "pg/pack/pack.h"
#include "pg/scan.h"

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

	/* What one window has charged so far, by user: unlike the tally's sums, these stay in the
	 * cache. */
	int window;
	Sum *sums;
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

static void
hand_over_sums(SegmentScan *scan)
{
	for (int user = 0; user < scan->dictionary->user_count; user++)
		if (scan->sums[user].sum != 0)
		{
			if (scan->slots[user] != NO_SLOT)
				sum_merge(&tally_sums(scan->tally, scan->window)[scan->slots[user]],
						  scan->sums[user]);
			scan->sums[user] = (Sum){0};
		}
}

/* For runs that end between the window's first tick and its end. */
static void
charge_in_window(SegmentScan *scan, int number, const PackPage *page, const char *words, int count)
{
	const Window *window = &scan->tally->windows[number];
	int left_out[PAGE_MAX_RUNS];
	int left_out_count;

	if (number != scan->window)
		hand_over_sums(scan);
	scan->window = number;
	left_out_count = charge_packed_runs(window, page, words, count,
										shape_rates(scan, window->prices), scan->sums, left_out);
	for (int i = 0; i < left_out_count; i++)
	{
		PackedRun run = unpack_word(page, words, left_out[i]);

		if (scan->slots[run.user] != NO_SLOT)
			charge_any_run(scan, run);
	}
	for (int i = 0; scan->shape_partitions && i < count; i++)
		if (scan->slots[unpack_word(page, words, i).user] == NO_SLOT)
			charge_any_run(scan, unpack_word(page, words, i));
}

/* How many of the runs have ended by this time. */
static int
count_ended_by(const PackPage *page, const char *words, int count, Seconds time)
{
	int low = page->last_end <= time ? count : 0;

	while (low < count)
	{
		int middle = (low + count) / 2;

		if (unpack_word(page, words, middle).end > time)
			count = middle;
		else
			low = middle + 1;
	}
	return low;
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
	while (count > 0)
	{
		PackedRun run = unpack_word(page, words, 0);
		int number = timeline_find(tally->windows, tally->count, (Seconds) run.end - 1);
		int done = 1;

		if (!marked && number < tally->count && run.end >= tally->windows[number].first_tick &&
			run.end <= tally->rules.until)
		{
			Seconds through = Min(tally->windows[number].through, tally->rules.until);

			done = count_ended_by(page, words, count,
								  Min(through, (Seconds) run.end + CHARGE_LONGEST_SPAN));
			charge_in_window(scan, number, page, words, done);
		}
		else if (!marks_overlap(scan->marks, run.end, run.end))
			charge_any_run(scan, run);
		words += done * sizeof(uint64);
		count -= done;
	}
}

static void
find_slots(SegmentScan *scan)
{
	const Dictionary *dictionary = scan->dictionary;
	Ledger *ledger = scan->tally->ledger;
	bool by_partition = false;

	scan->slots = palloc(dictionary->user_count * sizeof(int));
	ledger_add_users(ledger, dictionary->accounts, dictionary->users, dictionary->user_count,
					 scan->slots);
	for (int i = 0; ledger->has_partitions && i < dictionary->user_count; i++)
		if (ledger->slots[scan->slots[i]].has_partitions)
		{
			scan->slots[i] = NO_SLOT;
			by_partition = true;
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

void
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
		{
			scan.sums = palloc0(scan.dictionary->user_count * sizeof(Sum));
			pack_pages(segment, charge_page, &scan);
			hand_over_sums(&scan);
		}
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
	charge_segments(tally, charge_kept_segments(site->cluster, tally, segments, &marks), &marks,
					all_names);
	for (const Mark *mark = marks.ranges; mark < marks.ranges + marks.count; mark++)
		if (mark->until > since)
			job_scan_ended(site->cluster, *mark, charge_row, tally);
}

typedef struct TimeSpan
{
	Seconds time;
	Seconds end;
} TimeSpan;

static void
extend_span(const PackPage *page, const char *words, int count, void *arg)
{
	TimeSpan *span = arg;

	if (page->first_start <= span->time)
		span->end = Max(span->end, page->last_end + 1);
}

/* By page, since a segment may reach a million runs further. */
Seconds
pack_ended_by(const char *cluster, Seconds time)
{
	List *segments = pack_segments(cluster);
	Marks marks = pack_marks(cluster);
	TimeSpan span = {time, time + 1};
	ListCell *cell;

	if (!use_pack || segments == NIL)
		return SECONDS_MAX;
	foreach(cell, segments)
	{
		const Segment *segment = lfirst(cell);

		if (segment->first_start <= time && segment->last_end > time)
			pack_pages(segment, extend_span, &span);
	}
	for (int i = 0; i < marks.count; i++)
		span.end = Max(span.end, marks.ranges[i].until);
	return span.end;
}
