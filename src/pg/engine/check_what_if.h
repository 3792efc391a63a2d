/*
 * check_what_if.h
 *	  Holds a what-if against the site: unknown names, and changes that can have no effect.
 */
#ifndef FAIRSHARE_CHECK_WHAT_IF_H
#define FAIRSHARE_CHECK_WHAT_IF_H

#include "pg/site/site.h"

/*
 * Refuses partitions and QOS that neither the policy nor any job has, and warns of changes that can
 * do nothing. It may search the jobs. Returns the site, which may be NULL.
 */
extern Site *check_what_if(Site *site);

#endif
