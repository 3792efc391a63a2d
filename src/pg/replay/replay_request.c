/*
 * replay_request.c
 *	  What is replayed under a what-if: its machine, and its usage at the beginning.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/host_list.h"
#include "core/replay/scheduler_settings.h"
#include "pg/engine/usage.h"
#include "pg/replay/replay_input.h"
#include "policy/node_line.h"
#include "policy/policy_keys.h"

/* The request comes first, so that a change of its period moves the seed as well. */
typedef struct SiteReplay
{
	ReplayRequest request;
	Site *site;
} SiteReplay;

typedef struct NodeChange
{
	Hardware *hardware;
	NodePeriod period;
} NodeChange;

static bool
sets(const Change *change, Subject subject, const char *key)
{
	return change->key->subject == subject && strcmp(change->key->name, key) == 0;
}

static bool
takes_node_away(const Change *change)
{
	static const char *const gone[] = {"DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE"};
	static const char *const present[] = {"IDLE", "UNKNOWN", "CLOUD", "RESUME"};

	for (size_t i = 0; i < lengthof(gone); i++)
		if (pg_strcasecmp(change->value, gone[i]) == 0)
			return true;
	for (size_t i = 0; i < lengthof(present); i++)
		if (pg_strcasecmp(change->value, present[i]) == 0)
			return false;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for State: \"%s\"", change->value),
			errhint("State=DOWN takes a node away."));
}

static NodeSpec
changed_spec(const Change *change)
{
	NodeEdit edit = {UNCHANGED, UNCHANGED, UNCHANGED};
	NodeSpec spec;

	change_apply(change, &edit);
	spec = (NodeSpec){edit.cpus, edit.memory, edit.weight};
	if (change->key->offset == offsetof(NodeEdit, features))
		spec.features = edit.features ? edit.features : "";
	else if (change->key->offset == offsetof(NodeEdit, gres))
	{
		NodeLine line = {0};

		node_line_set(&line, "Gres", change->value);
		spec.gres = node_line_type(&line).gres;
		spec.gres = spec.gres ? spec.gres : "";
	}
	else if (change->key->offset == offsetof(NodeEdit, state) && takes_node_away(change))
		spec.cpus = 0;
	return spec;
}

static void
change_node(const char *name, void *arg)
{
	NodeChange *change = arg;

	change->period.node = hardware_add_node(change->hardware, name);
	hardware_add_period(change->hardware, change->period);
}

static void
refuse_unknown_node(const char *name)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("unknown node \"%s\" in the what-if", name),
			errhint("To add a node, give its size, as in NodeName=%s CPUs=32 RealMemory=128000.",
					name));
}

/* CPUs come first, since they make new nodes, and State last, since it takes them away. */
static void
apply_node_changes(Hardware *hardware, List *changes)
{
	for (int round = 0; round < 3; round++)
	{
		ListCell *cell;

		foreach(cell, changes)
		{
			const Change *change = lfirst(cell);
			const char *unknown = NULL;
			NodeChange edit = {hardware, {.from = change->from, .until = change->until}};

			if (round != (sets(change, SUBJECT_NODE, "CPUs")	? 0
						  : sets(change, SUBJECT_NODE, "State") ? 2
																: 1))
				continue;
			edit.period.spec = changed_spec(change);
			if (round > 0 || pg_strcasecmp(change->name, "ALL") == 0)
			{
				List *nodes = hardware_nodes_in(hardware, change->name, &unknown);

				for (int i = 0; i < list_length(nodes); i++)
					change_node(list_nth(hardware->node_names, list_nth_int(nodes, i)), &edit);
			}
			else if (!host_list_each(change->name, change_node, &edit))
				ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
						errmsg("invalid host list in the what-if: \"%s\"", change->name));
			if (unknown && change->origin == ORIGIN_WHAT_IF)
				refuse_unknown_node(unknown);
		}
	}
}

/* New nodes that no partition names would be idle. */
static void
warn_of_unused_nodes(const Hardware *hardware, int first_new, const Policy *policy)
{
	Bitmapset *used = NULL;

	for (int i = 1; i < policy->partition_count; i++)
	{
		const char *hosts = policy_partition_at(policy, i)->nodes;
		ListCell *cell;

		foreach(cell, hardware_nodes_in(hardware, hosts ? hosts : "ALL", NULL))
			used = bms_add_member(used, lfirst_int(cell));
	}
	for (int node = first_new;
		 policy->partition_count > 1 && node < list_length(hardware->node_names); node++)
		if (!bms_is_member(node, used))
		{
			const char *name = list_nth(hardware->node_names, node);

			ereport(WARNING, errcode(ERRCODE_WARNING), errmsg("node \"%s\" has no effect", name),
					errdetail("It is in no partition."),
					errhint("Add it to one, as in PartitionName=%s Nodes+=%s.",
							policy_partition_at(policy, 1)->name, name));
			return;
		}
}

