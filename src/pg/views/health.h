/*
 * health.h
 *	  How far a site's data reaches.
 */
#ifndef FAIRSHARE_HEALTH_H
#define FAIRSHARE_HEALTH_H

#include "pg/site/site.h"

/* DT_NOBEGIN if no job has been loaded or has ended. */
extern TimestampTz site_data_through(const Site *site);

#endif
