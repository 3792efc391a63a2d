/*
 * usage.c
 *	  The engine: a site's usage at any number of times, from one pass over its runs.
 *
 * Resets, balances and the times asked for are events. Time is cut into windows at each of them,
 * the runs are tallied into the windows, and each slot's usage is then carried from one window to
 * the next while the events take place in between.
 */
#include "postgres.h"

#include <float.h>

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/engine/usage_pass.h"
#include "pg/runs/source.h"

/* Windows are tallied in batches whose sums take no more than this. */
#define BATCH_BYTES (40 * 1024 * 1024)
#define FEWEST_SLOTS_EXPECTED 8192

/* Usage stops decaying here, with room left to divide by it. */
#define LEAST_USAGE (LDBL_MIN * 0x1p128L)

/* What-ifs warn when more than this share of usage is a balance that they cannot reprice. */
#define UNEXPLAINED_SHARE_TO_WARN 0.01

typedef enum EventKind
{
	EVENT_RESET,
	EVENT_BALANCES,
	EVENT_RESULT
} EventKind;

typedef struct Event
{
	Seconds time;
	EventKind kind;
	int index; /* in the pass's sheets, or the query's times */
} Event;

typedef struct Pass
{
	Site *site;
	const UsageQuery *query;
	TallyRules rules;
	const Eras *eras;
	bool noting; /* under the stored policy, to learn what the jobs explain of each balance */
	List *sheets;

	Event *events;
	int event_count;
	int next_event;
	int next_sheet;

	SlotUsage slots;
	bool has_usage;
	LongDouble unexplained;
	bool overdue; /* see Tally */

	UsageTrace *trace;
	Tree *tree;
} Pass;

static Seconds
result_time(const Pass *pass, int index)
{
	Seconds time = pass->query->times[index];

	return pass->query->live ? time : eras_last_tick(pass->eras, time);
}

static BalanceSheet *
sheet_before(const Pass *pass, int index, Seconds time)
{
	BalanceSheet *sheet = index < list_length(pass->sheets) ? list_nth(pass->sheets, index) : NULL;

	return sheet && sheet->at <= time ? sheet : NULL;
}

static void
add_event(Pass *pass, Seconds time, EventKind kind, int index)
{
	pass->events[pass->event_count++] = (Event){time, kind, index};
}

/* Of the resets between two results only the last matters, and no balance before it. */
static void
plan_events(Pass *pass, Seconds start)
{
	Seconds cleared = start;
	int next = 0;

	pass->events =
		palloc((2 * (size_t) pass->query->count + list_length(pass->sheets)) * sizeof(Event));
	for (int i = 0; i < pass->query->count; i++)
	{
		Seconds time = result_time(pass, i);
		Seconds reset = eras_last_reset(pass->eras, time, pass->site->zone);

		CHECK_FOR_INTERRUPTS();
		if (reset > cleared)
			add_event(pass, cleared = reset, EVENT_RESET, 0);
		for (BalanceSheet *sheet; (sheet = sheet_before(pass, next, time)); next++)
			if (sheet->at > cleared)
				add_event(pass, sheet->at, EVENT_BALANCES, next);
		add_event(pass, time, EVENT_RESULT, i);
	}
}

static void
resize_slots(SlotUsage *slots, int count)
{
	if (slots->usage && count == slots->count)
		return;
	slots->usage = slots->usage ? repalloc(slots->usage, count * sizeof(LongDouble))
								: palloc(count * sizeof(LongDouble));
	slots->replaced_at = slots->replaced_at ? repalloc(slots->replaced_at, count * sizeof(Seconds))
											: palloc(count * sizeof(Seconds));
	for (; slots->count < count; slots->count++)
	{
		slots->usage[slots->count] = 0;
		slots->replaced_at[slots->count] = SECONDS_MIN;
	}
}

/* Returns how much of the sheet a what-if could not reprice. */
static LongDouble
apply_sheet(const Pass *pass, BalanceSheet *sheet, SlotUsage *slots)
{
	Forest *forest = pass->site->stored_forest;

	if (pass->noting)
		balances_note(sheet, forest, slots);
	else if (sheet->explained)
		return balances_reprice(sheet, forest, slots);
	else
		balances_apply(sheet, forest, slots);
	return 0;
}

static void
warn_of_unexplained(LongDouble unexplained, const Tree *tree)
{
	LongDouble share = usage_ratio(unexplained, tree->nodes[0].usage);

	if (share > UNEXPLAINED_SHARE_TO_WARN)
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("the what-if cannot reprice %.0f%% of all usage", (double) Min(share, 1) * 100),
			errdetail("That much comes from an opening balance which no known job explains."),
			errhint("Load the jobs from before the balance."));
}

