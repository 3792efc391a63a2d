/*
 * balance.h
 *	  "At this time this association's usage was X": manual resets and opening balances.
 */
#ifndef FAIRSHARE_BALANCE_H
#define FAIRSHARE_BALANCE_H

#include "core/tree/tree_versions.h"

typedef struct Balance
{
	int slot;
	double usage; /* for an account, with all below it */
} Balance;

/* A slot to which a balance gave usage, and what the jobs had given it. */
typedef struct Explained
{
	int slot;
	LongDouble by_jobs;
	LongDouble by_balance;
} Explained;

/* The balances of one moment. */
typedef struct BalanceSheet
{
	Seconds at;
	Balance *balances;
	int count;
	bool only_resets;

	/* Under the stored policy; see balances_note(). */
	Explained *explained;
	int explained_count;
} BalanceSheet;

/* The usage of every slot of a ledger, and when a balance last replaced it. */
typedef struct SlotUsage
{
	LongDouble *usage;
	Seconds *replaced_at;
	int count;
} SlotUsage;

extern void balances_apply(const BalanceSheet *sheet, Forest *forest, SlotUsage *slots);

/* Applies a sheet under the stored policy, and notes how much of it the jobs explain. */
extern void balances_note(BalanceSheet *sheet, Forest *forest, SlotUsage *slots);

/* Applies a sheet so noted under another policy. Returns the usage that could not be repriced. */
extern LongDouble balances_reprice(const BalanceSheet *sheet, Forest *forest, SlotUsage *slots);

#endif
