/*
 * inference.h
 *	  What no export shows, but the record of jobs implies.
 *
 * Each rule needs a job that waited although it had room. None has a constant that was fitted to a
 * site: their times are multiples of the intervals at which Slurm's schedulers run.
 */
#ifndef FAIRSHARE_INFERENCE_H
#define FAIRSHARE_INFERENCE_H

#include "core/replay/hardware.h"
#include "core/tree/tree_versions.h"

#define NO_PREDECESSOR (-1)

/*
 * lost_capacity.c: adds the stretches in which nothing started on idle nodes while jobs waited.
 * Where outages are known, it only dates the beginning of each drain. The policy and the tree are
 * the stored ones.
 */
extern void infer_outages(Hardware *hardware, const Workload *workload, const Eras *eras,
						  Forest *forest, Seconds since, Seconds until);

/*
 * predecessors.c: for pools, and a record without eligible times. By job, the one for whose end it
 * waited, or NO_PREDECESSOR. Returns NULL if there are none.
 */
extern int32 *infer_predecessors(const Hardware *hardware, const Workload *workload);

#endif
