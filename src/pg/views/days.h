/*
 * days.h
 *	  A site day by day: its standing and its hours.
 */
#ifndef FAIRSHARE_DAYS_H
#define FAIRSHARE_DAYS_H

#include "utils/date.h"

#include "pg/views/hours.h"

/* The days up to and including that of some moment, in the site's time zone. */
typedef struct Calendar
{
	Site *site;
	DateADT first_date;
	int count;
	Seconds *bounds;	  /* day i lies between bounds i and i + 1; the last ends at the moment */
	uint64 *fingerprints; /* by day: a hash of all that its rows depend on */
} Calendar;

typedef struct Day
{
	int index;
	const Tree *tree; /* ranked */
	bool fair_tree;
	Hours *hours; /* by slot */
} Day;

typedef void (*DayCallback)(const Day *day, void *arg);

/* It begins with the first run or balance, unless that makes more days than are kept. */
extern Calendar *calendar_open(const char *cluster, Seconds as_of);

/* The time of a day's standing. At midnight itself, a reset may already have cleared its usage. */
static inline Seconds
calendar_as_of(const Calendar *calendar, int index)
{
	return calendar->bounds[index + 1] - (index < calendar->count - 1);
}

/* The days from "first" to just before "end". */
extern void calendar_compute(const Calendar *calendar, int first, int end, DayCallback callback,
							 void *arg);

/* day_fingerprints.c: sets the fingerprints, and returns the time of the first run or balance. */
extern Seconds calendar_take_fingerprints(Calendar *calendar);

#endif
