/*
 * slurm_conf.c
 *	  slurm.conf: the settings, the partitions, and the nodes that give their sizes.
 */
#include "postgres.h"

#include <ctype.h>
#include <math.h>

#include "lib/stringinfo.h"

#include "base/did_you_mean.h"
#include "policy/conf_syntax.h"
#include "slurm/formats/policy_readers.h"
#include "slurm/input/head.h"
#include "slurm/records/nodes.h"
#include "slurm/records/settings.h"

#define MAX_RECORD_BYTES (1024 * 1024)
#define MAX_GRES 50

/* How near to one of our keys an unknown one must be to count as misspelt */
#define LETTERS_PER_SLIP 5
#define MAX_SLIPS 3

#define UNUSED_PRIORITY_KEYS                                                                       \
	"PriorityParameters|PrioritySiteFactorParameters|PrioritySiteFactorPlugin"

/* Only a whole slurm.conf has one of these, as opposed to a file that it includes. */
#define MAIN_FILE_KEYS "ClusterName|SlurmctldHost|ControlMachine"

enum
{
	NODE_CPUS,
	NODE_BOARDS,
	NODE_SOCKETS,
	NODE_SOCKETS_PER_BOARD,
	NODE_CORES,
	NODE_THREADS,
	NODE_SPECIAL_CORES,
	NODE_MEMORY,
	NODE_SPECIAL_MEMORY,
	NODE_GRES,
	NODE_FEATURES,
	NODE_SPECIAL_CPUS,
	NODE_FIELDS
};

static const Field node_fields[NODE_FIELDS] = {
	{NULL, "CPUs|Procs", FIELD_COUNT},		{NULL, "Boards", FIELD_COUNT},
	{NULL, "Sockets", FIELD_COUNT},			{NULL, "SocketsPerBoard", FIELD_COUNT},
	{NULL, "CoresPerSocket", FIELD_COUNT},	{NULL, "ThreadsPerCore", FIELD_COUNT},
	{NULL, "CoreSpecCount", FIELD_COUNT},	{NULL, "RealMemory", FIELD_AMOUNT},
	{NULL, "MemSpecLimit", FIELD_AMOUNT},	{NULL, "Gres", FIELD_TEXT},
	{NULL, "Features|Feature", FIELD_TEXT}, {NULL, "CpuSpecList", FIELD_TEXT},
};

typedef struct SlurmConf
{
	StringInfoData pending; /* lines that a backslash continues */
	bool has_settings;
	Nodes *nodes;
	const char *default_node[NODE_FIELDS];
	Record default_partition;
	const char *default_hosts;
	List *hosts; /* of each partition */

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
		/* gres.conf and "scontrol show node" have NodeName too. */
		else if (key_is_one_of(key, "NodeName"))
			accepted |=
				!strstr(line, " Name=") && !strstr(line, " Arch=") && !strstr(line, " AutoDetect=");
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
	conf->nodes = nodes_create(input);
	conf->default_partition.topic = TOPIC_PARTITION;
	conf->default_partition.values[PARTITION_JOB_FACTOR] = "1";
	conf->default_partition.values[PARTITION_TIER] = "1";
	conf->default_hosts = "";
	conf->setting_keys = list_concat(
		setting_names(), list_make4("ClusterName", "NodeName", "NodeSet", "PartitionName"));
	conf->node_keys = lappend(keys_of(node_fields, NODE_FIELDS), "Feature");
	conf->partition_keys = list_concat(keys_of(topics[TOPIC_PARTITION].fields, PARTITION_FIELDS),
									   list_make2("Nodes", "Priority"));
}

static double
number_or(const char *text, double otherwise)
{
	return text ? strtod(text, NULL) : otherwise;
}

/* The length of a list such as "0-3,8". */
static double
count_ids(const char *list)
{
	double count = 0;

	for (char *p = unconstify(char *, list); p && isdigit((unsigned char) *p); p += *p == ',')
	{
		double first = (double) strtol(p, &p, 10);

		count += 1 + (*p == '-' ? (double) strtol(p + 1, &p, 10) - first : 0);
	}
	return count;
}

static void
add_count(List **names, double *counts, char *name, double count)
{
	int i = 0;

	while (i < list_length(*names) && strcmp(list_nth(*names, i), name) != 0)
		i++;
	if (i == MAX_GRES)
		return;
	if (i == list_length(*names))
		*names = lappend(*names, name);
	counts[i] += count;
}

