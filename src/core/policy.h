/*
 * policy.h
 *	  The policy of a cluster, era by era.
 */
#ifndef FAIRSHARE_POLICY_H
#define FAIRSHARE_POLICY_H

#include "pgtime.h"

#include "base/long_double.h"
#include "base/seconds.h"
#include "core/limit_kinds.h"

/* From this release on, "scontrol reconfigure" restarts the controller. */
#define RECONFIGURE_RESTARTS_VERSION 2311

/* PriorityFlags */
#define FLAG_NO_FAIR_TREE 0x0001
#define FLAG_DEPTH_OBLIVIOUS 0x0002
#define FLAG_MAX_TRES 0x0004
#define FLAG_MAX_TRES_GRES 0x0008
#define FLAG_ACCRUE_ALWAYS 0x0010
#define FLAG_CALCULATE_RUNNING 0x0020
#define FLAG_INCR_ONLY 0x0040
#define FLAG_SMALL_RELATIVE_TO_TIME 0x0080
#define FLAG_NO_NORMAL_ASSOC 0x0100
#define FLAG_NO_NORMAL_PART 0x0200
#define FLAG_NO_NORMAL_QOS 0x0400
#define FLAG_NO_NORMAL_TRES 0x0800
#define FLAGS_OF_BILLING (FLAG_MAX_TRES | FLAG_MAX_TRES_GRES)

/* AccountingStorageEnforce */
#define ENFORCE_LIMITS 0x1
#define ENFORCE_SAFE 0x2

/* The flags of a QOS that bear on usage and limits */
#define QOS_NO_DECAY 0x1
#define QOS_OVER_PART_QOS 0x2
#define QOS_USAGE_FACTOR_SAFE 0x4
#define QOS_PARTITION_TIME_LIMIT 0x8
#define QOS_PARTITION_MAX_NODES 0x10
#define QOS_PARTITION_MIN_NODES 0x20
#define QOS_RELATIVE 0x40

typedef enum Algorithm
{
	ALGORITHM_FAIR_TREE,
	ALGORITHM_CLASSIC,
	ALGORITHM_DEPTH_OBLIVIOUS
} Algorithm;

typedef enum ResetPeriod
{
	RESET_NONE,
	RESET_NOW,
	RESET_DAILY,
	RESET_WEEKLY,
	RESET_MONTHLY,
	RESET_QUARTERLY,
	RESET_YEARLY
} ResetPeriod;

typedef enum Weight
{
	WEIGHT_AGE,
	WEIGHT_ASSOC,
	WEIGHT_FAIRSHARE,
	WEIGHT_JOB_SIZE,
	WEIGHT_PARTITION,
	WEIGHT_QOS,
	WEIGHT_COUNT
} Weight;

typedef struct Settings
{
	Seconds half_life;	 /* 0: no decay */
	Seconds calc_period; /* 0: continuous decay */
	Seconds boot_time;	 /* one of the ticks */
	Seconds over_time;	 /* OverTimeLimit; SECONDS_MAX if unlimited */
	ResetPeriod reset_period;
	uint32 flags;
	uint32 enforce;
	int64 dampening;
	bool multifactor;
	Seconds max_age;
	bool favor_small;
	int64 weights[WEIGHT_COUNT];
	const char *tres_weights;
	int version;		/* 2311 for 23.11; 0 if unknown */
	int64 cluster_cpus; /* 0 if unknown */
	int64 cluster_nodes;
	const char *cluster_tres; /* NULL if unknown */

	/* Only a replay reads these. NULL if unknown. */
	bool builtin_scheduler;
	const char *scheduler_parameters;
	const char *select_type;
	const char *select_parameters;
	const char *preempt_type;
	const char *topology_plugin;
} Settings;

/*
 * Limits stay text until someone needs them: a TRES_LIMITS list, or a number of jobs, nodes or
 * minutes. NULL and -1 mean none.
 */
typedef struct PartitionPolicy
{
	const char *name;
	int number;					 /* for policy_partition_at() */
	bool exists;				 /* else it is known from another era or a what-if */
	const char *billing_weights; /* NULL if it has none */
	bool reprice;				 /* the weights are a what-if's: ignore recorded billing */
	Seconds over_time;			 /* OverTimeLimit; negative if it is the cluster's */
	Seconds max_time;			 /* SECONDS_MAX if unlimited */
	int64 job_factor;
	int64 tier;
	const char *qos;
	const char *total_tres;
	const char *limits[PARTITION_LIMIT_COUNT];

	/* Only a replay reads these. NULL or 0 if unknown. */
	const char *nodes;
	const char *over_subscribe;
	const char *state;
	Seconds default_time;
	bool least_loaded_nodes; /* LLN */
} PartitionPolicy;

typedef struct QosPolicy
{
	const char *name;
	int number; /* for policy_qos_at() */
	bool exists;
	double usage_factor;
	bool reprice; /* the factor is a what-if's: ignore a run's own */
	int64 priority;
	uint32 flags;
	double limit_factor; /* 0 if it has none */
	const char *limits[QOS_LIMIT_COUNT];
} QosPolicy;

/* The versions of one partition or QOS. Each holds until the next starts. */
typedef struct Versions
{
	const char *name;
	int count;
	Seconds *starts; /* the first is SECONDS_MIN */
	void *values;	 /* an array of PartitionPolicy or QosPolicy */
} Versions;

/*
 * One era: a stretch of time in which nothing changes. All eras share the Versions of every
 * partition and QOS, numbered in name order. Number 0 is named "", and has the defaults.
 */
typedef struct Policy
{
	Seconds from;
	Settings settings;
	bool reprice;  /* a what-if has changed FLAGS_OF_BILLING */
	uint64 prices; /* a hash of all that decides a run's rate */
	int partition_count;
	int qos_count;
	const Versions *partition_versions;
	const Versions *qos_versions;
} Policy;

/* The first era begins at SECONDS_MIN. */
typedef struct Eras
{
	int count;
	Policy *policies;
} Eras;

extern const Settings default_settings;

extern Algorithm settings_algorithm(const Settings *settings);

/*
 * An unknown or NULL name gives the entry named "", which has the defaults. As in Slurm, the name
 * of a QOS may be typed in capitals.
 */
extern PartitionPolicy *policy_partition(const Policy *policy, const char *name);
extern QosPolicy *policy_qos(const Policy *policy, const char *name);

/* The same by number. */
extern PartitionPolicy *policy_partition_at(const Policy *policy, int number);
extern QosPolicy *policy_qos_at(const Policy *policy, int number);

/* Whether its jobs get whole nodes. */
extern bool partition_is_exclusive(const PartitionPolicy *partition);

/* Whether every run is priced, charged and decayed alike under both. */
extern bool policy_charges_alike(const Policy *a, const Policy *b);

/* The index of the last of these ascending times that is not after "time", or else 0. */
extern int last_start_up_to(const Seconds *starts, int count, Seconds time);

extern const Policy *eras_policy_at(const Eras *eras, Seconds time);

/* The ticks of one era's clock, as if it had always run. Continuous decay ticks every second. */
extern Seconds settings_tick_period(const Settings *settings);
extern Seconds settings_last_tick(const Settings *settings, Seconds time);

/* Slurm's last calculation at or before "time". */
extern Seconds eras_last_tick(const Eras *eras, Seconds time);

/*
 * The last periodic reset up to "time" cleared all that was charged through the time returned;
 * SECONDS_MIN if there was none. "zone" may be NULL if no era has a reset period.
 */
extern Seconds eras_last_reset(const Eras *eras, Seconds time, pg_tz *zone);

#endif
