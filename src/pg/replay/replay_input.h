/*
 * replay_input.h
 *	  A site with its jobs and nodes, read once, and replayed under any number of what-ifs.
 *
 *		input = replay_input_read(cluster, since, until);
 *		site = site_with_what_if(input->stored, what_if);
 *		request = replay_request(input, site);		may be changed: a shorter period, jitter ...
 *		outcome = replay_run(request);
 *		totals = replay_totals(outcome, site, site->eras);
 */
#ifndef FAIRSHARE_REPLAY_INPUT_H
#define FAIRSHARE_REPLAY_INPUT_H

#include "core/replay/replay.h"
#include "pg/runs/run_rows.h"
#include "pg/site/site.h"

/* Jobs that become eligible up to this long after the period still compete with those in it. */
#define REPLAY_AFTERMATH ((Seconds) 30 * SECS_PER_DAY)

/* For "since" or "until": the default, which is the last 30 days of data. */
#define PERIOD_DEFAULT SECONDS_MAX

typedef struct ReplayInput
{
	Site *stored;
	Seconds since;
	Seconds until;
	Workload *workload;
	Hardware *hardware; /* what was loaded; the first request adds what that lacks */
} ReplayInput;

/* The caller has checked access. Returns NULL if the database has no cluster. */
extern ReplayInput *replay_input_read(const char *cluster, Seconds since, Seconds until);

/* The same from a function's arguments, in which NULL is the default. */
extern ReplayInput *replay_input_of_call(FunctionCallInfo fcinfo, int since, int until,
										 int cluster);

/* For a caller that makes its own workload: opens the site as of "last", and reads the nodes. */
extern ReplayInput *replay_input_open(const char *cluster, Seconds since, Seconds until,
									  Seconds last);

/* A RunCallback that adds a row of REPLAY_COLUMNS to the workload of the ReplayInput. */
#define REPLAY_COLUMNS                                                                             \
	(CHARGED_COLUMNS | RUN_BIT(RUN_SUBMIT_TIME) | RUN_BIT(RUN_ELIGIBLE_TIME) |                     \
	 RUN_BIT(RUN_REQ_TRES) | RUN_BIT(RUN_NODE_LIST) | RUN_BIT(RUN_CONSTRAINTS) |                   \
	 RUN_BIT(RUN_RESERVATION) | RUN_BIT(RUN_NICE))

extern void replay_input_add_run(const Run *run, const Datum *values, const bool *nulls,
								 void *input);

/* read_hardware.c */
extern Hardware *read_hardware(const Site *site, Seconds since);

/* replay_request.c: the whole period under the site's what-if, whose machine is checked. */
extern ReplayRequest *replay_request(const ReplayInput *input, Site *site);

#endif
