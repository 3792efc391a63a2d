/*
 * scan.h
 *	  The two ways to fill a tally with a site's runs.
 *
 * Where a site has no tree, both also put the name of every job in the ledger, charged or not.
 */
#ifndef FAIRSHARE_SCAN_H
#define FAIRSHARE_SCAN_H

#include "core/usage/tally.h"
#include "pg/site/site.h"
#include "policy/policy_keys.h"

/* pack/read.c: loaded jobs, from their packed copy. */
extern void scan_pack(const Site *site, Tally *tally);

/* A time by which all loaded runs that had started at "time" have ended, unless they are open. */
extern Seconds pack_ended_by(const char *cluster, Seconds time);

/*
 * tally_query.c: a user's table, through an aggregate. "origin" is the last that the eras
 * include.
 */
extern void scan_table(const Site *site, Origin origin, Tally *tally);

#endif
