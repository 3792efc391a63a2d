/*
 * plan_resets.c
 *	  Turns the balances that only clear usage into Resets.
 *
 * Building the tree of each reset's time would take milliseconds. Only the parents of accounts
 * matter here, and they are looked up for just the accounts that a reset reaches.
 */
#include "postgres.h"

#include "lib/qunique.h"
#include "miscadmin.h"

#include "core/tree/plan_resets.h"

typedef struct ResetPlan
{
	const TreeVersions *trees;

	/* The memberships of accounts: by slot and time, and one for each parent and child. */
	const Membership **periods;
	int period_count;
	const Membership **links;
	int link_count;

	Reset *items;
	int count;
	int capacity;
} ResetPlan;

typedef int (*Comparison)(const void *a, const void *b);

bool
sheet_is_plain_reset(const BalanceSheet *sheet, const SlotTable *slot_table)
{
	/* Such a user's reset spares those of their partitions that are in the tree. */
	for (int i = 0; i < sheet->count; i++)
		if (slot_table->slots[sheet->balances[i].slot].has_partitions)
			return false;
	return sheet->only_resets && sheet->count > 0;
}

static int
compare_periods(const void *a, const void *b)
{
	return membership_compare(*(const Membership *const *) a, *(const Membership *const *) b);
}

static int
compare_links(const void *a, const void *b)
{
	const Membership *x = *(const Membership *const *) a;
	const Membership *y = *(const Membership *const *) b;

	return x->parent != y->parent ? x->parent - y->parent : x->slot - y->slot;
}

static void
index_accounts(ResetPlan *plan)
{
	const TreeVersions *trees = plan->trees;
	size_t size = sizeof(const Membership *);

	plan->periods = palloc(trees->count * size);
	for (const Membership *row = trees->memberships; row < trees->memberships + trees->count; row++)
		if (trees->slot_table->slots[row->slot].user == NULL)
			plan->periods[plan->period_count++] = row;
	plan->links =
		memcpy(palloc(plan->period_count * size), plan->periods, plan->period_count * size);
	qsort(plan->periods, plan->period_count, size, compare_periods);
	qsort(plan->links, plan->period_count, size, compare_links);
	plan->link_count = (int) qunique(plan->links, plan->period_count, size, compare_links);
}

/* How many of the sorted rows do not come after "key". */
static int
count_up_to(const Membership **rows, int count, const Membership *key, Comparison compare)
{
	int low = 0;

	while (low < count)
	{
		int middle = (low + count) / 2;

		if (compare(&rows[middle], &key) <= 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* As in the tree of that time: the last period that had begun, or else the first. NULL if none. */
static const Membership *
nearest_period(const ResetPlan *plan, int account, Seconds time)
{
	int next = count_up_to(plan->periods, plan->period_count, &(Membership){account, .from = time},
						   compare_periods);

	if (next > 0 && plan->periods[next - 1]->slot == account)
		return plan->periods[next - 1];
	return next < plan->period_count && plan->periods[next]->slot == account ? plan->periods[next]
																			 : NULL;
}

static void
add_reset(ResetPlan *plan, int slot, Seconds at)
{
	if (plan->count == plan->capacity)
	{
		plan->capacity *= 2;
		plan->items = repalloc(plan->items, plan->capacity * sizeof(Reset));
	}
	plan->items[plan->count++] = (Reset){slot, at};
}

/* The last reset is that of an account. An account that is not in the tree has none below it. */
static void
add_accounts_below(ResetPlan *plan)
{
	Reset top = plan->items[plan->count - 1];
	Seconds time = Max(top.at, plan->trees->first_snapshot);
	const Membership *period;

	if (plan->periods == NULL)
		index_accounts(plan);
	period = nearest_period(plan, top.slot, time);
	if (period == NULL || time < period->from || time >= period->until)
		return;
	for (int next = plan->count - 1; next < plan->count; next++)
	{
		int parent = plan->items[next].slot;

		for (int i = count_up_to(plan->links, plan->link_count, &(Membership){NO_SLOT, parent},
								 compare_links);
			 i < plan->link_count && plan->links[i]->parent == parent; i++)
			if (plan->links[i]->slot != top.slot &&
				nearest_period(plan, plan->links[i]->slot, time)->parent == parent)
				add_reset(plan, plan->links[i]->slot, top.at);
	}
}

Resets *
plan_resets(List *sheets, const TreeVersions *trees)
{
	ResetPlan plan = {trees, .items = palloc(16 * sizeof(Reset)), .capacity = 16};
	ListCell *cell;

	foreach(cell, sheets)
	{
		const BalanceSheet *sheet = lfirst(cell);

		for (int i = 0; i < sheet->count; i++)
		{
			int slot = sheet->balances[i].slot;

			CHECK_FOR_INTERRUPTS();
			add_reset(&plan, slot, sheet->at);
			if (slot != ROOT_SLOT && trees->slot_table->slots[slot].user == NULL)
				add_accounts_below(&plan);
		}
	}
	return resets_create(trees->slot_table, plan.items, plan.count);
}
