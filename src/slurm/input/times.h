/*
 * times.h
 *	  Points in time, as Slurm's commands and spreadsheets write them.
 */
#ifndef FAIRSHARE_TIMES_H
#define FAIRSHARE_TIMES_H

#include "datatype/timestamp.h"

#include "slurm/input/reader.h"

/* Empty, 0, "Unknown", "None", "N/A", or a data frame's word for a gap */
#define NO_TIME DT_NOBEGIN

/* Whether the text is empty or one of those words. */
extern bool is_no_time(const char *text);

/* The two differ only for a local time in the hour that repeats when summer time ends. */
typedef struct TimeReading
{
	TimestampTz earlier;
	TimestampTz later;
	bool coarse;	/* a spreadsheet has dropped the seconds */
	bool only_date; /* why it is no time, if that is the reason */
} TimeReading;

/*
 * Returns false if the text is no time; NULL is NO_TIME. A local time is in the zone of
 * "cluster", or of the file's cluster if that is NULL. It is an error if that zone is unknown,
 * or if day and month could be swapped.
 */
extern bool time_parse(Input *input, const char *cluster, const char *text, TimeReading *time);

/* Whether "text" is written like the beginning of "whole", and stops before its seconds end. */
extern bool time_stops_short(const char *text, const char *whole);

/* Unix seconds, as from json_number(). NO_TIME unless it is a time after the epoch. */
extern TimestampTz time_from_unix(double seconds);

#endif
