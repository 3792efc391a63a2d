/*
 * nodes.c
 *	  Sets of nodes, named by host lists such as "n[01-16,20],gpu1", and what they add up to.
 */
#include "postgres.h"

#include <ctype.h>

#include "common/hashfn.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "core/tres.h"
#include "slurm/input/spool.h"
#include "slurm/records/nodes.h"
#include "slurm/records/settings.h"

/* Names in all host lists of a file; a few bytes of brackets can stand for billions. */
#define MAX_EXPANSIONS 20000000

typedef struct Group
{
	NodeType type;
	int counted; /* how many of its nodes the current total has */
} Group;

/* A node, or a NodeSet, which has no group. */
typedef struct Host
{
	const char *name;
	Group *group;
	const char *members;
	const char *feature;
	int total; /* the latest that counted it */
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

/* What goes with a name in Nodes.tallied */
typedef struct Mention
{
	int64 line;
	double cpus;
} Mention;

struct Nodes
{
	Input *input;
	hosts_hash *hosts;
	List *groups;
	int count;
	double cpus;
	int64 expansions;
	int total;	  /* numbers the calls of nodes_total() */
	bool unknown; /* the current total names a node that is not defined */
	Spool *tallied;
	Mention mention;
};

typedef void (*HostCallback)(Nodes *nodes, const char *name);

Nodes *
nodes_create(Input *input)
{
	Nodes *nodes = MemoryContextAllocZero(input->context, sizeof(Nodes));

	nodes->input = input;
	nodes->hosts = hosts_create(input->context, 64, NULL);
	return nodes;
}

static void
spend(Nodes *nodes)
{
	CHECK_FOR_INTERRUPTS();
	if (++nodes->expansions > MAX_EXPANSIONS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file's host lists have more than %d names", MAX_EXPANSIONS));
}

static void
refuse_hosts(const char *text)
{
	ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			errmsg("invalid host list at \"%.100s\"", text));
}

/* Completes the first "length" bytes of "name" in every way that "pattern" allows. */
static void
expand(Nodes *nodes, char *name, size_t length, const char *pattern, HostCallback callback)
{
	size_t plain = strcspn(pattern, "[,");
	char *p = unconstify(char *, pattern) + plain;
	const char *closing = *p == '[' ? strchr(p, ']') : p;

	if (length + plain >= NODE_MAX_NAME || closing == NULL)
		refuse_hosts(pattern);
	memcpy(name + length, pattern, plain);
	length += plain;
	if (*p != '[')
	{
		name[length] = '\0';
		spend(nodes);
		if (length > 0)
			callback(nodes, name);
		return;
	}

	while (p != closing)
	{
		const char *digits = p + 1;
		long long first = strtoll(digits, &p, 10);
		int width = (int) (p - digits);
		long long last = *p == '-' ? strtoll(p + 1, &p, 10) : first;

		if (!isdigit((unsigned char) *digits) || (*p != ',' && *p != ']') || last < first ||
			last > PG_INT32_MAX || last - first >= NODES_MAX)
			refuse_hosts(pattern);
		for (long long number = first; number <= last; number++)
			expand(nodes, name,
				   length +
					   snprintf(name + length, NODE_MAX_NAME - length, "%0*lld", width, number),
				   closing + 1, callback);
	}
}

static void
for_each_host(Nodes *nodes, const char *hosts, HostCallback callback)
{
	char name[NODE_MAX_NAME];
	bool in_brackets = false;

	expand(nodes, name, 0, hosts, callback);
	for (const char *p = hosts; *p; p++)
	{
		if (*p == '[' || *p == ']')
			in_brackets = *p == '[';
		else if (*p == ',' && !in_brackets)
			expand(nodes, name, 0, p + 1, callback);
	}
}

static const char *
keep(const Nodes *nodes, const char *text)
{
	return text ? MemoryContextStrdup(nodes->input->context, text) : NULL;
}

static void
check_count(int64 count)
{
	if (count > NODES_MAX)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file has more than %d nodes", NODES_MAX));
}

/* NULL if the name is taken. */
static Host *
add_host(Nodes *nodes, const char *name)
{
	bool found;
	Host *host = hosts_insert(nodes->hosts, name, &found);

	if (found)
		return NULL;
	check_count(nodes->hosts->members);
	*host = (Host){.name = keep(nodes, name), .status = host->status};
	return host;
}

static void
add_node(Nodes *nodes, const char *name)
{
	Host *host = add_host(nodes, name);

	if (host == NULL)
		return;
	host->group = llast(nodes->groups);
	nodes->count++;
	nodes->cpus += host->group->type.cpus;
}

static bool
same_type(const NodeType *a, const NodeType *b)
{
	return a->cpus == b->cpus && a->memory == b->memory &&
		   compare_values(&a->gres, &b->gres, 1) == 0 &&
		   compare_values(&a->features, &b->features, 1) == 0;
}

void
nodes_add(Nodes *nodes, const char *hosts, const NodeType *type)
{
	if (nodes->groups == NIL || !same_type(type, &((Group *) llast(nodes->groups))->type))
	{
		MemoryContext old = MemoryContextSwitchTo(nodes->input->context);
		Group *group = palloc0(sizeof(Group));

		group->type = (NodeType){type->cpus, type->memory, keep(nodes, type->gres),
								 keep(nodes, type->features)};
		nodes->groups = lappend(nodes->groups, group);
		MemoryContextSwitchTo(old);
	}
	for_each_host(nodes, hosts, add_node);
}

static void
tally_node(Nodes *nodes, const char *name)
{
	spool_add(nodes->tallied, &name, &nodes->mention);
}

void
nodes_tally(Nodes *nodes, const char *hosts, double cpus)
{
	if (nodes->tallied == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(nodes->input->context);

		nodes->tallied = spool_begin(1, sizeof(Mention));
		MemoryContextSwitchTo(old);
	}
	nodes->mention = (Mention){nodes->input->line, cpus};
	for_each_host(nodes, hosts, tally_node);
}

static void
count_tallied(Nodes *nodes)
{
	char previous[NODE_MAX_NAME] = "";
	Mention first = {0};
	Mention mention;
	const char *name;

	while (spool_next(nodes->tallied, &name, &mention))
	{
		if (strcmp(name, previous) != 0)
		{
			check_count(++nodes->count);
			strlcpy(previous, name, sizeof(previous));
			first = (Mention){PG_INT64_MAX};
		}
		if (mention.line < first.line)
		{
			nodes->cpus += mention.cpus - first.cpus;
			first = mention;
		}
	}
	spool_end(nodes->tallied);
}

void
nodes_add_set(Nodes *nodes, const char *name, const char *hosts, const char *feature)
{
	Host *set = add_host(nodes, name);

	if (set == NULL)
		return;
	set->members = keep(nodes, hosts);
	set->feature = keep(nodes, feature);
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
count_node(Nodes *nodes, Host *host)
{
	host->group->counted += host->total != nodes->total;
	host->total = nodes->total;
}

/* Counts every node if "feature" is NULL. */
static void
count_feature(Nodes *nodes, const char *feature)
{
	hosts_iterator iterator;

	hosts_start_iterate(nodes->hosts, &iterator);
	for (Host *host; (host = hosts_iterate(nodes->hosts, &iterator)) != NULL;)
	{
		spend(nodes);
		if (host->group && (feature == NULL || has_feature(&host->group->type, feature)))
			count_node(nodes, host);
	}
}

static void
count_name(Nodes *nodes, const char *name)
{
	Host *host = hosts_lookup(nodes->hosts, name);

	check_stack_depth();
	if (pg_strcasecmp(name, "ALL") == 0)
		count_feature(nodes, NULL);
	else if (host == NULL)
		nodes->unknown = true;
	else if (host->group)
		count_node(nodes, host);
	else if (host->total != nodes->total)
	{
		host->total = nodes->total;
		if (host->members)
			for_each_host(nodes, host->members, count_name);
		if (host->feature)
			count_feature(nodes, host->feature);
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

		tres.value *= group->counted;
		if (known)
			sum->items[known - sum->items].value += tres.value;
		else if (sum->count < TRES_MAX - 3)
			sum->items[sum->count++] = tres;
	}
}

char *
nodes_total(Nodes *nodes, const char *hosts)
{
	TresList gres = {0};
	NodeType sum = {0};
	int count = 0;
	StringInfoData text;
	ListCell *cell;

	nodes->total++;
	nodes->unknown = nodes->count == 0;
	for_each_host(nodes, hosts, count_name);
	foreach(cell, nodes->groups)
	{
		Group *group = lfirst(cell);

		spend(nodes);
		if (group->counted > 0)
			add_gres(&gres, group);
		sum.cpus += group->counted * group->type.cpus;
		sum.memory += group->counted * group->type.memory;
		count += group->counted;
		group->counted = 0;
	}
	if (nodes->unknown)
		return NULL;

	initStringInfo(&text);
	appendStringInfo(&text, "cpu=%.0f,mem=%.0fM,node=%d", sum.cpus, sum.memory, count);
	for (int i = 0; i < gres.count; i++)
		appendStringInfo(&text, ",%.*s=%.0f", gres.items[i].length, gres.items[i].name,
						 gres.items[i].value);
	return text.data;
}

void
nodes_put_size(Nodes *nodes)
{
	if (nodes->tallied)
		count_tallied(nodes);
	if (nodes->count == 0)
		return;
	if (nodes->cpus > PG_UINT32_MAX)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("the nodes have %.0f CPUs, more than Slurm can count", nodes->cpus));
	setting_put(nodes->input, "ClusterCPUs", psprintf("%.0f", nodes->cpus));
	setting_put(nodes->input, "ClusterNodes", psprintf("%d", nodes->count));
}
