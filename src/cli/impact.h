/*
 * impact.h
 *		What a what-if does to the top accounts, for fairshare try and fairshare report.
 */
#ifndef FAIRSHARE_CLI_IMPACT_H
#define FAIRSHARE_CLI_IMPACT_H

#include "libpq-fe.h"

#include "cli/period.h"

/* Past this error, the server warns that the replay is far from the record. */
#define TRUSTED_REPLAY_ERROR 0.25

/*
 * The rows of fairshare_impact() for the whole site, which comes first, and for what lies directly
 * below root. They gain "name", "within_noise", and the seconds "wait_before", "wait_after" and
 * "wait_noise". The result may have failed.
 */
extern PGresult *try_impact(const Period *period, const char *what_if);

/* Such as "+12 min" or "none". */
extern char *wait_change_text(const PGresult *impact, int row);

/* A sentence on how near the replay of the stored policy comes to the record. */
extern char *replay_error_text(const PGresult *impact);

#endif
