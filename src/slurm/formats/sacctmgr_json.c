/*
 * sacctmgr_json.c
 *	  Associations and QOS in JSON, from slurmrestd or "sacctmgr --json".
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "slurm/formats/policy_readers.h"

#define LIMIT_PATH(column, name, others, scope, quantity, reason, path) path,

static const char *const assoc_paths[ASSOC_FIELDS] = {
	[ASSOC_ACCOUNT] = "account",
	[ASSOC_USER] = "user",
	[ASSOC_PARTITION] = "partition",
	[ASSOC_PARENT] = "parent_account",
	[ASSOC_SHARES] = "shares_raw",
	[ASSOC_PRIORITY] = "priority",
	ASSOCIATION_LIMITS(LIMIT_PATH) /* from ASSOC_FIRST_LIMIT on */
		[ASSOC_QOS] = "qos",
};

static const char *const qos_paths[QOS_FIELDS] = {
	[QOS_NAME] = "name",
	[QOS_USAGE_FACTOR] = "usage_factor",
	[QOS_PRIORITY] = "priority",
	[QOS_FLAGS] = "flags",
	QOS_LIMITS(LIMIT_PATH) /* from QOS_FIRST_LIMIT on */
		[QOS_LIMIT_FACTOR] = "limits.factor",
};

/* The flags of a QOS, in JSON and as sacctmgr prints them */
static const char *const flag_names[][2] = {
	{"DENY_LIMIT", "DenyOnLimit"},
	{"ENFORCE_USAGE_THRESHOLD", "EnforceUsageThreshold"},
	{"NO_DECAY", "NoDecay"},
	{"NO_RESERVE", "NoReserve"},
	{"OVERRIDE_PARTITION_QOS", "OverPartQOS"},
	{"PARTITION_MAXIMUM_NODE", "PartitionMaxNodes"},
	{"PARTITION_MINIMUM_NODE", "PartitionMinNodes"},
	{"PARTITION_TIME_LIMIT", "PartitionTimeLimit"},
	{"RELATIVE", "Relative"},
	{"REQUIRED_RESERVATION", "RequiresReservation"},
	{"USAGE_FACTOR_SAFE", "UsageFactorSafe"},
};

static bool
is_deleted(const Json *element)
{
	const char *flags = json_string(element, "flags");

	return flags && strstr(flags, "DELETED");
}

/* A limit or factor that was never set is "infinite". sacctmgr's table leaves it blank. */
static const char *
number_or_none(const Json *element, const char *path)
{
	const char *text = json_number_text(element, path);

	return text && strcmp(text, "Infinity") == 0 ? "" : text;
}

static Record
read_record(Input *input, TopicId topic, const Json *element, const char *const *paths)
{
	Record record = record_make(topic, input->line);

	((SiteSnapshot *) input->records)->authority = AUTHORITY_COMMAND;
	for (int i = 0; i < topics[topic].field_count; i++)
	{
		FieldKind kind = topics[topic].fields[i].kind;

		/* Older versions lack some of the limits. */
		if (json_find(element, paths[i]) == NULL)
			continue;
		record_set(input, &record, i,
				   kind == FIELD_TRES_LIMITS				  ? json_tres(element, paths[i])
				   : kind == FIELD_NAME || kind == FIELD_TEXT ? json_string(element, paths[i])
															  : number_or_none(element, paths[i]));
	}
	return record;
}

static void
read_association(Input *input, const Json *element)
{
	Record record;

	if (is_deleted(element))
		return;
	record = read_record(input, TOPIC_ASSOCIATION, element, assoc_paths);
	if (record.values[ASSOC_USER])
		record_set(input, &record, ASSOC_PARENT, NULL);
	record.cluster = json_string(element, "cluster");
	record_add(input, &record);
}

const Reader rest_assoc_reader = {
	.name = "slurmrestd associations",
	.array = "associations",
	.element = read_association,
};

static void
read_qos(Input *input, const Json *element)
{
	Record record;
	StringInfoData flags;

	if (is_deleted(element))
		return;
	record = read_record(input, TOPIC_QOS, element, qos_paths);
	initStringInfo(&flags);
	for (const Json *flag = json_first(element, "flags"); flag && flag->text; flag = flag->next)
	{
		const char *name = flag->text;

		for (int i = 0; i < (int) lengthof(flag_names); i++)
			if (strcmp(flag->text, flag_names[i][0]) == 0)
				name = flag_names[i][1];
		appendStringInfo(&flags, "%s%s", flags.len > 0 ? "," : "", name);
	}
	if (flags.len > 0)
		record_set(input, &record, QOS_FLAGS, flags.data);
	record_add(input, &record);
}

const Reader rest_qos_reader = {
	.name = "slurmrestd qos",
	.array = "qos",
	.element = read_qos,
};
