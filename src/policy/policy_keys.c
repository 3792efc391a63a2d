/*
 * policy_keys.c
 *	  The keys of slurm.conf and sacctmgr that we know, and the meaning of their values.
 */
#include "postgres.h"

#include <math.h>

#include "base/did_you_mean.h"
#include "base/key_names.h"
#include "core/tres.h"
#include "policy/conf_syntax.h"
#include "policy/duration.h"
#include "policy/policy_keys.h"

#define LONGEST_CALC_PERIOD SECS_PER_DAY

/* The syntaxes from FIRST_LIST on take += and -=. */
enum
{
	DURATION,
	CALC_PERIOD,
	TIME_LIMIT,
	UNIX_TIME,
	COUNT,
	DAMPENING,
	INHERITED_COUNT,
	LIMIT_NUMBER,
	LIMIT_DURATION,
	SHARES,
	FACTOR,
	YES_NO,
	PRIORITY_TYPE,
	RESET_PERIOD,
	VERSION,
	NAME,
	TOTAL_TRES,
	PRIORITY_FLAGS,
	FIRST_LIST = PRIORITY_FLAGS,
	ENFORCE_FLAGS,
	QOS_FLAGS,
	BILLING_WEIGHTS,
	TRES_WEIGHTS,
	LIMIT_LIST
};

/* clang-format off */
#define PLACE(type, field) offsetof(type, field), sizeof(((type *) NULL)->field)
#define SETTING(name, syntax, field, effect) \
	{SUBJECT_SETTINGS, name, syntax, PLACE(Settings, field), effect}
#define PARTITION(name, syntax, field, effect) \
	{SUBJECT_PARTITION, name, syntax, PLACE(PartitionPolicy, field), effect}
#define QOS(name, syntax, field, effect) \
	{SUBJECT_QOS, name, syntax, PLACE(QosPolicy, field), effect}
#define ASSOCIATION(name, syntax, field, effect) \
	{SUBJECT_ASSOCIATION, name, syntax, PLACE(AssociationEdit, field), effect}
#define LIMIT(subject, type, field, name, others, quantity) \
	{subject, name, FORM_OF_##quantity(LIMIT), PLACE(type, field), EFFECT_QUEUE, others},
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
	SETTING("ClusterNodes", COUNT, cluster_nodes, EFFECT_QUEUE),

	PARTITION("TRESBillingWeights", BILLING_WEIGHTS, billing_weights, EFFECT_CHARGE),
	PARTITION("MaxTime", TIME_LIMIT, max_time, EFFECT_CHARGE),
	PARTITION("PriorityJobFactor", COUNT, job_factor, EFFECT_QUEUE),
	PARTITION("PriorityTier", COUNT, tier, EFFECT_QUEUE),
	PARTITION("QOS", NAME, qos, EFFECT_QUEUE),
	PARTITION("TRES", TOTAL_TRES, total_tres, EFFECT_QUEUE),
	PARTITION("Exists", YES_NO, exists, EFFECT_QUEUE),

	QOS("UsageFactor", FACTOR, usage_factor, EFFECT_CHARGE),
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

typedef struct Keyword
{
	const char *word;
	uint32 value;
} Keyword;

static const Keyword priority_flags[] = {
	{"NO_FAIR_TREE", FLAG_NO_FAIR_TREE},
	{"DEPTH_OBLIVIOUS", FLAG_DEPTH_OBLIVIOUS},
	{"MAX_TRES", FLAG_MAX_TRES},
	{"MAX_TRES_GRES", FLAG_MAX_TRES_GRES},
	{"ACCRUE_ALWAYS", FLAG_ACCRUE_ALWAYS},
	{"CALCULATE_RUNNING", FLAG_CALCULATE_RUNNING},
	{"INCR_ONLY", FLAG_INCR_ONLY},
	{"SMALL_RELATIVE_TO_TIME", FLAG_SMALL_RELATIVE_TO_TIME},
	{"NO_NORMAL_ASSOC", FLAG_NO_NORMAL_ASSOC},
	{"NO_NORMAL_PART", FLAG_NO_NORMAL_PART},
	{"NO_NORMAL_QOS", FLAG_NO_NORMAL_QOS},
	{"NO_NORMAL_TRES", FLAG_NO_NORMAL_TRES},
	{"NO_NORMAL_ALL",
	 FLAG_NO_NORMAL_ASSOC | FLAG_NO_NORMAL_PART | FLAG_NO_NORMAL_QOS | FLAG_NO_NORMAL_TRES},
	{"FAIR_TREE", 0},
	{NULL}};
static const Keyword enforce_flags[] = {{"limits", ENFORCE_LIMITS},
										{"safe", ENFORCE_SAFE},
										{"all", ENFORCE_LIMITS | ENFORCE_SAFE},
										{"2", ENFORCE_LIMITS},
										{"associations"},
										{"nojobs"},
										{"nosteps"},
										{"qos"},
										{"wckeys"},
										{"none"},
										{"0"},
										{"1"},
										{NULL}};
static const Keyword qos_flags[] = {{"NoDecay", QOS_NO_DECAY},
									{"OverPartQOS", QOS_OVER_PART_QOS},
									{"UsageFactorSafe", QOS_USAGE_FACTOR_SAFE},
									{"DenyOnLimit"},
									{"EnforceUsageThreshold"},
									{"NoReserve"},
									{"PartitionMaxNodes", QOS_PARTITION_MAX_NODES},
									{"PartitionMinNodes", QOS_PARTITION_MIN_NODES},
									{"PartitionTimeLimit", QOS_PARTITION_TIME_LIMIT},
									{"Relative"},
									{"RequiresReservation"},
									{NULL}};
static const Keyword yes_no[] = {{"yes", true}, {"no"}, {"true", true}, {"false"},
								 {"1", true},	{"0"},	{NULL}};
static const Keyword priority_types[] = {
	{"priority/multifactor", true}, {"priority/basic"}, {NULL}};
static const Keyword reset_periods[] = {{"NONE", RESET_NONE},		{"NOW", RESET_NOW},
										{"DAILY", RESET_DAILY},		{"WEEKLY", RESET_WEEKLY},
										{"MONTHLY", RESET_MONTHLY}, {"QUARTERLY", RESET_QUARTERLY},
										{"YEARLY", RESET_YEARLY},	{NULL}};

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

static void
refuse(const Change *change, const char *hint)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for %s: \"%s\"", change->key->name, change->value),
			errhint("%s", hint));
}

