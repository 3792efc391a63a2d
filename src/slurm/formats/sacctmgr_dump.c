/*
 * sacctmgr_dump.c
 *	  The file of "sacctmgr dump", with lines such as  User - 'ann':Partition='gpu':Fairshare=4
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "core/usage/slots.h"
#include "slurm/formats/policy_readers.h"
#include "slurm/input/head.h"

#define KINDS "Cluster|Parent|Account|Project|User|QOS"

typedef struct Dump
{
	const char *cluster;
	const char *parent; /* of the lines that follow */
	Record root; /* its Cluster line may be followed by "Account - 'root'", with more options */
	int64 associations;
} Dump;

/* Splits off "Kind - ". Returns NULL if the line does not begin like that. */
static char *
read_kind(const char **cursor)
{
	const char *start = *cursor + strspn(*cursor, " \t");
	size_t length = strcspn(start, " \t-");
	const char *dash = start + length + strspn(start + length, " \t");
	char *kind = pnstrdup(start, length);

	if (*dash != '-' || !key_is_one_of(kind, KINDS))
		return NULL;
	*cursor = dash + 1;
	return kind;
}

/*
 * The text up to "end" or a colon, without its quotes. Nothing is escaped, so a quote closes a
 * value only before a colon or the line's end. Returns NULL if it never does.
 */
static char *
read_part(const char **cursor, const char *ends)
{
	const char *start = *cursor + strspn(*cursor, " \t");
	const char *p = start;

	if (*start != '\'' && *start != '"')
	{
		*cursor = start + strcspn(start, ends);
		return trimmed(start, *cursor - start);
	}
	while ((p = strchr(p + 1, *start)) != NULL)
	{
		*cursor = p + 1 + strspn(p + 1, " \t");
		if (**cursor == ':' || **cursor == '\0' || **cursor == '#')
			return pnstrdup(start + 1, p - start - 1);
	}
	return NULL;
}

static char *
require_part(Input *input, const char **cursor, const char *ends)
{
	char *part = read_part(cursor, ends);

	if (part == NULL)
		input_reject(input, "a closing quote is missing");
	return part;
}

static bool
accepts_dump(char *head, Identity *identity)
{
	bool accepted = false;

	for (const char *line; (line = next_line(&head)) != NULL;)
	{
		const char *kind;

		if (line[0] == '\0' || line[0] == '#')
			continue;
		kind = read_kind(&line);
		if (kind == NULL)
			break;
		accepted = true;
		if (key_is_one_of(kind, "Cluster"))
			identity->cluster = read_part(&line, ":#");
		if (!key_is_one_of(kind, "QOS"))
			break;
	}
	return accepted;
}

/* A type of TRES has a colon of its own, as in GrpTRES=gres/gpu:a100=2,cpu=8. */
static char *
read_value(Input *input, const char **cursor)
{
	char *value = require_part(input, cursor, ":#");

	for (int types = 0; **cursor == ':' && types < 128; types++)
	{
		const char *last = strrchr(value, ',') ? strrchr(value, ',') : value;

		if (strchr(last, '/') == NULL || strchr(last, '='))
			break;
		(*cursor)++;
		value = psprintf("%s:%s", value, require_part(input, cursor, ":#"));
	}
	return value;
}

static void
read_options(Input *input, Record *record, const char *p)
{
	while (*p == ':')
	{
		char *key;
		int field;

		p++;
		key = require_part(input, &p, "=:#");
		if (*p != '=')
		{
			if (key[0])
				input_reject(input, "\"%s\" has no value", key);
			continue;
		}
		p++;
		field = topic_field(record->topic, key);
		if (field <= 0)
			require_part(input, &p, ":#");
		else if (topics[record->topic].fields[field].kind == FIELD_TRES_LIMITS)
			record_set(input, record, field, read_value(input, &p));
		else
			record_set(input, record, field, require_part(input, &p, ":#"));
	}
}

static void
add_root(Input *input)
{
	Dump *dump = input->state;

	if (dump->root.values[ASSOC_ACCOUNT] == NULL)
		return;
	dump->root.cluster = dump->cluster;
	record_add(input, &dump->root);
	dump->associations++;
	for (int i = 0; i < ASSOC_FIELDS; i++)
		replace_value(input->context, &dump->root.values[i], NULL);
}

static void
read_root(Input *input, const char *options)
{
	Record *root = &((Dump *) input->state)->root;
	Record record =
		root->values[ASSOC_ACCOUNT] ? *root : record_make(TOPIC_ASSOCIATION, input->line);

	snapshot_carries_all(input, TOPIC_ASSOCIATION);
	record.values[ASSOC_ACCOUNT] = ROOT_ACCOUNT;
	read_options(input, &record, options);
	for (int i = 0; i < ASSOC_FIELDS; i++)
		replace_value(input->context, &root->values[i], record.values[i]);
	root->line = record.line;
	root->topic = record.topic;
}

static void
read_dump_line(Input *input, char *line)
{
	Dump *dump = input->state;
	const char *p = line + strspn(line, " \t");
	const char *kind;
	const char *name;
	Record record;

	if (*p == '\0' || *p == '#')
		return;
	kind = read_kind(&p);
	if (kind == NULL)
		input_reject(input, "the line does not begin with Cluster, Parent, Account, User or QOS");
	name = require_part(input, &p, ":#");
	if (name[0] == '\0')
		input_reject(input, "the %s has no name", kind);

	if (key_is_one_of(kind, "Parent"))
	{
		replace_value(input->context, &dump->parent, name);
		return;
	}

	if (key_is_one_of(kind, "Cluster"))
	{
		add_root(input);
		replace_value(input->context, &dump->cluster, name);
		replace_value(input->context, &dump->parent, NULL);
		read_root(input, p);
		return;
	}
	if (key_is_one_of(kind, "Account|Project") && strcmp(name, ROOT_ACCOUNT) == 0 &&
		(dump->parent == NULL || strcmp(dump->parent, ROOT_ACCOUNT) == 0))
	{
		read_root(input, p);
		return;
	}

	record = record_make(key_is_one_of(kind, "QOS") ? TOPIC_QOS : TOPIC_ASSOCIATION, input->line);
	snapshot_carries_all(input, record.topic);
	if (key_is_one_of(kind, "QOS"))
		record_set(input, &record, QOS_NAME, name);
	else
	{
		bool is_user = key_is_one_of(kind, "User");

		record_set(input, &record, is_user ? ASSOC_USER : ASSOC_ACCOUNT, name);
		record_set(input, &record, is_user ? ASSOC_ACCOUNT : ASSOC_PARENT,
				   dump->parent ? dump->parent : ROOT_ACCOUNT);
	}
	record.cluster = dump->cluster;
	read_options(input, &record, p);
	record_add(input, &record);
	dump->associations += record.topic == TOPIC_ASSOCIATION;
}

static void
end_dump(Input *input)
{
	add_root(input);
	((SiteSnapshot *) input->records)->authority = AUTHORITY_FILE;
	if (((Dump *) input->state)->associations == 1)
		ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
				errmsg("the tree in the output of sacctmgr dump is empty: it has only one line"),
				errdetail("The file seems to be cut off. The tree stays as it was."));
}

const Reader sacctmgr_dump_reader = {
	.name = "sacctmgr dump",
	.state_size = sizeof(Dump),
	.accepts_text = accepts_dump,
	.line = read_dump_line,
	.end = end_dump,
};
