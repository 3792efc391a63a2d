/*
 * typed_time.h
 *	  A time that someone has typed into a what-if or a text column.
 */
#ifndef FAIRSHARE_TYPED_TIME_H
#define FAIRSHARE_TYPED_TIME_H

#include "datatype/timestamp.h"
#include "pgtime.h"

/*
 * Unix seconds, or whatever PostgreSQL reads that begins with the year, so that DateStyle has no
 * say. Without an offset it is in "zone", or if that is NULL in the session's.
 */
extern TimestampTz typed_time_parse(const char *text, pg_tz *zone);

#endif