static bool
is_unset(const char *value)
{
	return *value == '\0' || strcmp(value, "(null)") == 0 || strcmp(value, "N/A") == 0;
}

static uint32
parse_keyword(const Change *change, const Keyword *keywords, const char *word, bool strict)
{
	List *known = NIL;

	for (const Keyword *keyword = keywords; keyword->word; keyword++)
		if (pg_strcasecmp(keyword->word, word) == 0)
			return keyword->value;
	if (!strict)
		return 0;
	for (; keywords->word; keywords++)
		known = lappend(known, unconstify(char *, keywords->word));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for %s: \"%s\"", change->key->name, word),
			errhint_nearest(word, known));
}

/* A later Slurm may export flags that we do not know, but in a what-if they are typing errors. */
static uint32
edit_flags(const Change *change, const Keyword *keywords, uint32 old)
{
	uint32 flags = 0;
	ListCell *word;

	foreach(word, split_words(change->value))
		flags |= parse_keyword(change, keywords, lfirst(word),
							   change->origin != ORIGIN_STORED && !is_unset(lfirst(word)));
	return change->op == '+' ? old | flags : change->op == '-' ? old & ~flags : flags;
}

/* As in sacctmgr, setting a limit on one TRES leaves those on the others. */
static const char *
edit_tres(const Change *change, TresKind kind, const char *old)
{
	const char *value = is_unset(change->value) ? NULL : change->value;
	bool merges =
		change->op != '=' || (kind == TRES_LIMITS && change->origin != ORIGIN_STORED && value);
	TresList list;

	if (change->op != '-' && change->origin != ORIGIN_STORED)
		tres_parse_typed(value, kind, &list);
	if (change->op == '-' && value)
	{
		ListCell *cell;

		foreach(cell, split_words(value))
		{
			const char *word = lfirst(cell);

			old = psprintf("%s,%.*s=%d", old ? old : "", (int) strcspn(word, "="), word,
						   kind == TRES_LIMITS ? -1 : 0);
		}
		value = old;
	}
	else if (merges && old)
		value = psprintf("%s,%s", old, value ? value : "");
	tres_parse(value, kind, &list);
	return value;
}

static double
parse_number(const Change *change, double least, double most, bool whole)
{
	char *end;
	double number = strtod(change->value, &end);

	if (end == change->value || *end || !(number >= least && number <= most) ||
		(whole && number != floor(number)))
		refuse(change,
			   psprintf("Give a %snumber from %.0f to %.0f%s.", whole ? "whole " : "", least, most,
						change->key->syntax == SHARES ? ", or \"parent\"" : ""));
	return number;
}

