/*
 * run_record.h
 *	  One run of a job, as any accounting export gives it.
 */
#ifndef FAIRSHARE_RUN_RECORD_H
#define FAIRSHARE_RUN_RECORD_H

#include "slurm/input/times.h"

#define NO_AMOUNT (-1)
#define MAX_RSS 1e18 /* bytes; fits max_rss */

/* What an export left open, and a better one may settle. These are stored in job.guessed. */
#define GUESSED_NO_SUBMIT 1
#define GUESSED_SUBMIT 2 /* in the repeated hour, or without seconds */
#define GUESSED_START 4	 /* the same, for start and end */
#define GUESSED_END 8	 /* it may have been running still */

/* What is missing is NULL, NO_TIME or NO_AMOUNT. Lengths of time are in microseconds. */
typedef struct RunRecord
{
	const char *cluster;
	const char *job_id; /* where an export has only one of the ids, both are that one */
	const char *raw_job_id;
	const char *account;
	const char *user_name;
	const char *partition;
	const char *qos;
	const char *state;
	const char *req_tres;
	const char *alloc_tres;
	const char *node_list;
	const char *constraints;
	const char *reservation;
	TimestampTz submit;
	TimestampTz eligible;
	TimestampTz start;
	TimestampTz end;
	TimestampTz last_seen;
	int64 suspended;
	int64 time_limit;
	int64 total_cpu;
	int64 max_rss;
	int tasks; /* 0 if it is missing, as is the next */
	int nice;
	int guessed;
	bool lost;
} RunRecord;

/* RunRecord.tasks, from a count that may be NaN or absurd. */
static inline int
task_count(double count)
{
	return count >= 1 && count <= PG_INT32_MAX ? (int) count : 0;
}

/* The input->records of a reader of jobs. */
typedef struct RunSink
{
	TimestampTz as_of;

	/* Copies the run. What it returns lasts until its next call, so that steps can add to it. */
	RunRecord *(*add)(struct RunSink *sink, const RunRecord *run);
} RunSink;

extern const Reader sacct_reader;
extern const Reader sacct_json_reader;
extern const Reader jobcomp_reader;

/* run_record.c */

/* What else an export says of a run's times. */
typedef struct RunClues
{
	int64 elapsed;
	bool has_end; /* the export has such a column */
} RunClues;

/*
 * Checks a run as it was read, derives what it lacks, and passes it to the sink. Returns the sink's
 * copy, or NULL if it was rejected.
 */
extern RunRecord *run_deliver(Input *input, RunRecord *run, RunClues clues);

/* "CANCELLED" for "CANCELLED by 7", and "OUT_OF_MEMORY" for "OUT_OF_ME+". */
extern const char *run_state(const char *text);

/* The --nice of a SubmitLine, which may be NULL. Accounting keeps the value nowhere else. */
extern int run_nice(const char *submit_line);

/* run_merge.c */

extern bool run_is_same(const RunRecord *a, const RunRecord *b);
extern bool run_equals(const RunRecord *a, const RunRecord *b);

/* All that two records of one run tell. Unless "force" lets b win, their order does not matter. */
extern RunRecord run_merge(const RunRecord *a, const RunRecord *b, bool force);

/* Whether both say that the run has ended, but not at the same cost or on the same account. */
extern bool run_contradicts(const RunRecord *a, const RunRecord *b);

#endif