static void
require_some_node(const Hardware *hardware, Seconds since, Seconds until)
{
	for (Seconds time = since, next; time < until; time = next)
	{
		NodeSpec *specs;

		next = SECONDS_MAX;
		specs = hardware_nodes_at(hardware, time, &next);
		for (int node = 0; node < list_length(hardware->node_names); node++)
			if (specs[node].cpus > 0)
				return;
		pfree(specs);
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the what-if leaves no nodes"));
}

static void
infer_what_is_lacking(const ReplayInput *input)
{
	MemoryContext old = MemoryContextSwitchTo(GetMemoryChunkContext(input->hardware));
	const Workload *workload = input->workload;
	Hardware *hardware = input->hardware;
	Site *stored = input->stored;

	if (hardware->node_names == NIL)
		hardware_assume(hardware, workload, eras_policy_at(stored->eras, input->until - 1));
	infer_outages(hardware, workload, stored->eras, stored->trees, input->since, input->until);
	hardware->is_complete = true;
	MemoryContextSwitchTo(old);
}

/* A what-if on the totals that stand in for the nodes. */
static Hardware *
assume_anew(const ReplayInput *input, const Policy *policy)
{
	Hardware *hardware = hardware_create();
	ListCell *cell;

	hardware_assume(hardware, input->workload, policy);
	foreach(cell, input->hardware->closures)
	{
		Closure closure = *(Closure *) lfirst(cell);

		closure.nodes = hardware_nodes_in(hardware, "ALL", NULL);
		if (hardware->source == input->hardware->source)
			hardware_add_closure(hardware, closure);
	}
	return hardware;
}

static Hardware *
hardware_under_what_if(const ReplayInput *input, const Site *site)
{
	const Policy *policy = eras_policy_at(site->eras, input->until - 1);
	Hardware *hardware = input->hardware;
	bool is_loaded = hardware->source == HARDWARE_LOADED;
	bool changes_totals = false;
	List *node_changes = NIL;
	ListCell *cell;

	foreach(cell, site->changes)
	{
		Change *change = lfirst(cell);

		if (change->key->subject == SUBJECT_NODE)
			node_changes = lappend(node_changes, change);
		if (is_loaded || change->origin != ORIGIN_WHAT_IF)
			continue;
		changes_totals |= sets(change, SUBJECT_PARTITION, "TRES") ||
						  sets(change, SUBJECT_SETTINGS, "ClusterCPUs");
		if (change->key->subject == SUBJECT_NODE || sets(change, SUBJECT_PARTITION, "Nodes"))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("a what-if on nodes needs the nodes of cluster \"%s\"", site->cluster),
				errhint(
					"Load slurm.conf or the output of \"scontrol show node\", or run \"fairshare sync\"."));
	}
	if (!is_loaded)
		return changes_totals ? assume_anew(input, policy) : hardware;
	if (node_changes != NIL)
	{
		apply_node_changes(hardware = hardware_copy(hardware), node_changes);
		require_some_node(hardware, input->since, input->until);
		warn_of_unused_nodes(hardware, list_length(input->hardware->node_names), policy);
	}
	return hardware;
}

static const UsageSeed *
seed_usage(const Measure *measure, void *arg)
{
	SiteReplay *replay = arg;

	return usage_seed(replay->site, measure, replay->request.since,
					  replay->request.until + REPLAY_AFTERMATH);
}

ReplayRequest *
replay_request(const ReplayInput *input, Site *site)
{
	SiteReplay *replay = palloc(sizeof(SiteReplay));
	ListCell *cell;

	if (!input->hardware->is_complete)
		infer_what_is_lacking(input);
	*replay = (SiteReplay){{.workload = input->workload,
							.hardware = hardware_under_what_if(input, site),
							.eras = site->eras,
							.stored_eras = input->stored->eras,
							.trees = site->trees,
							.seed = seed_usage,
							.arg = replay,
							.since = input->since,
							.until = input->until},
						   site};
	foreach(cell, site->what_if)
	{
		const Change *change = lfirst(cell);
		const char *unknown = NULL;

		if (sets(change, SUBJECT_SETTINGS, "SchedulerParameters") && change->op != '-')
			scheduler_parameters_check(change->value);
		if (sets(change, SUBJECT_PARTITION, "Nodes") && *change->value)
			hardware_nodes_in(replay->request.hardware, change->value, &unknown);
		if (unknown)
			refuse_unknown_node(unknown);
		replay->request.cuts_off |= strncmp(change->key->name, "MaxWall", strlen("MaxWall")) == 0 ||
									sets(change, SUBJECT_PARTITION, "MaxTime");
	}
	return &replay->request;
}
