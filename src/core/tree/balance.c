/*
 * balance.c
 *	  "At this time this association's usage was X": manual resets and opening balances.
 *
 * A user's balance replaces their usage. An account's includes all that lies below it: what is
 * left over belongs to the account itself, as a deleted user's usage does, and if the rows below
 * hold more they shrink in proportion. So a balance of 0 clears them.
 *
 * A purge's balance stands only for the runs that it removed, so it follows any change of the rest.
 */
#include "postgres.h"

#include <math.h>

#include "core/tree/balance.h"

typedef struct NodeBalance
{
	LongDouble
		below; /* usage of its children, and of users not yet in the tree that have a balance */
	LongDouble own;
	LongDouble scale; /* for all below it */
	double balance;
	bool has_balance;
} NodeBalance;

static void
replace(SlotUsage *slots, int slot, LongDouble usage, Seconds at)
{
	slots->usage[slot] = usage;
	slots->replaced_at[slot] = at;
}

static bool
is_in_tree(TreeVersions *trees, int slot, Seconds at)
{
	const Tree *tree = trees_at(trees, at);

	return tree->nodes[trees_node_of(trees, slot)].slot == slot;
}

/* Clears the narrower slots that are charged through "wider" for want of a node of their own. */
static void
clear_strays(TreeVersions *trees, SlotUsage *slots, int wider, Seconds at)
{
	const Slot *names = trees->slot_table->slots;

	for (int slot = wider + 1; slot < slots->count; slot++)
		if (names[slot].account == names[wider].account &&
			(names[wider].user == NULL || names[slot].wider == wider) &&
			!is_in_tree(trees, slot, at))
			replace(slots, slot, 0, at);
}

static void
apply_to_accounts(const BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots)
{
	const Tree *tree = trees_at(trees, sheet->at);
	NodeBalance *nodes = palloc0(tree->count * sizeof(NodeBalance));
	bool *stated = palloc0(slots->count * sizeof(bool));

	for (const Balance *balance = sheet->balances; balance < sheet->balances + sheet->count;
		 balance++)
	{
		NodeBalance *node = &nodes[trees_node_of(trees, balance->slot)];

		if (balance->of_purge)
			continue;
		if (trees->slot_table->slots[balance->slot].user)
			stated[balance->slot] = true;
		else if (is_in_tree(trees, balance->slot, sheet->at))
			*node = (NodeBalance){.balance = balance->usage, .has_balance = true};
		else if (balance->usage == 0)
		{
			replace(slots, balance->slot, 0, sheet->at);
			clear_strays(trees, slots, balance->slot, sheet->at);
		}
	}

	for (int slot = 0; slot < slots->count; slot++)
	{
		NodeBalance *node = &nodes[trees_node_of(trees, slot)];

		*(stated[slot] ? &node->below : &node->own) += slots->usage[slot];
	}
	for (int i = tree->count - 1; i >= 0; i--)
	{
		NodeBalance *node = &nodes[i];

		node->scale = 1;
		if (node->has_balance)
		{
			if (node->below > node->balance || node->balance == 0)
				node->scale = usage_ratio(node->balance, node->below);
			node->own = fmaxl(node->balance - node->below, 0);
		}
		if (i > 0)
			nodes[tree->nodes[i].parent].below +=
				node->has_balance ? node->balance : node->own + node->below;
	}
	for (int i = 1; i < tree->count; i++)
	{
		nodes[i].own *= nodes[tree->nodes[i].parent].scale;
		nodes[i].scale *= nodes[tree->nodes[i].parent].scale;
	}

	for (int slot = 0; slot < slots->count; slot++)
	{
		int i = trees_node_of(trees, slot);

		if (nodes[i].has_balance && !stated[slot])
			replace(slots, slot, tree->nodes[i].slot == slot ? nodes[i].own : 0, sheet->at);
		else if (nodes[i].scale != 1)
			replace(slots, slot, slots->usage[slot] * nodes[i].scale, sheet->at);
	}
	pfree(nodes);
	pfree(stated);
}

