/*
 * source.h
 *	  Where a site's runs come from: fairshare.job with its packed copy, or a user's table.
 */
#ifndef FAIRSHARE_RUNS_SOURCE_H
#define FAIRSHARE_RUNS_SOURCE_H

#include "core/usage/tally.h"
#include "pg/runs/pack/format.h"
#include "pg/runs/run_rows.h"
#include "pg/site/site.h"
#include "policy/policy_keys.h"

/* Each run that has started goes to one of the last two. All get the same argument. */
typedef struct RunVisitor
{
	/* What it allocates lasts as long as the runs that refer to this dictionary. */
	void (*dictionary)(const Dictionary *dictionary, void *arg);
	void (*packed)(const PackedRun *runs, int count, void *arg);
	RunCallback row;

	/* Unless "until" is 0, runs that lie wholly outside these times may be left out. */
	Seconds since;
	Seconds until;
} RunVisitor;

/* What the two kinds of source do in different ways. */
typedef struct RunSource
{
	/* It is fairshare.job, whose indexes make a search by job id or by end time cheap. */
	bool is_loaded;

	/*
	 * Charges all runs. "origin" is the last that the tally's eras include. Where the site has no
	 * tree, the names of all jobs get a slot, charged or not.
	 */
	void (*tally)(const Site *site, Origin origin, Tally *tally);

	/* The quickest way through all runs, in no order. */
	void (*visit)(const Site *site, const RunVisitor *visitor, void *arg);

	/* A time by which all runs that had started at "time" have ended, unless they are open. */
	Seconds (*ended_by)(const Site *site, Seconds time);
} RunSource;

extern const RunSource *run_source(const Site *site);

extern bool source_has(const Site *site, RunColumn column);

/*
 * Passes on the runs one by one. "columns" are those wanted besides the ones that make a Run.
 * "clauses" follows WHERE, may use all of these, and may end with ORDER BY.
 */
extern void source_read(const Site *site, RunColumns columns, const char *clauses,
						RunCallback callback, void *arg);

/* The same with USUAL_COLUMNS. */
extern void source_scan(const Site *site, const char *clauses, RunCallback callback, void *arg);

/*
 * Those that had started by "through", and are open or ended later than "after". "condition" may be
 * NULL. See run_may_be_running() for the open ones.
 */
extern void source_scan_running(const Site *site, Seconds after, Seconds through,
								const char *condition, RunCallback callback, void *arg);

/* A SELECT of all runs, to use as a subquery in source_query(). */
extern char *source_select(const Site *site, RunColumns columns);

/* The same with USUAL_COLUMNS. */
extern char *source_sql(const Site *site);

/* Runs such a query with the rights that the source needs. Returns the number of rows. */
extern uint64 source_query(const Site *site, const char *sql, RowCallback callback, void *arg);

#endif
