/*
 * run.h
 *	  One run of a job, wherever it is stored, and how far it is charged.
 */
#ifndef FAIRSHARE_RUN_H
#define FAIRSHARE_RUN_H

#include "core/policy.h"

/* Slurm takes a while to end a job whose time is up. */
#define RUNAWAY_GRACE SECS_PER_HOUR

typedef struct Run
{
	const char *account;
	const char *user;
	const char *partition; /* each of these three may be NULL */
	const char *qos;
	const char *alloc_tres;
	double billing;		 /* NaN: from alloc_tres */
	double usage_factor; /* NaN: from the QOS */
	Seconds start;		 /* SECONDS_MAX if it never started */
	Seconds end;		 /* SECONDS_MAX while it is open */

	/* These matter only while it is open. */
	Seconds last_seen;	/* SECONDS_MAX if it is running still */
	Seconds time_limit; /* SECONDS_MAX if it has none of its own */
	Seconds suspended;
	bool lost;
} Run;

/* When its own or its partition's time limit is up; SECONDS_MAX if it has neither. */
extern Seconds run_deadline(const Run *run, const Eras *eras);

/* When Slurm ends it: after that and the OverTimeLimit of that time. */
extern Seconds run_cutoff(const Run *run, const Eras *eras);

/* Whether, seen from "as_of", an open run cannot still be running. */
extern bool run_is_runaway(const Run *run, const Eras *eras, Seconds as_of);

/* Whether a run is open and can still be running: it has not ended just because the data does. */
extern bool run_may_be_running(const Run *run, const Eras *eras, Seconds as_of);

/* The end to which it is charged, seen from "as_of"; SECONDS_MAX if it is running then. */
extern Seconds run_charged_until(const Run *run, const Eras *eras, Seconds as_of);

/* The first time from which it is seen to be over. For a runaway that is after the end above. */
extern Seconds run_known_to_end(const Run *run, const Eras *eras);

#endif
