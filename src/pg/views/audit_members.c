/*
 * audit_members.c
 *	  What the audits of members judge: today's associations, their last runs, and unmatched usage.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/site/association_columns.h"
#include "pg/engine/usage.h"
#include "pg/server/statement.h"
#include "pg/runs/source.h"
#include "pg/views/audit.h"
#include "pg/views/current_tree.h"
#include "pg/views/hours.h"

/* Any pass over the runs can add slots to the slot table; those have 0 here. */
typedef struct BySlot
{
	int count;
	double *amounts;
} BySlot;

static inline double
slot_amount(BySlot by_slot, int slot)
{
	return slot < by_slot.count ? by_slot.amounts[slot] : 0;
}

static void
copy_slot_usage(Site *site, Tree *tree, int index, void *arg)
{
	const TreeVersions *trees = site->trees;
	BySlot *usage = arg;

	*usage = (BySlot){trees->slot_usage_count, palloc(trees->slot_usage_count * sizeof(double))};
	for (int slot = 0; slot < usage->count; slot++)
		usage->amounts[slot] = (double) trees->slot_usage[slot];
}

/* Each slot's usage now, without what lies below it. */
static BySlot
usage_by_slot(Site *site, Measure measure)
{
	Seconds until = transaction_time();
	BySlot usage = {0};

	usage_compute(site, &(UsageQuery){.times = &until,
									  .count = 1,
									  .measure = measure,
									  .callback = copy_slot_usage,
									  .arg = &usage});
	return usage;
}

typedef struct LastRuns
{
	const Site *site;
	Seconds as_of;
	BySlot times;

	const Dictionary *dictionary;
	int *slots; /* by its users */
} LastRuns;

static inline void
note(LastRuns *last, int slot, const char *partition, Seconds start, Seconds end)
{
	SlotTable *slot_table = last->site->slot_table;

	if (unlikely(slot_table->slots[slot].has_partitions))
		slot = slot_table_narrow(slot_table, slot, partition);
	end = Min(end, last->as_of);
	if (start < end)
		last->times.amounts[slot] = Max(last->times.amounts[slot], (double) end);
}

static void
note_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	LastRuns *last = arg;

	note(last, slot_table_nearest(last->site->slot_table, run->account, run->user, NULL),
		 run->partition, run->start, run_charged_until(run, last->site->eras, last->as_of));
}

static void
note_packed(const PackedRun *runs, int count, void *arg)
{
	LastRuns *last = arg;

	for (const PackedRun *run = runs; run < runs + count; run++)
		note(last, last->slots[run->user], shape_partition(last->dictionary, run->shape),
			 (Seconds) run->end - run->length, run->end);
}

static void
read_dictionary(const Dictionary *dictionary, void *arg)
{
	LastRuns *last = arg;
	const UserList *users = &dictionary->users;

	last->dictionary = dictionary;
	last->slots = palloc(users->count * sizeof(int));
	for (int i = 0; i < users->count; i++)
		last->slots[i] =
			slot_table_nearest(last->site->slot_table, users->accounts[i], users->names[i], NULL);
}

/* When each slot last ran, or 0. An account has the runs of users that have no slot. */
static BySlot
last_run_times(const Site *site, Seconds as_of)
{
	int count = site->slot_table->count;
	LastRuns last = {site, as_of, {count, palloc0(count * sizeof(double))}};

	run_source(site)->visit(site, &(RunVisitor){read_dictionary, note_packed, note_row}, &last);
	return last.times;
}

static void
result_known_time(ResultSet *result, Seconds time)
{
	result_timestamp(result, time, time <= 0 || time >= SECONDS_MAX);
}

PG_FUNCTION_INFO_V1(fairshare_ranked_members);
Datum
fairshare_ranked_members(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);
	ResultSet *result = result_begin(fcinfo);
	const Tree *tree = site_rank(site, transaction_time());
	const double *entitled = entitled_shares(tree);

	for (int i = 1; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];

		result_names(result, site, node);
		result_shares(result, node);
		result_text(result, tree->nodes[node->effective_parent].account);
		result_datum(result, Int32GetDatum(node->user_count), false);
		result_float8(result, entitled[i]);
		result_float8(result, usage_ratio(node->usage, tree->nodes[0].usage));
		result_float8(result, usage_ratio(node->effective_usage, node->norm_shares));
		result_float8(result, node->fairshare);
		result_datum(result, Int32GetDatum(node->rank), node->user == NULL);
		result_end_row(result);
	}
	return (Datum) 0;
}

/* By slot, when it first appeared; SECONDS_MIN if it is as old as what we know of the tree. */
static Seconds *
joining_times(const TreeVersions *trees)
{
	Seconds *joined = palloc(trees->slot_table->count * sizeof(Seconds));

	for (int slot = 0; slot < trees->slot_table->count; slot++)
		joined[slot] = SECONDS_MAX;
	for (int i = 0; i < trees->count; i++)
	{
		const Membership *row = &trees->memberships[i];

		joined[row->slot] =
			Min(joined[row->slot], row->from > trees->first_snapshot ? row->from : SECONDS_MIN);
	}
	return joined;
}

PG_FUNCTION_INFO_V1(fairshare_member_activity);
Datum
fairshare_member_activity(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);
	ResultSet *result = result_begin(fcinfo);
	const Tree *tree = current_tree(site);
	BySlot times = last_run_times(site, transaction_time());
	const Seconds *joined = joining_times(site->trees);
	Seconds *last_run = palloc0(tree->count * sizeof(Seconds));
	Seconds latest = 0;

	for (int slot = 0; slot < times.count; slot++)
	{
		int node = trees_node_of(site->trees, slot);

		last_run[node] = Max(last_run[node], (Seconds) times.amounts[slot]);
		latest = Max(latest, (Seconds) times.amounts[slot]);
	}

	for (int i = 1; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		const TreeNode *level = &tree->nodes[node->effective_parent];

		if (node->user == NULL)
			continue;
		result_association_key(result, site, node);
		result_names(result, site, node);
		result_shares(result, node);
		result_text(result, level->account);
		result_datum(result, Int64GetDatum(level->level_shares), false);
		result_known_time(result, joined[node->slot]);
		result_known_time(result, last_run[i]);
		result_known_time(result, latest);
		result_end_row(result);
	}
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(fairshare_unmatched_usage);
Datum
fairshare_unmatched_usage(PG_FUNCTION_ARGS)
{
	Site *site = audited_site(fcinfo, false);
	ResultSet *result = result_begin(fcinfo);
	BySlot charged = usage_by_slot(site, hour_measures[HOURS_BILLING]);
	BySlot remains = {0};
	const Seconds *joined = joining_times(site->trees);

	for (int i = 0; i < charged.count; i++)
	{
		int index = trees_node_of(site->trees, i);
		const TreeNode *node = &site->trees->tree->nodes[index];
		const Slot *slot;

		if (charged.amounts[i] == 0 || node->slot == i || node->user)
			continue;
		if (remains.amounts == NULL)
			remains = usage_by_slot(site, (Measure){0});
		node = &site->trees->tree->nodes[index];
		slot = &site->slot_table->slots[i];
		result_text(result, slot->account);
		result_text(result, slot->user);
		result_text(result, node->account);
		result_association_key(result, site, node);
		result_float8(result, charged.amounts[i]);
		result_float8(result, slot_amount(remains, i));
		result_datum(result, BoolGetDatum(joined[i] != SECONDS_MAX), false);
		result_end_row(result);
	}
	return (Datum) 0;
}
