/*
 * days.h
 *	  A site day by day: its standing, its hours, and prints that tell whether a day has changed.
 */
#ifndef FAIRSHARE_DAYS_H
#define FAIRSHARE_DAYS_H

#include "utils/date.h"

#include "pg/audit/report.h"

/* Ten years */
#define CALENDAR_DAYS 3660

/* The days up to and including that of some moment, in the site's time zone. */
typedef struct Calendar
{
	Site *site;
	DateADT first_date;
	int count;
	Seconds *bounds; /* day i lies between bounds i and i + 1; the last ends at the moment */
} Calendar;

typedef struct Day
{
	int index;
	const Tree *tree; /* ranked */
	bool fair_tree;
	double *hours[HOUR_KINDS]; /* by node */
	double usage_print;		   /* NaN for the last day, which is not over */
} Day;

typedef void (*DayCallback)(const Day *day, void *arg);

extern Calendar *calendar_create(Site *site, Seconds as_of);

/* The time of a day's standing. */
extern Seconds calendar_as_of(const Calendar *calendar, int index);

/*
 * The first day to compute. "usage_prints" are those of the days before "known", and 0 for a day
 * before all usage. Days that would make more than "most_rows" rows are left out, and the first of
 * the others is returned in *earliest.
 */
extern int calendar_first_changed(const Calendar *calendar, const double *usage_prints, int known,
								  int64 most_rows, int *earliest);

/* By day, a hash of the tree and of the policy until then. Call it after the function above. */
extern uint64 *calendar_policy_prints(const Calendar *calendar);

/* The days from "first" on. Unless usage has "begun" before, those before any usage are skipped. */
extern void calendar_compute(const Calendar *calendar, int first, bool begun, DayCallback callback,
							 void *arg);

/* Level FS as the view shows it; NaN stands for NULL. */
extern float4 daily_level_fs(const TreeNode *node);

#endif
