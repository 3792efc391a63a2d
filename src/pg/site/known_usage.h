/*
 * known_usage.h
 *	  From when on a site's usage is known.
 *
 * It is not known before a purge, nor before the balances of a whole tree that no job precedes,
 * such as those of an sshare which was loaded alone.
 */
#ifndef FAIRSHARE_KNOWN_USAGE_H
#define FAIRSHARE_KNOWN_USAGE_H

#include "pg/site/site.h"

/* The earliest time, from "time" on, at which usage is known. */
extern Seconds site_first_known_time(const Site *site, Seconds time);

/* Raises an error that names the cause, unless usage is known at that time. */
extern void site_require_known_usage(const Site *site, Seconds time);

#endif
