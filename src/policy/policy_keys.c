/*
 * policy_keys.c
 *	  The keys of slurm.conf and sacctmgr that we know.
 */
#include "postgres.h"

#include "policy/policy_keys.h"
#include "base/key_names.h"

/* clang-format off */
#define PLACE(type, field) offsetof(type, field), sizeof(((type *) NULL)->field)
#define SETTING(name, syntax, field, effect) \
	{SUBJECT_SETTINGS, name, SYNTAX_##syntax, PLACE(Settings, field), effect}
#define PARTITION(name, syntax, field, effect) \
	{SUBJECT_PARTITION, name, SYNTAX_##syntax, PLACE(PartitionPolicy, field), effect}
#define QOS(name, syntax, field, effect) \
	{SUBJECT_QOS, name, SYNTAX_##syntax, PLACE(QosPolicy, field), effect}
#define NODE(name, syntax, field) \
	{SUBJECT_NODE, name, SYNTAX_##syntax, PLACE(NodeEdit, field), EFFECT_REPLAY}
#define ASSOCIATION(name, syntax, field, effect) \
	{SUBJECT_ASSOCIATION, name, SYNTAX_##syntax, PLACE(AssociationEdit, field), effect}
#define LIMIT(subject, type, field, name, others, quantity) \
	{subject, name, FORM_OF_##quantity(SYNTAX_LIMIT), PLACE(type, field), EFFECT_QUEUE, others},
#define PARTITION_LIMIT(column, name, others, scope, quantity, ...) \
	LIMIT(SUBJECT_PARTITION, PartitionPolicy, limits[PARTITION_LIMIT_##column], name, others, quantity)
#define QOS_LIMIT(column, name, others, scope, quantity, ...) \
	LIMIT(SUBJECT_QOS, QosPolicy, limits[QOS_LIMIT_##column], name, others, quantity)
#define ASSOCIATION_LIMIT(column, name, others, scope, quantity, ...) \
	LIMIT(SUBJECT_ASSOCIATION, AssociationEdit, policy.limits[ASSOCIATION_LIMIT_##column], name, others, quantity)
/* clang-format on */

static const PolicyKey keys[] = {
	SETTING("PriorityDecayHalfLife", DURATION, half_life, EFFECT_CHARGE),
	SETTING("PriorityCalcPeriod", CALC_PERIOD, calc_period, EFFECT_CHARGE),
	SETTING("PriorityUsageResetPeriod", RESET_PERIOD, reset_period, EFFECT_CHARGE),
	SETTING("PriorityFlags", PRIORITY_FLAGS, flags, EFFECT_CHARGE),
	SETTING("AccountingStorageEnforce", ENFORCE_FLAGS, enforce, EFFECT_CHARGE),
	SETTING("BOOT_TIME", UNIX_TIME, boot_time, EFFECT_CHARGE),
	SETTING("OverTimeLimit", TIME_LIMIT, over_time, EFFECT_CHARGE),
	SETTING("FairShareDampeningFactor", DAMPENING, dampening, EFFECT_RANKING),
	SETTING("SLURM_VERSION", VERSION, version, EFFECT_RANKING),
	SETTING("PriorityType", PRIORITY_TYPE, multifactor, EFFECT_QUEUE),
	SETTING("PriorityMaxAge", DURATION, max_age, EFFECT_QUEUE),
	SETTING("PriorityFavorSmall", YES_NO, favor_small, EFFECT_QUEUE),
	SETTING("PriorityWeightAge", COUNT, weights[WEIGHT_AGE], EFFECT_QUEUE),
	SETTING("PriorityWeightAssoc", COUNT, weights[WEIGHT_ASSOC], EFFECT_QUEUE),
	SETTING("PriorityWeightFairshare", COUNT, weights[WEIGHT_FAIRSHARE], EFFECT_QUEUE),
	SETTING("PriorityWeightJobSize", COUNT, weights[WEIGHT_JOB_SIZE], EFFECT_QUEUE),
	SETTING("PriorityWeightPartition", COUNT, weights[WEIGHT_PARTITION], EFFECT_QUEUE),
	SETTING("PriorityWeightQOS", COUNT, weights[WEIGHT_QOS], EFFECT_QUEUE),
	SETTING("PriorityWeightTRES", TRES_WEIGHTS, tres_weights, EFFECT_QUEUE),
	SETTING("ClusterCPUs", COUNT, cluster_cpus, EFFECT_QUEUE),
	SETTING("ClusterTRES", TOTAL_TRES, cluster_tres, EFFECT_QUEUE),
	SETTING("ClusterNodes", COUNT, cluster_nodes, EFFECT_QUEUE),
	SETTING("SchedulerType", SCHEDULER_TYPE, builtin_scheduler, EFFECT_REPLAY),
	SETTING("SchedulerParameters", PARAMETERS, scheduler_parameters, EFFECT_REPLAY),
	SETTING("SelectType", NAME, select_type, EFFECT_REPLAY),
	SETTING("SelectTypeParameters", PARAMETERS, select_parameters, EFFECT_REPLAY),
	SETTING("PreemptType", NAME, preempt_type, EFFECT_REPLAY),
	SETTING("TopologyPlugin", NAME, topology_plugin, EFFECT_REPLAY),

	PARTITION("TRESBillingWeights", BILLING_WEIGHTS, billing_weights, EFFECT_CHARGE),
	PARTITION("MaxTime", TIME_LIMIT, max_time, EFFECT_CHARGE),
	PARTITION("OverTimeLimit", TIME_LIMIT, over_time, EFFECT_CHARGE),
	PARTITION("PriorityJobFactor", COUNT, job_factor, EFFECT_QUEUE),
	PARTITION("PriorityTier", COUNT, tier, EFFECT_QUEUE),
	PARTITION("QOS", NAME, qos, EFFECT_QUEUE),
	PARTITION("TRES", TOTAL_TRES, total_tres, EFFECT_QUEUE),
	PARTITION("Exists", YES_NO, exists, EFFECT_QUEUE),
	PARTITION("Nodes", HOST_LIST, nodes, EFFECT_REPLAY),
	PARTITION("OverSubscribe", NAME, over_subscribe, EFFECT_QUEUE),
	PARTITION("State", NAME, state, EFFECT_REPLAY),
	PARTITION("DefaultTime", TIME_LIMIT, default_time, EFFECT_REPLAY),
	PARTITION("LLN", YES_NO, least_loaded_nodes, EFFECT_REPLAY),

	NODE("CPUs", COUNT, cpus),
	NODE("RealMemory", COUNT, memory),
	NODE("Weight", COUNT, weight),
	NODE("Gres", NAME, gres),
	NODE("Features", NAME, features),
	NODE("Feature", NAME, features),
	NODE("State", NAME, state),

	QOS("UsageFactor", FACTOR, usage_factor, EFFECT_CHARGE),
	QOS("LimitFactor", LIMIT_FACTOR, limit_factor, EFFECT_QUEUE),
	QOS("Priority", COUNT, priority, EFFECT_QUEUE),
	QOS("Flags", QOS_FLAGS, flags, EFFECT_QUEUE),
	QOS("Exists", YES_NO, exists, EFFECT_QUEUE),

	ASSOCIATION("Fairshare", SHARES, shares, EFFECT_RANKING),
	ASSOCIATION("Share", SHARES, shares, EFFECT_RANKING),
	ASSOCIATION("Shares", SHARES, shares, EFFECT_RANKING),
	ASSOCIATION("Parent", NAME, parent, EFFECT_RANKING),
	ASSOCIATION("Add", YES_NO, add, EFFECT_RANKING),
	ASSOCIATION("Remove", YES_NO, remove, EFFECT_RANKING),
	ASSOCIATION("Priority", INHERITED_COUNT, policy.priority, EFFECT_QUEUE),

	PARTITION_LIMITS(PARTITION_LIMIT) QOS_LIMITS(QOS_LIMIT) ASSOCIATION_LIMITS(ASSOCIATION_LIMIT)};

const PolicyKey *
policy_key_find(Subject subject, const char *name)
{
	for (size_t i = 0; i < lengthof(keys); i++)
		if (keys[i].subject == subject &&
			(pg_strcasecmp(keys[i].name, name) == 0 || key_is_one_of(name, keys[i].other_names)))
			return &keys[i];
	return NULL;
}

List *
policy_key_names(Subject subject)
{
	List *names = NIL;

	for (size_t i = 0; i < lengthof(keys); i++)
		if (keys[i].subject == subject)
			names = lappend(names, unconstify(char *, keys[i].name));
	return names;
}

void
change_check(const Change *change)
{
	union
	{
		Settings settings;
		PartitionPolicy partition;
		QosPolicy qos;
		AssociationEdit association;
		NodeEdit node;
	} scratch;

	memset(&scratch, 0, sizeof(scratch));
	change_apply(change, &scratch);
}

char *
change_text(const Change *change)
{
	return change->op == '=' ? psprintf("%s=%s", change->key->name, change->value)
							 : psprintf("%s%c=%s", change->key->name, change->op, change->value);
}

/* A stored override outlives the names in it, and must not stop every ranking then. */
bool
change_misses(Change *change)
{
	change->missed = true;
	return change->origin == ORIGIN_WHAT_IF && !change->optional;
}

bool
settings_assign(Settings *settings, const char *name, const char *value)
{
	Change change = {policy_key_find(SUBJECT_SETTINGS, name), '=', value};

	if (change.key)
		change_apply(&change, settings);
	return change.key != NULL;
}
