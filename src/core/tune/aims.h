/*
 * aims.h
 *	  How well a replay's outcome serves an aim. Lower is better.
 */
#ifndef FAIRSHARE_AIMS_H
#define FAIRSHARE_AIMS_H

#include "core/replay/replay.h"

typedef enum Aim
{
	AIM_SHARES,
	AIM_WAIT,
	AIM_WORST_WAIT,
	AIM_COUNT
} Aim;

extern const char *const aim_names[AIM_COUNT];

/* What every policy is judged by. It is the stored one's, so that no what-if can move the goal. */
typedef struct Yardstick
{
	Aim aim;
	int account_count;	   /* of those directly below root */
	double *shares;		   /* by account */
	int *account_of_owner; /* by JobOwner */
	double *rate_of_kind;  /* by JobKind, in billing units */
} Yardstick;

typedef struct Score
{
	double value;
	double cpu_seconds; /* delivered inside the period */
} Score;

/* "slots" has the slot of each JobOwner. */
extern Yardstick *yardstick_create(Aim aim, const Workload *workload, const int *slots,
								   TreeVersions *trees, const Eras *eras, Seconds time);

extern Score score_outcome(const Yardstick *yardstick, const Outcome *outcome);

#endif
