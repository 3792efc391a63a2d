/*
 * node_line.c
 *	  What the words after NodeName= say of a node, in slurm.conf, scontrol's output or a what-if.
 */
#include "postgres.h"

#include <ctype.h>
#include <math.h>

#include "lib/stringinfo.h"

#include "core/tres.h"
#include "policy/conf_syntax.h"
#include "policy/node_line.h"

#define MAX_GRES 50

/* Slurm keeps these numbers in 32 bits, except for memory, of which this is 4 PiB. */
#define LARGEST_COUNT PG_UINT32_MAX

enum
{
	CPUS,
	EFFECTIVE_CPUS,
	BOARDS,
	SOCKETS,
	SOCKETS_PER_BOARD,
	CORES,
	THREADS,
	SPECIALIZED_CORES,
	MEMORY,
	SPECIALIZED_MEMORY,
	WEIGHT,
	FIRST_TEXT,
	GRES = FIRST_TEXT,
	FEATURES,
	SPECIALIZED_CPUS,
	STATE
};

StaticAssertDecl(STATE + 1 == NODE_LINE_KEYS, "NodeLine has a value for each key");

static const struct
{
	const char *name;
	int value;
} keys[] = {
	{"CPUs", CPUS},
	{"Procs", CPUS},
	{"CPUTot", CPUS},
	{"CPUEfctv", EFFECTIVE_CPUS},
	{"Boards", BOARDS},
	{"Sockets", SOCKETS},
	{"SocketsPerBoard", SOCKETS_PER_BOARD},
	{"CoresPerSocket", CORES},
	{"ThreadsPerCore", THREADS},
	{"CoreSpecCount", SPECIALIZED_CORES},
	{"RealMemory", MEMORY},
	{"MemSpecLimit", SPECIALIZED_MEMORY},
	{"Weight", WEIGHT},
	{"Gres", GRES},
	{"Features", FEATURES},
	{"Feature", FEATURES},
	{"AvailableFeatures", FEATURES},
	{"CpuSpecList", SPECIALIZED_CPUS},
	{"State", STATE},
};

List *
node_line_key_names(void)
{
	List *names = NIL;

	for (size_t i = 0; i < lengthof(keys); i++)
		names = lappend(names, unconstify(char *, keys[i].name));
	return names;
}

bool
node_line_set(NodeLine *line, const char *key, const char *value)
{
	for (size_t i = 0; i < lengthof(keys); i++)
	{
		bool is_unset = value[0] == '\0' || strcmp(value, "(null)") == 0;
		double count;

		if (pg_strcasecmp(key, keys[i].name) != 0)
			continue;
		if (keys[i].value < FIRST_TEXT && !is_unset &&
			(!conf_parse_count(value, &count) || count > LARGEST_COUNT))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for %s: \"%.200s\"", keys[i].name, value),
					errhint("Give a whole number from 0 to %u; memory is in MiB.", LARGEST_COUNT));
		line->values[keys[i].value] = is_unset ? NULL : pstrdup(value);
		return true;
	}
	return false;
}

static double
count_or(const NodeLine *line, int value, double otherwise)
{
	double count;

	return line->values[value] && conf_parse_count(line->values[value], &count) ? count : otherwise;
}

/* The length of a list such as "0-3,8". */
static double
count_ids(const char *list)
{
	double count = 0;

	for (char *p = unconstify(char *, list); isdigit((unsigned char) *p); p += *p == ',')
	{
		double first = (double) strtol(p, &p, 10);

		count += 1 + (*p == '-' ? (double) strtol(p + 1, &p, 10) - first : 0);
	}
	return count;
}

typedef struct GresCounts
{
	List *names;
	double counts[MAX_GRES];
} GresCounts;

