/*
 * node_sets.c
 *	  The nodes and NodeSets that a slurm.conf defines, and what a partition's Nodes= comes to.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "core/tres.h"
#include "slurm/records/node_sets.h"

#define FEATURE_FUNCTION "feature{"

/* The nodes of one line */
typedef struct Group
{
	NodeType type;
	int64 line;
	List *names;
	int selected; /* how many of them the current selection has */
} Group;

/* A node, or a NodeSet, which has no group. */
typedef struct Host
{
	const char *name;
	Group *group;
	const char *members;
	const char *feature;
	int selection; /* the latest that has it */
	char status;
} Host;

#define SH_PREFIX hosts
#define SH_ELEMENT_TYPE Host
#define SH_KEY_TYPE const char *
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key), (int) strlen(key))
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

struct NodeSets
{
	Input *input;
	hosts_hash *hosts;
	List *groups;
	NodeCounts counts;

	/* The current selection */
	int selection; /* numbers the calls of node_sets_select() */
	StringInfoData names;
	bool names_set;
	bool names_undefined;
};

NodeSets *
node_sets_create(Input *input)
{
	NodeSets *sets = MemoryContextAllocZero(input->context, sizeof(NodeSets));

	sets->input = input;
	sets->hosts = hosts_create(input->context, 64, NULL);
	return sets;
}

static const char *
keep(const NodeSets *sets, const char *text)
{
	return text ? MemoryContextStrdup(sets->input->context, text) : NULL;
}

/* NULL if the name is taken. */
static Host *
add_host(NodeSets *sets, const char *name)
{
	bool found;
	Host *host = hosts_insert(sets->hosts, name, &found);

	if (found)
		return NULL;
	*host = (Host){.name = keep(sets, name), .status = host->status};
	return host;
}

static void
add_node(const char *name, void *arg)
{
	NodeSets *sets = arg;
	Group *group = llast(sets->groups);
	Host *host = add_host(sets, name);

	if (host == NULL)
		return;
	host->group = group;
	group->names = lappend(group->names, unconstify(char *, host->name));
	nodes_count(&sets->counts, group->type.cpus - group->type.specialized_cpus);
}

void
node_sets_add_nodes(NodeSets *sets, const char *hosts, const NodeType *type)
{
	MemoryContext old = MemoryContextSwitchTo(sets->input->context);
	Group *group = palloc(sizeof(Group));

	*group = (Group){*type, sets->input->line};
	group->type.gres = keep(sets, type->gres);
	group->type.features = keep(sets, type->features);
	sets->groups = lappend(sets->groups, group);
	nodes_expand(&sets->counts, hosts, add_node, sets);
	MemoryContextSwitchTo(old);
}

void
node_sets_add_set(NodeSets *sets, const char *name, const char *hosts, const char *feature)
{
	Host *set = add_host(sets, name);

	if (set == NULL)
		return;
	set->members = keep(sets, hosts);
	set->feature = keep(sets, feature);
}

static bool
has_feature(const NodeType *type, const char *feature)
{
	size_t length = strlen(feature);

	for (const char *p = type->features; p && (p = strstr(p, feature)) != NULL && *p; p++)
		if ((p == type->features || p[-1] == ',') && (p[length] == ',' || p[length] == '\0'))
			return true;
	return false;
}

static void
select_node(NodeSets *sets, Host *host)
{
	if (host->selection == sets->selection)
		return;
	host->selection = sets->selection;
	host->group->selected++;
	appendStringInfo(&sets->names, "%s%s", sets->names.len > 0 ? "," : "", host->name);
}

/* Selects every node if "feature" is NULL. */
static void
select_feature(NodeSets *sets, const char *feature)
{
	ListCell *cell;
	ListCell *name;

	foreach(cell, sets->groups)
	{
		const Group *group = lfirst(cell);

		nodes_count_expansion(&sets->counts);
		if (feature && !has_feature(&group->type, feature))
			continue;
		foreach(name, group->names)
		{
			nodes_count_expansion(&sets->counts);
			select_node(sets, hosts_lookup(sets->hosts, lfirst(name)));
		}
	}
}

