/*
 * charge.h
 *	  The inner loops of a ranking.
 */
#ifndef FAIRSHARE_PACK_CHARGE_H
#define FAIRSHARE_PACK_CHARGE_H

#include "core/sum.h"
#include "core/timeline.h"
#include "pg/pack/format.h"

#define CHARGE_LONGEST_SPAN (1 << 29)

/*
 * Adds to each user's sum what window_charge() gives for their runs, to the last bit, times the
 * rate of the run's shape. The runs must end between the window's first tick and its end, and
 * within CHARGE_LONGEST_SPAN of each other.
 *
 * It leaves out those that began before that tick or are very long, lists them, and returns their
 * number.
 */
extern int charge_packed_runs(const Window *window, const PackPage *page, const char *words,
							  int count, const double *rates, Sum *sums, int *left_out);

#endif
