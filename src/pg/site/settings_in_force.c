/*
 * settings_in_force.c
 *	  The settings of one moment for SQL, from the same changes that the engine reads.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"
#include "pg/site/site_parts.h"
#include "policy/what_if.h"

/* It opens no site, so that health can describe a cluster that cannot be ranked. */
PG_FUNCTION_INFO_V1(fairshare_settings_in_force);
Datum
fairshare_settings_in_force(PG_FUNCTION_ARGS)
{
	static Statement find_zone = {"SELECT time_zone FROM fairshare.cluster WHERE name = $1",
								  {TEXTOID}};
	ResultSet *result = result_begin(fcinfo);
	Site site = {.cluster = ARG_STRING(0), .request.as_of = time_argument(fcinfo, 1)};
	List *zones = NIL;
	List *changes;
	ListCell *cell;

	access_require_read("the settings");
	if (site.cluster == NULL)
		return (Datum) 0;
	statement_read(&find_zone, (Datum[]){CStringGetTextDatum(site.cluster)}, collect_strings,
				   &zones);
	site.zone = zones ? pg_tzset(linitial(zones)) : NULL;
	changes = site_stored_changes(&site);
	foreach(cell, policy_key_names(SUBJECT_SETTINGS))
	{
		const char *value = changes_text_at(
			changes, policy_key_find(SUBJECT_SETTINGS, lfirst(cell)), NULL, site.request.as_of);

		if (value == NULL)
			continue;
		result_text(result, lfirst(cell));
		result_text(result, value);
		result_end_row(result);
	}
	return (Datum) 0;
}
