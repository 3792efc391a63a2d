/*
 * limit.c
 *	  How Slurm spells limits, and the reasons that it gives for them.
 */
#include "postgres.h"

#include "parser/scansup.h"

#include "core/queue/limit.h"
#include "core/tres.h"

/* The word for a TRES within a reason. Slurm's spellings follow no rule. */
typedef struct TresWords
{
	const char *type;
	const char *in_use; /* follows Grp */
	const char *minutes;
	const char *qos_minutes;
	const char *per_user;
	bool ends_in_limit;
} TresWords;

static const TresWords tres_words[] = {
	{"cpu", "CpuLimit", "CPU", "CPU", "CpuPerUserLimit", true},
	{"mem", "MemLimit", "Mem", "Memory", "MemoryPerUser", false},
	{"node", "NodeLimit", "Node", "Node", "NodePerUserLimit", false},
	{"energy", "Energy", "Energy", "Energy", "EnergyPerUser", false},
	{"billing", "Billing", "Billing", "Billing", "BillingPerUser", false},
	{"gres", "GRES", "GRES", "GRES", "GRESPerUser", false},
	{"license", "License", "License", "License", "LicensePerUser", false},
	{"bb", "BB", "BB", "BB", "BBPerUser", false},
	{NULL, "Unknown", "Unknown", "Unknown", "UnknownPerUser", false},
};

static const TresWords *
words_for(const char *tres)
{
	size_t length = strcspn(tres, "/");
	const TresWords *words = tres_words;

	while (words->type && (strlen(words->type) != length || memcmp(words->type, tres, length) != 0))
		words++;
	return words;
}

const char *
limit_name(const SlurmLimit *limit)
{
	static const char *const names[LIMIT_COUNT] = {
		[LIMIT_GRP_TRES_MINS] = "GrpTRESMins", [LIMIT_GRP_TRES_RUN_MINS] = "GrpTRESRunMins",
		[LIMIT_GRP_TRES] = "GrpTRES",		   [LIMIT_GRP_JOBS] = "GrpJobs",
		[LIMIT_MAX_JOBS] = "MaxJobs",		   [LIMIT_MAX_TRES_PER_USER] = "MaxTRESPerUser",
	};

	return limit->qos && limit->kind == LIMIT_MAX_JOBS ? "MaxJobsPerUser" : names[limit->kind];
}

const char *
limit_reason(const SlurmLimit *limit)
{
	const char *owner = limit->qos ? "QOS" : "Assoc";
	const TresWords *words;

	if (limit->tres == NULL)
		return psprintf("%s%sLimit", owner, limit_name(limit));

	words = words_for(limit->tres);
	if (limit->kind == LIMIT_MAX_TRES_PER_USER)
		return psprintf("%sMax%s", owner, words->per_user);
	if (limit->kind == LIMIT_GRP_TRES)
		return psprintf("%sGrp%s", owner, words->in_use);
	return psprintf("%sGrp%s%sMinutes%s", owner, limit->qos ? words->qos_minutes : words->minutes,
					limit->kind == LIMIT_GRP_TRES_RUN_MINS ? "Run" : "",
					words->ends_in_limit ? "Limit" : "");
}

bool
limit_is_in_minutes(const SlurmLimit *limit)
{
	return limit->kind == LIMIT_GRP_TRES_MINS || limit->kind == LIMIT_GRP_TRES_RUN_MINS;
}

bool
limit_counts_distinct_nodes(const SlurmLimit *limit)
{
	return !limit_is_in_minutes(limit) && limit->tres && strcmp(limit->tres, "node") == 0;
}

static List *
append_limit(List *limits, const SlurmLimit *model, const char *tres, double value)
{
	SlurmLimit *limit;

	if (value < 0)
		return limits;
	limit = palloc(sizeof(SlurmLimit));
	*limit = *model;
	limit->tres = tres;
	limit->value = value;
	return lappend(limits, limit);
}

List *
limit_parse(List *limits, const char *text, SlurmLimit model)
{
	TresList list;

	if (text == NULL || text[0] == '\0')
		return limits;
	if (model.kind == LIMIT_GRP_JOBS || model.kind == LIMIT_MAX_JOBS)
		return append_limit(limits, &model, NULL, strtod(text, NULL));

	tres_parse(text, TRES_LIMITS, &list);
	for (int i = 0; i < list.count; i++)
	{
		const Tres *tres = &list.items[i];

		limits =
			append_limit(limits, &model,
						 downcase_identifier(tres->name, tres->length, false, false), tres->value);
	}
	return limits;
}
