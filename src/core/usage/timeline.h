/*
 * timeline.h
 *	  Time, cut into windows that each have one policy.
 *
 * Usage at the end of a window is the usage before it, times the window's "carry", plus what the
 * window charges. Eras, periodic resets, balances and the times asked for are therefore just cuts.
 */
#ifndef FAIRSHARE_TIMELINE_H
#define FAIRSHARE_TIMELINE_H

#include "core/usage/billing.h"
#include "core/usage/decay.h"
#include "core/usage/resets.h"

/*
 * Time is also cut at landmarks: a stop's time with more and more of its binary digits kept, down
 * to this one (24 days). Few windows then lead to within that much of any stop, and timelines with
 * different stops share them, so that their sums can be kept.
 */
#define LANDMARK_SECONDS (INT64CONST(1) << 21)

/* It holds the ticks, and the ends of runs, at after < time <= through. */
typedef struct Window
{
	Seconds after;
	Seconds through;
	Seconds previous_tick;
	Seconds first_tick; /* beyond "through" if it has none */
	Seconds last_tick;	/* "previous_tick" if it has none */
	LongDouble carry;
	Decay *decay;
	const Policy *prices; /* windows that price alike have the same pointer */
	const Resets *resets; /* NULL unless one of them falls in it */
} Window;

/* The eras as a measure sees them: without decay, say. */
extern const Eras *eras_for_measure(const Eras *eras, const Measure *measure);

/*
 * The cuts for a timeline from "start" that stops at each of the ascending "stops". Returns the
 * number of windows; there is at least one, and one cut more.
 */
extern int timeline_cut(const Eras *eras, Seconds start, const Seconds *stops, int stop_count,
						Seconds **cuts);

extern Window timeline_window(const Eras *eras, Seconds after, Seconds through, Decay *decay);
extern Window *timeline_windows(const Eras *eras, const Seconds *cuts, int count);

/* Gives the resets to the windows in which some fall. */
extern void timeline_add_resets(Window *windows, int count, const Resets *resets);

/* The first window that can charge a run that starts then; "count" if there is none. */
extern int timeline_find(const Window *windows, int count, Seconds start);

/* The seconds that a window charges for a run, at their worth when the window ends. */
extern double window_charge(const Window *window, Seconds start, Seconds end);

/* The same for a slot that was last cleared at "reset", which is not after the window. */
extern double window_charge_since(const Window *window, Seconds reset, Seconds start, Seconds end);

/*
 * For a time from its first tick on: the tick at or before it, and how many the window has
 * after that.
 */
static inline uint64
window_ticks_after(const Window *window, Seconds time, Seconds *tick)
{
	Seconds period = window->decay->period;
	uint64 ticks = window->last_tick - time + period - 1;

	if (period > 1)
		ticks /= period;
	*tick = window->last_tick - (Seconds) ticks * period;
	return ticks;
}

#endif
