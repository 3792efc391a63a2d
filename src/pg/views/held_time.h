/*
 * held_time.h
 *	  What the runs held during a period, piece by piece: the source of every total of hours.
 */
#ifndef FAIRSHARE_HELD_TIME_H
#define FAIRSHARE_HELD_TIME_H

#include "pg/views/hours.h"
#include "pg/views/places.h"

/* What a run holds, at one set of prices. */
typedef struct Holding
{
	const char *partition;
	const char *qos;
	double amounts[HOUR_KINDS]; /* billing with the usage factor, CPUs and GPUs; NaN if unknown */
} Holding;

/* Gets a stretch of one run in which neither its place nor its price changes. */
typedef void (*PieceCallback)(int place, const Holding *holding, Seconds start, Seconds end,
							  void *arg);

/* Open runs are seen from "as_of". */
extern void scan_held_time(Places *places, Seconds since, Seconds until, Seconds as_of,
						   PieceCallback callback, void *arg);

/* The sums of some pieces, by place. */
typedef struct PlaceTotals
{
	const Places *places;
	int count;
	double (*seconds)[HOUR_KINDS];
} PlaceTotals;

extern PlaceTotals place_totals_create(const Places *places);
extern void place_totals_add(PlaceTotals *totals, int place, const Holding *holding,
							 Seconds length);

/* Each slot's hours, with all that lay below it. This uses the totals up. */
extern Hours *hours_by_slot(PlaceTotals *totals);

#endif
