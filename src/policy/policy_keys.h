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
	SUBJECT_ASSOCIATION
} Subject;

/* What a key bears on. */
typedef enum Effect
{
	EFFECT_CHARGE,	/* usage, from then on */
	EFFECT_RANKING, /* factors, while it is in force */
	EFFECT_QUEUE	/* only priorities and limits */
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

typedef struct PolicyKey
{
	Subject subject;
	const char *name;
	int syntax;
	size_t offset; /* in Settings, PartitionPolicy, QosPolicy or AssociationEdit */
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
	const char *name; /* of the partition, QOS or account */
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

/* The same for a setting by name; returns false if the name is unknown. */
extern bool settings_assign(Settings *settings, const char *name, const char *value);

/* Notes that the cluster lacks one of its names, and returns whether that is an error. */
extern bool change_misses(Change *change);

#endif
