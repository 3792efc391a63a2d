/*
 * last_scan.h
 *	  What the last scan of an attached table gave, for the next question in the same snapshot.
 */
#ifndef FAIRSHARE_LAST_SCAN_H
#define FAIRSHARE_LAST_SCAN_H

#include "nodes/pg_list.h"

#include "core/usage/tally.h"

/* Two scans with one key read the same rows, and charge them alike in any window that both have. */
typedef uint64 ScanHash;

/* Charges as many of the tally's first windows as that scan had too, and returns their number. */
extern int last_scan_reuse(ScanHash key, Tally *tally);

/* "answers" are the aggregate's results for this tally. */
extern void last_scan_keep(ScanHash key, const Tally *tally, List *answers, bool with_digest);

extern void last_scan_forget(ScanHash key);

#endif
