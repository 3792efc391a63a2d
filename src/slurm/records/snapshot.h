/*
 * snapshot.h
 *	  What one file says of the tree and the policy. Their readers fill a SiteSnapshot.
 */
#ifndef FAIRSHARE_SNAPSHOT_H
#define FAIRSHARE_SNAPSHOT_H

#include "nodes/pg_list.h"

#include "core/limit_kinds.h"
#include "slurm/input/field.h"

#define SNAPSHOT_MAX_RECORDS 2000000
#define SNAPSHOT_MAX_HELD 10000
#define RECORD_MAX_FIELDS QOS_FIELDS

typedef enum TopicId
{
	TOPIC_ASSOCIATION,
	TOPIC_SETTING,
	TOPIC_PARTITION,
	TOPIC_QOS,
	TOPIC_NODE,
	TOPIC_COUNT
} TopicId;

enum
{
	ASSOC_ACCOUNT,
	ASSOC_USER,
	ASSOC_PARTITION,
	ASSOC_PARENT,
	ASSOC_SHARES,
	ASSOC_PRIORITY,
	ASSOC_FIRST_LIMIT,
	ASSOC_GRP_TRES_MINS = ASSOC_FIRST_LIMIT + ASSOCIATION_LIMIT_grp_tres_mins,
	ASSOC_QOS = ASSOC_FIRST_LIMIT + ASSOCIATION_LIMIT_COUNT,
	ASSOC_FIELDS
};

enum
{
	SETTING_NAME,
	SETTING_VALUE,
	SETTING_FIELDS
};

enum
{
	PARTITION_NAME,
	PARTITION_BILLING_WEIGHTS,
	PARTITION_MAX_TIME,
	PARTITION_JOB_FACTOR,
	PARTITION_TIER,
	PARTITION_QOS,
	PARTITION_TOTAL_TRES,
	PARTITION_NODES,
	PARTITION_OVER_SUBSCRIBE,
	PARTITION_STATE,
	PARTITION_DEFAULT_TIME,
	PARTITION_DEF_MEM_PER_CPU,
	PARTITION_DEF_MEM_PER_NODE,
	PARTITION_LLN,
	PARTITION_OVER_TIME_LIMIT,
	PARTITION_FIRST_LIMIT,
	PARTITION_FIELDS = PARTITION_FIRST_LIMIT + PARTITION_LIMIT_COUNT
};

enum
{
	QOS_NAME,
	QOS_USAGE_FACTOR,
	QOS_PRIORITY,
	QOS_FLAGS,
	QOS_FIRST_LIMIT,
	QOS_LIMIT_FACTOR = QOS_FIRST_LIMIT + QOS_LIMIT_COUNT,
	QOS_FIELDS
};

enum
{
	NODE_NAME,
	NODE_CPUS,
	NODE_MEMORY,
	NODE_GRES,
	NODE_FEATURES,
	NODE_WEIGHT,
	NODE_STATE,
	NODE_THREADS,
	NODE_SPECIALIZED_CPUS,
	NODE_SPECIALIZED_MEMORY,
	NODE_FIELDS
};

typedef struct Topic
{
	const char *name;
	const Field *fields;
	int field_count;
	int key_count; /* the first fields name a record */
} Topic;

extern const Topic topics[TOPIC_COUNT];

typedef struct Record
{
	const char *values[RECORD_MAX_FIELDS]; /* from field_read() */
	const char *cluster;				   /* NULL for the file's */
	int64 line;
	TopicId topic;
} Record;

/* Of two descriptions of one moment, the higher authority counts. The numbers are stored. */
typedef enum Authority
{
	AUTHORITY_SSHARE_INEXACT = 0, /* names are cut short, or partitions left out */
	AUTHORITY_SSHARE = 1,
	AUTHORITY_FILE = 2,	   /* what an administrator wrote, which may not be in force yet */
	AUTHORITY_COMMAND = 3, /* what Slurm printed */
	AUTHORITY_TOTALS = 4   /* what it counted itself, including the nodes that it does not list */
} Authority;

/* "state" is FUTURE, CLOUD or NULL. */
typedef void (*KnownNodeCallback)(Input *input, const char *name, int64 cpus,
								  int64 specialized_cpus, const char *state);

typedef struct SiteSnapshot
{
	Authority authority;
	uint32 carried[TOPIC_COUNT]; /* a bit for each field that the file can hold */
	uint64 salt; /* tells apart files that differ only in what the records leave out */

	/* Takes a record that is complete. Its values need not last. */
	void (*add)(Input *input, const Record *record);
	List *held[TOPIC_COUNT]; /* records that are added when the file ends */

	/* Passes on the nodes that other files have described, as they were when this one was taken. */
	void (*each_known_node)(Input *input, KnownNodeCallback callback);
} SiteSnapshot;

/* A record with Slurm's defaults */
extern Record record_make(TopicId topic, int64 line);

/*
 * These work on the SiteSnapshot in input->records. Associations, QOS and nodes are added one by
 * one. Settings and partitions, of which there are few, are held, so that later lines can change
 * them.
 */
extern void record_add(Input *input, const Record *record);
extern Record *record_hold(Input *input, TopicId topic);
extern void record_set(Input *input, Record *record, int field, const char *text);
extern void snapshot_carries_all(Input *input, TopicId topic);

/* A table's row, for a reader whose first columns are the topic's fields. */
extern Record record_from_row(Input *input, TopicId topic, const TableRow *row);

/* The field that Slurm calls "key", or -1. */
extern int topic_field(TopicId topic, const char *key);

#endif
