/*
 * balance.h
 *	  "At this time this association's usage was X": manual resets and opening balances.
 */
#ifndef FAIRSHARE_BALANCE_H
#define FAIRSHARE_BALANCE_H

#include "core/tree/handover.h"

typedef struct Balance
{
	int slot;
	double usage; /* for an account, with all below it */

	/* A purge's balance is the slot's own usage, and "kept" is the part that stored runs gave. */
	bool of_purge;
	double kept;
} Balance;

/* A slot to which a balance gave usage, and what the jobs had given it. */
typedef struct Explained
{
	int slot;
	LongDouble by_jobs;
	LongDouble by_balance;
} Explained;

/* The balances of one moment, or else its handovers. */
typedef struct BalanceSheet
{
	Seconds at;
	Balance *balances;
	int count;
	bool only_resets;
	Handovers handovers;

	/* Under the stored policy; see balances_note(). */
	Explained *explained;
	int explained_count;
} BalanceSheet;

/* The sheet at that index of a list, if there is one and it is not after "time". */
static inline BalanceSheet *
sheet_through(const List *sheets, int index, Seconds time)
{
	BalanceSheet *sheet = index < list_length(sheets) ? list_nth(sheets, index) : NULL;

	return sheet && sheet->at <= time ? sheet : NULL;
}

/* Merges handovers into a list of sheets. At one time they come first. */
extern List *sheets_with_handovers(List *sheets, Handovers handovers);

/* Applies a sheet under the stored policy, and notes how much of it the jobs explain. */
extern void balances_note(BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots);

/* Applies a sheet. If it has been noted, the part that the jobs explain is repriced. */
extern void balances_apply(BalanceSheet *sheet, TreeVersions *trees, SlotUsage *slots);

#endif
