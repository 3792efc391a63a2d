/*
 * site.h
 *	  One cluster as one call sees it: its policy, trees and balances, under a what-if.
 */
#ifndef FAIRSHARE_SITE_H
#define FAIRSHARE_SITE_H

#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"

#include "core/tree/tree_versions.h"
#include "core/usage/billing.h"
#include "pg/server/arguments.h"
#include "pg/server/viewer.h"
#include "pg/site/clusters.h"
#include "pg/site/user_table.h"

typedef struct SiteRequest
{
	const char *cluster; /* NULL: the only one */
	const char *what_if;

	/*
	 * The last time that will be asked for, and how long before that the first one lies. What bears
	 * on charges is known for all time; the rest of the policy only at as_of or, for the queue,
	 * during the span.
	 */
	Seconds as_of;
	Seconds span;

	bool for_queue;	 /* priorities and limits are wanted */
	bool for_replay; /* so are the scheduler's settings and the nodes */
	Oid jobs;		 /* tables that the caller names */
	Oid associations;
	bool cluster_is_known; /* it comes from cluster_names() */
	bool only_policy;	   /* read no tree */

	/* A what-if for several clusters may name what only some of them have. */
	bool more_clusters; /* others follow */
	Bitmapset *matched; /* its changes, by number, whose names an earlier one had */
} SiteRequest;

typedef struct Site
{
	const char *cluster;
	const Viewer *viewer; /* NULL if the caller sees everything */
	pg_tz *zone;		  /* NULL if unknown */
	UserTable jobs;
	UserTable associations;

	SiteRequest request;
	struct Site *stored; /* the same site without the what-if; itself if there is none */

	List *changes; /* what the eras were built from */
	List *what_if; /* the last of those */
	Eras *eras;
	Eras *stored_eras; /* without the what-if; NULL unless that changes what is charged */
	SlotTable *slot_table;
	TreeVersions *trees;		/* every version of the tree */
	TreeVersions *stored_trees; /* without the what-if */
	Seconds purged_before;		/* earlier runs have been replaced by a balance */
} Site;

/*
 * Checks the caller's access, and reads the policy and the tree, but no job. Returns NULL if no
 * cluster is named and the database has none. Give a site with a what-if to check_what_if().
 */
extern Site *site_open(const SiteRequest *request);

/*
 * A site that was opened without a what-if, under this one. It runs no SQL and leaves "stored" as
 * it is, so one site serves any number of what-ifs. They share its slot table, and so its slots,
 * unless the what-if adds associations or the cluster has no tree.
 */
extern Site *site_with_what_if(Site *stored, const char *what_if);

/* The BalanceSheets that bear on a measure, in order of time. */
extern List *site_read_balances(const Site *site, const Measure *measure, Seconds after,
								Seconds through);

#endif
