/*
 * inner_loop.h
 *	  The inner loops of a ranking.
 */
#ifndef FAIRSHARE_INNER_LOOP_H
#define FAIRSHARE_INNER_LOOP_H

#include "base/sum.h"
#include "core/usage/timeline.h"
#include "pg/runs/pack/format.h"

#define CHARGE_LONGEST_SPAN (1 << 29)

typedef struct Charges
{
	const double *rates; /* by shape */
	Sum *sums;			 /* by user */

	/* If not NULL, it may send runs to other sums than their users'. */
	void (*redirect)(struct Charges *charges, int32 *users, const int32 *shapes, int count);
} Charges;

/*
 * Adds to each user's sum what window_charge() gives for their runs, to the last bit, times the
 * rate of the run's shape. The runs must end between the window's first tick and its end, and
 * within CHARGE_LONGEST_SPAN of each other.
 *
 * It leaves out those that began before that tick or are very long, lists them, and returns their
 * number.
 */
extern int charge_packed_runs(const Window *window, const PackPage *page, const char *words,
							  int count, Charges *charges, int *left_out);

#endif
