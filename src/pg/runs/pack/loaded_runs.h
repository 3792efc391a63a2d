/*
 * loaded_runs.h
 *	  fairshare.job as a RunSource.
 */
#ifndef FAIRSHARE_LOADED_RUNS_H
#define FAIRSHARE_LOADED_RUNS_H

#include "pg/runs/source.h"

extern void loaded_runs_tally(const Site *site, Origin origin, Tally *tally);
extern void loaded_runs_visit(const Site *site, const RunVisitor *visitor, void *arg);
extern Seconds loaded_runs_ended_by(const Site *site, Seconds time);

#endif
