/*
 * open.c
 *	  Reads a cluster's policy and trees, and applies what-ifs to them.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/site/site_parts.h"
#include "pg/site/user_table.h"
#include "policy/what_if.h"

static void
read_cluster(const Datum *values, const bool *nulls, void *arg)
{
	Site *site = arg;
	char *zone = string_or_null(values[0], nulls[0]);

	site->zone = zone ? pg_tzset(zone) : NULL;
	if (zone && site->zone == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cluster \"%s\" has the unknown time zone \"%s\"", site->cluster, zone));
	if (!OidIsValid(site->jobs.table))
		site->jobs = user_table_attached(string_or_null(values[1], nulls[1]), site->cluster,
										 site->viewer != NULL);
	if (!OidIsValid(site->associations.table))
		site->associations = user_table_attached(string_or_null(values[2], nulls[2]), site->cluster,
												 site->viewer != NULL);
	if (!nulls[3])
		site->purged_before = seconds_from_timestamp(DatumGetTimestampTz(values[3]));
}

static void
require_zone_for_resets(const Site *site)
{
	for (int i = 0; site->zone == NULL && i < site->eras->count; i++)
		if (site->eras->policies[i].settings.reset_period > RESET_NOW)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("PriorityUsageResetPeriod needs the time zone of cluster \"%s\"",
					   site->cluster),
				errdetail("Usage is reset at midnight in the controller's time zone."),
				errhint(
					"Load a file with --time-zone, or run: INSERT INTO fairshare.cluster (name, time_zone) VALUES (%s, 'Europe/Berlin')"
					" ON CONFLICT (name) DO UPDATE SET time_zone = excluded.time_zone;",
					quote_literal_cstr(site->cluster)));
}

static bool
charged_alike_from_starts_of(const Eras *a, const Eras *b)
{
	for (const Policy *era = a->policies; era < a->policies + a->count; era++)
	{
		const Policy *other = eras_policy_at(b, era->from);

		if (!policy_charges_alike(era, other) ||
			era->settings.reset_period != other->settings.reset_period)
			return false;
	}
	return true;
}

Site *
site_with_what_if(Site *stored, const char *what_if)
{
	Site *site;
	ListCell *cell;

	if (what_if_is_blank(what_if))
		return stored;
	access_require_read("a what-if");

	site = memcpy(palloc(sizeof(Site)), stored, sizeof(Site));
	site->what_if = what_if_parse(what_if, ORIGIN_WHAT_IF, site->zone);
	foreach(cell, site->what_if)
		((Change *) lfirst(cell))->optional =
			site->request.more_clusters ||
			bms_is_member(foreach_current_index(cell), site->request.matched);
	site->changes = list_concat_copy(stored->changes, site->what_if);
	site->eras = eras_build(site->changes, ORIGIN_WHAT_IF);
	require_zone_for_resets(site);
	if (!charged_alike_from_starts_of(stored->eras, site->eras) ||
		!charged_alike_from_starts_of(site->eras, stored->eras))
		site->stored_eras = stored->eras;

	/* The slots decide where runs are charged, and they make the tree if there is none. */
	if (changes_add_associations(site->what_if) || stored->trees->count == 0)
	{
		site->slot_table = slot_table_copy(stored->slot_table);
		site->stored_trees = trees_fork(stored->trees, site->slot_table, stored->eras);
		trees_set_edits(site->stored_trees, site->changes, ORIGIN_OVERRIDE);
	}
	site->trees = trees_fork(site->stored_trees, site->slot_table, stored->eras);
	trees_set_edits(site->trees, site->changes, ORIGIN_WHAT_IF);
	return site;
}

/* A user table of jobs can be ranked where no cluster has been loaded. */
static const char *
choose_cluster(const SiteRequest *request)
{
	const char *name = request->cluster;

	if (name == NULL || !(request->cluster_is_known || OidIsValid(request->jobs)))
		name = cluster_resolve(name);
	return name == NULL && (OidIsValid(request->jobs) || OidIsValid(request->associations))
			   ? DEFAULT_CLUSTER
			   : name;
}

Site *
site_open(const SiteRequest *request)
{
	static Statement cluster = {
		"SELECT time_zone, jobs, associations, purged_before FROM fairshare.cluster WHERE name = $1",
		{TEXTOID}};
	Site *site = palloc0(sizeof(Site));
	bool has_what_if = !what_if_is_blank(request->what_if);

	site->request = *request;
	site->stored = site;
	site->viewer = viewer_of_current_role();
	if (has_what_if)
		access_require_read("a what-if");
	if (OidIsValid(request->jobs) || OidIsValid(request->associations))
		access_require_read("ranking other tables");

	site->cluster = choose_cluster(request);
	if (site->cluster == NULL)
	{
		if (has_what_if)
			what_if_parse(request->what_if, ORIGIN_WHAT_IF, NULL);
		return NULL;
	}
	site->jobs = (UserTable){request->jobs, GetUserId()};
	site->associations = (UserTable){request->associations, GetUserId()};
	site->purged_before = SECONDS_MIN;
	statement_read(&cluster, (Datum[]){CStringGetTextDatum(site->cluster)}, read_cluster, site);

	site->changes = site_stored_changes(site);
	site->eras = eras_build(site->changes, ORIGIN_OVERRIDE);
	require_zone_for_resets(site);
	if (request->only_policy)
		site->trees = trees_create(slot_table_create(), site->eras);
	else if (OidIsValid(site->associations.table))
		site->trees = site_read_trees(site, request->for_queue);
	else
		site->trees = site_cached_trees(site);
	site->stored_trees = site->trees;
	site->slot_table = site->trees->slot_table;
	trees_set_edits(site->trees, site->changes, ORIGIN_OVERRIDE);
	return site_with_what_if(site, request->what_if);
}
