/*
 * limit.h
 *	  One limit of an association, a QOS or a partition, and how much of it is taken.
 */
#ifndef FAIRSHARE_LIMIT_H
#define FAIRSHARE_LIMIT_H

#include "nodes/pg_list.h"

#include "core/policy.h"
#include "core/tres_vector.h"

/* A row of limit_kinds.h. */
typedef struct LimitKind
{
	const char *name;
	LimitScope scope;
	Quantity quantity;
	bool is_list; /* of TRES */
	const char *reason;
} LimitKind;

extern const LimitKind association_limit_kinds[ASSOCIATION_LIMIT_COUNT];
extern const LimitKind qos_limit_kinds[QOS_LIMIT_COUNT];
extern const LimitKind partition_limit_kinds[PARTITION_LIMIT_COUNT];
extern const LimitKind max_time_kind;

/* What a limit can keep a job from. */
typedef enum LimitStage
{
	STAGE_SUBMIT,
	STAGE_ACCRUE,
	STAGE_START,
	STAGE_COUNT
} LimitStage;

/*
 * The TRES-seconds that running jobs have left, kept so that a calculation changes no job's part:
 * at a tick they come to until_deadlines - rate * tick - started_late.
 */
typedef struct Reserved
{
	int jobs;
	LongDouble rate;
	LongDouble until_deadlines;
	LongDouble started_late; /* the seconds from "tick" to the starts since then */
	Seconds tick;
} Reserved;

/* A limit on one TRES, on a number of jobs or on a time. */
typedef struct SlurmLimit
{
	const LimitKind *kind;
	const char *tres; /* in lower case; NULL for jobs and times */
	int tres_number;
	double value;		  /* NaN for a percentage of a total that is not known */
	bool counts_reserved; /* Slurm sets aside what running and starting jobs may yet use */

	/* Where it is set: at most one of these. */
	int node; /* or NO_NODE */
	const QosPolicy *qos;
	const PartitionPolicy *partition;

	int slot;			 /* of "node" */
	const char *account; /* NULL if several share it */
	const char *user;	 /* likewise */

	/* What is taken. Minutes are whole, as Slurm compares them; see limit_measure(). */
	double used;
	double running;
	double used_seconds;

	/* Kept by limit_counters.c. */
	Seconds used_at; /* the tick for which used_seconds holds */
	Reserved reserved;
	struct BytesMap *jobs_on_node; /* NULL until a job's nodes are known */

	List *holders; /* kept by limit_snapshot.c: RunningJobs, the one that ends first first */
} SlurmLimit;

/* Appends a SlurmLimit like "model" for each entry of a limit's text, which may be NULL. */
extern List *limit_parse(List *limits, const char *text, SlurmLimit model, TresNames *names);

extern const char *limit_reason(const SlurmLimit *limit); /* squeue's word */

/* The kind of limit that squeue names by this reason, for any TRES; or NULL. */
extern const LimitKind *limit_kind_of_reason(const char *reason);

static inline LimitStage
limit_stage(const SlurmLimit *limit)
{
	return limit->kind->quantity == QUANTITY_SUBMITTED	? STAGE_SUBMIT
		   : limit->kind->quantity == QUANTITY_ACCRUING ? STAGE_ACCRUE
														: STAGE_START;
}

static inline bool
limit_is_in_minutes(const SlurmLimit *limit)
{
	return limit->kind->quantity == QUANTITY_RUN_MINUTES ||
		   limit->kind->quantity == QUANTITY_USED_MINUTES;
}

static inline bool
limit_is_minimum(const SlurmLimit *limit)
{
	return limit->kind->quantity == QUANTITY_MIN_TRES ||
		   limit->kind->quantity == QUANTITY_MIN_NODES;
}

/* Jobs that share a node count it once. */
static inline bool
limit_counts_distinct_nodes(const SlurmLimit *limit)
{
	return limit->kind->quantity == QUANTITY_TRES && limit->kind->scope != SCOPE_JOB &&
		   limit->tres_number == TRES_NODE;
}

/* What one job asks of a limit, and the limit's value for that job, after any LimitFactor. */
typedef struct Claim
{
	double asked;
	double allowed;
} Claim;

static inline bool
limit_admits(const SlurmLimit *limit, double used, double running, Claim claim)
{
	if (limit_is_minimum(limit))
		return claim.asked >= claim.allowed;
	if (limit->kind->quantity == QUANTITY_USED_MINUTES && used >= claim.allowed)
		return false;
	return !limit->counts_reserved || used + running + claim.asked <= claim.allowed;
}

extern double limit_headroom(const SlurmLimit *limit);
extern double whole_minutes(double seconds);

#endif
