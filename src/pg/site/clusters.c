/*
 * clusters.c
 *	  The clusters of this database, and which of them a caller means.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"
#include "pg/site/clusters.h"

List *
cluster_names(void)
{
	static Statement all = {"SELECT name FROM fairshare.known_cluster ORDER BY name COLLATE \"C\""};
	List *names = NIL;

	statement_read(&all, NULL, collect_strings, &names);
	return names;
}

const char *
cluster_resolve(const char *name)
{
	/* Quicker than listing all clusters, and true of nearly every one. */
	static Statement has_row = {"SELECT FROM fairshare.cluster WHERE name = $1", {TEXTOID}};
	List *names;
	StringInfoData list;
	ListCell *cell;

	if (name && statement_read(&has_row, (Datum[]){CStringGetTextDatum(name)}, NULL, NULL) > 0)
		return name;
	names = cluster_names();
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

PG_FUNCTION_INFO_V1(fairshare_clusters);
Datum
fairshare_clusters(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	ListCell *cell;

	access_viewer();
	foreach(cell, cluster_names())
	{
		result_text(result, lfirst(cell));
		result_end_row(result);
	}
	return (Datum) 0;
}
