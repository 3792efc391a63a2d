/*
 * moment.h
 *		Times and time zones on the command line.
 */
#ifndef FAIRSHARE_CLI_MOMENT_H
#define FAIRSHARE_CLI_MOMENT_H

#include <time.h>

/* In UTC, as 2026-10-25T00:49:13Z. */
extern char *format_moment(time_t moment);

/* To the microsecond, so that of two snapshots one is always the later. */
extern char *current_moment(void);

/*
 * The value of an option as an unambiguous timestamptz. It may be Unix seconds
 * or whatever PostgreSQL reads. A local time is in "zone", else in the
 * cluster's, else in the session's. Exits if it is no time.
 */
extern char *parse_moment(const char *option, const char *text, const char *zone,
						  const char *cluster);

/* An --as-of, or for NULL the present. From here on, times print in the cluster's zone. */
extern char *moment_in_view(const char *text, const char *cluster);

/* The stored zone of this cluster or, for NULL, of the only one. NULL if unknown. */
extern char *cluster_time_zone(const char *cluster);

/* The name of the zone in which this machine's programs print times, or NULL. */
extern char *machine_time_zone(void);

/* Says if the jobs end over a day before. Usage that has only decayed would pass for today's. */
extern void print_age_of_data(const char *cluster, const char *as_of);

#endif
