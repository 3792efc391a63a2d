/*
 * limit_chain.c
 *	  The limits of a cluster, and which of them apply to a job.
 */
#include "postgres.h"

#include <math.h>

#include "lib/stringinfo.h"

#include "base/bytes_map.h"
#include "core/queue/cluster_total.h"
#include "core/queue/limit_chain.h"
#include "core/queue/priority_terms.h"
#include "core/usage/billing.h"

/* What is needed of a TreeNode, which may not last as long as the set. */
typedef struct Association
{
	const char *account;
	const char *user;
	int slot;
	int parent;
	const char **texts; /* by ASSOCIATION_LIMIT_*; NULL if it sets no limit */
	bool is_parsed;
	List *limits;
} Association;

struct LimitSet
{
	const Policy *policy;
	TresNames *names;
	MemoryContext context;
	int association_count;
	Association *associations;			  /* by node */
	bool is_set[ASSOCIATION_LIMIT_COUNT]; /* by some association */
	BytesMap *lists;					  /* the limits of QOS and partitions */
	BytesMap *chains;
	StringInfoData key;
};

static const char **
copy_texts(LimitSet *set, const AssociationPolicy *policy)
{
	const char **texts = NULL;

	for (int i = 0; policy && i < ASSOCIATION_LIMIT_COUNT; i++)
	{
		if (policy->limits[i] == NULL)
			continue;
		if (texts == NULL)
			texts = palloc0(sizeof(policy->limits));
		texts[i] = pstrdup(policy->limits[i]);
		set->is_set[i] = true;
	}
	return texts;
}

LimitSet *
limit_set_create(const Policy *policy, const Tree *tree, TresNames *names)
{
	LimitSet *set = palloc(sizeof(LimitSet));

	*set = (LimitSet){.policy = policy,
					  .names = names,
					  .context = CurrentMemoryContext,
					  .association_count = tree->count,
					  .associations = palloc(tree->count * sizeof(Association)),
					  .lists = bytes_map_create(sizeof(List *)),
					  .chains = bytes_map_create(sizeof(LimitChain))};
	initStringInfo(&set->key);
	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];

		set->associations[i] = (Association){node->account, node->user, node->slot, node->parent,
											 copy_texts(set, node->policy)};
	}
	return set;
}

static List *
parse_limits(const LimitSet *set, const LimitKind *kind, const char *text, SlurmLimit model)
{
	model.kind = kind;
	model.counts_reserved =
		kind->quantity != QUANTITY_USED_MINUTES || (set->policy->settings.enforce & ENFORCE_SAFE);
	return limit_parse(NIL, text, model, set->names);
}

/* Whether they bound the same thing, so that one can replace the other. */
static bool
bound_the_same(const SlurmLimit *a, const SlurmLimit *b)
{
	return a->kind->scope == b->kind->scope && a->kind->quantity == b->kind->quantity &&
		   a->tres_number == b->tres_number;
}

static bool
is_replaced(const SlurmLimit *limit, List *earlier)
{
	ListCell *cell;

	foreach(cell, earlier)
		if (bound_the_same(lfirst(cell), limit))
			return true;
	return false;
}

static List *
append_unless_replaced(List *limits, List *more, List *earlier)
{
	List *kept = NIL;
	ListCell *cell;

	foreach(cell, more)
		if (!is_replaced(lfirst(cell), earlier))
			kept = lappend(kept, lfirst(cell));
	limits = list_concat(limits, kept);
	list_free(kept);
	return limits;
}

/* A user takes a Max limit from the nearest account that sets it. Grp limits are not inherited. */
static List *
node_limits_of_kind(const LimitSet *set, int node, int position)
{
	const LimitKind *kind = &association_limit_kinds[position];
	const Association *association = &set->associations[node];
	SlurmLimit model = {.node = node,
						.slot = association->slot,
						.account = association->account,
						.user = association->user};
	bool is_inherited = kind->scope != SCOPE_GROUP;
	List *limits = NIL;

	if (is_inherited && association->user == NULL)
		return NIL;
	for (; node != NO_NODE; node = is_inherited ? set->associations[node].parent : NO_NODE)
	{
		const char **texts = set->associations[node].texts;

		if (texts && texts[position])
			limits = append_unless_replaced(limits, parse_limits(set, kind, texts[position], model),
											limits);
	}
	return limits;
}

List *
limits_of_node(LimitSet *set, int node)
{
	Association *association = &set->associations[node];

	if (!association->is_parsed)
	{
		MemoryContext old = MemoryContextSwitchTo(set->context);

		for (int i = 0; i < ASSOCIATION_LIMIT_COUNT; i++)
			if (set->is_set[i])
				association->limits =
					list_concat(association->limits, node_limits_of_kind(set, node, i));
		association->is_parsed = true;
		MemoryContextSwitchTo(old);
	}
	return association->limits;
}

