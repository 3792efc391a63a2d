/*
 * usage_state.c
 *	  Usage and ranks that run forward in time, as they do in slurmctld.
 *
 * Each step is a window of timeline.h, and charges by its formula. A run is charged singly in the
 * windows in which it starts and ends. In between it is "steady", and accrues with the meter of
 * accrual.h. Usage is kept twice: by slot, which outlasts a version of the tree, and by node.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/usage/rate_cache.h"
#include "core/usage/timeline.h"
#include "core/state/usage_state.h"

#define NO_RUN (-1)

/* A window's charges are doubles, which hold this many half-lives. */
#define STEP_HALF_LIVES 600

/* Charges are divided by the scale, so it is begun anew long before they would overflow. */
#define LEAST_SCALE 1e-2000L

typedef struct ActiveRun
{
	Run run; /* its end is SECONDS_MAX until it is told */
	double rate;
	int slot;
	bool steady;
	bool listed;
	int next; /* in the list of changed runs, or of free entries */
} ActiveRun;

struct UsageState
{
	UsageSeed seed;
	MemoryContext context;
	Seconds time;	 /* as it was last advanced */
	Seconds through; /* the end of the last window */
	Seconds cleared; /* by the last periodic reset */
	int next_sheet;
	int sheets_shown; /* the nodes also have those after the last tick, up to this one */

	const Policy *policy; /* of the last window */
	Decay *decay;
	RateCache *rates;

	ActiveRun *runs;
	int run_count;
	int run_capacity;
	int changed; /* the runs that are not steady, or whose end has been told */
	int free;

	LongDouble scale; /* usage is an accrual's value times this */
	LongDouble meter;
	Accrual *accruals; /* by slot */
	SlotUsage slots;   /* their values, from read_slots() to write_slots() */

	/* The tree in force. It is NULL until it is asked for, and holds for from <= time < until. */
	PathRanking *ranking;
	MemoryContext ranking_context;
	Seconds from;
	Seconds until;
	int *node_of_slot;
	int placed_slots;
};

static void
add_new_slots(UsageState *state)
{
	int had = state->slots.count;
	int count = state->seed.trees->slot_table->count;

	if (count == had)
		return;
	slot_usage_grow(&state->slots, count);
	state->accruals = repalloc(state->accruals, count * sizeof(Accrual));
	memset(state->accruals + had, 0, (count - had) * sizeof(Accrual));
	/* Without stored associations, each new name is a new node. */
	if (state->seed.trees->count == 0)
		state->ranking = NULL;
}

static int
node_of(UsageState *state, int slot)
{
	TreeVersions *trees = state->seed.trees;

	if (likely(slot < state->placed_slots))
		return state->node_of_slot[slot];
	trees_at(trees, state->time);
	return trees_node_of(trees, slot);
}

static SlotUsage *
read_slots(UsageState *state)
{
	add_new_slots(state);
	for (int slot = 0; slot < state->slots.count; slot++)
		state->slots.usage[slot] =
			usage_decayed(accrual_value(&state->accruals[slot], state->meter), state->scale);
	return &state->slots;
}

/* Goes on from the usage in state->slots, with the same runs. */
static void
write_slots(UsageState *state)
{
	for (int slot = 0; slot < state->slots.count; slot++)
	{
		state->accruals[slot].settled = (LongSum){state->slots.usage[slot]};
		state->accruals[slot].meter = 0;
	}
	state->scale = 1;
	state->meter = 0;
	state->ranking = NULL;
}

UsageState *
usage_state_create(const UsageSeed *seed)
{
	UsageState *state = palloc0(sizeof(UsageState));

	state->seed = *seed;
	state->context = CurrentMemoryContext;
	state->ranking_context =
		AllocSetContextCreate(state->context, "fairshare path ranking", ALLOCSET_DEFAULT_SIZES);
	state->time = state->through = seed->time;
	state->cleared = eras_last_reset(seed->eras, seed->time, seed->zone);
	state->rates = rate_cache_create(&state->seed.measure);
	state->run_capacity = 256;
	state->runs = palloc(state->run_capacity * sizeof(ActiveRun));
	state->changed = state->free = NO_RUN;
	state->slots = slot_usage_copy(&seed->slots);
	state->accruals = palloc0(state->slots.count * sizeof(Accrual));
	write_slots(state);
	return state;
}

static void
list_as_changed(UsageState *state, int number)
{
	ActiveRun *run = &state->runs[number];

	if (run->listed)
		return;
	run->listed = true;
	run->next = state->changed;
	state->changed = number;
}

int
usage_state_start(UsageState *state, int slot, const Run *run)
{
	int number = state->free;

	add_new_slots(state);
	if (number != NO_RUN)
		state->free = state->runs[number].next;
	else if ((number = state->run_count++) == state->run_capacity)
		state->runs = repalloc_huge(state->runs, (state->run_capacity *= 2) * sizeof(ActiveRun));
	state->runs[number] = (ActiveRun){*run, .slot = slot};
	state->runs[number].run.end = SECONDS_MAX;
	list_as_changed(state, number);
	return number;
}

