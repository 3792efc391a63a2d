/*
 * site.c
 *	  One cluster as one call sees it: its policy and trees, under a what-if.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/site/site_parts.h"
#include "pg/site/user_table.h"
#include "policy/what_if.h"

/* The years 1 to 9999 */
#define EARLIEST_TIME INT64CONST(-62135596800)
#define LATEST_TIME INT64CONST(253402300799)

Seconds
transaction_time(void)
{
	return seconds_from_timestamp(GetCurrentTransactionStartTimestamp());
}

TimestampTz
timestamp_argument(FunctionCallInfo fcinfo, int n)
{
	TimestampTz timestamp =
		PG_ARGISNULL(n) ? GetCurrentTransactionStartTimestamp() : PG_GETARG_TIMESTAMPTZ(n);
	Seconds time = seconds_from_timestamp(timestamp);

	if (time < EARLIEST_TIME || time > LATEST_TIME)
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("time out of range: \"%s\"", timestamptz_to_str(timestamp)),
				errhint("It must lie in the years 1 to 9999."));
	return timestamp;
}

Seconds
time_argument(FunctionCallInfo fcinfo, int n)
{
	return seconds_from_timestamp(timestamp_argument(fcinfo, n));
}

List *
cluster_names(void)
{
	static Statement all = {"SELECT name FROM fairshare.known_cluster ORDER BY name COLLATE \"C\""};
	List *names = NIL;

	statement_read(&all, NULL, collect_strings, &names);
	return names;
}

/* Checks a name; for NULL returns the only cluster, or NULL if there is none. Errors list them. */
static const char *
cluster_resolve(const char *name)
{
	List *names = cluster_names();
	StringInfoData list;
	ListCell *cell;

	if (name == NULL && list_length(names) <= 1)
		return names ? linitial(names) : NULL;

	initStringInfo(&list);
	foreach(cell, names)
	{
		if (name && strcmp(name, lfirst(cell)) == 0)
			return name;
		appendStringInfo(&list, "%s\"%s\"", list.len ? ", " : "", (char *) lfirst(cell));
	}
	if (name)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("unknown cluster \"%s\"", name),
				names ? errhint("The clusters are %s.", list.data)
					  : errhint("Nothing has been loaded or attached yet."));
	ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
			errmsg("there are several clusters: %s", list.data),
			errhint("Name one with the argument \"cluster\"."));
}

PG_FUNCTION_INFO_V1(fairshare_only_cluster);
Datum
fairshare_only_cluster(PG_FUNCTION_ARGS)
{
	const char *name;

	access_viewer();
	name = cluster_resolve(ARG_STRING(0));
	if (name == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(name));
}

PG_FUNCTION_INFO_V1(fairshare_cluster_time_zone);
Datum
fairshare_cluster_time_zone(PG_FUNCTION_ARGS)
{
	static Statement find = {"SELECT min(time_zone) FROM fairshare.cluster"
							 " WHERE $1 IS NULL OR lower(name) = lower($1) HAVING count(*) = 1",
							 {TEXTOID}};
	List *zones = NIL;

	(void) access_viewer();
	statement_read(&find, (Datum[]){text_or_null(ARG_STRING(0))}, collect_strings, &zones);
	if (zones == NIL)
		PG_RETURN_NULL();
	return text_or_null(linitial(zones));
}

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
		site->jobs = own_table_attached(string_or_null(values[1], nulls[1]), site->cluster);
	if (!OidIsValid(site->associations.table))
		site->associations = own_table_attached(string_or_null(values[2], nulls[2]), site->cluster);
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

static void
apply_what_if(Site *site, const SiteRequest *request)
{
	Eras *stored = site->eras;
	int stored_names = site->ledger->count;
	ListCell *cell;

	site->what_if = what_if_parse(request->what_if, ORIGIN_WHAT_IF, site->zone);
	foreach(cell, site->what_if)
		((Change *) lfirst(cell))->optional =
			request->more_clusters || bms_is_member(foreach_current_index(cell), request->matched);
	site->changes = list_concat(site->changes, site->what_if);
	site->eras = eras_build(site->changes, ORIGIN_WHAT_IF);
	require_zone_for_resets(site);
	site_review_what_if(site, request);
	if (!charged_alike_from_starts_of(stored, site->eras) ||
		!charged_alike_from_starts_of(site->eras, stored))
		site->stored_eras = stored;

	site->forest = forest_fork(site->stored_forest, site->ledger, stored);
	forest_set_edits(site->forest, site->changes, ORIGIN_WHAT_IF);
	site->what_if_adds = site->ledger->count > stored_names;
}

/* A user's own job table needs no cluster of ours. */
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
	bool has_what_if = request->what_if && request->what_if[strspn(request->what_if, " \t\r\n")];

	site->viewer = access_viewer();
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
	site->jobs = (OwnTable){request->jobs, GetUserId()};
	site->associations = (OwnTable){request->associations, GetUserId()};
	site->purged_before = SECONDS_MIN;
	statement_read(&cluster, (Datum[]){CStringGetTextDatum(site->cluster)}, read_cluster, site);

	site->changes = site_stored_changes(site);
	site->eras = eras_build(site->changes, ORIGIN_OVERRIDE);
	require_zone_for_resets(site);
	if (request->only_policy)
		site->forest = forest_create(ledger_create(), site->eras);
	else if (OidIsValid(site->associations.table))
		site->forest = site_read_forest(site, request->for_queue);
	else
		site->forest = site_borrow_forest(site, request->for_queue);
	site->stored_forest = site->forest;
	site->ledger = site->forest->ledger;
	forest_set_edits(site->forest, site->changes, ORIGIN_OVERRIDE);
	if (has_what_if)
		apply_what_if(site, request);
	return site;
}

Site *
site_without_what_if(const Site *site)
{
	Site *stored;

	/* The ledger's names decide where runs are charged, and they make the tree if there is none. */
	if (site->what_if_adds || site->forest->count == 0)
		return site_open(&(SiteRequest){.cluster = site->cluster, .cluster_is_known = true});

	stored = memcpy(palloc(sizeof(Site)), site, sizeof(Site));
	stored->changes = list_truncate(list_copy(site->changes),
									list_length(site->changes) - list_length(site->what_if));
	stored->what_if = NIL;
	stored->eras =
		site->stored_eras ? site->stored_eras : eras_build(stored->changes, ORIGIN_OVERRIDE);
	stored->stored_eras = NULL;
	stored->forest = site->stored_forest;
	return stored;
}

bool *
site_visible_nodes(const Site *site, const Tree *tree)
{
	bool *visible = palloc0(tree->count * sizeof(bool));

	for (int i = tree->count - 1; i >= 0; i--)
	{
		const TreeNode *node = &tree->nodes[i];

		visible[i] |= site->viewer == NULL || (node->user && strcmp(node->user, site->viewer) == 0);
		if (i > 0)
			visible[node->parent] |= visible[i];
	}
	return visible;
}
