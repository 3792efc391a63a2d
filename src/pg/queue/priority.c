/*
 * priority.c
 *	  fairshare_priority(): sprio for the loaded queue.
 */
#include "postgres.h"

#include "core/ahead.h"
#include "pg/queue/queue.h"
#include "pg/result.h"
#include "pg/statement.h"
#include "pg/usage.h"

PG_FUNCTION_INFO_V1(fairshare_priority);

List *
site_priorities(Site *site, List *jobs, Seconds as_of)
{
	List *priorities = NIL;
	PriorityScale *scale;
	ListCell *cell;

	if (jobs == NIL)
		return NIL;
	site_rank(site, as_of);
	scale = priority_scale_create(site->eras, site->forest, as_of);
	foreach(cell, jobs)
		priorities = priority_append(priorities, scale, lfirst(cell));
	return priorities;
}

static void
write_priority(ResultSet *result, const Site *site, const Priority *priority, int position)
{
	const QueuedJob *job = priority->job;

	result_text(result, job->id);
	result_text(result, priority->partition_name);
	result_datum(result, Int64GetDatum(priority->priority), false);
	for (Term term = TERM_AGE; term <= TERM_TRES; term++)
		result_datum(result, Float8GetDatum(priority->terms[term]), false);
	result_datum(result, Int64GetDatum(job->site), false);
	result_datum(result, Int64GetDatum(job->nice), false);
	result_text(result, priority->tres_terms);
	result_datum(result, Int32GetDatum(position), !priority->competes);
	result_datum(result, Int32GetDatum((int32) priority->partition->tier), false);
	result_datum(result, Int64GetDatum(priority->queue_priority), false);
	result_text(result, site->cluster);
	result_text(result, job->account);
	result_text(result, job->user);
	result_text(result, priority->qos_name);
	result_text(result, job->reason);
	result_end_row(result);
}

Datum
fairshare_priority(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Seconds as_of = time_argument(fcinfo, 0);
	Site *site = site_open(&(SiteRequest){
		.cluster = ARG_STRING(1), .what_if = ARG_STRING(2), .as_of = as_of, .for_queue = true});
	List *priorities;
	List *lines = NIL;
	ListCell *cell;

	if (site == NULL)
		return (Datum) 0;

	priorities = site_priorities(site, queue_read(site, as_of), as_of);
	priority_sort(priorities);
	foreach(cell, priorities)
	{
		Priority *priority = lfirst(cell);
		int position =
			priority->competes ? list_length(line_join(&lines, priority)->priorities) : 0;

		if (viewer_sees(site, priority->job->user))
			write_priority(result, site, priority, position);
	}
	return (Datum) 0;
}
