/*
 * usage_pass.c
 *	  One pass over a site's runs, which carries every slot's usage forward to a query's times.
 *
 * Time is cut into windows at each periodic reset, balance and result. The runs are tallied
 * into the windows, and each slot's usage is then carried from one window to the next.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "pg/engine/resized_runs.h"
#include "pg/engine/usage_pass.h"
#include "pg/runs/source.h"
#include "core/tree/plan_resets.h"
#include "policy/what_if.h"

/* Windows are tallied in batches whose sums take no more than this. */
#define BATCH_BYTES (40 * 1024 * 1024)
#define FEWEST_SLOTS_EXPECTED 8192

Seconds
pass_result_time(const UsagePass *pass, int index)
{
	Seconds time = pass->query->times[index];

	return pass->query->live ? time : eras_last_tick(pass->eras, time);
}

UsagePass *
pass_create(Site *site, const UsageQuery *query, Origin origin)
{
	UsagePass *pass = palloc(sizeof(UsagePass));
	Seconds last = query->times[query->count - 1];
	Seconds until = query->until ? query->until : SECONDS_MAX;

	*pass = (UsagePass){site,
						query,
						origin,
						eras_for_measure(origin == ORIGIN_WHAT_IF ? site->eras : site->stored_eras,
										 &query->measure),
						{query->measure, Min(last, until), until, query->live}};
	pass->cleared = Max(eras_last_reset(pass->eras, pass_result_time(pass, 0), site->zone),
						query->since ? query->since : SECONDS_MIN);
	return pass;
}

/* Of the resets between two results only the last matters, and no balance before it. */
static int
plan_cuts(const UsagePass *pass, Seconds **cuts)
{
	Seconds *stops =
		palloc((2 * (size_t) pass->query->count + list_length(pass->sheets)) * sizeof(Seconds));
	Seconds cleared = pass->cleared;
	int count = 0;

	for (int i = 0, next = 0; i < pass->query->count; i++)
	{
		Seconds time = pass_result_time(pass, i);
		Seconds reset = eras_last_reset(pass->eras, time, pass->site->zone);

		CHECK_FOR_INTERRUPTS();
		if (reset > cleared)
			stops[count++] = cleared = reset;
		for (BalanceSheet *sheet; (sheet = sheet_through(pass->sheets, next, time)); next++)
			if (sheet->at > cleared)
				stops[count++] = sheet->at;
		stops[count++] = time;
	}
	count = timeline_cut(pass->eras, pass->cleared, stops, count, cuts);
	pfree(stops);
	return count;
}

/*
 * Sorts the sheets into resets and the rest. A reset between a result's tick and its time stays a
 * sheet, since it is applied to that result ahead of the windows.
 */
static void
take_sheets(UsagePass *pass, List *sheets)
{
	const UsageQuery *query = pass->query;
	bool knows_parents = !changes_reshape_tree(pass->site->stored->changes);
	List *resets = NIL;
	int next = 0; /* the first result that is not before the sheet */
	ListCell *cell;

	pass->sheets = NIL;
	foreach(cell, sheets)
	{
		BalanceSheet *sheet = lfirst(cell);
		bool follows_handover =
			pass->sheets && ((BalanceSheet *) llast(pass->sheets))->at == sheet->at;

		while (next < query->count && query->times[next] < sheet->at)
			next++;
		if (knows_parents && !follows_handover && next < query->count &&
			sheet->at <= pass_result_time(pass, next) &&
			sheet_is_plain_reset(sheet, pass->site->slot_table))
			resets = lappend(resets, sheet);
		else
			pass->sheets = lappend(pass->sheets, sheet);
	}
	pass->resets = plan_resets(resets, pass->site->stored_trees);
}

void
pass_plan(UsagePass *pass, List *sheets)
{
	Seconds *cuts;

	take_sheets(pass, sheets);
	pass->window_count = plan_cuts(pass, &cuts);
	pass->windows = timeline_windows(pass->eras, cuts, pass->window_count);
	timeline_add_resets(pass->windows, pass->window_count, pass->resets);
}

static double
imagined_rate(const Policy *prices, const void *arg)
{
	return ((const ImaginedRun *) arg)->rate;
}

