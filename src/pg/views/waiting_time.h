/*
 * waiting_time.h
 *	  When each place had jobs waiting, and what it and the whole cluster were billed meanwhile.
 */
#ifndef FAIRSHARE_WAITING_TIME_H
#define FAIRSHARE_WAITING_TIME_H

#include "pg/views/places.h"

typedef struct WaitingTime WaitingTime;

/* Of one place, with all below it. */
typedef struct WhileWaiting
{
	double seconds;
	double billed;		   /* billing-seconds */
	double cluster_billed; /* those of everyone */
} WhileWaiting;

/* First add all waits, then close them, then add all billing. */
extern WaitingTime *waiting_time_create(Places *places);
extern void waiting_time_add_wait(WaitingTime *waiting, int slot, Seconds start, Seconds end);
extern void waiting_time_close_waits(WaitingTime *waiting);
extern void waiting_time_add_billing(WaitingTime *waiting, int place, double rate, Seconds start,
									 Seconds end);

/* By place */
extern WhileWaiting *waiting_time_finish(WaitingTime *waiting);

#endif
