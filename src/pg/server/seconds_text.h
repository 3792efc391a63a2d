/*
 * seconds_text.h
 *	  A time as messages print it, in the session's time zone.
 */
#ifndef FAIRSHARE_SECONDS_TEXT_H
#define FAIRSHARE_SECONDS_TEXT_H

#include "utils/timestamp.h"

#include "base/seconds.h"

/* A copy, since timestamptz_to_str() reuses its buffer and a message may name two times. */
static inline char *
seconds_text(Seconds time)
{
	return pstrdup(timestamptz_to_str(seconds_to_timestamp(time)));
}

#endif
