/*
 * arguments.h
 *	  The times that SQL functions take as arguments.
 */
#ifndef FAIRSHARE_ARGUMENTS_H
#define FAIRSHARE_ARGUMENTS_H

#include "fmgr.h"

#include "base/seconds.h"

/* now() */
extern Seconds transaction_time(void);

/* An as_of argument. NULL is now; an infinite or absurd time is an error. */
extern TimestampTz timestamp_argument(FunctionCallInfo fcinfo, int n);
extern Seconds time_argument(FunctionCallInfo fcinfo, int n);

#endif