static double
rate_of(UsageState *state, const Run *run, const Policy *prices)
{
	return rate_cache_get(state->rates, run, prices) *
		   run_factor(run, prices, &state->seed.measure);
}

/* Takes from a slot what a run was charged beyond its end between two times. */
static void
take_excess(UsageState *state, const Run *run, int slot, Seconds after, Seconds through)
{
	const Eras *eras = state->seed.eras;
	Seconds *cuts;
	int count = timeline_cut(eras, after, (Seconds[]){through, state->through}, 2, &cuts);
	const Window *windows = timeline_windows(eras, cuts, count);
	LongDouble *usage = &state->slots.usage[slot];
	LongDouble excess = 0;

	for (const Window *window = windows; window < windows + count; window++)
	{
		excess *= window->carry;
		if (window->through <= through)
			excess += rate_of(state, run, window->prices) *
					  (window_charge(window, run->start, SECONDS_MAX) -
					   window_charge(window, run->start, run->end));
	}
	*usage = *usage - excess > USAGE_ROUNDING * *usage ? *usage - excess : 0;
}

/* Takes back all of that, unless a reset or a balance has, from wherever it was handed over to. */
static void
take_back(UsageState *state, const Run *run, int slot)
{
	MemoryContext scratch =
		AllocSetContextCreate(state->context, "fairshare runaway", ALLOCSET_DEFAULT_SIZES);
	const SlotUsage *slots = read_slots(state);
	const SlotTable *slot_table = state->seed.trees->slot_table;
	Seconds after = Max(eras_last_tick(state->seed.eras, run->end), state->cleared);
	MemoryContext old = MemoryContextSwitchTo(scratch);

	for (int i = 0; i < state->next_sheet; i++)
	{
		const BalanceSheet *sheet = list_nth(state->seed.sheets, i);
		int heir =
			sheet->at > after ? handovers_follow(sheet->handovers, slot_table, slot, after) : slot;

		if (heir != slot)
		{
			take_excess(state, run, heir, after, sheet->at);
			after = sheet->at;
		}
	}
	take_excess(state, run, slot, Max(after, slots->replaced_at[slot]), state->through);
	write_slots(state);
	MemoryContextSwitchTo(old);
	MemoryContextDelete(scratch);
}

void
usage_state_end(UsageState *state, int number, Seconds end)
{
	ActiveRun *run = &state->runs[number];

	run->run.end = end;
	if (end < state->through)
		take_back(state, &run->run, run->slot);
	list_as_changed(state, number);
}

/* Adds a charge, and makes the run steady or not from this reading of the meter on. */
static void
charge_run(UsageState *state, ActiveRun *run, LongDouble meter, LongDouble charge, bool steady)
{
	int runs = steady - run->steady;

	run->steady = steady;
	if (run->rate == 0)
		return;
	accrual_change(&state->accruals[run->slot], meter, charge, runs, run->rate);
	if (state->ranking)
		path_ranking_charge(state->ranking, node_of(state, run->slot), meter, charge, runs,
							run->rate);
}

static void
change_policy(UsageState *state, const Policy *policy)
{
	const Settings *settings = &policy->settings;
	bool end_slices = (settings->enforce & ENFORCE_LIMITS) != 0;

	if (state->decay == NULL ||
		!decay_is(state->decay, (double) settings->half_life, settings->calc_period, end_slices))
		state->decay =
			decay_create((double) settings->half_life, settings->calc_period, end_slices);

	/* A run gets its rate when it is charged singly. */
	if (state->policy && state->policy->prices != policy->prices)
		for (int i = 0; i < state->run_count; i++)
			if (state->runs[i].steady)
			{
				charge_run(state, &state->runs[i], state->meter, 0, false);
				list_as_changed(state, i);
			}
	state->policy = policy;
}

static void
pass_window(UsageState *state, Seconds through)
{
	Window window = timeline_window(state->seed.eras, state->through, through, state->decay);
	LongDouble unit = 1 / (state->scale *= window.carry);
	LongDouble meter_before = state->meter;

	state->meter += window_charge(&window, SECONDS_MIN, SECONDS_MAX) * unit;
	state->through = through;
	for (int *link = &state->changed; *link != NO_RUN;)
	{
		int number = *link;
		ActiveRun *run = &state->runs[number];
		bool ends = run->run.end <= through;

		if (!ends && (run->steady || run->run.start > window.last_tick))
		{
			link = &run->next;
			continue;
		}
		if (!run->steady)
			run->rate = rate_of(state, &run->run, state->policy);
		charge_run(state, run, ends ? meter_before : state->meter,
				   window_charge(&window, run->run.start, run->run.end) * run->rate * unit, !ends);
		if (ends || run->run.end == SECONDS_MAX)
		{
			*link = run->next;
			run->listed = false;
		}
		if (ends)
		{
			run->next = state->free;
			state->free = number;
		}
	}
}

