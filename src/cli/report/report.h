/*
 * report.h
 *		What a report is made from, and its parts.
 */
#ifndef FAIRSHARE_CLI_REPORT_H
#define FAIRSHARE_CLI_REPORT_H

#include "fe_utils/simple_list.h"
#include "lib/stringinfo.h"
#include "libpq-fe.h"

#include "cli/period.h"

/* A chart has no more rows; a table then gives all of them. */
#define CHART_ROWS 15

typedef struct Trial
{
	const char *what_if;	   /* NULL for the replay of the stored policy alone */
	PGresult *impact;		   /* see try_impact(); failed only if there is no what-if */
	SimpleStringList warnings; /* of the server */
} Trial;

typedef struct Report
{
	Period period;
	const char *viewer; /* the user whose part this is; NULL for the whole site */

	/* The rows are the top accounts, or the viewer's associations; the largest comes first. */
	PGresult *total;
	PGresult *delivery;
	PGresult *usage;
	PGresult *waits;

	/* These are for the whole site only. */
	int trial_count;
	Trial *trials;
	PGresult *weak_points;
	PGresult *health;
	PGresult *agreement;
} Report;

/* gather.c */
extern void report_gather(Report *report, const SimpleStringList *what_ifs);

/* findings.c */
extern void write_findings(StringInfo page, const Report *report);

/* sections.c */
extern void write_sections(StringInfo page, const Report *report);

#endif
