/*
 * sites.c
 *	  The sites of a function that answers for every cluster unless one is named.
 */
#include "postgres.h"

#include "pg/engine/check_what_if.h"
#include "pg/engine/sites.h"
#include "pg/server/access.h"
#include "policy/policy_keys.h"

static void
note_matches(SiteRequest *request, const Site *site)
{
	ListCell *cell;

	foreach(cell, site->what_if)
		if (!((const Change *) lfirst(cell))->missed)
			request->matched = bms_add_member(request->matched, foreach_current_index(cell));
}

void
for_each_site(SiteRequest request, SiteCallback callback, void *arg)
{
	List *clusters = NIL;
	ListCell *cell;

	access_viewer();
	if (request.cluster == NULL && !OidIsValid(request.jobs) && !OidIsValid(request.associations))
		clusters = cluster_names();
	else if (request.cluster == NULL && OidIsValid(request.jobs) &&
			 user_table_has(request.jobs, "cluster"))
		clusters = user_table_clusters(request.jobs);
	request.cluster_is_known = clusters != NIL;

	foreach(cell, clusters ? clusters : list_make1(unconstify(char *, request.cluster)))
	{
		Site *site;

		request.cluster = lfirst(cell);
		request.more_clusters = foreach_current_index(cell) < list_length(clusters) - 1;
		site = check_what_if(site_open(&request));
		if (site)
			callback(site, arg);
		if (request.more_clusters)
			note_matches(&request, site);
	}
}
