/*
 * cluster_total.h
 *	  How much of a TRES the whole cluster has.
 */
#ifndef FAIRSHARE_CLUSTER_TOTAL_H
#define FAIRSHARE_CLUSTER_TOTAL_H

#include "core/policy.h"
#include "core/tres_vector.h"

/* 0 if it is not known. Without a count of CPUs or nodes, the largest partition's is taken. */
extern double cluster_total(const Policy *policy, TresNames *names, int tres);

#endif
