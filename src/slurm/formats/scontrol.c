/*
 * scontrol.c
 *	  The output of "scontrol show config" and "scontrol show partition".
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "slurm/formats/policy_readers.h"
#include "slurm/input/head.h"
#include "slurm/input/times.h"
#include "slurm/records/partitions.h"
#include "slurm/records/settings.h"

#define BANNER "Configuration data as of "

/* From this release on, scontrol prints each NO_NORMAL_ flag by its own name. */
#define FIRST_EXACT_RELEASE "25.11"

void
scontrol_read_words(Input *input, char *line, ScontrolWordCallback callback)
{
	char *rest;
	char *first = strtok_r(line, " \t", &rest);

	for (char *word = first; word; word = strtok_r(NULL, " \t", &rest))
	{
		char *sign = strchr(word, '=');

		if (sign == NULL)
			continue;
		*sign = '\0';
		callback(input, word, sign + 1, word == first);
	}
}

/* Splits "Key   = value". Returns the key, or NULL for a line of another shape. */
static char *
split_setting(const char *line, char **value)
{
	const char *start = line + strspn(line, " \t");
	size_t length = strcspn(start, " \t=");
	const char *sign = start + length + strspn(start + length, " \t");

	if (length == 0 || *sign != '=')
		return NULL;
	*value = trimmed(sign + 1, strlen(sign + 1));
	return pnstrdup(start, length);
}

/* Without the banner, as after grep, the blanks before the sign tell it from slurm.conf. */
static bool
accepts_config(char *head, Identity *identity)
{
	Identity found = {0};
	bool padded = false;
	bool other_lines = false;

	for (const char *line; (line = next_line(&head)) != NULL;)
	{
		char *value;
		const char *key = split_setting(line, &value);

		if (strncmp(line, BANNER, strlen(BANNER)) == 0)
			found.printed_time = line + strlen(BANNER);
		else if (key && strcmp(key, "ClusterName") == 0)
			found.cluster = value;
		else if (line[0] == '#' || (key && (line[strlen(key)] == '=' ||
											key_is_one_of(key, "NodeName|PartitionName"))))
			other_lines = true;
		else if (key && (setting_is_kept(key) || strcmp(key, "BOOT_TIME") == 0))
			padded = true;
	}
	if (found.printed_time == NULL && (!padded || other_lines))
		return false;
	*identity = found;
	return true;
}

static void
read_boot_time(Input *input, const char *text)
{
	TimeReading time;

	if (!time_parse(input, NULL, text, &time))
		input_reject(input, "invalid BOOT_TIME \"%s\"", text);
	if (time.earlier != NO_TIME)
		setting_put(input, "BOOT_TIME",
					psprintf("%lld", (long long) timestamptz_to_time_t(time.earlier)));
}

/* scontrol prints every setting, so one that is missing was filtered out and is not a default. */
static void
read_config_line(Input *input, char *line)
{
	int *banners = input->state;
	char *value;
	const char *key = split_setting(line, &value);

	if (strncmp(line, BANNER, strlen(BANNER)) == 0 && ++*banners > 1)
		input_reject(input, "a second configuration begins here; load each from its own file");
	if (key == NULL)
		return;
	if (strcmp(key, "PartitionName") == 0)
		input_reject(input,
					 "partitions stand beside the configuration; load each from its own file");
	if (strcmp(key, "BOOT_TIME") == 0)
		read_boot_time(input, value);
	else if (strcmp(key, "SLURM_VERSION") == 0)
		setting_put(input, key, value);
	else
		setting_read(input, key, value);
}

static void
end_config(Input *input)
{
	SiteSnapshot *snapshot = input->records;
	const char *release = setting_get(input, "SLURM_VERSION");
	bool has_priority = false;
	ListCell *cell;

	foreach(cell, snapshot->held[TOPIC_SETTING])
		has_priority |= strstr(((Record *) lfirst(cell))->values[SETTING_NAME], "Priority") != NULL;
	if (!has_priority && setting_get(input, "SchedulerParameters") == NULL)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("the configuration has no Priority settings"),
				errhint("Save the whole output of \"scontrol show config\"."));

	snapshot->authority = AUTHORITY_COMMAND;
	if (release && strcmp(release, FIRST_EXACT_RELEASE) >= 0)
		settings_put_no_normal(input);
}

const Reader scontrol_config_reader = {
	.name = "scontrol show config",
	.bounded = true,
	.state_size = sizeof(int),
	.accepts_text = accepts_config,
	.line = read_config_line,
	.end = end_config,
};

typedef struct PartitionBlock
{
	Record *record;
	bool complete; /* it reaches to TotalCPUs */
	bool is_exclusive;
	double cpus;
	double nodes;
} PartitionBlock;

/* slurm.conf has PartitionName too, but no totals, and seldom this order of keys. */
static bool
accepts_partitions(char *head, Identity *identity)
{
	return strstr(head, "PartitionName=") != NULL && strstr(head, "NodeName=") == NULL &&
		   strstr(head, "ClusterName=") == NULL && strstr(head, "\\\n") == NULL &&
		   (strstr(head, " TotalCPUs=") || strstr(head, " TRES=") || strstr(head, " QoS=N/A") ||
			strstr(head, "\n   AllowGroups="));
}

static void
end_partition(Input *input)
{
	PartitionBlock *block = input->state;
	Record *record = block->record;

	if (record == NULL)
		return;
	if (!block->complete)
		ereport(
			ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("partition \"%s\" on line %lld is cut short: it has neither TRES nor TotalCPUs",
				   record->values[PARTITION_NAME], (long long) record->line),
			errhint("Save the whole output of \"scontrol -a show partition\"."));
	if (block->is_exclusive)
		partition_read(input, record, "OverSubscribe", "EXCLUSIVE");
	if (record->values[PARTITION_TOTAL_TRES] == NULL && block->nodes > 0)
		record_set(input, record, PARTITION_TOTAL_TRES,
				   psprintf("cpu=%.0f,node=%.0f", block->cpus, block->nodes));
	((SiteSnapshot *) input->records)->authority = AUTHORITY_COMMAND;
	snapshot_carries_all(input, TOPIC_PARTITION);
}

static void
read_partition_word(Input *input, const char *key, const char *value, bool begins_line)
{
	PartitionBlock *block = input->state;
	int field = topic_field(TOPIC_PARTITION, key);

	if (field == PARTITION_NAME)
	{
		end_partition(input);
		*block = (PartitionBlock){record_hold(input, TOPIC_PARTITION)};
		if (value[0] == '\0')
			input_reject(input, "the partition has no name");
	}
	if (block->record == NULL)
		return;
	partition_read(input, block->record, key, value);
	block->is_exclusive |= partition_word_is_exclusive(key, value);
	if (strcmp(key, "TotalCPUs") == 0)
		block->cpus = strtod(value, NULL);
	else if (strcmp(key, "TotalNodes") == 0)
		block->nodes = strtod(value, NULL);
	block->complete |= field == PARTITION_TOTAL_TRES || strcmp(key, "TotalCPUs") == 0;
}

static void
read_partition_line(Input *input, char *line)
{
	scontrol_read_words(input, line, read_partition_word);
}

const Reader scontrol_partition_reader = {
	.name = "scontrol show partition",
	.bounded = true,
	.state_size = sizeof(PartitionBlock),
	.accepts_text = accepts_partitions,
	.line = read_partition_line,
	.end = end_partition,
};
