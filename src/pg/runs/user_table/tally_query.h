/*
 * tally_query.h
 *	  Charges the runs in a user's table, with one aggregate query.
 */
#ifndef FAIRSHARE_TALLY_QUERY_H
#define FAIRSHARE_TALLY_QUERY_H

#include "pg/runs/source.h"

extern void user_table_tally(const Site *site, Origin origin, Tally *tally);

#endif
