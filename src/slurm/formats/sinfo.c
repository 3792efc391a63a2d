/*
 * sinfo.c
 *	  The cluster's size, from "sinfo -N -o '%N %c'" with or without its header.
 *
 * sinfo shows neither specialized cores nor nodes that are FUTURE or hidden in a cloud. Those are
 * taken from the nodes that are already loaded.
 */
#include "postgres.h"

#include <ctype.h>
#include <math.h>

#include "slurm/formats/policy_readers.h"
#include "slurm/input/head.h"
#include "slurm/input/spool.h"
#include "slurm/records/nodes.h"

#define SEPARATORS " \t|;\""
#define NOT_LISTED PG_INT64_MAX
#define SINFO_COMMAND "sinfo -a -h -N -o '%N %c'"

enum
{
	COLUMN_NODES,
	COLUMN_CPUS,
	COLUMN_OF_SINFO,
	COLUMN_OF_JOBS
};

static const char *const columns[] = {
	"NODELIST|HOSTNAMES", "CPUS", "AVAIL|PARTITION|NODES|STATE|MEMORY|GRES|S:C:T|AVAIL_FEATURES",
	"JOBID|JobIDRaw|USER", NULL};

/* What a line of the file, or a node that is already loaded, says about a name */
typedef struct Mention
{
	int64 line; /* NOT_LISTED for a loaded node */
	double cpus;
	double specialized_cpus;
	bool counts; /* a loaded node does so by itself only if sinfo may hide it */
} Mention;

/* sinfo lists a node once for each of its partitions, so the names are sorted to count each once.
 */
typedef struct Sinfo
{
	NodeCounts counts;
	Spool *mentions;
	Mention current;
} Sinfo;

static void
begin_sinfo(Input *input)
{
	((Sinfo *) input->state)->mentions = spool_begin(1, sizeof(Mention));
}

static void
add_mention(const char *name, void *arg)
{
	Sinfo *sinfo = arg;

	spool_add(sinfo->mentions, &name, &sinfo->current);
}

static void
add_nodes(Input *input, const char *hosts, const char *cpus)
{
	Sinfo *sinfo = input->state;
	char *unit;
	double count = strtod(cpus, &unit);

	/* sinfo shortens 2048 to 2K, and 1536 to 1.50K. */
	if (*unit == 'K')
	{
		count *= 1024;
		unit++;
	}
	if (!isdigit((unsigned char) cpus[0]) || *unit != '\0' || count > PG_UINT16_MAX ||
		count != floor(count))
		input_reject(input, "\"%s\" is not the number of CPUs of each node; run %s", cpus,
					 SINFO_COMMAND);
	sinfo->current = (Mention){input->line, count, .counts = true};
	nodes_expand(&sinfo->counts, hosts, add_mention, sinfo);
}

static void
add_known_node(Input *input, const char *name, int64 cpus, int64 specialized_cpus,
			   const char *state)
{
	Sinfo *sinfo = input->state;

	sinfo->current = (Mention){NOT_LISTED, (double) cpus, (double) specialized_cpus, state != NULL};
	add_mention(name, sinfo);
}

static void
count_node(Sinfo *sinfo, const Mention *node)
{
	if (node->counts)
		nodes_count(&sinfo->counts, Max(node->cpus - node->specialized_cpus, 0));
}

/* A node has the CPUs of the first line that names it. */
static void
end_sinfo(Input *input)
{
	Sinfo *sinfo = input->state;
	SiteSnapshot *snapshot = input->records;
	char previous[HOST_NAME_SIZE] = "";
	Mention node = {0};
	Mention mention;
	const char *name;

	if (sinfo->counts.expansions > 0)
		snapshot->each_known_node(input, add_known_node);
	while (spool_next(sinfo->mentions, &name, &mention))
	{
		if (strcmp(name, previous) != 0)
		{
			count_node(sinfo, &node);
			strlcpy(previous, name, sizeof(previous));
			node = mention;
		}
		else
			node = (Mention){Min(node.line, mention.line),
							 mention.line < node.line ? mention.cpus : node.cpus,
							 Max(node.specialized_cpus, mention.specialized_cpus), true};
	}
	count_node(sinfo, &node);
	spool_end(sinfo->mentions);
	snapshot->authority = AUTHORITY_COMMAND;
	nodes_put_size(input, &sinfo->counts);
}

/* Two columns alone are read as a list, since sorting moves their header among the rows. */
static bool
accepts_table(const bool *present)
{
	return present[COLUMN_NODES] && !present[COLUMN_OF_JOBS] && present[COLUMN_OF_SINFO];
}

static void
read_header(Input *input, const bool *present)
{
	if (!present[COLUMN_CPUS])
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("the output of sinfo has no CPUS column"),
				errhint("Run: %s", SINFO_COMMAND));
}

static void
read_row(Input *input, const TableRow *row)
{
	add_nodes(input, row->cells[COLUMN_NODES], row->cells[COLUMN_CPUS]);
}

const Reader sinfo_table_reader = {
	.name = "sinfo",
	.state_size = sizeof(Sinfo),
	.begin = begin_sinfo,
	.one_cluster = true,
	.columns = columns,
	.accepts_header = accepts_table,
	.header = read_header,
	.row = read_row,
	.end = end_sinfo,
};

/* Splits a line of exactly two words. */
static bool
split_pair(char *line, char **hosts, char **cpus)
{
	char *comma = strrchr(line, ',');
	char *rest;

	if (comma && strpbrk(comma, "] \t|;") == NULL)
		*comma = ' ';
	*hosts = strtok_r(line, SEPARATORS, &rest);
	*cpus = *hosts ? strtok_r(NULL, SEPARATORS, &rest) : NULL;
	return *cpus && strtok_r(NULL, SEPARATORS, &rest) == NULL;
}

/* After "sort" it can stand anywhere. */
static bool
is_header(const char *hosts)
{
	return key_is_one_of(hosts, columns[COLUMN_NODES]);
}

static bool
accepts_list(char *head, Identity *identity)
{
	int pairs = 0;
	char *hosts;
	char *cpus;

	for (char *line; pairs < 10 && (line = next_line(&head)) != NULL;)
	{
		if (line[strspn(line, SEPARATORS ",")] == '\0')
			continue;
		if (!split_pair(line, &hosts, &cpus))
			return false;
		if (is_header(hosts))
			continue;
		if (!isalpha((unsigned char) hosts[0]) || strpbrk(hosts, "=:") ||
			cpus[strspn(cpus, "0123456789.K+")] != '\0')
			return false;
		pairs++;
	}
	return pairs > 0;
}

static void
read_line(Input *input, char *line)
{
	char *hosts;
	char *cpus;

	if (split_pair(line, &hosts, &cpus))
	{
		if (!is_header(hosts))
			add_nodes(input, hosts, cpus);
	}
	else if (hosts)
		input_reject(input, "the line is not a node and its number of CPUs");
}

const Reader sinfo_list_reader = {
	.name = "sinfo",
	.state_size = sizeof(Sinfo),
	.begin = begin_sinfo,
	.accepts_text = accepts_list,
	.line = read_line,
	.end = end_sinfo,
};
