/*
 * explain.h
 *		The parts of fairshare explain.
 */
#ifndef FAIRSHARE_CLI_EXPLAIN_H
#define FAIRSHARE_CLI_EXPLAIN_H

#include "cli/command.h"
#include "cli/database.h"

/* The association that is explained, and when. */
typedef struct Inquiry
{
	const char *user;
	const char *account;
	const char *partition;
	const char *what_if;
	const char *as_of;
} Inquiry;

/* Every query starts with these six parameters. */
#define INQUIRY_PARAMS(inquiry)                                                                    \
	(inquiry)->user, (inquiry)->account, (inquiry)->partition, common_options.cluster,             \
		(inquiry)->what_if, (inquiry)->as_of
#define OF_ASSOCIATION                                                                             \
	"user_name => $1::text, account => $2::text, partition => $3::text, cluster => $4::text, "     \
	"what_if => $5::text"
#define OF_ASSOCIATION_THEN OF_ASSOCIATION ", as_of => $6::timestamptz"

/* explain_accounts.c */

/* The limits that block the association, or nearly do. */
extern PGresult *query_tight_limits(const Inquiry *inquiry);
extern void print_tight_limits(const PGresult *limits);

/* The user's associations, the best first. */
extern PGresult *query_associations(const Inquiry *inquiry);
extern void print_associations(const Inquiry *inquiry, const PGresult *associations);

/* explain_course.c */

/* The options that describe a planned job. */
typedef struct PlannedJob
{
	const char *cpus;
	const char *memory;
	const char *gpus;
	const char *partition;
	const char *billing; /* given, or found by price_planned_job() */
	const char *hours;
} PlannedJob;

extern void check_planned_job(const PlannedJob *job);
extern void price_planned_job(const Inquiry *inquiry, PlannedJob *job);

/* Both have a row for each day. The job may be NULL. */
extern PGresult *query_history(const Inquiry *inquiry);
extern PGresult *query_forecast(const Inquiry *inquiry, const PlannedJob *job);

extern PGresult *query_change(const Inquiry *inquiry, const char *since);

extern void print_change(const PGresult *change);
extern void print_history(const PGresult *history);
extern void print_forecast(const PGresult *forecast, const PlannedJob *job);
extern void print_forecast_in_full(const PGresult *forecast);

#endif
