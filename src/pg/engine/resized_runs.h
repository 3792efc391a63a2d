/*
 * resized_runs.h
 *	  The runs with which jobs went on after they were resized.
 *
 * Accounting ends a run at a resize and begins another. The controller sees one job, so its next
 * calculation charges the new size for the whole period, and not only from the resize on.
 */
#ifndef FAIRSHARE_RESIZED_RUNS_H
#define FAIRSHARE_RESIZED_RUNS_H

#include "core/usage/tally.h"
#include "pg/site/site.h"

/* NIL for a user's table, where finding them would take a second scan. */
extern List *resized_runs_read(const Site *site);

/* Adds what they are charged for the time before their start. */
extern void resized_runs_tally(const List *resized, Tally *tally);

/* When any run's charge begins: at its start, unless it is one of these. */
extern Seconds resized_runs_charged_from(const List *resized, const Eras *eras, const Run *run);

#endif
