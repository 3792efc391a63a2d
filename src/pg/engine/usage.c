/*
 * usage.c
 *	  The engine: a site's usage at any number of times, from one pass over its runs.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "pg/engine/usage_pass.h"
#include "pg/site/known_usage.h"

/* What-ifs warn when more than this share of usage is a balance that they cannot reprice. */
#define UNEXPLAINED_SHARE_TO_WARN 0.01

/* Before a what-if can reprice opening balances, it must know what the jobs gave without it. */
static void
note_balances(Site *site, const Measure *measure, List *sheets)
{
	Seconds *times = palloc(list_length(sheets) * sizeof(Seconds));
	UsageQuery query = {times, 0, *measure, .live = true};
	UsagePass *pass;
	ListCell *cell;

	foreach(cell, sheets)
		if (!((BalanceSheet *) lfirst(cell))->only_resets)
			times[query.count++] = ((BalanceSheet *) lfirst(cell))->at;
	if (query.count == 0)
		return;

	pass = pass_create(site, &query, ORIGIN_OVERRIDE);
	pass_plan(pass, list_concat(site_read_balances(site, measure, pass->cleared,
												   ((BalanceSheet *) linitial(sheets))->at - 1),
								sheets));
	for (int i = 0; i < query.count; i++)
		pass_advance(pass, times[i], balances_note);
	pass_end(pass);
}

/* Plans a query's pass, with the balances up to its last time or "sheets_until" if later. */
static UsagePass *
begin_query(Site *site, const UsageQuery *query, Seconds sheets_until)
{
	UsagePass *pass = pass_create(site, query, ORIGIN_WHAT_IF);
	List *sheets = site_read_balances(site, &query->measure, pass->cleared,
									  Max(pass->rules.as_of, sheets_until));
	ListCell *cell;

	foreach(cell, sheets)
	{
		const BalanceSheet *sheet = lfirst(cell);
		Seconds until = sheet->count > 0 ? query->balances_until : query->handovers_until;

		if (until != 0 && sheet->at > until)
			sheets = foreach_delete_current(sheets, cell);
	}
	if (!query->measure.plain)
		site_require_known_usage(site, query->times[0]);
	if (site->stored_eras)
		note_balances(site, &query->measure, sheets);
	pass_plan(pass, sheets);
	return pass;
}

static void
warn_of_unexplained(const SlotUsage *slots, const Tree *tree)
{
	LongDouble share = usage_ratio(slots->unexplained, tree->nodes[0].usage);

	if (share > UNEXPLAINED_SHARE_TO_WARN)
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("the what-if cannot reprice %.0f%% of all usage", (double) Min(share, 1) * 100),
			errdetail("That much comes from an opening balance which no known job explains."),
			errhint("Load the jobs from before the balance."));
}

/* Advances to one of the query's times, and hands its tree to the callback. */
static Tree *
deliver_result(UsagePass *pass, int index)
{
	const UsageQuery *query = pass->query;
	Site *site = pass->site;
	Seconds as_of = query->times[index];
	bool is_last = index == query->count - 1;
	SlotUsage slots;
	Tree *tree;

	pass_advance(pass, pass_result_time(pass, index), balances_apply);
	slots = pass->slots;

	/* Seen from that time, a run that proves a runaway later was still charged. */
	if (pass->overdue && as_of < pass->rules.as_of && query->until == 0)
		tree = usage_compute(site,
							 &(UsageQuery){&as_of, 1, query->measure, query->live, query->since});
	else
	{
		/* A balance holds from its own time, though the windows reach it only at the next tick. */
		for (int i = pass->next_sheet; sheet_through(pass->sheets, i, as_of); i++)
		{
			if (i == pass->next_sheet && !is_last)
				slots = slot_usage_copy(&slots);
			balances_apply(list_nth(pass->sheets, i), site->stored_trees, &slots);
		}
		tree = trees_at(site->trees, as_of);
		trees_roll_up(site->trees, slots.usage, slots.count);
	}

	if (is_last)
		warn_of_unexplained(&slots, tree);
	if (query->callback)
		query->callback(site, tree, index, query->arg);
	if (slots.usage != pass->slots.usage)
		slot_usage_free(&slots);
	return tree;
}

Tree *
usage_compute(Site *site, const UsageQuery *query)
{
	UsagePass *pass = begin_query(site, query, SECONDS_MIN);
	Tree *tree = NULL;

	for (int i = 0; i < query->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		tree = deliver_result(pass, i);
	}
	pass_end(pass);
	return tree;
}

void
usage_charges(Site *site, const UsageQuery *query, ChargeCallback callback)
{
	UsagePass *pass = begin_query(site, query, SECONDS_MIN);

	pass_plan(pass, NIL); /* what was charged stays charged after a reset */
	for (int i = 0, count; i < pass->window_count; i++)
	{
		const Sum *charges = pass_next_charges(pass, &count);

		CHECK_FOR_INTERRUPTS();
		callback(site, &pass->windows[i], charges, count, query->arg);
	}
	pass_end(pass);
}

UsageTrace
usage_trace(Site *site, Seconds as_of)
{
	UsageQuery query = {&as_of, 1};
	UsagePass *pass = begin_query(site, &query, SECONDS_MIN);
	Tree *tree = pass->sheets || pass->resets || site->trees->count == 0
					 ? deliver_result(pass, 0)
					 : trees_at(site->trees, as_of);

	trees_roll_up(site->trees, pass->slots.usage, pass->slots.count);
	pass_end(pass);
	return (UsageTrace){tree, pass->windows, pass->window_count, pass->slots};
}

UsageSeed *
usage_seed(Site *site, const Measure *measure, Seconds since, Seconds until)
{
	UsageQuery query = {&since, 1, *measure, .live = true};
	UsagePass *pass = begin_query(site, &query, until);
	UsageSeed *seed = palloc(sizeof(UsageSeed));

	pass_advance(pass, since, balances_apply);
	pass_end(pass);
	*seed = (UsageSeed){.time = since,
						.slots = pass->slots,
						.eras = pass->eras,
						.measure = *measure,
						.zone = site->zone,
						.trees = site->trees,
						.stored_trees = site->stored_trees,
						.sheets = list_copy_tail(pass->sheets, pass->next_sheet)};
	return seed;
}

Tree *
site_rank(Site *site, Seconds as_of)
{
	Tree *tree = usage_compute(site, &(UsageQuery){&as_of, 1});

	tree_rank(tree, &eras_policy_at(site->eras, as_of)->settings);
	return tree;
}