static void
deliver_result(Pass *pass, int index)
{
	const UsageQuery *query = pass->query;
	Seconds as_of = query->times[index];
	LongDouble unexplained = pass->unexplained;
	SlotUsage slots = pass->slots;
	bool copied = false;

	/* Seen from that time, a run that proves a runaway later was still charged. */
	if (pass->overdue && as_of < pass->rules.as_of && query->until == 0)
	{
		UsageQuery alone = {&as_of, 1, query->measure, query->live, query->since};

		pass->tree = usage_compute(pass->site, &alone);
		resize_slots(&pass->slots, pass->site->ledger->count);
	}
	else
	{
		/* A balance holds from its own time, though the windows reach it only at the next tick. */
		for (int i = pass->next_sheet; sheet_before(pass, i, as_of); i++)
		{
			BalanceSheet *sheet = list_nth(pass->sheets, i);

			if (sheet->at <= result_time(pass, index))
				continue;
			if (!copied && index < query->count - 1)
			{
				slots.usage = memcpy(palloc(slots.count * sizeof(LongDouble)), slots.usage,
									 slots.count * sizeof(LongDouble));
				copied = true;
			}
			unexplained += apply_sheet(pass, sheet, &slots);
		}
		pass->tree = forest_tree_at(pass->site->forest, as_of);
		forest_roll_up(pass->site->forest, slots.usage, slots.count);
	}

	if (index == query->count - 1)
		warn_of_unexplained(unexplained, pass->tree);
	if (query->callback)
		query->callback(pass->site, pass->tree, index, query->arg);
	if (copied)
		pfree(slots.usage);
}

static void
handle_events(Pass *pass, Seconds through)
{
	for (; pass->next_event < pass->event_count && pass->events[pass->next_event].time <= through;
		 pass->next_event++)
	{
		const Event *event = &pass->events[pass->next_event];

		CHECK_FOR_INTERRUPTS();
		if (event->kind == EVENT_RESET)
		{
			memset(pass->slots.usage, 0, pass->slots.count * sizeof(LongDouble));
			pass->unexplained = 0;
		}
		else if (event->kind == EVENT_BALANCES)
		{
			pass->unexplained +=
				apply_sheet(pass, list_nth(pass->sheets, event->index), &pass->slots);
			pass->next_sheet = event->index + 1;
			pass->has_usage = true;
		}
		else if (!pass->noting && !pass->query->charges)
			deliver_result(pass, event->index);
	}
}

static void
carry_through(Pass *pass, const Window *window, const Sum *sums, int count)
{
	LongDouble *usage = pass->slots.usage;
	bool decays = window->carry != 1 && pass->has_usage;
	int end = decays ? pass->slots.count : Min(count, pass->slots.count);

	/* In one pass, since a long double is slow to load and store. */
	for (int slot = 0; slot < end; slot++)
	{
		LongDouble total = usage[slot];

		if (decays && total > 0)
			total = Max(total * window->carry, LEAST_USAGE);
		usage[slot] = slot < count ? total + sum_value(sums[slot]) : total;
	}
	pass->has_usage |= count > 0;
	pass->unexplained *= window->carry;
}

static double
imagined_rate(const Policy *prices, const void *arg)
{
	return ((const ImaginedRun *) arg)->rate;
}

static Tally *
fill_tally(const Pass *pass, const Window *windows, int count)
{
	const Site *site = pass->site;
	Tally *tally = tally_create(&pass->rules, pass->eras, windows, count, site->ledger);

	if (pass->trace && !pass->trace->has_usage)
		return tally;
	run_source(site)->tally(site, pass->noting ? ORIGIN_OVERRIDE : ORIGIN_WHAT_IF, tally);

	for (int i = 0; i < pass->query->imagined_count; i++)
	{
		const ImaginedRun *run = &pass->query->imagined[i];

		CHECK_FOR_INTERRUPTS();
		tally_add(tally, run->slot, run->start, run->end, imagined_rate, run);
	}
	return tally;
}

static int
plan_cuts(Pass *pass, Seconds start, Seconds **cuts)
{
	Seconds *stops;

	plan_events(pass, start);
	stops = palloc(pass->event_count * sizeof(Seconds));
	for (int i = 0; i < pass->event_count; i++)
		stops[i] = pass->events[i].time;
	return timeline_cut(pass->eras, start, stops, pass->event_count, cuts);
}

