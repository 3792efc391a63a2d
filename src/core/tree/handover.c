/*
 * handover.c
 *	  Usage belongs to one life of an association, not to its name.
 *
 * A period of the tree begins with the first snapshot that shows it, which may be long after the
 * user was added and ran their first jobs. So a new life gets all that was charged to its name
 * since a snapshot last showed the name missing. The exception is an association for a partition:
 * until it is seen, the user's general one is taken to have run the jobs.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/tree/handover.h"

typedef struct History
{
	const TreeVersions *trees;
	const Slot *slots;
	Membership *periods; /* those that began or ended, by slot and time */
	int count;
	bool *is_lasting; /* by slot: it has one period, which covers all time */
	bool *has_period; /* by slot */
	Seconds *gone;	  /* by slot: the end of its last period, if that one is dated */

	Handovers found;
	int capacity;
} History;

#define ST_SORT sort_periods
#define ST_ELEMENT_TYPE Membership
#define ST_COMPARE(a, b) membership_compare(a, b)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* A user's handover comes before that of the account, whose slot is the lower one. */
static int
compare_handovers(const void *left, const void *right)
{
	const Handover *a = left;
	const Handover *b = right;

	return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : b->from - a->from;
}

static int
compare_time_with_period(const void *key, const void *element)
{
	const Membership *moment = key;
	const Membership *period = element;

	if (moment->slot == period->slot && moment->from >= period->from)
		return moment->from >= period->until;
	return membership_compare(moment, period);
}

static bool
is_in_force(const History *history, int slot, Seconds time)
{
	return history->is_lasting[slot] ||
		   bsearch(&(Membership){.slot = slot, .from = time}, history->periods, history->count,
				   sizeof(Membership), compare_time_with_period);
}

static void
add_handover(History *history, Seconds at, int from, int to)
{
	Handovers *found = &history->found;

	if (found->count == history->capacity)
		found->items = repalloc(found->items, (history->capacity *= 2) * sizeof(Handover));
	found->items[found->count++] = (Handover){at, from, to};
}

/* Who is charged for a slot while it is missing. */
static int
heir_of(const History *history, const Membership *period, Seconds time)
{
	const Slot *slot = &history->slots[period->slot];

	return slot->partition && is_in_force(history, slot->wider, time) ? slot->wider
																	  : period->parent;
}

/*
 * What is missing as well, and is charged through a deleted association, goes the same way: the
 * accounts that were below an account, and a user's associations for partitions.
 */
static void
add_dependents(History *history, int deleted, Seconds at, int depth)
{
	check_stack_depth();
	if (history->slots[deleted].user && !history->slots[deleted].has_partitions)
		return;
	for (int i = 0; i < history->count && depth < history->count; i++)
	{
		const Membership *period = &history->periods[i];
		const Slot *slot = &history->slots[period->slot];
		bool is_last = i == history->count - 1 || period[1].slot != period->slot;

		if (!is_last || (slot->user ? slot->wider : period->parent) != deleted ||
			(slot->user && !slot->partition) || is_in_force(history, period->slot, at))
			continue;
		add_handover(history, at, period->slot, period->parent);
		add_dependents(history, period->slot, at, depth + 1);
	}
}

/* "before" and "after" are the same slot's neighbouring periods, or NULL. */
static void
add_for_period(History *history, const Membership *before, const Membership *period,
			   const Membership *after)
{
	const Slot *slot = &history->slots[period->slot];
	Seconds missing = before ? before->until : history->trees->first_snapshot;

	if (missing < period->from)
	{
		if (slot->partition && is_in_force(history, slot->wider, period->from - 1))
			add_handover(history, period->from, period->slot, slot->wider);
		else if (slot->partition && history->has_period[slot->wider] &&
				 history->gone[slot->wider] > missing && history->gone[slot->wider] < period->from)
			add_handover(history, history->gone[slot->wider], period->slot, period->parent);
		if (before == NULL)
			add_handover(history, missing, period->slot, heir_of(history, period, missing));
	}

	/* A name that never returns needs none, unless it would be charged to the user's general one.
	 */
	if (after ? period->until < after->from
			  : slot->partition && history->has_period[slot->wider] && period->until < SECONDS_MAX)
	{
		add_handover(history, period->until, period->slot, period->parent);
		add_dependents(history, period->slot, period->until, 0);
	}
}

