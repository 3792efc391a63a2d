/*
 * limit.h
 *	  The limits of associations and QOS, how much of each is taken, and which of them hold a job.
 */
#ifndef FAIRSHARE_LIMIT_H
#define FAIRSHARE_LIMIT_H

#include "core/queue/queued_job.h"
#include "core/run.h"
#include "core/tree/tree_versions.h"

typedef struct RunningJob
{
	const char *id; /* may be NULL */
	Run run;
	Seconds deadline;	   /* SECONDS_MAX without a time limit */
	Seconds charged_until; /* by the counters; SECONDS_MAX if they are up to date */
	int node;
} RunningJob;

/* What one running job takes of a limit. */
typedef struct Holding
{
	const RunningJob *job;
	double count;
	double factor;
} Holding;

/* One limit on one TRES, or on the number of jobs. */
typedef struct SlurmLimit
{
	LimitKind kind;
	const char *tres; /* in lower case; NULL for jobs */
	double value;
	int node;			  /* NO_NODE in a QOS */
	const QosPolicy *qos; /* NULL in an association */
	const char *user;	  /* NULL if several users share it */

	/* Set by limit_measure(). Minutes are whole, as Slurm compares them. */
	bool measured;
	double used;
	double running;
	double used_seconds;
	int holding_count;
	Holding *holdings; /* the one that ends first comes first */
} SlurmLimit;

/* Returns GrpTRESRaw in seconds, by node; for a QOS, the root's entry is its counter. */
typedef const double *(*CounterSource)(const char *tres, const char *qos, void *arg);

/* All limits of a cluster at one time. Each is worked out when it is first needed. */
typedef struct LimitBook
{
	/* The caller sets these, then calls limit_book_open(). */
	const Eras *eras;
	Forest *forest;
	pg_tz *zone;
	Seconds as_of;
	List *running;
	CounterSource counter;
	void *counter_arg;
	const double *billing_ceiling; /* by node, seconds that this counter cannot exceed; or NULL */

	const Policy *policy;
	Seconds tick;
	MemoryContext context;
	RunningJob **by_node;
	RunningJob **by_user;
	List **node_limits;
	List **qos_limits;
	const char *user; /* the last one asked for, whose limits in each QOS follow */
	List **user_limits;
	struct LimitOutlook *outlook; /* see limit_clearing.c */
} LimitBook;

/* A limit that a job does not fit. */
typedef struct Obstacle
{
	SlurmLimit *limit;
	double asked;
	bool too_large; /* it would not fit if nothing were taken */
} Obstacle;

/* limit.c */
extern const char *limit_name(const SlurmLimit *limit);	  /* sacctmgr's word */
extern const char *limit_reason(const SlurmLimit *limit); /* squeue's */
extern bool limit_is_in_minutes(const SlurmLimit *limit);

/* Jobs that share a node count it once. No export tells which do, so "used" may be too high. */
extern bool limit_counts_distinct_nodes(const SlurmLimit *limit);

/* Appends a SlurmLimit like "model" for each entry of a limit's text, which may be NULL. */
extern List *limit_parse(List *limits, const char *text, SlurmLimit model);

/* limit_usage.c */
extern void limit_book_open(LimitBook *book);
extern const Tree *limit_book_tree(const LimitBook *book);

/* Lists of SlurmLimit, which belong to the book. A QOS has one for all, and one for each user. */
extern List *limits_of_node(LimitBook *book, int node);
extern List *limits_of_qos(LimitBook *book, const QosPolicy *qos);
extern List *limits_of_qos_user(LimitBook *book, const QosPolicy *qos, const char *user);

/* The first half of measuring, without the counter: the holdings, and "running". */
extern void limit_measure_holdings(LimitBook *book, SlurmLimit *limit);
extern void limit_measure(LimitBook *book, SlurmLimit *limit);

/* Negative if the time limit of "x" is up first. */
extern int running_job_compare(const RunningJob *x, const RunningJob *y);

/* The user's running jobs, as *count entries of LimitBook.by_user. */
extern RunningJob **running_jobs_of_user(const LimitBook *book, const char *user, int *count);

/* A run's count of a TRES, or 1 for NULL, and its usage factor. */
extern double tres_count_of_run(const LimitBook *book, const Run *run, const char *tres,
								double *factor);

/* The TRES-seconds that the holdings have reserved from "tick" on. */
extern double limit_reserved_seconds(const SlurmLimit *limit, Seconds tick);
extern double whole_minutes(double seconds);

/* limit_check.c */

/* Whether Slurm sets aside what running and starting jobs may yet use. */
extern bool limit_counts_reservations(const LimitBook *book, const SlurmLimit *limit);
extern double limit_headroom(const LimitBook *book, const SlurmLimit *limit);
extern bool limit_admits(const LimitBook *book, const SlurmLimit *limit, double used,
						 double running, double asked);

/* The Obstacles to a job in one partition and QOS, in the order in which Slurm meets them. */
extern List *job_obstacles(LimitBook *book, const QueuedJob *job, const char *partition,
						   const char *qos);

/* limit_clearing.c: what happens if no job starts, and all run to their time limits. */

#define CLEARS_NEVER SECONDS_MAX
#define CLEARS_UNKNOWN SECONDS_MIN /* it depends on a job without a time limit */

/* For a limit in minutes: the first calculation at which the job fits. */
extern Seconds obstacle_clears_at(LimitBook *book, const Obstacle *obstacle);

/* For the others: the job whose end makes room, and how many have ended by then; or NULL. */
extern const RunningJob *obstacle_freed_by(const Obstacle *obstacle, int *ended);

#endif
