/*
 * priority_terms.h
 *	  The formula of Slurm's multifactor priority.
 *
 * Most of a job's terms hold for as long as the policy and the tree do. Only its age and its
 * fair-share change from one calculation to the next, so those are added separately.
 */
#ifndef FAIRSHARE_PRIORITY_TERMS_H
#define FAIRSHARE_PRIORITY_TERMS_H

#include "core/tree/tree.h"
#include "core/tres_vector.h"

/* What can put one job before another. The first six are the entries of Settings.weights. */
typedef enum Term
{
	TERM_AGE = WEIGHT_AGE,
	TERM_ASSOC = WEIGHT_ASSOC,
	TERM_FAIRSHARE = WEIGHT_FAIRSHARE,
	TERM_JOB_SIZE = WEIGHT_JOB_SIZE,
	TERM_PARTITION = WEIGHT_PARTITION,
	TERM_QOS = WEIGHT_QOS,
	TERM_TRES,
	TERM_SITE,
	TERM_NICE,	 /* negated, so that all terms add */
	TERM_MANUAL, /* a priority that is no sum: set with scontrol, or kept by INCR_ONLY */
	TERM_COUNT
} Term;

/* What jobs are measured against under one policy and one version of the tree. */
typedef struct PriorityScale PriorityScale;

/* The tree need not be ranked, and need not outlive the call. */
extern PriorityScale *priority_scale_create(const Policy *policy, const Tree *tree,
											TresNames *names);

/* A job in one of its partitions and QOS. */
typedef struct PriorityRequest
{
	int node; /* its association in the tree */
	const PartitionPolicy *partition;
	const PartitionPolicy *first_partition; /* of several; NULL means "partition" */
	const QosPolicy *qos;
	const TresVector *tres;
	Seconds time_limit; /* SECONDS_MAX if it has none of its own */
	int64 site;
	int64 nice;
} PriorityRequest;

/* Sets all TERM_COUNT terms; age, fair-share and TERM_MANUAL to 0. */
extern void priority_fixed_terms(const PriorityScale *scale, const PriorityRequest *request,
								 double *terms);

/* The part of TERM_TRES that comes from one TRES. */
extern double priority_tres_term(const PriorityScale *scale, const PartitionPolicy *partition,
								 int tres, double count);

/* "accrue" is SECONDS_MAX for a job that does not accrue age. */
static inline double
age_factor(const Settings *settings, Seconds accrue, Seconds tick)
{
	if (settings->max_age == 0)
		return accrue < SECONDS_MAX;
	if (accrue >= tick)
		return 0;
	return Min((double) (tick - accrue) / (double) settings->max_age, 1);
}

/*
 * Sets the terms for age and fair-share at a calculation, and returns the priority. Under
 * ACCRUE_ALWAYS, "accrue" is the submit time.
 */
static inline int64
priority_at(const Settings *settings, double *terms, Seconds accrue, Seconds tick, double fairshare)
{
	double sum = 0;

	terms[TERM_AGE] = (double) settings->weights[WEIGHT_AGE] * age_factor(settings, accrue, tick);
	terms[TERM_FAIRSHARE] = (double) settings->weights[WEIGHT_FAIRSHARE] * fairshare;
	for (Term term = 0; term < TERM_MANUAL; term++)
		sum += terms[term];
	return (int64) Max(1, Min(sum, PG_UINT32_MAX));
}

/* Slurm counts an unlimited time as this many minutes. */
#define UNLIMITED_MINUTES ((double) PG_UINT32_MAX)

/* A job's own time limit, or else its partition's, in minutes. */
extern double time_limit_minutes(Seconds time_limit, const PartitionPolicy *partition);

#endif
