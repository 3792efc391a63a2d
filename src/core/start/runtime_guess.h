/*
 * runtime_guess.h
 *	  How long a job may run, by how much of their time limits like jobs have used.
 */
#ifndef FAIRSHARE_RUNTIME_GUESS_H
#define FAIRSHARE_RUNTIME_GUESS_H

#include "core/replay/workload.h"

typedef struct RuntimeModel RuntimeModel;

/* Learns from the workload's runs that have ended. */
extern RuntimeModel *runtime_model_create(const Workload *workload);

/* One possible run time, longer than "elapsed", for each value of "draw". */
extern Seconds runtime_guess(const RuntimeModel *model, const RecordedJob *job, Seconds elapsed,
							 uint32 draw);

#endif
