/*
 * audit.h
 *	  How the functions behind the audits open their cluster.
 */
#ifndef FAIRSHARE_AUDIT_H
#define FAIRSHARE_AUDIT_H

#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"
#include "pg/site/site.h"

/* The cluster that a function's first argument names, for a caller who may see everything. */
static inline Site *
audited_site(FunctionCallInfo fcinfo, bool for_queue)
{
	access_require_read("an audit");
	return site_open(&(SiteRequest){
		.cluster = ARG_STRING(0), .as_of = transaction_time(), .for_queue = for_queue});
}

#endif
