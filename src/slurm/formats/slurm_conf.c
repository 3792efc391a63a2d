/*
 * slurm_conf.c
 *	  slurm.conf: the settings, the partitions and the nodes.
 */
#include "postgres.h"

#include <ctype.h>

#include "lib/stringinfo.h"

#include "base/did_you_mean.h"
#include "policy/conf_syntax.h"
#include "slurm/formats/policy_readers.h"
#include "slurm/input/head.h"
#include "slurm/records/node_sets.h"
#include "slurm/records/partitions.h"
#include "slurm/records/settings.h"

#define MAX_RECORD_BYTES (1024 * 1024)

/* How near to one of our keys an unknown one must be to count as misspelt */
#define LETTERS_PER_SLIP 5
#define MAX_SLIPS 3

#define UNUSED_PRIORITY_KEYS                                                                       \
	"PriorityParameters|PrioritySiteFactorParameters|PrioritySiteFactorPlugin"

/* Only a whole slurm.conf has one of these, as opposed to a file that it includes. */
#define MAIN_FILE_KEYS "ClusterName|SlurmctldHost|ControlMachine"

typedef struct SlurmConf
{
	StringInfoData pending; /* lines that a backslash continues */
	bool has_settings;		/* so those that it lacks have their defaults */
	NodeSets *nodes;
	NodeLine default_node;
	Record default_partition;

	/* The keys that we use in each kind of line */
	List *setting_keys;
	List *node_keys;
	List *partition_keys;
} SlurmConf;

static bool
accepts_conf(char *head, Identity *identity)
{
	bool accepted = false;

	for (char *line; (line = next_line(&head)) != NULL;)
	{
		const char *value = line + strcspn(line, "=");
		char *key = trimmed(line, value - line);

		if (*value != '=')
			accepted |= pg_strncasecmp(line, "Include ", strlen("Include ")) == 0;
		else if (key_is_one_of(key, "ClusterName"))
		{
			value += strspn(value, "=\" \t");
			identity->cluster = pnstrdup(value, strcspn(value, "\" \t#"));
			/* Slurm does the same, so this is the name in every other export. */
			for (char *p = unconstify(char *, identity->cluster); *p; p++)
				*p = (char) pg_ascii_tolower(*p);
			accepted = true;
		}
		/* gres.conf has NodeName too. */
		else if (key_is_one_of(key, "NodeName"))
			accepted |= !strstr(line, " Name=") && !strstr(line, " AutoDetect=");
		else
			accepted |= setting_is_kept(key) || key_is_one_of(key, MAIN_FILE_KEYS "|PartitionName");
		pfree(key);
	}
	return accepted;
}

/* Slurm's names for some fields */
static List *
keys_of(const Field *fields, int count)
{
	List *keys = NIL;

	for (int i = 0; i < count; i++)
		keys = lappend(keys, pnstrdup(fields[i].keys, strcspn(fields[i].keys, "|")));
	return keys;
}

static void
begin_conf(Input *input)
{
	SlurmConf *conf = input->state;

	initStringInfo(&conf->pending);
	conf->nodes = node_sets_create(input);
	conf->default_partition = record_make(TOPIC_PARTITION, 0);
	conf->setting_keys = list_concat(
		setting_names(), list_make4("ClusterName", "NodeName", "NodeSet", "PartitionName"));
	conf->node_keys = node_line_key_names();
	conf->partition_keys = list_concat(keys_of(topics[TOPIC_PARTITION].fields, PARTITION_FIELDS),
									   list_make2("Priority", "DefMemPerGPU"));
}

static void
read_nodes(Input *input, const char *hosts, const List *words)
{
	SlurmConf *conf = input->state;
	bool is_default = key_is_one_of(hosts, "DEFAULT");
	NodeLine line = conf->default_node;
	MemoryContext old = MemoryContextSwitchTo(is_default ? input->context : CurrentMemoryContext);
	NodeType type;
	ListCell *cell;

	for_each_from(cell, words, 1)
		node_line_set(&line, ((ConfWord *) lfirst(cell))->key, ((ConfWord *) lfirst(cell))->value);
	MemoryContextSwitchTo(old);

	type = node_line_type(&line);
	if (is_default)
		conf->default_node = line;
	else
		node_sets_add_nodes(conf->nodes, hosts, &type);
}

static const char *
find_value(const List *words, const char *key)
{
	const char *value = NULL;
	ListCell *cell;

	foreach(cell, words)
		if (key_is_one_of(((ConfWord *) lfirst(cell))->key, key))
			value = ((ConfWord *) lfirst(cell))->value;
	return value;
}

static void
read_partition(Input *input, const char *name, const List *words)
{
	SlurmConf *conf = input->state;
	const char *priority = find_value(words, "Priority");
	Record *record = &conf->default_partition;
	bool is_exclusive = false;
	ListCell *cell;

	if (!key_is_one_of(name, "DEFAULT"))
	{
		record = record_hold(input, TOPIC_PARTITION);
		memcpy(record->values, conf->default_partition.values, sizeof(record->values));
	}

	/* The older name of both */
	if (priority)
	{
		partition_read(input, record, "PriorityJobFactor", priority);
		partition_read(input, record, "PriorityTier", priority);
	}
	foreach(cell, words)
	{
		const ConfWord *word = lfirst(cell);

		partition_read(input, record, word->key, word->value);
		is_exclusive |= partition_word_is_exclusive(word->key, word->value);
	}
	if (is_exclusive)
		partition_read(input, record, "OverSubscribe", "EXCLUSIVE");
}

