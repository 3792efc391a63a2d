/*
 * totals.h
 *	  What the large segments come to, so that a ranking need not visit their old runs.
 */
#ifndef FAIRSHARE_PACK_TOTALS_H
#define FAIRSHARE_PACK_TOTALS_H

#include "pg/runs/pack/pack.h"

/* Smaller segments come and go with every few loads, and are read in no time. */
#define LARGE_SEGMENT_RUNS 50000

#define NO_SIGNATURE 0

/* "names" holds account, user and partition, each terminated, for every Sum. */
typedef struct StoredTotals
{
	bytea *names;
	bytea *sums;
} StoredTotals;

/* Those that totals cover: large ones, without marks. */
extern List *lasting_segments(List *segments, const Marks *marks);

/* NO_SIGNATURE for a window that is not worth keeping. */
extern int64 window_signature(const Eras *eras, const Measure *measure, const Resets *resets,
							  const SlotTable *slot_table, List *segments, Seconds after,
							  Seconds through);

extern StoredTotals totals_compute(const Eras *eras, const Measure *measure, const Resets *resets,
								   SlotTable *slot_table, List *segments, Seconds after,
								   Seconds through);

/* Like charge_segments(), but from totals where there are some. */
extern void charge_with_totals(Tally *tally, List *segments, const Marks *marks);

#endif