static void
add_count(GresCounts *gres, char *name, double count)
{
	int i = 0;

	while (i < list_length(gres->names) && strcmp(list_nth(gres->names, i), name) != 0)
		i++;
	if (i == MAX_GRES)
		return;
	if (i == list_length(gres->names))
		gres->names = lappend(gres->names, name);
	gres->counts[i] += count;
}

/* An entry is name[:type][:no_consume][:count], where the count may end in K, M, G, T or P. */
static void
add_entry(GresCounts *gres, char *entry)
{
	char *colon = strrchr(entry, ':');
	char *as_tres = psprintf("n=%s", colon ? colon + 1 : "");
	double count = 1;
	TresList list;

	if (!tres_try_parse(as_tres, (int) strlen(as_tres), TRES_COUNTS, &list) && colon &&
		list.count == 1)
	{
		count = list.items[0].value;
		*colon = '\0';
	}
	if (strstr(entry, ":no_consume"))
		return;
	add_count(gres, pnstrdup(entry, strcspn(entry, ":")), count);
	if (strchr(entry, ':'))
		add_count(gres, entry, count);
}

/* "gpu:a100:4(S:0,1),gpu:v100:2" has 6 of gres/gpu, and 4 and 2 of its types. */
static const char *
gres_as_tres(const char *text)
{
	GresCounts gres = {0};
	StringInfoData tres;
	ListCell *cell;

	while (*text)
	{
		size_t length = strcspn(text, ",(");

		if (length > 0)
			add_entry(&gres, pnstrdup(text, length));
		text += length;
		if (*text == '(')
			text += strcspn(text, ")");
		text += *text != '\0';
	}

	initStringInfo(&tres);
	foreach(cell, gres.names)
		appendStringInfo(&tres, "%sgres/%s=%.0f", tres.len > 0 ? "," : "", (char *) lfirst(cell),
						 gres.counts[foreach_current_index(cell)]);
	return tres.len > 0 ? tres.data : NULL;
}

/* The others, such as IDLE or DRAIN, come and go; scontrol joins several with "+". */
static const char *
lasting_state(const char *state)
{
	const char *lasting = NULL;

	for (; state; state = strchr(state, '+'))
	{
		state += *state == '+';
		if (pg_strncasecmp(state, "FUTURE", strlen("FUTURE")) == 0)
			return "FUTURE";
		if (pg_strncasecmp(state, "CLOUD", strlen("CLOUD")) == 0)
			lasting = "CLOUD";
	}
	return lasting;
}

NodeType
node_line_type(const NodeLine *line)
{
	const char *const *values = line->values;
	double boards = count_or(line, BOARDS, 1);
	double sockets = values[SOCKETS_PER_BOARD] ? boards * count_or(line, SOCKETS_PER_BOARD, 1)
											   : count_or(line, SOCKETS, boards);
	double cores = sockets * count_or(line, CORES, 1);
	double threads = Max(count_or(line, THREADS, 1), 1);
	NodeType type = {
		.cpus = count_or(line, CPUS, cores * threads),
		.memory = count_or(line, MEMORY, 1),
		.weight = count_or(line, WEIGHT, 1),
		.gres = values[GRES] ? gres_as_tres(values[GRES]) : NULL,
		.features = values[FEATURES],
		.state = lasting_state(values[STATE]),
	};
	double specialized;

	/* A site may count cores as its CPUs, whatever threads they have. */
	type.threads_per_core = type.cpus == cores ? 1 : threads;
	if (values[EFFECTIVE_CPUS])
		specialized = type.cpus - count_or(line, EFFECTIVE_CPUS, 0);
	else if (values[SPECIALIZED_CPUS])
		specialized = count_ids(values[SPECIALIZED_CPUS]);
	else
		specialized = count_or(line, SPECIALIZED_CORES, 0) * type.threads_per_core;
	type.specialized_cpus = fmin(fmax(specialized, 0), type.cpus);
	type.specialized_memory = fmin(count_or(line, SPECIALIZED_MEMORY, 0), type.memory);
	return type;
}