static void
tally_next_batch(UsagePass *pass)
{
	const Site *site = pass->site;
	size_t window_bytes = Max(site->slot_table->count, FEWEST_SLOTS_EXPECTED) * sizeof(Sum);
	int count = Min(pass->window_count - pass->next_window, (int) (BATCH_BYTES / window_bytes) + 1);
	MemoryContext old;

	pass_end(pass);
	pass->tally_context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare tally", ALLOCSET_DEFAULT_SIZES);
	old = MemoryContextSwitchTo(pass->tally_context);
	pass->tally = tally_create(&pass->rules, pass->eras, pass->windows + pass->next_window, count,
							   site->slot_table);
	run_source(site)->tally(site, pass->origin, pass->tally);
	resized_runs_tally(resized_runs_read(site), pass->tally);

	for (int i = 0; i < pass->query->imagined_count; i++)
	{
		const ImaginedRun *run = &pass->query->imagined[i];

		CHECK_FOR_INTERRUPTS();
		tally_add(pass->tally, run->slot, run->start, run->end, imagined_rate, run);
	}
	MemoryContextSwitchTo(old);
	slot_usage_grow(&pass->slots, site->slot_table->count);
}

const Sum *
pass_next_charges(UsagePass *pass, int *count)
{
	const Window *window = &pass->windows[pass->next_window];
	ptrdiff_t index;

	if (pass->tally == NULL || window == pass->tally->windows + pass->tally->count)
		tally_next_batch(pass);
	pass->next_window++;
	index = window - pass->tally->windows;
	pass->overdue = pass->tally->overdue[index];
	*count = Min(pass->tally->capacities[index], pass->slots.count);
	return pass->tally->sums[index];
}

static void
carry_to(UsagePass *pass, Seconds time)
{
	while (pass->next_window < pass->window_count && pass->windows[pass->next_window].after < time)
	{
		const Window *window = &pass->windows[pass->next_window];
		int count;
		const Sum *charges = pass_next_charges(pass, &count);

		CHECK_FOR_INTERRUPTS();
		if (window->resets)
			slot_usage_apply_resets(&pass->slots, window->resets, window->after, window->through);
		slot_usage_carry(&pass->slots, window->carry, charges, count);
	}
}

void
pass_advance(UsagePass *pass, Seconds time, SheetFunction apply_sheet)
{
	Seconds reset = eras_last_reset(pass->eras, time, pass->site->zone);

	/* Even if no window is needed, the runs' names may be: they can make the tree. */
	if (pass->tally == NULL)
		tally_next_batch(pass);
	if (reset > pass->cleared)
	{
		carry_to(pass, pass->cleared = reset);
		slot_usage_reset(&pass->slots);
	}
	for (BalanceSheet *sheet; (sheet = sheet_through(pass->sheets, pass->next_sheet, time));
		 pass->next_sheet++)
		if (sheet->at > pass->cleared)
		{
			carry_to(pass, sheet->at);
			apply_sheet(sheet, pass->site->stored_trees, &pass->slots);
		}
	carry_to(pass, time);
}

void
pass_end(UsagePass *pass)
{
	if (pass->tally)
		MemoryContextDelete(pass->tally_context);
	pass->tally = NULL;
}

void
usage_shared_windows(Site *site, SlotTable *slot_table, const Measure *measure, Seconds since,
					 Seconds until, WindowCallback callback, void *arg)
{
	Seconds last = until + LANDMARK_SECONDS;
	UsagePass pass = {site, &(UsageQuery){&last, 1, .live = true},
					  .eras = eras_for_measure(site->eras, measure)};
	const Resets *resets;

	take_sheets(&pass, site_read_balances(site, measure, SECONDS_MIN, last));
	resets = resets_in_slot_table(pass.resets, slot_table);
	for (Seconds landmark = since & -LANDMARK_SECONDS; landmark <= until;
		 landmark += LANDMARK_SECONDS)
	{
		/* Any result from then until the next landmark has these windows before it. */
		UsageQuery query = {&landmark, 1, *measure, .live = true};
		Seconds *cuts;

		pass.query = &query;
		pass.cleared = eras_last_reset(pass.eras, landmark, site->zone);
		for (int i = 0, count = plan_cuts(&pass, &cuts); i < count; i++)
			callback(pass.eras, measure, resets, &cuts[i], arg);
		pfree(cuts);
	}
}