static int64
parse_count(const Change *change, int least)
{
	return (int64) parse_number(change, least, PG_UINT32_MAX, true);
}

/* Slurm keeps these in minutes, rounded up. */
static Seconds
parse_duration(const Change *change)
{
	double seconds;

	if (!duration_parse(change->value, (int) strlen(change->value), &seconds) ||
		(seconds < 0 && change->key->syntax != TIME_LIMIT))
		refuse(change,
			   "Give minutes, hours:minutes:seconds or days-hours, such as 30, 12:00:00 or 14-0.");
	if (change->key->syntax == CALC_PERIOD && seconds > LONGEST_CALC_PERIOD)
		refuse(change, "It can be one day at most.");
	return seconds < 0 ? SECONDS_MAX : (Seconds) ceil(seconds / SECS_PER_MINUTE) * SECS_PER_MINUTE;
}

/* Gives a number of jobs, nodes or minutes; NULL for no limit. */
static const char *
parse_limit(const Change *change)
{
	const char *value = change->value;

	if (is_unset(value) || key_is_one_of(value, "-1|UNLIMITED|INFINITE"))
		return NULL;
	return psprintf(INT64_FORMAT, change->key->syntax == LIMIT_DURATION
									  ? parse_duration(change) / SECS_PER_MINUTE
									  : parse_count(change, -1));
}

static int64
parse_shares(const Change *change)
{
	int64 shares =
		pg_strcasecmp(change->value, "parent") == 0 ? SHARES_PARENT : parse_count(change, 0);

	return shares == SHARES_PARENT_IN_SLURM ? SHARES_PARENT : shares;
}

static int
parse_version(const char *text)
{
	char *rest;
	long year = strtol(text, &rest, 10);

	return *rest == '.' ? (int) (year % 100 * 100 + strtol(rest + 1, NULL, 10) % 100) : 0;
}

void
change_apply(const Change *change, void *target)
{
	void *field = (char *) target + change->key->offset;
	int64 *number = field;
	uint32 *flags = field;
	const char **string = field;
	const char *value = change->value;

	if (change->op != '=' && change->key->syntax < FIRST_LIST)
		ereport(
			ERROR, errcode(ERRCODE_SYNTAX_ERROR),
			errmsg("%s is not a list, so %c= does not apply to it", change->key->name, change->op));

	switch (change->key->syntax)
	{
		case DURATION:
		case CALC_PERIOD:
		case TIME_LIMIT:
			*number = parse_duration(change);
			break;
		case UNIX_TIME:
		case COUNT:
			*number = parse_count(change, 0);
			break;
		case DAMPENING:
			*number = parse_count(change, 1);
			break;
		case INHERITED_COUNT:
			*number = parse_count(change, -1);
			break;
		case LIMIT_NUMBER:
		case LIMIT_DURATION:
			*string = parse_limit(change);
			break;
		case SHARES:
			*number = parse_shares(change);
			break;
		case FACTOR:
			*(double *) field = parse_number(change, 0, TRES_MAX_VALUE, false);
			break;
		case YES_NO:
			*(bool *) field = parse_keyword(change, yes_no, value, true);
			break;
		case PRIORITY_TYPE:
			*(bool *) field = parse_keyword(change, priority_types, value, true);
			break;
		case RESET_PERIOD:
			*(ResetPeriod *) field = parse_keyword(change, reset_periods, value, true);
			break;
		case VERSION:
			*(int *) field = parse_version(value);
			break;
		case NAME:
			*string = is_unset(value) ? NULL : value;
			break;
		case TOTAL_TRES:
			*string = edit_tres(change, TRES_COUNTS, *string);
			break;
		case PRIORITY_FLAGS:
			*flags = edit_flags(change, priority_flags, *flags);
			break;
		case ENFORCE_FLAGS:
			*flags = edit_flags(change, enforce_flags, *flags);
			if (*flags & ENFORCE_SAFE)
				*flags |= ENFORCE_LIMITS;
			break;
		case QOS_FLAGS:
			*flags = edit_flags(change, qos_flags, *flags);
			break;
		case BILLING_WEIGHTS:
			*string = edit_tres(change, TRES_BILLING_WEIGHTS, *string);
			break;
		case TRES_WEIGHTS:
			*string = edit_tres(change, TRES_PRIORITY_WEIGHTS, *string);
			break;
		case LIMIT_LIST:
			*string = edit_tres(change, TRES_LIMITS, *string);
			break;
	}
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
	} scratch;

	memset(&scratch, 0, sizeof(scratch));
	change_apply(change, &scratch);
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