/* While the kept runs are unchanged it gives the stated number exactly, so that ties survive. */
static void
apply_purge_balance(const Balance *balance, SlotUsage *slots, Seconds at)
{
	LongDouble change = (double) slots->usage[balance->slot] - balance->kept;

	replace(slots, balance->slot, fmaxl(balance->usage + change, 0), at);
}

static void
apply_as_stated(const BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots)
{
	const Slot *names = trees->slot_table->slots;
	bool has_accounts = false;

	handovers_apply(sheet->handovers, trees->slot_table, slots);
	slots->is_used |= sheet->count > 0;
	for (int i = 0; i < sheet->count; i++)
		if (sheet->balances[i].of_purge)
			apply_purge_balance(&sheet->balances[i], slots, sheet->at);
	for (int i = 0; i < sheet->count; i++)
		if (!sheet->balances[i].of_purge && names[sheet->balances[i].slot].has_partitions)
			clear_strays(trees, slots, sheet->balances[i].slot, sheet->at);
	for (int i = 0; i < sheet->count; i++)
	{
		if (sheet->balances[i].of_purge)
			continue;
		if (names[sheet->balances[i].slot].user)
			replace(slots, sheet->balances[i].slot, sheet->balances[i].usage, sheet->at);
		else
			has_accounts = true;
	}
	if (has_accounts)
		apply_to_accounts(sheet, trees, slots);
}

/* Returns the usage as it was before. */
static LongDouble *
apply_and_keep(const BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots)
{
	size_t size = slots->count * sizeof(LongDouble);
	LongDouble *before = memcpy(palloc(size), slots->usage, size);

	apply_as_stated(sheet, trees, slots);
	return before;
}

void
balances_note(BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots)
{
	LongDouble *before = apply_and_keep(sheet, trees, slots);

	sheet->explained_count = 0;
	if (!sheet->only_resets)
	{
		sheet->explained = palloc(slots->count * sizeof(Explained));
		for (int slot = 0; slot < slots->count; slot++)
			if (slots->replaced_at[slot] == sheet->at && slots->usage[slot] > 0)
				sheet->explained[sheet->explained_count++] =
					(Explained){slot, before[slot], slots->usage[slot]};
	}
	pfree(before);
}

/*
 * With J and J' from the jobs under the two policies, X becomes
 * J' min(1, X / J) + max(0, X - J).
 */
static void
reprice(const BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots)
{
	LongDouble *before = apply_and_keep(sheet, trees, slots);

	for (const Explained *row = sheet->explained; row < sheet->explained + sheet->explained_count;
		 row++)
	{
		LongDouble unexplained = fmaxl(row->by_balance - row->by_jobs, 0);

		slots->usage[row->slot] =
			before[row->slot] * (unexplained > 0 ? 1 : row->by_balance / row->by_jobs) +
			unexplained;
		slots->unexplained += unexplained;
	}
	pfree(before);
}

void
balances_apply(BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots)
{
	if (sheet->explained)
		reprice(sheet, trees, slots);
	else
		apply_as_stated(sheet, trees, slots);
}

List *
sheets_with_handovers(List *sheets, Handovers handovers)
{
	List *merged = NIL;
	BalanceSheet *moment = NULL;
	int next = 0;

	for (int i = 0; i < handovers.count; i++)
	{
		Handover *item = &handovers.items[i];

		if (moment == NULL || moment->at != item->at)
		{
			while (sheet_through(sheets, next, item->at - 1))
				merged = lappend(merged, list_nth(sheets, next++));
			moment = palloc(sizeof(BalanceSheet));
			*moment = (BalanceSheet){item->at, .only_resets = true, .handovers.items = item};
			merged = lappend(merged, moment);
		}
		moment->handovers.count++;
	}
	return list_concat(merged, list_copy_tail(sheets, next));
}
