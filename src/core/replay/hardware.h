/*
 * hardware.h
 *	  A cluster's nodes over time, and the times at which they took no jobs.
 */
#ifndef FAIRSHARE_HARDWARE_H
#define FAIRSHARE_HARDWARE_H

#include "core/replay/workload.h"
#include "core/tree/tree_versions.h"

#define NO_SUCH_NODE (-1)
#define UNCHANGED (-1)
#define HARDWARE_MAX_NODES 200000

/* What a node has for jobs. In a NodePeriod, UNCHANGED and NULL leave what earlier ones said. */
typedef struct NodeSpec
{
	int64 cpus;	  /* 0 while it does not exist */
	int64 memory; /* MiB; PG_INT32_MAX if unknown */
	int64 weight;
	const char *gres;		/* as TRES */
	const char *features;	/* with commas between them */
	const char *partitions; /* likewise; only for nodes that are assumed */
} NodeSpec;

typedef struct NodePeriod
{
	int node;
	Seconds from;
	Seconds until;
	NodeSpec spec;
} NodePeriod;

/* Nodes, or a pool, on which no job starts for a time. Jobs that run there go on. */
typedef struct Closure
{
	Seconds from;
	Seconds until;
	const char *reservation; /* NULL for an outage, which the scheduler does not see coming */
	List *nodes;			 /* their numbers */
	int pool;				 /* its number */
	bool drains;			 /* the outage of one node, which let its jobs end */
	bool inferred;
} Closure;

/* The most of a TRES that jobs can hold at once, where nodes are not known. */
typedef struct Pool
{
	const char *partition; /* NULL for the whole cluster */
	int tres;			   /* its number in the workload */
	int64 size;
} Pool;

typedef enum HardwareSource
{
	HARDWARE_LOADED,	  /* the nodes are known */
	HARDWARE_EQUAL_NODES, /* each partition's totals are spread over equal nodes */
	HARDWARE_POOLS		  /* only amounts are known */
} HardwareSource;

typedef struct Hardware
{
	HardwareSource source;
	List *node_names; /* nodes are numbered in the order in which they were added */
	struct BytesMap *node_numbers;
	List *periods; /* later ones override earlier ones */
	List *pools;
	List *closures;
	List *reservations; /* those of them, which must be added in the order of their starts */
	bool is_complete;	/* what was not loaded has been assumed or inferred */
	bool has_outages;	/* from an export, and so none are inferred */
} Hardware;

extern Hardware *hardware_create(void);

/* A copy to which nodes, lines and closures can be added. */
extern Hardware *hardware_copy(const Hardware *hardware);

extern int hardware_find_node(const Hardware *hardware, const char *name);
extern int hardware_add_node(Hardware *hardware, const char *name);
extern void hardware_add_period(Hardware *hardware, NodePeriod period);
extern void hardware_add_closure(Hardware *hardware, Closure closure);

/* The numbers of the nodes in a host list. *unknown, if given, is a name that is no node, or NULL.
 */
extern List *hardware_nodes_in(const Hardware *hardware, const char *hosts, const char **unknown);

/* Every node at one time. Lowers *until to the next change. */
extern NodeSpec *hardware_nodes_at(const Hardware *hardware, Seconds time, Seconds *until);

/* assumed_hardware.c: for a cluster without nodes, from the policy's totals or the record's peak.
 */
extern void hardware_assume(Hardware *hardware, const Workload *workload, const Policy *policy);

/* What such a job takes from a pool. */
extern int64 pool_amount(const Pool *pool, const JobKind *kind);

/*
 * lost_capacity.c: adds the stretches in which nothing started on idle nodes while jobs waited.
 * Where outages are known, it only dates the beginning of each drain.
 */
extern void infer_outages(Hardware *hardware, const Workload *workload, const Eras *eras,
						  TreeVersions *trees, Seconds since, Seconds until);

/* Whether a TRES is one of the generic resources of nodes. */
static inline bool
tres_is_gres(const TresNames *names, int number)
{
	return strncmp(tres_name(names, number), "gres/", strlen("gres/")) == 0 &&
		   strcmp(tres_name(names, number), "gres/gpumem") != 0 &&
		   strcmp(tres_name(names, number), "gres/gpuutil") != 0;
}

#endif