static void
run_pass(Pass *pass, Seconds start)
{
	MemoryContext batch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare tally", ALLOCSET_DEFAULT_SIZES);
	Seconds *cuts;
	int count = plan_cuts(pass, start, &cuts);
	Window *windows = timeline_windows(pass->eras, cuts, count);

	for (int first = 0, size; first < count; first += size)
	{
		size_t window_bytes = Max(pass->site->ledger->count, FEWEST_SLOTS_EXPECTED) * sizeof(Sum);
		MemoryContext old = MemoryContextSwitchTo(batch);
		Tally *tally;

		size = Min(count - first, (int) (BATCH_BYTES / window_bytes) + 1);
		tally = fill_tally(pass, windows + first, size);
		MemoryContextSwitchTo(old);

		resize_slots(&pass->slots, pass->site->ledger->count);
		for (int i = 0; i < size; i++)
		{
			handle_events(pass, windows[first + i].after);
			if (pass->query->charges)
				pass->query->charges(pass->site, &windows[first + i], tally->sums[i],
									 Min(tally->capacities[i], pass->slots.count),
									 pass->query->arg);
			else
				carry_through(pass, &windows[first + i], tally->sums[i], tally->capacities[i]);
			pass->overdue = tally->overdue[i];
		}
		MemoryContextReset(batch);
	}
	handle_events(pass, SECONDS_MAX);
	MemoryContextDelete(batch);
	if (pass->trace)
		*pass->trace = (UsageTrace){windows, count, pass->slots, pass->trace->has_usage};
}

/* Sets up a pass, and returns the time before which nothing can matter to it. */
static Seconds
begin_pass(Pass *pass, Site *site, const Eras *eras, const UsageQuery *query)
{
	Seconds last = query->times[query->count - 1];
	Seconds until = query->until ? query->until : SECONDS_MAX;

	*pass = (Pass){site,
				   query,
				   {query->measure, Min(last, until), until, query->live},
				   eras_for_measure(eras, &query->measure)};
	return Max(eras_last_reset(pass->eras, result_time(pass, 0), site->zone),
			   query->since ? query->since : SECONDS_MIN);
}

/* Before a what-if can reprice opening balances, it must know what the jobs gave without it. */
static void
note_balances(const Pass *pass)
{
	Seconds *times = palloc(list_length(pass->sheets) * sizeof(Seconds));
	UsageQuery query = {times, 0, pass->query->measure, .live = true};
	Pass stored;
	Seconds start;
	ListCell *cell;

	foreach(cell, pass->sheets)
		if (!((BalanceSheet *) lfirst(cell))->only_resets)
			times[query.count++] = ((BalanceSheet *) lfirst(cell))->at;
	if (query.count == 0)
		return;

	start = begin_pass(&stored, pass->site, pass->site->stored_eras, &query);
	stored.noting = true;
	stored.sheets =
		list_concat(site_read_balances(pass->site, &query.measure, start,
									   ((BalanceSheet *) linitial(pass->sheets))->at - 1),
					pass->sheets);
	run_pass(&stored, start);
}

static Tree *
compute(Site *site, const UsageQuery *query, UsageTrace *trace)
{
	Pass pass;
	Seconds start = begin_pass(&pass, site, site->eras, query);

	if (query->times[0] < site->purged_before && !query->measure.plain)
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("usage before %s is incomplete",
					   timestamptz_to_str(seconds_to_timestamp(site->purged_before))),
				errdetail("The jobs that ended before then have been removed."));
	pass.trace = trace;
	pass.sheets = site_read_balances(site, &query->measure, start, pass.rules.as_of);
	if (trace)
		trace->has_usage = pass.sheets != NIL || site->forest->count == 0;
	if (site->stored_eras)
		note_balances(&pass);
	run_pass(&pass, start);
	return pass.tree;
}

Tree *
usage_compute(Site *site, const UsageQuery *query)
{
	return compute(site, query, NULL);
}

void
usage_shared_windows(Site *site, const Measure *measure, Seconds since, Seconds until,
					 WindowCallback callback, void *arg)
{
	const Eras *eras = eras_for_measure(site->eras, measure);
	List *sheets = site_read_balances(site, measure, SECONDS_MIN, until + LANDMARK_SECONDS);

	for (Seconds landmark = since & -LANDMARK_SECONDS; landmark <= until;
		 landmark += LANDMARK_SECONDS)
	{
		/* Any result from then until the next landmark has these windows before it. */
		UsageQuery query = {&landmark, 1, *measure, .live = true};
		Pass pass = {site, &query, .eras = eras, .sheets = sheets};
		Seconds *cuts;
		int count = plan_cuts(&pass, eras_last_reset(eras, landmark, site->zone), &cuts);

		for (int i = 0; i < count; i++)
			callback(eras, measure, &cuts[i], arg);
		pfree(cuts);
	}
}

Tree *
usage_trace(Site *site, Seconds as_of, UsageTrace *trace)
{
	return compute(site, &(UsageQuery){&as_of, 1}, trace);
}

Tree *
site_rank(Site *site, Seconds as_of)
{
	Tree *tree = usage_trace(site, as_of, NULL);

	tree_rank(tree, &eras_policy_at(site->eras, as_of)->settings);
	return tree;
}
