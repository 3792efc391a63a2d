/*
 * adjustments.c
 *	  What only sprio shows of a job: its site factor, or a priority that was set with scontrol.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "pg/queue/queue.h"
#include "pg/statement.h"

static int
compare_ids(const void *a, const void *b)
{
	const QueuedJob *x = lfirst((const ListCell *) a);
	const QueuedJob *y = lfirst((const ListCell *) b);

	return strcmp(x->id, y->id);
}

static void
collect_adjustment(const Datum *values, const bool *nulls, void *arg)
{
	List **adjustments = arg;
	QueuedJob *job = palloc0(sizeof(QueuedJob));

	job->id = TextDatumGetCString(values[0]);
	job->site = nulls[1] ? 0 : DatumGetInt64(values[1]);
	job->fixed_priority = nulls[2] ? NO_PRIORITY : DatumGetInt64(values[2]);
	*adjustments = lappend(*adjustments, job);
}

/*
 * A priority that was set with scontrol has all terms zero, although its total is more than
 * rounding explains or its partition has a term.
 */
List *
adjustments_read(const Site *site)
{
	static Statement read = {
		"SELECT job_id, max(site), max(priority) FILTER (WHERE is_fixed) "
		"FROM (SELECT job_id, site, priority, priority > 0 "
		"		AND greatest(age, assoc, fairshare, job_size, partition_factor, qos) = 0 "
		"		AND num_nonnulls(age, assoc, fairshare, job_size, partition_factor, qos) > 1 "
		"		AND coalesce(tres, '') = '' "
		"		AND (priority > 3 + greatest(0, coalesce(site, 0)::float8 - coalesce(nice, 0)) "
		"			OR partition IN (SELECT partition FROM fairshare.reported_priority "
		"				WHERE cluster = $1 AND partition_factor > 0 AND partition <> '' "
		"				GROUP BY partition)) AS is_fixed "
		"	FROM fairshare.reported_priority WHERE cluster = $1) reported "
		"WHERE site <> 0 OR is_fixed GROUP BY job_id",
		{TEXTOID}};
	List *adjustments = NIL;

	statement_read(&read, (Datum[]){text_or_null(site->cluster)}, collect_adjustment, &adjustments);
	list_sort(adjustments, (list_sort_comparator) compare_ids);
	return adjustments;
}

void
adjustments_apply(List *adjustments, QueuedJob *job)
{
	ListCell key = {.ptr_value = job};
	const ListCell *found = adjustments == NIL
								? NULL
								: bsearch(&key, list_head(adjustments), list_length(adjustments),
										  sizeof(ListCell), compare_ids);

	if (found)
	{
		job->site = ((const QueuedJob *) lfirst(found))->site;
		job->fixed_priority = ((const QueuedJob *) lfirst(found))->fixed_priority;
	}
}
