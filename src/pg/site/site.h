/*
 * site.h
 *	  One cluster as one call sees it: its policy, trees and balances, under a what-if.
 */
#ifndef FAIRSHARE_SITE_H
#define FAIRSHARE_SITE_H

#include "fmgr.h"
#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"

#include "core/tree/tree_versions.h"

#define DEFAULT_CLUSTER "default"

/* A user's table or view, and whose rights it is read with. */
typedef struct OwnTable
{
	Oid table; /* InvalidOid: our own table is read */
	Oid role;
} OwnTable;

typedef struct SiteRequest
{
	const char *cluster; /* NULL: the only one */
	const char *what_if;
	Seconds as_of;	/* the last time that will be asked for; only to warn of idle what-ifs */
	Seconds span;	/* how long before that the first one lies */
	bool for_queue; /* priorities and limits are wanted */
	Oid jobs;		/* tables that the caller names */
	Oid associations;
	bool cluster_is_known; /* it comes from cluster_names() */
	bool only_policy;	   /* leave the forest empty */

	/* A what-if for several clusters may name what only some of them have. */
	bool more_clusters; /* others follow */
	Bitmapset *matched; /* its changes, by number, whose names an earlier one had */
} SiteRequest;

typedef struct Site
{
	const char *cluster;
	const char *viewer; /* see access_viewer() */
	pg_tz *zone;		/* NULL if unknown */
	OwnTable jobs;
	OwnTable associations;

	List *changes;	   /* what the eras were built from */
	List *what_if;	   /* the last of those */
	bool what_if_adds; /* names to the ledger */
	Eras *eras;
	Eras *stored_eras; /* without the what-if; NULL unless that changes what is charged */
	Ledger *ledger;
	Forest *forest;		   /* every version of the tree */
	Forest *stored_forest; /* without the what-if */
	Seconds purged_before; /* earlier runs have been replaced by a balance */
} Site;

/* The names of all clusters, in order. */
extern List *cluster_names(void);

/* Checks the caller's access. Returns NULL if no cluster is named and the database has none. */
extern Site *site_open(const SiteRequest *request);

/* The same site as it is stored. Rank it last: it may share its ledger and tree with the other. */
extern Site *site_without_what_if(const Site *site);

/* For each node, whether the site's viewer may see it: their own rows and the accounts above. */
extern bool *site_visible_nodes(const Site *site, const Tree *tree);

/* now() */
extern Seconds transaction_time(void);

/* An as_of argument. NULL is now; an infinite or absurd time is an error. */
extern TimestampTz timestamp_argument(FunctionCallInfo fcinfo, int n);
extern Seconds time_argument(FunctionCallInfo fcinfo, int n);

#endif
