/*
 * partitions.c
 *	  A partition's values, in one spelling whether slurm.conf or scontrol gave them.
 */
#include "postgres.h"

#include "utils/formatting.h"

#include "slurm/records/partitions.h"
#include "slurm/records/settings.h"

#define DEFAULT_JOBS_PER_RESOURCE ":4"
#define ZERO_MEANS_NONE "DefMemPerCPU|DefMemPerNode|MinNodes"

static const char *
spell(int field, const char *value)
{
	const Field *about = &topics[TOPIC_PARTITION].fields[field];

	switch (field)
	{
		case PARTITION_OVER_SUBSCRIBE:
			value = asc_toupper(value, strlen(value));
			return key_is_one_of(value, "YES|FORCE")
					   ? psprintf("%s" DEFAULT_JOBS_PER_RESOURCE, value)
					   : value;
		case PARTITION_STATE:
			return asc_toupper(value, strlen(value));
		case PARTITION_LLN:
			return spell_yes_or_no(value);
		case PARTITION_OVER_TIME_LIMIT:
			return value[0] == '\0' || key_is_one_of(value, "NONE") ? NULL
																	: spell_over_time_limit(value);
		case PARTITION_NODES:
			return value + strspn(value, " ");
		default:
			if (strcmp(value, "0") == 0 && key_is_one_of(about->keys, ZERO_MEANS_NONE))
				return NULL;
			if (about->kind == FIELD_DURATION && strcmp(value, "-1") == 0)
				return "UNLIMITED";
			return about->kind == FIELD_COUNT ? spell_count(value) : value;
	}
}

void
partition_read(Input *input, Record *record, const char *key, const char *value)
{
	int field = topic_field(TOPIC_PARTITION, key);

	if (field < 0)
		return;

	/* Either default for memory replaces the one that PartitionName=DEFAULT gave. */
	if (field == PARTITION_DEF_MEM_PER_CPU || field == PARTITION_DEF_MEM_PER_NODE)
		record->values[PARTITION_DEF_MEM_PER_CPU] = record->values[PARTITION_DEF_MEM_PER_NODE] =
			NULL;
	record_set(input, record, field, spell(field, value));
}

bool
partition_word_is_exclusive(const char *key, const char *value)
{
	return key_is_one_of(key, "Exclusive|ExclusiveTopo") && key_is_one_of(value, "NODE|TOPO|YES");
}
