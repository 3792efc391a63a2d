/*
 * hours.c
 *	  Hours without decay: what they count, at which prices, and where days begin.
 */
#include "postgres.h"

#include <math.h>

#include "utils/datetime.h"

#include "core/usage/timeline.h"
#include "pg/views/hours.h"

const Measure hour_measures[HOUR_KINDS] = {
	[HOURS_BILLING] = {.plain = true},
	[HOURS_CPU] = {.plain = true, .tres = "cpu", .without_factor = true},
	[HOURS_GPU] = {.plain = true, .tres = "gres/gpu", .without_factor = true},
};

/* Every job holds a CPU, so a list without one is not the whole allocation. */
void
count_processors(const TresList *tres, double amounts[HOUR_KINDS])
{
	double cpus = tres_count(tres, hour_measures[HOURS_CPU].tres);
	double gpus = tres_count(tres, hour_measures[HOURS_GPU].tres);

	amounts[HOURS_CPU] = cpus > 0 ? cpus : NAN;
	amounts[HOURS_GPU] = cpus > 0 || gpus > 0 ? gpus : NAN;
}

Seconds
held_until(const Site *site, const Run *run, Seconds as_of)
{
	Seconds end = run_charged_until(run, site->eras, as_of);

	return end == SECONDS_MAX ? as_of : end;
}

/* The engine's own windows, so that a change of price falls on the same second. */
PricePeriods
price_periods(const Site *site)
{
	const Eras *eras = eras_for_measure(site->eras, &hour_measures[HOURS_BILLING]);
	Seconds *cuts;
	int count = timeline_cut(eras, SECONDS_MIN, &(Seconds){SECONDS_MAX - 1}, 1, &cuts);
	const Window *windows = timeline_windows(eras, cuts, count);
	PricePeriod *first = palloc(count * sizeof(PricePeriod));
	PricePeriod *last = first;

	*first = (PricePeriod){.prices = windows[0].prices};
	for (int i = 1; i < count; i++)
		if (windows[i].prices != last->prices)
		{
			last->until = windows[i].after;
			(++last)->prices = windows[i].prices;
		}
	last->until = PG_INT64_MAX;
	return (PricePeriods){first, first};
}

Seconds
midnight(DateADT date, pg_tz *zone)
{
	struct pg_tm tm = {0};

	j2date(date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
	return (Seconds) date * SECS_PER_DAY + POSTGRES_EPOCH_SECONDS +
		   (zone ? DetermineTimeZoneOffset(&tm, zone) : 0);
}
