/*
 * compat.h
 *	  The differences between PostgreSQL 14 and 18. No other file tests the version.
 */
#ifndef FAIRSHARE_COMPAT_H
#define FAIRSHARE_COMPAT_H

#if PG_VERSION_NUM < 140000
#error "fairshare needs PostgreSQL 14 or later"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#endif
