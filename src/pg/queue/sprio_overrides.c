/*
 * sprio_overrides.c
 *	  What only sprio shows of a job: its site factor, or a priority that was set with scontrol.
 */
#include "postgres.h"

#include "base/compat.h"
#include "pg/queue/queue.h"
#include "pg/server/statement.h"

typedef struct Adjustment
{
	int64 site;
	int64 fixed_priority;
} Adjustment;

/* A job has a row for each of its partitions and QOS. */
static void
collect_adjustment(const Datum *values, const bool *nulls, void *arg)
{
	Adjustments **adjustments = arg;
	const text *id = DatumGetTextPP(values[0]);
	const char *key = VARDATA_ANY(id);
	int length = (int) VARSIZE_ANY_EXHDR(id);
	Adjustment row = {nulls[1] ? 0 : DatumGetInt64(values[1]),
					  nulls[2] ? NO_PRIORITY : DatumGetInt64(values[2])};
	Adjustment *kept;

	if (*adjustments == NULL)
		*adjustments = key_map_create(sizeof(Adjustment));
	kept = key_map_find(*adjustments, key, length);
	if (kept)
		*kept =
			(Adjustment){Max(kept->site, row.site), Max(kept->fixed_priority, row.fixed_priority)};
	else
		*(Adjustment *) key_map_add(*adjustments, &key, length) = row;
}

/* With the site factor, this is the condition of an index. */
#define HAS_NO_TERMS "greatest(age, assoc, fairshare, job_size, partition_factor, qos) = 0"

/*
 * A priority that was set with scontrol has all terms zero, although its total is more than
 * rounding explains or its partition has a term.
 */
Adjustments *
adjustments_read(const Site *site)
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
	Adjustments *adjustments = NULL;

	statement_read(&read, (Datum[]){text_or_null(site->cluster)}, collect_adjustment, &adjustments);
	return adjustments;
}

/* sprio has the waiting tasks of an array under the array's number. */
static const Adjustment *
find_adjustment(Adjustments *adjustments, const char *id)
{
	const Adjustment *found = key_map_find(adjustments, id, (int) strlen(id));
	const char *tasks = found ? NULL : strstr(id, "_[");

	return tasks ? key_map_find(adjustments, id, (int) (tasks - id)) : found;
}

void
adjustments_apply(Adjustments *adjustments, QueuedJob *job)
{
	const Adjustment *found = adjustments ? find_adjustment(adjustments, job->id) : NULL;

	job->site = found ? found->site : 0;
	job->fixed_priority = found ? found->fixed_priority : NO_PRIORITY;
}
