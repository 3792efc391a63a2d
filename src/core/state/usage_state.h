/*
 * usage_state.h
 *	  Usage and ranks that run forward in time, as they do in slurmctld.
 *
 * The state is told of each run's start and end, and advanced from calculation to calculation.
 * Policy eras, tree versions, resets and balances take effect on the way. A calculation costs only
 * as much as the runs that started or ended since the one before.
 */
#ifndef FAIRSHARE_USAGE_STATE_H
#define FAIRSHARE_USAGE_STATE_H

#include "core/state/path_rank.h"
#include "core/tree/balance.h"
#include "core/usage/billing.h"

typedef struct UsageState UsageState;

/* What a state begins with. The engine makes one from a site: see usage_seed(). */
typedef struct UsageSeed
{
	Seconds time;
	SlotUsage slots; /* at that time, with all of the runs that had ended by then */
	const Eras *eras;
	Measure measure;
	pg_tz *zone;
	TreeVersions *trees;
	TreeVersions *stored_trees; /* the tree that balances refer to */
	List *sheets;				/* the BalanceSheets after that time, in order */
} UsageSeed;

/* The seed is not changed, so one can begin several states. */
extern UsageState *usage_state_create(const UsageSeed *seed);

/*
 * A run starts at run->start, which is not before the last calculation unless the run was already
 * running at the seed's time. The Run is copied, but not its strings, and its end is not read.
 * Returns the number by which it is ended.
 */
extern int usage_state_start(UsageState *state, int slot, const Run *run);

/* If the end lies before the last calculation, what was charged beyond it is taken back. */
extern void usage_state_end(UsageState *state, int number, Seconds end);

/*
 * Makes the calculations up to "time", by which all starts and ends up to then must have been
 * told. Returns whether usage or the tree may have changed.
 */
extern bool usage_state_advance(UsageState *state, Seconds time);

/*
 * The rest answer as fairshare_rank() does at that time, for the node to which a slot is charged.
 * An account has the rank 0, and under Fair Tree the factor NaN.
 */
extern double usage_state_factor(UsageState *state, int slot);
extern UserRank usage_state_rank(UsageState *state, int slot);
extern LongDouble usage_state_usage(UsageState *state, int slot);

#endif
