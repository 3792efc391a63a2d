/*
 * scontrol_node.c
 *	  The output of "scontrol show node", in blocks or with one line for each node.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "slurm/formats/policy_readers.h"
#include "slurm/records/nodes.h"

#define NODE_COMMAND "scontrol -a -F show node"

/* These come last, and an administrator may write anything in them. */
#define FREE_TEXT_KEYS "Reason|Comment|Extra"

typedef struct NodeBlock
{
	char *name;
	int64 line;
	NodeLine words;
	bool has_cpus;
	bool has_weight; /* the last of the values that we keep */
	bool in_free_text;
} NodeBlock;

typedef struct NodeList
{
	NodeCounts counts;
	NodeBlock block;
	MemoryContext block_context;
} NodeList;

static bool
accepts_nodes(char *head, Identity *identity)
{
	return strstr(head, "NodeName=") && (strstr(head, " CPUTot=") || strstr(head, " Arch="));
}

static void
begin_nodes(Input *input)
{
	NodeList *list = input->state;

	((SiteSnapshot *) input->records)->authority = AUTHORITY_COMMAND;
	list->block_context =
		AllocSetContextCreate(input->context, "fairshare node", ALLOCSET_DEFAULT_SIZES);
}

static void
end_block(Input *input)
{
	NodeList *list = input->state;
	const NodeBlock *block = &list->block;
	NodeType type;

	if (block->name == NULL)
		return;
	if (!block->has_cpus || !block->has_weight)
		ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				errmsg("node \"%s\" on line %lld is cut short: it has no %s", block->name,
					   (long long) block->line, block->has_cpus ? "Weight" : "CPUTot"),
				errhint("Save the whole output of \"" NODE_COMMAND "\"."));
	type = node_line_type(&block->words);
	nodes_count(&list->counts, type.cpus - type.specialized_cpus);
	node_add_record(input, block->line, block->name, &type);
	list->block = (NodeBlock){0};
	MemoryContextReset(list->block_context);
}

static void
read_word(Input *input, const char *key, const char *value, bool begins_line)
{
	NodeList *list = input->state;
	NodeBlock *block = &list->block;
	MemoryContext old;

	if (begins_line && strcmp(key, "PartitionName") == 0)
		input_reject(input, "partitions stand beside the nodes; load each from its own file");
	if (begins_line && strcmp(key, "NodeName") == 0)
	{
		end_block(input);
		if (value[0] == '\0' || strlen(value) >= HOST_NAME_SIZE)
			input_reject(input, "invalid NodeName \"%.100s\"", value);
		block->name = MemoryContextStrdup(list->block_context, value);
		block->line = input->line;
	}
	block->in_free_text |= block->name && key_is_one_of(key, FREE_TEXT_KEYS);
	if (block->name == NULL || block->in_free_text)
		return;

	old = MemoryContextSwitchTo(list->block_context);
	node_line_set(&block->words, key, value);
	MemoryContextSwitchTo(old);
	block->has_cpus |= strcmp(key, "CPUTot") == 0;
	block->has_weight |= strcmp(key, "Weight") == 0;
}

static void
read_line(Input *input, char *line)
{
	scontrol_read_words(input, line, read_word);
}

static void
end_nodes(Input *input)
{
	end_block(input);
	nodes_put_size(input, &((NodeList *) input->state)->counts);
}

const Reader scontrol_node_reader = {
	.name = "scontrol show node",
	.state_size = sizeof(NodeList),
	.begin = begin_nodes,
	.accepts_text = accepts_nodes,
	.line = read_line,
	.end = end_nodes,
};
