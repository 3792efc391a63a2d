/*
 * change.c
 *	  fairshare_change(): why a user's rank changed between two times.
 *
 * The earlier ranking is turned into the later one a cause at a time, and ranked after each step.
 * So the places add up. Decay is no cause: it shrinks everyone's usage alike.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "pg/answers/change.h"
#include "pg/engine/usage.h"
#include "pg/server/result.h"
#include "pg/server/seconds_text.h"
#include "pg/server/statement.h"
#include "pg/site/find_association.h"
#include "pg/site/known_usage.h"
#include "policy/what_if.h"

enum
{
	ARG_USER_NAME,
	ARG_ACCOUNT,
	ARG_SINCE,
	ARG_AS_OF,
	ARG_PARTITION,
	ARG_CLUSTER
};

static const char *const cause_names[CAUSE_COUNT] = {"own jobs", "same account", "others",
													 "reset",	 "policy",		 "tree"};

static void
copy_usage(Site *site, Tree *tree, int index, void *arg)
{
	SlotUsage *slots = arg;

	slot_usage_grow(slots, site->trees->slot_usage_count);
	memcpy(slots->usage, site->trees->slot_usage, slots->count * sizeof(LongDouble));
}

static SlotUsage
usage_at(Site *site, Seconds time, UsageQuery query)
{
	SlotUsage slots = {0};

	query.times = &time;
	query.count = 1;
	query.callback = copy_usage;
	query.arg = &slots;
	usage_compute(site, &query);
	return slots;
}

/* Ranks the association's slot in the tree of one time, under the settings of another. */
static ChangeEnd
rank_slot(Site *site, int slot, SlotUsage slots, Seconds tree_time, Seconds policy_time)
{
	Tree *tree = trees_at(site->trees, tree_time);
	int node = trees_node_of(site->trees, slot);

	trees_roll_up(site->trees, slots.usage, slots.count);
	tree_rank_range(tree, &eras_policy_at(site->eras, policy_time)->settings, node, node);
	return (ChangeEnd){tree_time, tree->nodes[node], tree->nodes[Max(tree->nodes[node].parent, 0)],
					   tree->nodes[0].user_count};
}

static bool
is_policy(const Change *change)
{
	return change->key->subject != SUBJECT_ASSOCIATION && change->key->effect <= EFFECT_RANKING &&
		   strcmp(change->key->name, "BOOT_TIME") != 0;
}

/* The site as if its policy had stayed as it was at "time", perhaps without periodic resets. */
static Site *
with_policy_kept(const Site *site, Seconds time, bool with_resets)
{
	Site *kept = memcpy(palloc(sizeof(Site)), site, sizeof(Site));
	ListCell *cell;

	kept->changes = NIL;
	foreach(cell, site->changes)
	{
		Change *change = memcpy(palloc(sizeof(Change)), lfirst(cell), sizeof(Change));

		if (is_policy(change) && change->until > time)
			change->until = SECONDS_MAX;
		if (!is_policy(change) || change->from <= time)
			kept->changes = lappend(kept->changes, change);
	}
	if (!with_resets)
	{
		Change *none =
			linitial(what_if_parse("PriorityUsageResetPeriod=NONE", ORIGIN_OVERRIDE, NULL));

		none->from = time + 1;
		kept->changes = lappend(kept->changes, none);
	}
	kept->eras = eras_build(kept->changes, ORIGIN_OVERRIDE);
	return kept;
}

/* Returns whether any usage was handed over. */
static bool
note_events(RankChange *change)
{
	const Site *site = change->site;
	Seconds since = change->before.time;
	Seconds as_of = change->after.time;
	int slot = change->after.node.slot;
	bool has_handovers = false;
	ListCell *cell;

	foreach(cell, site->changes)
	{
		Change *item = lfirst(cell);

		if (is_policy(item) && ((since < item->from && item->from <= as_of) ||
								(since < item->until && item->until <= as_of)))
			change->policy_changes = lappend(change->policy_changes, item);
	}
	change->has_periodic_reset = eras_last_reset(site->eras, as_of, site->zone) >
								 eras_last_reset(site->eras, since, site->zone);
	foreach(cell, site_read_balances(site, &(Measure){0}, since, as_of))
	{
		const BalanceSheet *sheet = lfirst(cell);

		has_handovers |= sheet->handovers.count > 0;
		change->has_new_life |=
			handovers_follow(sheet->handovers, site->slot_table, slot, since) != slot;
		change->has_balances |= sheet->count > 0;
		for (int i = 0; i < sheet->count; i++)
			change->is_reset_singly |= sheet->balances[i].slot == slot ||
									   sheet->balances[i].slot == change->after.account.slot;
	}
	return has_handovers;
}

Cause
change_cause_of(const RankChange *change, int slot)
{
	const ChangeEnd *before = &change->before;
	int node = trees_node_of(change->site->trees, slot);

	if (change->site->trees->tree->nodes[node].slot == before->node.slot)
		return CAUSE_YOUR_JOBS;
	return before->node.parent <= node && node < before->account.end && before->node.parent > 0
			   ? CAUSE_SAME_ACCOUNT
			   : CAUSE_OTHERS;
}

