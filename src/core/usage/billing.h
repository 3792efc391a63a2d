/*
 * billing.h
 *	  What a run costs for each second.
 */
#ifndef FAIRSHARE_BILLING_H
#define FAIRSHARE_BILLING_H

#include "core/run.h"
#include "core/tres.h"

/* What to count. All zero, it is RawUsage. */
typedef struct Measure
{
	const char *tres;	 /* the seconds of this TRES, as GrpTRESRaw counts them */
	const char *qos;	 /* only runs that count toward this QOS, with its own decay and balances */
	bool without_factor; /* leave out usage factors */
	bool without_decay;	 /* never decay; ticks and end slices stay Slurm's */
	bool plain;			 /* rate times duration: no ticks, decay, resets or balances */
	bool needs_counters; /* like a TRES, ignore balances that have only RawUsage */
} Measure;

/* Under MAX_TRES only the largest of the resources of a node counts; all else adds up. */
typedef struct TariffTerm
{
	int position; /* of the count */
	int group;	  /* 0 adds up. Other groups compete, each with the sum of its adjacent terms. */
	double weight;
} TariffTerm;

/*
 * The price of runs that share a partition, a QOS and the names in their TRES list. It is prepared
 * once, so that pricing one of them takes a few multiplications.
 */
typedef struct Tariff
{
	double factor;
	int recorded;  /* position of billing=, or -1 */
	bool reprice;  /* the terms win over what was recorded */
	bool truncate; /* the billing TRES is a whole number */
	int term_count;
	TariffTerm terms[2 * TRES_MAX]; /* a typed GRES can count under two weights */
} Tariff;

extern void tariff_prepare(Tariff *tariff, const Policy *policy, const Measure *measure,
						   const char *partition, const char *qos, const TresList *names);

/* The rate without the factor. "counts" follow the names; "billing" is the exact rate, or NaN. */
extern double tariff_rate(const Tariff *tariff, const double *counts, double billing);

/* A run's rate before its usage factor; that factor; and both at once. */
extern double run_base_rate(const Run *run, const Policy *policy, const Measure *measure);
extern double run_factor(const Run *run, const Policy *policy, const Measure *measure);
extern double run_rate(const Run *run, const Policy *policy, const Measure *measure,
					   double *factor);

/* The rate that these weights (or NULL) and PriorityFlags give, whatever billing= says. */
extern double billing_rate(const char *tres, const char *weights, uint32 flags);

#endif
