/*
 * hours.h
 *	  What the reports share: hours without decay, and the share that a node is entitled to.
 */
#ifndef FAIRSHARE_HOURS_H
#define FAIRSHARE_HOURS_H

#include "utils/date.h"

#include "core/usage/billing.h"
#include "pg/server/result.h"
#include "pg/site/site.h"

/* The columns level_1 and so on */
#define LEVEL_COLUMNS 6

typedef enum HourKind
{
	HOURS_BILLING,
	HOURS_CPU,
	HOURS_GPU,
	HOUR_KINDS
} HourKind;

/* NaN where they are unknown. */
typedef double Hours[HOUR_KINDS];

/* Each counts seconds. */
extern const Measure hour_measures[HOUR_KINDS];

/* Sets the CPUs and GPUs among these amounts. They are NaN if the list does not tell them. */
extern void count_processors(const TresList *tres, double amounts[HOUR_KINDS]);

/* Its end, or how far it is known to have run at "as_of". */
extern Seconds held_until(const Site *site, const Run *run, Seconds as_of);

/* It follows the period before it. */
typedef struct PricePeriod
{
	Seconds until;
	const Policy *prices;
} PricePeriod;

typedef struct PricePeriods
{
	PricePeriod *first;
	PricePeriod *recent; /* the last one found */
} PricePeriods;

extern PricePeriods price_periods(const Site *site);

static inline const PricePeriod *
price_period_at(PricePeriods *periods, Seconds time)
{
	while (periods->recent->until <= time)
		periods->recent++;
	while (periods->recent > periods->first && periods->recent[-1].until > time)
		periods->recent--;
	return periods->recent;
}

/* When that day begins. Without a zone, in UTC. */
extern Seconds midnight(DateADT date, pg_tz *zone);

/* The cluster that a function's first argument names, for a caller who may see everything. */
extern Site *audited_site(FunctionCallInfo fcinfo, bool for_queue);

/* Today's tree, without usage. */
extern Tree *current_tree(Site *site);

/* Any pass over the runs can add slots to the ledger; those have 0 here. */
typedef struct BySlot
{
	int count;
	double *amounts;
} BySlot;

static inline double
slot_amount(BySlot by_slot, int slot)
{
	return slot < by_slot.count ? by_slot.amounts[slot] : 0;
}

/* Each slot's own usage at "until", from the runs after "since", which may be 0. */
extern BySlot usage_by_slot(Site *site, Measure measure, Seconds since, Seconds until);

/* last_run.c: when each slot last ran, or 0. Root has the runs of names that the ledger lacks. */
extern BySlot last_run_times(const Site *site, Seconds as_of);

/* By node, its part of the whole cluster; NaN for a "parent" user. */
extern double *entitled_shares(const Tree *tree);

#endif