static bool
is_dated(const TreeVersions *trees, const Membership *period)
{
	return period->slot != ROOT_SLOT &&
		   (period->from > trees->first_snapshot || period->until < SECONDS_MAX);
}

Handovers
handovers_find(const TreeVersions *trees, Seconds after, Seconds through)
{
	History history = {trees, trees->slot_table->slots, .capacity = 16};
	Handovers *found = &history.found;
	int kept = 0;

	for (int i = 0; i < trees->count; i++)
		kept += is_dated(trees, &trees->memberships[i]);
	if (kept == 0)
		return *found;

	history.periods = palloc(kept * sizeof(Membership));
	history.is_lasting = palloc0(trees->slot_table->count * sizeof(bool));
	history.has_period = palloc0(trees->slot_table->count * sizeof(bool));
	history.gone = palloc0(trees->slot_table->count * sizeof(Seconds));
	for (int i = 0; i < trees->count; i++)
	{
		const Membership *period = &trees->memberships[i];

		history.has_period[period->slot] = true;
		if (is_dated(trees, period))
			history.periods[history.count++] = *period;
		else
			history.is_lasting[period->slot] = true;
	}
	sort_periods(history.periods, history.count);
	for (int i = 0; i < history.count; i++)
		history.gone[history.periods[i].slot] = history.periods[i].until;

	found->items = palloc(history.capacity * sizeof(Handover));
	for (int i = 0; i < history.count; i++)
	{
		const Membership *period = &history.periods[i];

		CHECK_FOR_INTERRUPTS();
		add_for_period(&history, i > 0 && period[-1].slot == period->slot ? period - 1 : NULL,
					   period,
					   i < history.count - 1 && period[1].slot == period->slot ? period + 1 : NULL);
	}
	pfree(history.periods);
	pfree(history.is_lasting);
	pfree(history.has_period);
	pfree(history.gone);

	kept = 0;
	for (int i = 0; i < found->count; i++)
		if (after < found->items[i].at && found->items[i].at <= through)
			found->items[kept++] = found->items[i];
	found->count = kept;
	qsort(found->items, found->count, sizeof(Handover), compare_handovers);
	return *found;
}

static void
move_usage(SlotUsage *slots, int from, int to, Seconds at)
{
	slots->usage[to] += slots->usage[from];
	slots->usage[from] = 0;
	slots->replaced_at[from] = at;
}

/* "heirs" is by slot, and leads from each account that hands over to its parent. */
static void
move_accounts(const int *heirs, const SlotTable *slot_table, SlotUsage *slots, Seconds at)
{
	for (int slot = 0; slot < slots->count; slot++)
	{
		int heir = slot_table_account_of(slot_table, slot);

		if (heirs[heir] == NO_SLOT || slots->usage[slot] == 0)
			continue;
		/* The last known parents of deleted accounts can form a cycle. */
		for (int steps = 0; heirs[heir] != NO_SLOT; steps++)
			heir = steps < slots->count ? heirs[heir] : ROOT_SLOT;
		move_usage(slots, slot, heir, at);
	}
}

void
handovers_apply(Handovers handovers, const SlotTable *slot_table, SlotUsage *slots)
{
	int *heirs = NULL;

	for (const Handover *item = handovers.items; item < handovers.items + handovers.count; item++)
	{
		if (slot_table->slots[item->from].user)
		{
			move_usage(slots, item->from, item->to, item->at);
			continue;
		}
		if (heirs == NULL)
			heirs = memset(palloc(slots->count * sizeof(int)), NO_SLOT, slots->count * sizeof(int));
		heirs[item->from] = item->to;
	}
	if (heirs)
	{
		move_accounts(heirs, slot_table, slots, handovers.items[0].at);
		pfree(heirs);
	}
}

int
handovers_follow(Handovers handovers, const SlotTable *slot_table, int slot, Seconds time)
{
	for (const Handover *item = handovers.items; item < handovers.items + handovers.count; item++)
		if (item->at >= time &&
			(item->from == slot || item->from == slot_table_account_of(slot_table, slot)))
			slot = item->to;
	return slot;
}