/* In windows that each have one policy. */
static void
pass_time(UsageState *state, Seconds until)
{
	const Eras *eras = state->seed.eras;

	while (state->through < until)
	{
		const Policy *policy = eras_policy_at(eras, state->through + 1);
		Seconds through = until;

		CHECK_FOR_INTERRUPTS();
		if (policy != state->policy)
			change_policy(state, policy);
		if (policy + 1 < eras->policies + eras->count)
			through = Min(through, policy[1].from - 1);
		if (policy->settings.half_life > 0)
			through = Min(through, state->through + policy->settings.half_life * STEP_HALF_LIVES);
		pass_window(state, through);
		if (state->scale < LEAST_SCALE)
		{
			read_slots(state);
			write_slots(state);
		}
	}
}

static void
pass_time_and_sheets(UsageState *state, Seconds until)
{
	for (BalanceSheet *sheet; (sheet = sheet_through(state->seed.sheets, state->next_sheet, until));
		 state->next_sheet++)
	{
		pass_time(state, sheet->at);
		balances_apply(sheet, state->seed.stored_trees, read_slots(state));
		write_slots(state);
	}
	pass_time(state, until);
}

static void
calculate_ranking(UsageState *state)
{
	path_ranking_calculate(state->ranking, state->meter,
						   &eras_policy_at(state->seed.eras, state->time)->settings);
}

bool
usage_state_advance(UsageState *state, Seconds time)
{
	const UsageSeed *seed = &state->seed;
	Seconds tick = eras_last_tick(seed->eras, time);
	bool changed = tick > state->through ||
				   eras_policy_at(seed->eras, time) != eras_policy_at(seed->eras, state->time);

	state->time = time;
	if (time < state->from || time >= state->until)
		state->ranking = NULL;
	if (tick > state->through)
	{
		MemoryContext old = MemoryContextSwitchTo(state->context);
		Seconds reset = eras_last_reset(seed->eras, tick, seed->zone);

		if (reset > state->cleared)
		{
			pass_time_and_sheets(state, state->cleared = reset);
			slot_usage_reset(&state->slots);
			write_slots(state);
		}
		pass_time_and_sheets(state, tick);
		MemoryContextSwitchTo(old);
	}

	/* A balance holds from its own time, though the windows reach it only at the next tick. */
	for (; sheet_through(seed->sheets, state->sheets_shown, time); state->sheets_shown++)
		state->ranking = NULL;
	if (state->ranking && changed)
		calculate_ranking(state);
	return changed || state->ranking == NULL;
}

/* The tree in force with its usage, divided by the state's scale. */
static Tree *
tree_with_usage(UsageState *state)
{
	SlotUsage slots = slot_usage_copy(read_slots(state));
	Tree *tree;

	for (int i = state->next_sheet; i < state->sheets_shown; i++)
		balances_apply(list_nth(state->seed.sheets, i), state->seed.stored_trees, &slots);
	for (int slot = 0; slot < slots.count; slot++)
		slots.usage[slot] /= state->scale;
	tree = trees_at(state->seed.trees, state->time);
	trees_roll_up(state->seed.trees, slots.usage, slots.count);
	slot_usage_free(&slots);
	return tree;
}

static pg_noinline void
begin_ranking(UsageState *state)
{
	TreeVersions *trees = state->seed.trees;
	MemoryContext old = MemoryContextSwitchTo(state->ranking_context);

	MemoryContextReset(state->ranking_context);
	state->ranking = path_ranking_create(tree_with_usage(state));
	state->from = trees->from;
	state->until = trees->until;
	state->placed_slots = state->slots.count;
	state->node_of_slot = palloc(state->slots.count * sizeof(int));
	for (int slot = 0; slot < state->slots.count; slot++)
		state->node_of_slot[slot] = trees_node_of(trees, slot);
	for (const ActiveRun *run = state->runs; run < state->runs + state->run_count; run++)
		if (run->steady && run->rate != 0)
			path_ranking_charge(state->ranking, node_of(state, run->slot), state->meter, 0, 1,
								run->rate);
	calculate_ranking(state);
	MemoryContextSwitchTo(old);
}

static inline int
ranked_node(UsageState *state, int slot)
{
	if (unlikely(slot >= state->slots.count))
		add_new_slots(state);
	if (unlikely(state->ranking == NULL))
		begin_ranking(state);
	return node_of(state, slot);
}

double
usage_state_factor(UsageState *state, int slot)
{
	int node = ranked_node(state, slot);

	return path_ranking_factor(state->ranking, node);
}

UserRank
usage_state_rank(UsageState *state, int slot)
{
	int node = ranked_node(state, slot);

	return path_ranking_rank(state->ranking, node);
}

LongDouble
usage_state_usage(UsageState *state, int slot)
{
	int node = ranked_node(state, slot);

	return usage_decayed(path_ranking_usage(state->ranking, node), state->scale);
}
