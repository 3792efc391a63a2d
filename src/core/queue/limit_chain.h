/*
 * limit_chain.h
 *	  The limits of a cluster, and which of them apply to a job.
 */
#ifndef FAIRSHARE_LIMIT_CHAIN_H
#define FAIRSHARE_LIMIT_CHAIN_H

#include "core/queue/limit.h"
#include "core/run.h"
#include "core/tree/tree.h"

/* All limits under one policy and one version of the tree. Each is made when it is first needed. */
typedef struct LimitSet LimitSet;

extern LimitSet *limit_set_create(const Policy *policy, const Tree *tree, TresNames *names);

/* Lists of SlurmLimit, which belong to the set. A user's include those that they inherit. */
extern List *limits_of_node(LimitSet *set, int node);
extern List *limits_of_partition(LimitSet *set, const PartitionPolicy *partition);

/* A QOS has limits of each scope. "name" is the user or the account, for those two scopes. */
extern List *limits_of_qos(LimitSet *set, const QosPolicy *qos, LimitScope scope, const char *name);

/* A Measure for each TRES and QOS whose usage some enforced GrpTRESMins bounds. */
extern List *limit_set_measures(LimitSet *set);

/* The limits on the jobs of one user, account, partition and QOS, as lists of SlurmLimit. */
typedef struct LimitChain
{
	List *enforced[STAGE_COUNT]; /* in the order in which Slurm meets them */
	List *counted;				 /* all that the jobs count toward, even where a QOS replaces one */
	double limit_factor;		 /* 0 if their QOS has none */
	bool factor_safe;			 /* their usage factor also applies to what they ask */
	bool has_billing;			 /* some limit is on that TRES */
	double most_minutes;		 /* that MaxWall and MaxTime allow */
} LimitChain;

extern const LimitChain *limit_chain(LimitSet *set, int node, const Run *run);

#endif