/* The values of other settings may hold blanks, which leaves words without a value. */
static List *
assignments(Input *input, List *words)
{
	const ConfWord *first = linitial(words);
	bool is_record = key_is_one_of(first->key, "NodeName|PartitionName");
	bool strict = first->op == 0 || is_record || setting_is_kept(first->key);
	ListCell *cell;

	if (key_is_one_of(first->key, "Include"))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("the server cannot read the file that line %lld includes",
					   (long long) input->line),
				errhint("Use \"fairshare load\", which follows Include lines in a file of up to "
						"1 MB, or put the included text in place of the line."));
	foreach(cell, words)
	{
		const ConfWord *word = lfirst(cell);

		if (word->op == 0 && strict)
			input_reject(input, "\"%s\" is not of the form Key=value", word->key);
		if (word->op == 0)
			words = foreach_delete_current(words, cell);
	}
	if (is_record && (first->value[0] == '\0' || strpbrk(first->value, "= ")))
		input_reject(input, "invalid %s \"%s\"", first->key, first->value);
	return words;
}

/*
 * Most keys are of no use to us, and each release adds some, so an unknown one passes. But a slip
 * in one of ours would bring in its default, where slurmctld would not have started at all.
 */
static void
check_spelling(Input *input, const char *key, List *known)
{
	const char *nearest;
	int distance;
	ListCell *cell;

	foreach(cell, known)
		if (pg_strcasecmp(key, lfirst(cell)) == 0)
			return;
	nearest = nearest_name(key, known, &distance);
	if (nearest && distance <= Min((int) strlen(nearest) / LETTERS_PER_SLIP, MAX_SLIPS))
		ereport(ERROR, errcode(ERRCODE_CONFIG_FILE_ERROR), errmsg("unknown key \"%s\"", key),
				errhint("Did you mean \"%s\"?", nearest));
	if (nearest && pg_strncasecmp(key, "Priority", strlen("Priority")) == 0 &&
		!key_is_one_of(key, UNUSED_PRIORITY_KEYS))
		input_warn(input, "unknown key \"%s\" is ignored; did you mean \"%s\"?", key, nearest);
}

static void
read_record(Input *input)
{
	SlurmConf *conf = input->state;
	const char *cursor = conf->pending.data;
	List *words = conf_next_record(&cursor, '\0');
	const ConfWord *first;
	List *known;
	ListCell *cell;

	/* Text from a web page has these. Slurm would not split words at them either. */
	if (strstr(conf->pending.data, "\xC2\xA0"))
		input_reject(input, "the line has a no-break space");
	resetStringInfo(&conf->pending);
	if (words == NIL)
		return;
	words = assignments(input, words);
	first = linitial(words);
	known = key_is_one_of(first->key, "NodeName|NodeSet") ? conf->node_keys
			: key_is_one_of(first->key, "PartitionName")  ? conf->partition_keys
														  : conf->setting_keys;
	for_each_from(cell, words, known != conf->setting_keys)
		check_spelling(input, ((ConfWord *) lfirst(cell))->key, known);

	if (key_is_one_of(first->key, "NodeName"))
		read_nodes(input, first->value, words);
	else if (key_is_one_of(first->key, "PartitionName"))
		read_partition(input, first->value, words);
	else if (key_is_one_of(first->key, "NodeSet"))
		node_sets_add_set(conf->nodes, first->value, find_value(words, "Nodes"),
						  find_value(words, "Feature"));
	else
		foreach(cell, words)
		{
			const ConfWord *word = lfirst(cell);

			conf->has_settings |=
				(setting_is_kept(word->key) && !setting_is_of_scheduler(word->key)) ||
				key_is_one_of(word->key, MAIN_FILE_KEYS);
			setting_read(input, word->key, word->value);
		}
}

static void
read_conf_line(Input *input, char *line)
{
	StringInfo pending = &((SlurmConf *) input->state)->pending;
	size_t length = 0;

	/* The comment goes first: a backslash in it continues nothing, and one before it does. */
	while (line[length] && (line[length] != '#' || (length > 0 && line[length - 1] == '\\')))
		length++;
	while (length > 0 && isspace((unsigned char) line[length - 1]))
		length--;
	if (pending->len + length > MAX_RECORD_BYTES)
		input_reject(input, "the line is longer than %d bytes", MAX_RECORD_BYTES);

	if (length > 0 && line[length - 1] == '\\')
		appendBinaryStringInfo(pending, line, (int) length - 1);
	else
	{
		appendBinaryStringInfo(pending, line, (int) length);
		read_record(input);
	}
}

static void
end_conf(Input *input)
{
	SlurmConf *conf = input->state;
	SiteSnapshot *snapshot = input->records;
	bool all_nodes_known = true;
	ListCell *cell;

	read_record(input);
	snapshot->authority = AUTHORITY_FILE;
	if (conf->has_settings)
	{
		settings_put_defaults(input);
		settings_put_no_normal(input);
	}
	node_sets_put_nodes(conf->nodes);

	snapshot_carries_all(input, TOPIC_PARTITION);
	foreach(cell, snapshot->held[TOPIC_PARTITION])
	{
		Record *record = lfirst(cell);
		const char *hosts = record->values[PARTITION_NODES];
		NodeSelection nodes = node_sets_select(conf->nodes, hosts ? hosts : "");

		record_set(input, record, PARTITION_NODES, nodes.hosts);
		record_set(input, record, PARTITION_TOTAL_TRES, nodes.total);
		all_nodes_known &= nodes.total != NULL;
	}
	if (!all_nodes_known)
		snapshot->carried[TOPIC_PARTITION] &= ~(1U << PARTITION_TOTAL_TRES);
}

const Reader slurm_conf_reader = {
	.name = "slurm.conf",
	.bounded = true,
	.state_size = sizeof(SlurmConf),
	.begin = begin_conf,
	.accepts_text = accepts_conf,
	.line = read_conf_line,
	.end = end_conf,
};
