/*
 * hours.h
 *	  Hours without decay: what they count, at which prices, and where days begin.
 */
#ifndef FAIRSHARE_HOURS_H
#define FAIRSHARE_HOURS_H

#include "utils/date.h"

#include "core/usage/billing.h"
#include "pg/site/site.h"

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

#endif
