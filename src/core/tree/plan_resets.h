/*
 * plan_resets.h
 *	  Turns the balances that only clear usage into Resets.
 */
#ifndef FAIRSHARE_PLAN_RESETS_H
#define FAIRSHARE_PLAN_RESETS_H

#include "core/tree/balance.h"
#include "core/usage/resets.h"

/* Whether Resets can stand for all of this sheet. */
extern bool sheet_is_plain_reset(const BalanceSheet *sheet, const SlotTable *slot_table);

/*
 * The Resets of such sheets. That of an account goes to each account that lay below it then, by the
 * trees' memberships: their edits must not move, add or remove accounts.
 */
extern Resets *plan_resets(List *sheets, const TreeVersions *trees);

#endif