/* "gpu:a100:4,gpu:v100:2" has 6 of gres/gpu, and 4 and 2 of its types. */
static const char *
gres_as_tres(const char *gres)
{
	static const char suffixes[] = "KMGTP";
	List *names = NIL;
	double counts[MAX_GRES] = {0};
	StringInfoData tres;
	ListCell *cell;
	char *rest;

	for (char *entry = strtok_r(pstrdup(gres), ",", &rest); entry;
		 entry = strtok_r(NULL, ",", &rest))
	{
		char *colon = strrchr(entry, ':');
		char *end = NULL;
		double count = colon ? strtod(colon + 1, &end) : 1;
		const char *suffix = end && *end ? strchr(suffixes, pg_ascii_toupper(*end)) : NULL;

		if (colon && end > colon + 1 && end[suffix != NULL] == '\0')
			*colon = '\0';
		else
			count = 1;
		if (colon && *colon == '\0' && suffix)
			count = ldexp(count, 10 * (int) (suffix - suffixes + 1));
		if (strstr(entry, ":no_consume"))
			continue;
		add_count(&names, counts, pnstrdup(entry, strcspn(entry, ":")), count);
		if (strchr(entry, ':'))
			add_count(&names, counts, entry, count);
	}

	initStringInfo(&tres);
	foreach(cell, names)
		appendStringInfo(&tres, "%sgres/%s=%.0f", tres.len > 0 ? "," : "", (char *) lfirst(cell),
						 counts[foreach_current_index(cell)]);
	return tres.data;
}

/* What is set aside for the system does not count. */
static NodeType
node_type(const char *const *values)
{
	double threads = number_or(values[NODE_THREADS], 1);
	double boards = number_or(values[NODE_BOARDS], 1);
	double sockets = values[NODE_SOCKETS_PER_BOARD]
						 ? boards * number_or(values[NODE_SOCKETS_PER_BOARD], 1)
						 : number_or(values[NODE_SOCKETS], boards);
	double cores = sockets * number_or(values[NODE_CORES], 1);
	double cpus = number_or(values[NODE_CPUS], cores * threads);
	double special = values[NODE_SPECIAL_CPUS]
						 ? count_ids(values[NODE_SPECIAL_CPUS])
						 : number_or(values[NODE_SPECIAL_CORES], 0) * (cpus == cores ? 1 : threads);
	double memory = number_or(values[NODE_MEMORY], 1) - number_or(values[NODE_SPECIAL_MEMORY], 0);

	return (NodeType){Max(cpus - special, 0), Max(memory, 0),
					  values[NODE_GRES] ? gres_as_tres(values[NODE_GRES]) : NULL,
					  values[NODE_FEATURES]};
}

static void
read_nodes(Input *input, const char *hosts, const List *words)
{
	SlurmConf *conf = input->state;
	bool is_default = key_is_one_of(hosts, "DEFAULT");
	const char *values[NODE_FIELDS];
	NodeType type;
	ListCell *cell;

	memcpy(values, conf->default_node, sizeof(values));
	for_each_from(cell, words, 1)
	{
		const ConfWord *word = lfirst(cell);

		/* Nodes that are only planned are no part of the cluster. */
		if (key_is_one_of(word->key, "State") && key_is_one_of(word->value, "FUTURE") &&
			!is_default)
			return;
		for (int i = 0; i < NODE_FIELDS; i++)
		{
			if (!key_is_one_of(word->key, node_fields[i].keys))
				continue;
			field_read(input, &node_fields[i], word->value, &values[i]);
			if (is_default)
				conf->default_node[i] =
					values[i] ? MemoryContextStrdup(input->context, values[i]) : NULL;
		}
	}
	type = node_type(values);
	if (!is_default)
		nodes_add(conf->nodes, hosts, &type);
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
	const char *hosts = find_value(words, "Nodes");
	const char *priority = find_value(words, "Priority");
	Record *record = &conf->default_partition;
	ListCell *cell;

	hosts = hosts ? MemoryContextStrdup(input->context, hosts) : conf->default_hosts;
	if (key_is_one_of(name, "DEFAULT"))
		conf->default_hosts = hosts;
	else
	{
		MemoryContext old = MemoryContextSwitchTo(input->context);

		conf->hosts = lappend(conf->hosts, unconstify(char *, hosts));
		MemoryContextSwitchTo(old);
		record = record_hold(input, TOPIC_PARTITION);
		memcpy(record->values, conf->default_partition.values, sizeof(record->values));
	}

	/* The older name of both */
	if (priority)
	{
		record_set(input, record, PARTITION_JOB_FACTOR, priority);
		record_set(input, record, PARTITION_TIER, priority);
	}
	foreach(cell, words)
	{
		const ConfWord *word = lfirst(cell);
		int field = topic_field(TOPIC_PARTITION, word->key);

		if (field >= 0)
			record_set(input, record, field, word->value);
	}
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
		nodes_add_set(conf->nodes, first->value, find_value(words, "Nodes"),
					  find_value(words, "Feature"));
	else
		foreach(cell, words)
		{
			const ConfWord *word = lfirst(cell);

			conf->has_settings |=
				setting_is_kept(word->key) || key_is_one_of(word->key, MAIN_FILE_KEYS);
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
	ListCell *record;
	ListCell *hosts;

	read_record(input);
	snapshot->authority = AUTHORITY_FILE;
	if (conf->has_settings)
	{
		settings_put_defaults(input);
		settings_put_no_normal(input);
	}
	nodes_put_size(conf->nodes);

	snapshot_carries_all(input, TOPIC_PARTITION);
	forboth(record, snapshot->held[TOPIC_PARTITION], hosts, conf->hosts)
	{
		const char *total = nodes_total(conf->nodes, lfirst(hosts));

		record_set(input, lfirst(record), PARTITION_TOTAL_TRES, total);
		all_nodes_known &= total != NULL;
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
