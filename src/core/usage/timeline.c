/*
 * timeline.c
 *	  Time, cut into windows that each have one policy.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/pg_list.h"

#include "core/usage/timeline.h"

/*
 * Within a window sums are doubles, which hold this many half-lives above DECAY_FLOOR. Between
 * windows they are long doubles, which hold this many such windows.
 */
#define WINDOW_HALF_LIVES 600
#define WINDOWS_WORTH_KEEPING 27

#define LONGEST_LANDMARK_STEP (INT64CONST(1) << 31)

const Eras *
eras_for_measure(const Eras *eras, const Measure *measure)
{
	Eras *seen = palloc(sizeof(Eras));

	seen->count = eras->count;
	seen->policies = palloc(eras->count * sizeof(Policy));
	for (int i = 0; i < eras->count; i++)
	{
		Policy *policy = &seen->policies[i];

		*policy = eras->policies[i];
		if (measure->plain || measure->without_decay ||
			(measure->qos && (policy_qos(policy, measure->qos)->flags & QOS_NO_DECAY)))
			policy->settings.half_life = 0;
		if (measure->plain)
		{
			policy->settings.calc_period = 0;
			policy->settings.enforce = ENFORCE_LIMITS;
			policy->settings.reset_period = RESET_NONE;
		}
	}
	return seen;
}

typedef struct Cuts
{
	Seconds *times;
	int count;
	int capacity;
	int era; /* the next to begin */
} Cuts;

static void
append_cut(Cuts *cuts, Seconds time)
{
	if (cuts->count == cuts->capacity)
	{
		cuts->capacity *= 2;
		cuts->times = repalloc(cuts->times, cuts->capacity * sizeof(Seconds));
	}
	cuts->times[cuts->count++] = time;
}

/* Cuts at "time", and before it where the window would span too many half-lives. */
static void
cut_at(Cuts *cuts, const Eras *eras, Seconds time)
{
	Seconds previous = cuts->times[cuts->count - 1];
	Seconds longest = eras_policy_at(eras, time)->settings.half_life * WINDOW_HALF_LIVES;

	if (time <= previous)
		return;
	/* Hardly a run is older than 1970, so the windows before that would be empty. */
	if (longest > 0)
		for (int64 i = Min((time - 1 - Max(previous, 0)) / longest, WINDOWS_WORTH_KEEPING); i > 0;
			 i--)
			append_cut(cuts, time - i * longest);
	append_cut(cuts, time);
}

/* Cuts at "time", and before it where the charges change. */
static void
cut_through(Cuts *cuts, const Eras *eras, Seconds time)
{
	for (; cuts->era < eras->count && eras->policies[cuts->era].from <= time; cuts->era++)
		if (!policy_charges_alike(&eras->policies[cuts->era - 1], &eras->policies[cuts->era]))
			cut_at(cuts, eras, eras->policies[cuts->era].from - 1);
	cut_at(cuts, eras, time);
}

int
timeline_cut(const Eras *eras, Seconds start, const Seconds *stops, int stop_count,
			 Seconds **result)
{
	Cuts cuts = {palloc(16 * sizeof(Seconds)), 0, 16, 1};

	append_cut(&cuts, start);
	for (int i = 0; i < stop_count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		for (Seconds step = LONGEST_LANDMARK_STEP; stops[i] > 0 && step >= LANDMARK_SECONDS;
			 step /= 2)
			if (stops[i] & step)
				cut_through(&cuts, eras, stops[i] & -step);
		cut_through(&cuts, eras, stops[i]);
	}
	if (cuts.count == 1)
		cut_at(&cuts, eras, start + 1);
	*result = cuts.times;
	return cuts.count - 1;
}

static Decay *
find_decay(List **known, const Settings *settings)
{
	double half_life = (double) settings->half_life;
	bool end_slices = (settings->enforce & ENFORCE_LIMITS) != 0;
	ListCell *cell;

	foreach(cell, *known)
		if (decay_is(lfirst(cell), half_life, settings->calc_period, end_slices))
			return lfirst(cell);
	*known = lappend(*known, decay_create(half_life, settings->calc_period, end_slices));
	return llast(*known);
}

Window
timeline_window(const Eras *eras, Seconds after, Seconds through, Decay *decay)
{
	const Policy *policy = eras_policy_at(eras, through);
	Window window = {after, through, eras_last_tick(eras, after), .decay = decay, .prices = policy};

	window.first_tick = settings_last_tick(&policy->settings, after) + decay->period;
	window.last_tick = window.first_tick <= through ? settings_last_tick(&policy->settings, through)
													: window.previous_tick;
	window.carry = decay_factor(decay, (double) (window.last_tick - window.previous_tick));
	return window;
}

Window *
timeline_windows(const Eras *eras, const Seconds *cuts, int count)
{
	Window *windows = palloc(count * sizeof(Window));
	const Policy *prices = NULL;
	List *decays = NIL;

	for (int i = 0; i < count; i++)
	{
		const Policy *policy = eras_policy_at(eras, cuts[i + 1]);

		CHECK_FOR_INTERRUPTS();
		if (prices == NULL || policy->prices != prices->prices)
			prices = policy;

		windows[i] =
			timeline_window(eras, cuts[i], cuts[i + 1], find_decay(&decays, &policy->settings));
		windows[i].prices = prices;
	}
	return windows;
}

void
timeline_add_resets(Window *windows, int count, const Resets *resets)
{
	for (Window *window = windows; window < windows + count; window++)
		if (resets_count_through(resets, window->through) >
			resets_count_through(resets, window->after))
			window->resets = resets;
}

int
timeline_find(const Window *windows, int count, Seconds start)
{
	int low = 0;

	while (low < count)
	{
		int middle = (low + count) / 2;

		if (windows[middle].through > start)
			count = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* After a restart or a change of period, a window's first slice can be of any length. */
static double
first_slice(const Decay *decay, Seconds length)
{
	return length <= decay->period ? decay->slice[length] : decay_slice(decay, (double) length);
}

double
window_charge(const Window *window, Seconds start, Seconds end)
{
	const Decay *decay = window->decay;
	double charge = 0;
	double discount;
	Seconds tick;

	if (end <= window->after)
		return 0;
	start = Max(start, window->previous_tick);
	if (end > window->through)
		end = window->last_tick;
	if (start >= end)
		return 0;

	if (end < window->first_tick)
		return decay->end_slices
				   ? first_slice(decay, end - start) * Max((double) window->carry, DECAY_FLOOR)
				   : 0;
	if (start < window->first_tick)
	{
		charge = first_slice(decay, window->first_tick - start) *
				 decay_power(decay, window_ticks_after(window, window->first_tick, &tick));
		start = window->first_tick;
	}
	discount = decay_power(decay, window_ticks_after(window, end, &tick));
	return charge + discount * decay_run(decay, end - start, end - tick);
}

/* A reset leaves what has not been charged yet: the time since the last tick. */
double
window_charge_since(const Window *window, Seconds reset, Seconds start, Seconds end)
{
	Seconds tick = window->previous_tick;

	if (end <= reset)
		return 0;
	if (reset >= window->first_tick)
		window_ticks_after(window, reset, &tick);
	return window_charge(window, Max(start, tick), end);
}