/* What decay alone would have left of each slot's usage. "charged" is what the jobs made of it. */
static SlotUsage
decayed_only(const RankChange *change, SlotUsage earlier, SlotUsage charged)
{
	const Eras *eras = change->site->eras;
	const Settings *settings = &eras_policy_at(eras, change->before.time)->settings;
	LongDouble carry =
		decay_factor(decay_create((double) settings->half_life, settings->calc_period, false),
					 (double) (eras_last_tick(eras, change->after.time) -
							   eras_last_tick(eras, change->before.time)));
	SlotUsage slots = slot_usage_copy(&charged);

	/* A slot without jobs must not differ by rounding, which would make and break ties. */
	for (int slot = 0; slot < slots.count; slot++)
	{
		LongDouble left = slot < earlier.count ? usage_decayed(earlier.usage[slot], carry) : 0;

		if (fabsl(slots.usage[slot] - left) > USAGE_ROUNDING * left)
			slots.usage[slot] = left;
	}
	return slots;
}

/* Adds the jobs of one group after another. Returns the rank after all of them. */
static int
split_by_jobs(RankChange *change, SlotUsage earlier, SlotUsage charged)
{
	const ChangeEnd *before = &change->before;
	SlotUsage slots = decayed_only(change, earlier, charged);
	int rank = before->node.rank;

	for (Cause cause = 0; cause < JOB_CAUSES; cause++)
	{
		bool has_run = cause == CAUSE_OTHERS;

		trees_at(change->site->trees, before->time);
		for (int slot = 0; slot < slots.count; slot++)
			if (slots.usage[slot] != charged.usage[slot] && change_cause_of(change, slot) == cause)
			{
				slots.usage[slot] = charged.usage[slot];
				has_run = true;
			}
		if (has_run)
			change->places[cause] =
				rank - rank_slot(change->site, before->node.slot, slots, before->time, before->time)
						   .node.rank;
		rank -= change->places[cause];
	}
	return rank;
}

/* Each cause after the jobs takes a pass over the runs, unless nothing of its kind happened. */
static void
split_change(RankChange *change, SlotUsage earlier, SlotUsage later)
{
	Site *site = change->site;
	Seconds since = change->before.time;
	Seconds as_of = change->after.time;
	int slot = change->before.node.slot;
	UsageQuery query = {.handovers_until = since};
	SlotUsage with_policy = note_events(change) ? usage_at(site, as_of, query) : later;
	SlotUsage with_resets = change->policy_changes
								? usage_at(with_policy_kept(site, since, true), as_of, query)
								: with_policy;
	SlotUsage with_jobs = with_resets;
	int ranks[CAUSE_COUNT];

	query.balances_until = since;
	if (change->has_periodic_reset || change->has_balances || change->policy_changes)
		with_jobs = usage_at(with_policy_kept(site, since, false), as_of, query);

	ranks[CAUSE_OTHERS] = split_by_jobs(change, earlier, with_jobs);
	ranks[CAUSE_RESET] = change->has_periodic_reset || change->has_balances
							 ? rank_slot(site, slot, with_resets, since, since).node.rank
							 : ranks[CAUSE_OTHERS];
	ranks[CAUSE_POLICY] = rank_slot(site, slot, with_policy, since, as_of).node.rank;
	ranks[CAUSE_TREE] = change->after.node.rank;
	for (Cause cause = JOB_CAUSES; cause < CAUSE_COUNT; cause++)
		change->places[cause] = ranks[cause - 1] - ranks[cause];
}

/* The first time from "since" on at which the slot is charged to a user; "as_of" at the latest. */
static Seconds
first_time_in_tree(Site *site, int slot, Seconds since)
{
	for (;; since = site->trees->until)
	{
		const Tree *tree = trees_at(site->trees, since);

		CHECK_FOR_INTERRUPTS();
		if (tree->nodes[trees_node_of(site->trees, slot)].user)
			return since;
	}
}

PG_FUNCTION_INFO_V1(fairshare_change);

Datum
fairshare_change(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Names names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT), ARG_STRING(ARG_PARTITION)};
	Seconds as_of = time_argument(fcinfo, ARG_AS_OF);
	Seconds since =
		PG_ARGISNULL(ARG_SINCE) ? as_of - SECS_PER_WEEK : time_argument(fcinfo, ARG_SINCE);
	Site *site = lookup_site(&(SiteRequest){.cluster = ARG_STRING(ARG_CLUSTER), .as_of = as_of});
	RankChange change = {site};
	SlotUsage earlier;
	SlotUsage later;
	char **explanations;
	int slot;

	if (since > as_of)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("since (%s) is after as_of (%s)", seconds_text(since), seconds_text(as_of)));
	names.user = lookup_user_name(site, names);
	later = usage_at(site, as_of, (UsageQuery){0});
	slot = site->trees->tree->nodes[lookup_user(site, site->trees->tree, names)].slot;
	change.after = rank_slot(site, slot, later, as_of, as_of);

	/* Someone who has joined since then had no rank, so their change begins when they joined. */
	since = first_time_in_tree(
		site, slot, PG_ARGISNULL(ARG_SINCE) ? site_first_known_time(site, since) : since);
	earlier = usage_at(site, since, (UsageQuery){0});
	change.before = rank_slot(site, slot, earlier, since, since);

	split_change(&change, earlier, later);
	explanations = describe_causes(&change);
	for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
	{
		result_text(result, cause_names[cause]);
		result_datum(result, Int32GetDatum(change.places[cause]), false);
		result_text(result, explanations[cause]);
		result_timestamp(result, since, false);
		result_datum(result, Int32GetDatum(change.before.node.rank), false);
		result_datum(result, Int32GetDatum(change.after.node.rank), false);
		result_end_row(result);
	}
	return (Datum) 0;
}
