/*
 * limit.c
 *	  How Slurm spells limits, and the reasons that it gives for them.
 */
#include "postgres.h"

#include <math.h>

#include "core/queue/limit.h"
#include "core/tres.h"

#define IS_LIST_NUMBER false
#define IS_LIST_DURATION false
#define IS_LIST_LIST true
#define KIND(column, name, others, scope, quantity, reason, path)                                  \
	{name, SCOPE_##scope, QUANTITY_##quantity, FORM_OF_##quantity(IS_LIST), reason},

const LimitKind association_limit_kinds[] = {ASSOCIATION_LIMITS(KIND)};
const LimitKind qos_limit_kinds[] = {QOS_LIMITS(KIND)};
const LimitKind partition_limit_kinds[] = {PARTITION_LIMITS(KIND)};
const LimitKind max_time_kind = {"MaxTime", SCOPE_JOB, QUANTITY_WALL, false, "PartitionTimeLimit"};

/* The word for each type of TRES within a reason. The last is for any other. */
static const char *const tres_spellings[][2] = {
	{"cpu", "Cpu"},	  {"mem", "Memory"},	  {"node", "Node"},
	{"gres", "GRES"}, {"billing", "Billing"}, {"license", "License"},
	{"bb", "BB"},	  {"energy", "Energy"},	  {NULL, "Unknown"},
};

/* Slurm's spelling of the reasons that do not follow their pattern. */
static const char *const irregular_reasons[][2] = {
	{"AssocGrpCpu", "AssocGrpCpuLimit"},
	{"AssocGrpCpuMinutes", "AssocGrpCPUMinutesLimit"},
	{"AssocGrpCpuRunMinutes", "AssocGrpCPURunMinutesLimit"},
	{"AssocGrpMemory", "AssocGrpMemLimit"},
	{"AssocGrpMemoryMinutes", "AssocGrpMemMinutes"},
	{"AssocGrpMemoryRunMinutes", "AssocGrpMemRunMinutes"},
	{"AssocGrpNode", "AssocGrpNodeLimit"},
	{"AssocMaxCpuMinutesPerJob", "AssocMaxCpuMinutesPerJobLimit"},
	{"AssocMaxCpuPerJob", "AssocMaxCpuPerJobLimit"},
	{"AssocMaxMemoryMinutesPerJob", "AssocMaxMemMinutesPerJob"},
	{"AssocMaxMemoryPerJob", "AssocMaxMemPerJob"},
	{"AssocMaxMemoryPerNode", "AssocMaxMemPerNode"},
	{"AssocMaxNodePerJob", "AssocMaxNodePerJobLimit"},
	{"QOSGrpCpu", "QOSGrpCpuLimit"},
	{"QOSGrpCpuMinutes", "QOSGrpCPUMinutesLimit"},
	{"QOSGrpCpuRunMinutes", "QOSGrpCPURunMinutesLimit"},
	{"QOSGrpMemory", "QOSGrpMemLimit"},
	{"QOSGrpNode", "QOSGrpNodeLimit"},
	{"QOSMaxCpuMinutesPerJob", "QOSMaxCpuMinutesPerJobLimit"},
	{"QOSMaxCpuPerJob", "QOSMaxCpuPerJobLimit"},
	{"QOSMaxCpuPerUser", "QOSMaxCpuPerUserLimit"},
	{"QOSMaxNodePerJob", "QOSMaxNodePerJobLimit"},
	{"QOSMaxNodePerUser", "QOSMaxNodePerUserLimit"},
	{"QOSMinCpu", "QOSMinCpuNotSatisfied"},
};

static const char *
tres_spelling(const char *tres)
{
	size_t length = strcspn(tres, "/");
	size_t i = 0;

	while (tres_spellings[i][0] && (strlen(tres_spellings[i][0]) != length ||
									memcmp(tres_spellings[i][0], tres, length) != 0))
		i++;
	return tres_spellings[i][1];
}

/* Looks a reason up in one column of irregular_reasons, and gives the other column. */
static const char *
respell(const char *reason, int from)
{
	for (size_t i = 0; i < lengthof(irregular_reasons); i++)
		if (strcmp(reason, irregular_reasons[i][from]) == 0)
			return irregular_reasons[i][1 - from];
	return reason;
}

const char *
limit_reason(const SlurmLimit *limit)
{
	const char *pattern = limit->kind->reason;
	const char *star = strchr(pattern, '*');

	if (star == NULL)
		return pattern;
	return respell(
		psprintf("%.*s%s%s", (int) (star - pattern), pattern, tres_spelling(limit->tres), star + 1),
		0);
}

static bool
follows_pattern(const char *reason, const char *pattern)
{
	size_t before = strcspn(pattern, "*");

	if (pattern[before] == '\0')
		return before > 0 && strcmp(reason, pattern) == 0;
	if (strncmp(reason, pattern, before) != 0)
		return false;
	for (size_t i = 0; i < lengthof(tres_spellings); i++)
	{
		size_t length = strlen(tres_spellings[i][1]);

		if (strncmp(reason + before, tres_spellings[i][1], length) == 0)
			return strcmp(reason + before + length, pattern + before + 1) == 0;
	}
	return false;
}

static const LimitKind *
find_reason(const char *reason, const LimitKind *kinds, int count)
{
	for (int i = 0; i < count; i++)
		if (follows_pattern(reason, kinds[i].reason))
			return &kinds[i];
	return NULL;
}

const LimitKind *
limit_kind_of_reason(const char *reason)
{
	const char *regular = respell(reason, 1);
	const LimitKind *kind = find_reason(regular, association_limit_kinds, ASSOCIATION_LIMIT_COUNT);

	if (kind == NULL)
		kind = find_reason(regular, qos_limit_kinds, QOS_LIMIT_COUNT);
	if (kind == NULL)
		kind = find_reason(regular, partition_limit_kinds, PARTITION_LIMIT_COUNT);
	return kind ? kind : find_reason(regular, &max_time_kind, 1);
}

/* -1 stands for no limit, and so does a minimum of 0. */
static List *
append_limit(List *limits, const SlurmLimit *model, const TresNames *names, int tres, double value)
{
	SlurmLimit *limit;

	if (value < 0 || (value == 0 && limit_is_minimum(model)))
		return limits;
	limit = palloc(sizeof(SlurmLimit));
	*limit = *model;
	limit->tres = tres < 0 ? NULL : tres_name(names, tres);
	limit->tres_number = tres;
	limit->value = value;
	limit->used_at = SECONDS_MIN;
	return lappend(limits, limit);
}

List *
limit_parse(List *limits, const char *text, SlurmLimit model, TresNames *names)
{
	Quantity quantity = model.kind->quantity;
	bool on_nodes = quantity == QUANTITY_NODES || quantity == QUANTITY_MIN_NODES;
	TresList list;

	if (text == NULL || text[0] == '\0')
		return limits;
	if (!model.kind->is_list)
		return append_limit(limits, &model, names, on_nodes ? TRES_NODE : -1, strtod(text, NULL));

	tres_parse(text, TRES_LIMITS, &list);
	for (const Tres *tres = list.items; tres < list.items + list.count; tres++)
		limits = append_limit(limits, &model, names, tres_number(names, tres->name, tres->length),
							  tres->value);
	return limits;
}

double
limit_headroom(const SlurmLimit *limit)
{
	return limit->value - limit->used - (limit->counts_reserved ? limit->running : 0);
}

/* The margin keeps a sum that is a whole number on paper from falling to the one below. */
double
whole_minutes(double seconds)
{
	return floor(seconds / SECS_PER_MINUTE + 1e-6);
}