static void
select_name(const char *name, void *arg)
{
	NodeSets *sets = arg;
	Host *host = hosts_lookup(sets->hosts, name);

	check_stack_depth();
	sets->names_set |= host == NULL || host->group == NULL;
	if (pg_strcasecmp(name, "ALL") == 0)
		select_feature(sets, NULL);
	else if (strncmp(name, FEATURE_FUNCTION, strlen(FEATURE_FUNCTION)) == 0)
	{
		name += strlen(FEATURE_FUNCTION);
		select_feature(sets, pnstrdup(name, strcspn(name, "}")));
	}
	else if (host == NULL)
		sets->names_undefined = true;
	else if (host->group)
		select_node(sets, host);
	else if (host->selection != sets->selection)
	{
		host->selection = sets->selection;
		if (host->members)
			nodes_expand(&sets->counts, host->members, select_name, sets);
		if (host->feature)
			select_feature(sets, host->feature);
	}
}

static void
add_gres(TresList *sum, const Group *group)
{
	TresList gres;

	tres_parse(group->type.gres, TRES_COUNTS, &gres);
	for (int i = 0; i < gres.count; i++)
	{
		Tres tres = gres.items[i];
		const Tres *known = tres_find(sum, tres.name, tres.length);

		tres.value *= group->selected;
		if (known)
			sum->items[known - sum->items].value += tres.value;
		else if (sum->count < TRES_MAX - 3)
			sum->items[sum->count++] = tres;
	}
}

/* Adds up the selected nodes, and unselects them. What is specialized does not count. */
static char *
take_total(NodeSets *sets)
{
	TresList gres = {0};
	double cpus = 0;
	double memory = 0;
	int count = 0;
	StringInfoData text;
	ListCell *cell;

	foreach(cell, sets->groups)
	{
		Group *group = lfirst(cell);

		nodes_count_expansion(&sets->counts);
		if (group->selected > 0)
			add_gres(&gres, group);
		cpus += group->selected * (group->type.cpus - group->type.specialized_cpus);
		memory += group->selected * (group->type.memory - group->type.specialized_memory);
		count += group->selected;
		group->selected = 0;
	}

	initStringInfo(&text);
	appendStringInfo(&text, "cpu=%.0f,mem=%.0fM,node=%d", cpus, memory, count);
	for (int i = 0; i < gres.count; i++)
		appendStringInfo(&text, ",%.*s=%.0f", gres.items[i].length, gres.items[i].name,
						 gres.items[i].value);
	return text.data;
}

NodeSelection
node_sets_select(NodeSets *sets, const char *hosts)
{
	NodeSelection selection = {hosts};

	sets->selection++;
	sets->names_set = false;
	sets->names_undefined = sets->counts.nodes == 0;
	initStringInfo(&sets->names);
	nodes_expand(&sets->counts, hosts, select_name, sets);
	selection.total = take_total(sets);

	if (sets->names_undefined)
		selection.total = NULL;
	if (pg_strcasecmp(hosts, "ALL") == 0)
		selection.hosts = "ALL";
	else if (sets->names_set && !sets->names_undefined)
		selection.hosts = pstrdup(sets->names.data);
	pfree(sets->names.data);
	return selection;
}

void
node_sets_put_nodes(NodeSets *sets)
{
	ListCell *cell;
	ListCell *name;

	foreach(cell, sets->groups)
	{
		const Group *group = lfirst(cell);

		foreach(name, group->names)
		{
			CHECK_FOR_INTERRUPTS();
			node_add_record(sets->input, group->line, lfirst(name), &group->type);
		}
	}
	nodes_put_size(sets->input, &sets->counts);
}
