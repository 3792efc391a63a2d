/*
 * period.h
 *		The period that a command studies, and lengths of time for people.
 */
#ifndef FAIRSHARE_CLI_PERIOD_H
#define FAIRSHARE_CLI_PERIOD_H

typedef struct Period
{
	const char *cluster;
	const char *since;
	const char *until;
} Period;

/* The rows for a command's options. */
#define PERIOD_OPTIONS(period)                                                                     \
	{"since", "TIME", "where the period begins (default: 30 days before its end)",                 \
	 &(period).since},                                                                             \
	{                                                                                              \
		"until", "TIME", "where it ends (default: where the jobs end)", &(period).until            \
	}

/* Queries start with these three parameters. */
#define PERIOD_PARAMS(period) (period)->cluster, (period)->since, (period)->until
#define IN_PERIOD "cluster => $1::text, since => $2::timestamptz, until => $3::timestamptz"

/* Turns the options as they were typed into times, and fills in the defaults. */
extern void period_settle(Period *period);

/* Such as "2026-09-29 08:12 to 2026-10-29 08:12". */
extern char *period_text(const Period *period);

/* Such as "45 s", "12 min", "3.5 h" or "2.1 days"; for NaN a dash. */
extern char *length_text(double seconds);

#endif