/* Makes a key for LimitSet.lists or LimitSet.chains, of two addresses, a number and two names. */
static void
set_key(LimitSet *set, const void *first, const void *second, int number, const char *name,
		const char *other_name)
{
	const uintptr_t numbers[] = {(uintptr_t) first, (uintptr_t) second, number};

	resetStringInfo(&set->key);
	appendBinaryStringInfo(&set->key, (const char *) numbers, sizeof(numbers));
	appendStringInfoString(&set->key, name ? name : "");
	appendStringInfoCharMacro(&set->key, '\0');
	appendStringInfoString(&set->key, other_name ? other_name : "");
}

List *
limits_of_partition(LimitSet *set, const PartitionPolicy *partition)
{
	SlurmLimit model = {.node = NO_NODE, .partition = partition};
	MemoryContext old;
	List **limits;
	bool is_new;

	set_key(set, partition, NULL, 0, NULL, NULL);
	limits = bytes_map_enter(set->lists, set->key.data, set->key.len, &is_new);
	if (!is_new)
		return *limits;

	old = MemoryContextSwitchTo(set->context);
	for (int i = 0; i < PARTITION_LIMIT_COUNT; i++)
		*limits = list_concat(
			*limits, parse_limits(set, &partition_limit_kinds[i], partition->limits[i], model));
	if (partition->max_time < SECONDS_MAX)
		*limits = list_concat(
			*limits,
			parse_limits(set, &max_time_kind,
						 psprintf("%.0f", time_limit_minutes(SECONDS_MAX, partition)), model));
	MemoryContextSwitchTo(old);
	return *limits;
}

/* The flag Relative makes percentages of the cluster's TRES, or of the partition's for its QOS. */
static void
resolve_percentages(const LimitSet *set, const QosPolicy *qos, List *limits)
{
	const Policy *policy = set->policy;
	const TresVector *of_partition = NULL;
	ListCell *cell;

	for (int i = 0; i < policy->partition_count && of_partition == NULL; i++)
	{
		const PartitionPolicy *partition = policy_partition_at(policy, i);

		if (partition->exists && policy_qos(policy, partition->qos) == qos)
			of_partition = tres_vector(set->names, partition->total_tres);
	}
	foreach(cell, limits)
	{
		SlurmLimit *limit = lfirst(cell);
		double total;

		if (!limit->kind->is_list)
			continue;
		total = of_partition ? tres_at(of_partition, limit->tres_number)
							 : cluster_total(policy, set->names, limit->tres_number);
		/* A percentage of an unknown total holds no job back. */
		if (total == 0)
			limit->value = NAN;
		else
			limit->value = floor(total * fmin(limit->value, 100) / 100);
	}
}

static bool
has_limits(const QosPolicy *qos, LimitScope scope)
{
	for (int i = 0; i < QOS_LIMIT_COUNT; i++)
		if (qos->limits[i] && qos_limit_kinds[i].scope == scope)
			return true;
	return false;
}

List *
limits_of_qos(LimitSet *set, const QosPolicy *qos, LimitScope scope, const char *name)
{
	bool is_named = scope == SCOPE_USER || scope == SCOPE_ACCOUNT;
	SlurmLimit model = {.node = NO_NODE, .qos = qos};
	MemoryContext old;
	List **limits;
	bool is_new;

	if ((is_named && name == NULL) || !has_limits(qos, scope))
		return NIL;
	set_key(set, qos, NULL, scope, is_named ? name : NULL, NULL);
	limits = bytes_map_enter(set->lists, set->key.data, set->key.len, &is_new);
	if (!is_new)
		return *limits;

	old = MemoryContextSwitchTo(set->context);
	model.user = scope == SCOPE_USER ? pstrdup(name) : NULL;
	model.account = scope == SCOPE_ACCOUNT ? pstrdup(name) : NULL;
	for (int i = 0; i < QOS_LIMIT_COUNT; i++)
		if (qos_limit_kinds[i].scope == scope)
			*limits =
				list_concat(*limits, parse_limits(set, &qos_limit_kinds[i], qos->limits[i], model));
	if (qos->flags & QOS_RELATIVE)
		resolve_percentages(set, qos, *limits);
	MemoryContextSwitchTo(old);
	return *limits;
}

static List *
append_measures(List *measures, List *limits)
{
	ListCell *cell;

	foreach(cell, limits)
	{
		const SlurmLimit *limit = lfirst(cell);
		Measure measure = {limit->tres, limit->qos ? limit->qos->name : NULL};
		bool is_needed = limit->kind->quantity == QUANTITY_USED_MINUTES;

		/* Equal names are the same pointer here. */
		for (int i = 0; is_needed && i < list_length(measures); i++)
		{
			const Measure *known = list_nth(measures, i);

			is_needed = known->tres != measure.tres || known->qos != measure.qos;
		}
		if (is_needed)
			measures =
				lappend(measures, memcpy(palloc(sizeof(Measure)), &measure, sizeof(Measure)));
	}
	return measures;
}

