/*
 * sprio_overrides.c
 *	  What only sprio shows of a job: its site factor, or a priority that was set with scontrol.
 */
#include "postgres.h"

#include "base/compat.h"
#include "pg/queue/queue.h"
#include "pg/server/statement.h"

typedef struct SprioOverride
{
	int64 site;
	int64 fixed_priority;
} SprioOverride;

/* A job has a row for each of its partitions and QOS. */
static void
collect_override(const Datum *values, const bool *nulls, void *arg)
{
	SprioOverrides **overrides = arg;
	const text *id = DatumGetTextPP(values[0]);
	SprioOverride row = {nulls[1] ? 0 : DatumGetInt64(values[1]),
						 nulls[2] ? NO_PRIORITY : DatumGetInt64(values[2])};
	SprioOverride *kept;
	bool is_new;

	if (*overrides == NULL)
		*overrides = bytes_map_create(sizeof(SprioOverride));
	kept = bytes_map_enter(*overrides, VARDATA_ANY(id), (int) VARSIZE_ANY_EXHDR(id), &is_new);
	kept->site = is_new ? row.site : Max(kept->site, row.site);
	kept->fixed_priority =
		is_new ? row.fixed_priority : Max(kept->fixed_priority, row.fixed_priority);
}

/* An index of fairshare.reported_priority has the condition "site <> 0 OR" this. */
#define HAS_NO_TERMS "greatest(age, assoc, fairshare, job_size, partition_factor, qos) = 0"

/*
 * A priority that was set with scontrol has all terms zero, although its total is more than
 * rounding explains or its partition has a term.
 */
SprioOverrides *
sprio_overrides_read(const Site *site)
{
	static Statement read = {
		"SELECT job_id, site, CASE WHEN is_fixed THEN priority END "
		"FROM (SELECT job_id, site, priority, priority > 0 AND " HAS_NO_TERMS
		"		AND num_nonnulls(age, assoc, fairshare, job_size, partition_factor, qos) > 1 "
		"		AND coalesce(tres, '') = '' "
		"		AND (priority > 3 + greatest(0, coalesce(site, 0)::float8 - coalesce(nice, 0)) "
		"			OR partition IN (SELECT partition FROM fairshare.reported_priority "
		"				WHERE cluster = $1 AND partition_factor > 0 AND partition <> '' "
		"				GROUP BY partition)) AS is_fixed "
		"	FROM fairshare.reported_priority "
		"	WHERE cluster = $1 AND (site <> 0 OR " HAS_NO_TERMS ") OFFSET 0) reported "
		"WHERE site <> 0 OR is_fixed",
		{TEXTOID}};
	SprioOverrides *overrides = NULL;

	statement_read(&read, (Datum[]){text_or_null(site->cluster)}, collect_override, &overrides);
	return overrides;
}

/* sprio has the waiting tasks of an array under the array's number. */
static const SprioOverride *
find_override(SprioOverrides *overrides, const char *id)
{
	const SprioOverride *found = bytes_map_find(overrides, id, (int) strlen(id));
	const char *tasks = found ? NULL : strstr(id, "_[");

	return tasks ? bytes_map_find(overrides, id, (int) (tasks - id)) : found;
}

void
sprio_overrides_apply(SprioOverrides *overrides, QueuedJob *job)
{
	const SprioOverride *found = overrides ? find_override(overrides, job->id) : NULL;

	job->site = found ? found->site : 0;
	job->fixed_priority = found ? found->fixed_priority : NO_PRIORITY;
}
