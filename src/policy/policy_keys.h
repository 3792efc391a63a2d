/*
 * policy_keys.h
 *	  The keys of slurm.conf and sacctmgr that we know, and the meaning of their values.
 *
 * Stored policy and what-ifs are both lists of changes, so they cannot be read differently.
 */
#ifndef FAIRSHARE_POLICY_KEYS_H
#define FAIRSHARE_POLICY_KEYS_H

#include "nodes/pg_list.h"

#include "core/tree/tree.h"

typedef enum Subject
{
	SUBJECT_SETTINGS,
	SUBJECT_PARTITION,
	SUBJECT_QOS,
	SUBJECT_ASSOCIATION,
	SUBJECT_NODE
} Subject;

/* What a key bears on. */
typedef enum Effect
{
	EFFECT_CHARGE,	/* usage, from then on */
	EFFECT_RANKING, /* factors, while it is in force */
	EFFECT_QUEUE,	/* only priorities and limits */
	EFFECT_REPLAY	/* only the scheduler of a replay */
} Effect;

typedef enum Origin
{
	ORIGIN_STORED,
	ORIGIN_OVERRIDE,
	ORIGIN_WHAT_IF
} Origin;

/* What a what-if can change about an association. */
typedef struct AssociationEdit
{
	int64 shares;
	const char *parent;
	bool add;
	bool remove;
	AssociationPolicy policy;
} AssociationEdit;

/* What a what-if can change about a node. */
typedef struct NodeEdit
{
	int64 cpus;
	int64 memory;
	int64 weight;
	const char *gres;
	const char *features;
	const char *state;
} NodeEdit;

/* The syntaxes from SYNTAX_FIRST_LIST on take += and -=. */
typedef enum Syntax
{
	SYNTAX_DURATION,
	SYNTAX_CALC_PERIOD,
	SYNTAX_TIME_LIMIT,
	SYNTAX_UNIX_TIME,
	SYNTAX_COUNT,
	SYNTAX_DAMPENING,
	SYNTAX_INHERITED_COUNT,
	SYNTAX_LIMIT_NUMBER,
	SYNTAX_LIMIT_DURATION,
	SYNTAX_SHARES,
	SYNTAX_FACTOR,
	SYNTAX_LIMIT_FACTOR,
	SYNTAX_YES_NO,
	SYNTAX_PRIORITY_TYPE,
	SYNTAX_RESET_PERIOD,
	SYNTAX_VERSION,
	SYNTAX_NAME,
	SYNTAX_SCHEDULER_TYPE,
	SYNTAX_TOTAL_TRES,
	SYNTAX_PRIORITY_FLAGS,
	SYNTAX_FIRST_LIST = SYNTAX_PRIORITY_FLAGS,
	SYNTAX_ENFORCE_FLAGS,
	SYNTAX_QOS_FLAGS,
	SYNTAX_BILLING_WEIGHTS,
	SYNTAX_TRES_WEIGHTS,
	SYNTAX_LIMIT_LIST,
	SYNTAX_PARAMETERS,
	SYNTAX_HOST_LIST
} Syntax;

typedef struct PolicyKey
{
	Subject subject;
	const char *name;
	Syntax syntax;
	size_t offset; /* in Settings, PartitionPolicy, QosPolicy, AssociationEdit or NodeEdit */
	size_t size;
	Effect effect;
	const char *other_names; /* each after a "|"; may be NULL */
} PolicyKey;

#define ANY_NAME "*"

typedef struct Change
{
	const PolicyKey *key;
	char op; /* as in ConfWord */
	const char *value;
	const char *name; /* of the partition, QOS or account; or a host list */
	const char *user;
	const char *partition;
	Seconds from;
	Seconds until;
	Origin origin;
	bool optional; /* its names may be those of another cluster */
	bool missed;   /* and one of them is not this cluster's */
} Change;

/* Ignores case. Returns NULL for an unknown key. */
extern const PolicyKey *policy_key_find(Subject subject, const char *name);
extern List *policy_key_names(Subject subject);

/* Applies a change to the struct of its key's subject. A bad value raises an error. */
extern void change_apply(const Change *change, void *target);
extern void change_check(const Change *change);

/*
 * The text of a key's value after the change, where it was "old" or, for NULL, unset. Unlike the
 * struct, this keeps the flags that bear on nothing we compute.
 */
extern const char *change_apply_to_text(const Change *change, const char *old);

/* Applies a setting by name; returns false if the name is unknown. */
extern bool settings_assign(Settings *settings, const char *name, const char *value);

/* Such as PriorityFlags+=MAX_TRES */
extern char *change_text(const Change *change);

/* Notes that the cluster lacks one of its names, and returns whether that is an error. */
extern bool change_misses(Change *change);

#endif