List *
limit_set_measures(LimitSet *set)
{
	const Policy *policy = set->policy;
	List *measures = NIL;

	if (!(policy->settings.enforce & ENFORCE_LIMITS))
		return NIL;
	for (int i = 0; i < set->association_count; i++)
		if (set->associations[i].texts)
			measures = append_measures(measures, limits_of_node(set, i));
	for (int i = 0; i < policy->qos_count; i++)
		measures = append_measures(measures,
								   limits_of_qos(set, policy_qos_at(policy, i), SCOPE_GROUP, NULL));
	return measures;
}

/* Whether a flag of the job's QOS lets it pass a limit of its partition. */
static bool
is_waived(const SlurmLimit *limit, const QosPolicy *qos)
{
	Quantity quantity = limit->kind->quantity;

	return qos->flags & (quantity == QUANTITY_WALL	  ? QOS_PARTITION_TIME_LIMIT
						 : quantity == QUANTITY_NODES ? QOS_PARTITION_MAX_NODES
													  : QOS_PARTITION_MIN_NODES);
}

static void
chain_count(LimitChain *chain, List *limits)
{
	ListCell *cell;

	foreach(cell, limits)
	{
		SlurmLimit *limit = lfirst(cell);

		if (limit->kind->scope != SCOPE_JOB)
			chain->counted = lappend(chain->counted, limit);
		chain->has_billing |= limit->tres_number == TRES_BILLING;
	}
}

static void
chain_enforce(LimitChain *chain, SlurmLimit *limit)
{
	List **enforced = &chain->enforced[limit_stage(limit)];

	if (isnan(limit->value))
		return;
	*enforced = lappend(*enforced, limit);
	if (limit->kind->quantity == QUANTITY_WALL)
		chain->most_minutes = fmin(chain->most_minutes, limit->value);
}

/* The first QOS that sets a limit wins over the second, and over every association. */
static List *
accounting_limits(LimitSet *set, LimitChain *chain, int node, const Run *run,
				  const QosPolicy *const order[2])
{
	List *of_qos = NIL;
	List *of_associations = NIL;

	for (int i = 0; i < (order[0] == order[1] ? 1 : 2); i++)
		for (LimitScope scope = SCOPE_GROUP; scope <= SCOPE_JOB; scope++)
		{
			List *limits =
				limits_of_qos(set, order[i], scope, scope == SCOPE_USER ? run->user : run->account);

			chain_count(chain, limits);
			of_qos = append_unless_replaced(of_qos, limits, of_qos);
		}
	for (; node != NO_NODE; node = set->associations[node].parent)
	{
		chain_count(chain, limits_of_node(set, node));
		of_associations =
			append_unless_replaced(of_associations, limits_of_node(set, node), of_qos);
	}
	return list_concat(of_qos, of_associations);
}

static void
chain_build(LimitSet *set, LimitChain *chain, int node, const Run *run,
			const PartitionPolicy *partition, const QosPolicy *qos)
{
	const QosPolicy *partition_qos = policy_qos(set->policy, partition->qos);
	bool jobs_first = (qos->flags & QOS_OVER_PART_QOS) != 0;
	const QosPolicy *order[] = {jobs_first ? qos : partition_qos, jobs_first ? partition_qos : qos};
	List *limits = accounting_limits(set, chain, node, run, order);
	ListCell *cell;

	chain->limit_factor =
		order[0]->limit_factor > 0 ? order[0]->limit_factor : order[1]->limit_factor;
	chain->factor_safe = (qos->flags & QOS_USAGE_FACTOR_SAFE) != 0;
	chain->most_minutes = UNLIMITED_MINUTES;
	foreach(cell, limits_of_partition(set, partition))
		if (!is_waived(lfirst(cell), qos))
			chain_enforce(chain, lfirst(cell));

	/* Slurm counts jobs before it chooses nodes, and TRES after. */
	for (int on_tres = 0; on_tres <= 1 && (set->policy->settings.enforce & ENFORCE_LIMITS);
		 on_tres++)
		foreach(cell, limits)
			if (((const SlurmLimit *) lfirst(cell))->kind->is_list == on_tres)
				chain_enforce(chain, lfirst(cell));
	list_free(limits);
}

const LimitChain *
limit_chain(LimitSet *set, int node, const Run *run)
{
	const PartitionPolicy *partition = policy_partition(set->policy, run->partition);
	const QosPolicy *qos = policy_qos(set->policy, run->qos);
	LimitChain *chain;
	bool is_new;

	set_key(set, partition, qos, node, run->account, run->user);
	chain = bytes_map_enter(set->chains, set->key.data, set->key.len, &is_new);
	if (is_new)
	{
		MemoryContext old = MemoryContextSwitchTo(set->context);

		chain_build(set, chain, node, run, partition, qos);
		MemoryContextSwitchTo(old);
	}
	return chain;
}
