/*
 * tally_query.h
 *	  Charges the runs in a user's table, with one aggregate query.
 */
#ifndef FAIRSHARE_TALLY_QUERY_H
#define FAIRSHARE_TALLY_QUERY_H

#include "core/usage/run_digest.h"
#include "pg/runs/source.h"

extern void user_table_tally(const Site *site, Origin origin, Tally *tally);

/* Adds all runs to the digest. The same scan prepares a ranking at the digest's last time. */
extern void user_table_digest(const Site *site, RunDigest *digest);

#endif
