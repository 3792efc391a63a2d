/*
 * tally_segments.c
 *	  Charges the runs of the packed copy.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "pg/runs/pack/inner_loop.h"
#include "pg/runs/pack/pack.h"

#define NO_WINDOW (-1)
#define ANY_CLASS (-1)
#define NO_CLASS (-2)
#define NOT_LOOKED_UP 0

/* The rate of every shape, with its usage factor. */
typedef struct PriceList
{
	const Policy *prices;
	double rates[FLEXIBLE_ARRAY_MEMBER];
} PriceList;

/* A user with associations for partitions needs a separate sum for each class of shapes. */
typedef struct ClassUser
{
	uint32 key; /* class and user */
	int number : 30;
	unsigned int status : 2;
} ClassUser;

#define SH_PREFIX class_users
#define SH_ELEMENT_TYPE ClassUser
#define SH_KEY_TYPE uint32
#define SH_KEY key
#define SH_HASH_KEY(table, key) murmurhash32(key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* The class of a user's last run, and its sum. The next run usually has the same class. */
typedef struct LastClass
{
	int class; /* ANY_CLASS for a user whose partitions do not matter */
	int number;
} LastClass;

typedef struct SegmentScan
{
	/* What one window has charged so far: small enough for the processor's cache. */
	Charges charges;
	int window;

	Tally *tally;
	const Marks *marks;
	const Dictionary *dictionary;
	List *price_lists;

	/* One entry for each sum: first the dictionary's users, then the ClassUsers. */
	int count;
	int capacity;
	int *slots;
	Seconds *resets;		 /* the last up to the window's end, or NOT_LOOKED_UP */
	LastClass *last_classes; /* by user; NULL if none has such associations */
	class_users_hash *class_users;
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
add_class_user(SegmentScan *scan, int user, int shape)
{
	if (scan->count == scan->capacity)
	{
		scan->capacity *= 2;
		scan->slots = repalloc(scan->slots, scan->capacity * sizeof(int));
		scan->resets = repalloc(scan->resets, scan->capacity * sizeof(Seconds));
		scan->charges.sums = repalloc(scan->charges.sums, scan->capacity * sizeof(Sum));
	}
	scan->slots[scan->count] = slot_table_narrow(scan->tally->slot_table, scan->slots[user],
												 shape_partition(scan->dictionary, shape));
	scan->charges.sums[scan->count] = (Sum){0};
	scan->resets[scan->count] = NOT_LOOKED_UP;
	return scan->count++;
}

static pg_noinline void
change_class(SegmentScan *scan, int user, int shape)
{
	uint32 class = scan->dictionary->shape_classes[shape];
	bool found;
	ClassUser *entry = class_users_insert(scan->class_users, class << 16 | user, &found);

	if (!found)
		entry->number = add_class_user(scan, user, shape);
	scan->last_classes[user] = (LastClass){(int) class, entry->number};
}

static inline int
sum_of_run(SegmentScan *scan, int user, int shape)
{
	const LastClass *last = &scan->last_classes[user];

	if (last->class != scan->dictionary->shape_classes[shape] && last->class != ANY_CLASS)
		change_class(scan, user, shape);
	return last->number;
}

static void
redirect_by_class(Charges *charges, int32 *users, const int32 *shapes, int count)
{
	for (int i = 0; i < count; i++)
		users[i] = sum_of_run((SegmentScan *) charges, users[i], shapes[i]);
}

static pg_noinline void
charge_any_run(SegmentScan *scan, PackedRun run)
{
	int sum =
		scan->last_classes ? sum_of_run(scan, (int) run.user, (int) run.shape) : (int) run.user;

	tally_add(scan->tally, scan->slots[sum], (Seconds) run.end - run.length,
			  Min(run.end, scan->tally->rules.until), rate_of_shape,
			  &(ShapeInScan){scan, run.shape});
}

static void
hand_over_sums(SegmentScan *scan)
{
	Sum *sums = scan->charges.sums;
	Sum *totals;

	if (scan->window == NO_WINDOW)
		return;
	totals = tally_sums(scan->tally, scan->window);
	for (int i = 0; i < scan->count; i++)
		sum_merge(&totals[scan->slots[i]], sums[i]);
	memset(sums, 0, scan->count * sizeof(Sum));
}

/*
 * Copies the runs that began after their user's last reset. Of the others, it charges those that
 * outlast the reset, or that an earlier window charges too.
 */
static int
keep_runs_after_resets(SegmentScan *scan, const Window *window, const PackPage *page,
					   const char *words, int count, uint64 *kept)
{
	int kept_count = 0;

	for (int i = 0; i < count; i++)
	{
		PackedRun run = unpack_word(page, words, i);
		int sum =
			scan->last_classes ? sum_of_run(scan, (int) run.user, (int) run.shape) : (int) run.user;
		Seconds reset = scan->resets[sum];
		Seconds start = (Seconds) run.end - run.length;
		bool is_after;

		if (unlikely(reset == NOT_LOOKED_UP))
			reset = scan->resets[sum] =
				resets_last(window->resets, scan->slots[sum], window->through);
		is_after = reset <= window->after || start >= reset;
		memcpy(&kept[kept_count], words + i * sizeof(uint64), sizeof(uint64));
		kept_count += is_after;
		if (unlikely(!is_after && (run.end > reset || start < window->after)))
			charge_any_run(scan, run);
	}
	return kept_count;
}

/* For runs that end between the window's first tick and its end. */
static void
charge_in_window(SegmentScan *scan, int number, const PackPage *page, const char *words, int count)
{
	const Window *window = &scan->tally->windows[number];
	int left_out[PAGE_MAX_RUNS];
	int left_out_count;
	uint64 kept[PAGE_MAX_RUNS];

	if (number != scan->window)
		hand_over_sums(scan);
	if (number != scan->window && window->resets)
		memset(scan->resets, NOT_LOOKED_UP, scan->count * sizeof(Seconds));
	scan->window = number;
	if (window->resets)
	{
		count = keep_runs_after_resets(scan, window, page, words, count, kept);
		words = (const char *) kept;
	}
	scan->charges.rates = shape_rates(scan, window->prices);
	left_out_count = charge_packed_runs(window, page, words, count, &scan->charges, left_out);
	for (int i = 0; i < left_out_count; i++)
		charge_any_run(scan, unpack_word(page, words, left_out[i]));
}

/* How many of the runs have ended by this time. */
static int
count_ended_by(const PackPage *page, const char *words, int count, Seconds time)
{
	int low = page->last_end <= time ? count : 0;

	if (page->first_end > time)
		return 0;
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

Seconds
tally_horizon(const Tally *tally)
{
	return Min(tally->windows[tally->count - 1].through, tally->rules.until);
}

static void
charge_page(const PackPage *page, const char *words, int count, void *arg)
{
	SegmentScan *scan = arg;
	const Tally *tally = scan->tally;
	bool marked = marks_overlap(scan->marks, page->first_end, page->last_end);
	Seconds last = tally_horizon(tally);
	int ended = count_ended_by(page, words, count, last);

	for (int i = count_ended_by(page, words, ended, tally->windows[0].after), done; i < ended;
		 i += done)
	{
		const char *rest = words + i * sizeof(uint64);
		PackedRun run = unpack_word(page, rest, 0);
		int number = timeline_find(tally->windows, tally->count, (Seconds) run.end - 1);

		done = 1;
		if (!marked && run.end >= tally->windows[number].first_tick)
		{
			done = count_ended_by(
				page, rest, ended - i,
				Min(tally->windows[number].through, (Seconds) run.end + CHARGE_LONGEST_SPAN));
			charge_in_window(scan, number, page, rest, done);
		}
		else if (!marks_overlap(scan->marks, run.end, run.end))
			charge_any_run(scan, run);
	}

	/* The remaining runs end after the last window. Only those that began before its end count. */
	for (int i = ended; i < count; i++)
	{
		PackedRun run = unpack_word(page, words, i);

		if (run.end - run.length < last && !marks_overlap(scan->marks, run.end, run.end))
			charge_any_run(scan, run);
	}
}

static void
charge_segment(Tally *tally, Segment *segment, const Marks *marks)
{
	SlotTable *slot_table = tally->slot_table;
	Dictionary *dictionary = pack_dictionary(segment);
	int count = dictionary->users.count;
	SegmentScan scan = {.charges.sums = palloc0(count * sizeof(Sum)),
						.window = NO_WINDOW,
						.tally = tally,
						.marks = marks,
						.dictionary = dictionary,
						.count = count,
						.capacity = count,
						.slots = palloc(count * sizeof(int)),
						.resets = palloc(count * sizeof(Seconds))};

	memcpy(scan.slots, slot_table_add_list(slot_table, &dictionary->users), count * sizeof(int));
	if (slot_table->has_partitions)
	{
		scan.last_classes = palloc(count * sizeof(LastClass));
		for (int i = 0; i < count; i++)
			scan.last_classes[i] = (LastClass){
				slot_table->slots[scan.slots[i]].has_partitions ? NO_CLASS : ANY_CLASS, i};
		scan.class_users = class_users_create(CurrentMemoryContext, 64, NULL);
		scan.charges.redirect = redirect_by_class;
	}
	pack_pages_between(segment, tally->windows[0].after, tally_horizon(tally), charge_page, &scan);
	hand_over_sums(&scan);
}

void
charge_segments(Tally *tally, List *segments, const Marks *marks)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare segment", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	ListCell *cell;

	foreach(cell, segments)
	{
		Segment *segment = lfirst(cell);

		if (segment->last_end > tally->windows[0].after &&
			segment->first_start < tally_horizon(tally))
			charge_segment(tally, segment, marks);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
}
