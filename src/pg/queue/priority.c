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

/* How many rows ahead their data is fetched. */
#define PREFETCH_DISTANCE 8

PriorityScale *
site_priority_scale(Site *site, Seconds as_of)
{
	site_rank(site, as_of);
	return priority_scale_create(site->eras, site->forest, as_of);
}

/* Unless these are inlined, GCC takes them for functions without effect and drops the calls. */
static pg_attribute_always_inline void
prefetch(const void *start, size_t size)
{
	for (size_t offset = 0; offset < size; offset += 64)
		__builtin_prefetch((const char *) start + offset);
}

/* Sorted, the rows lie all over memory, and waiting for it would take longer than writing them. */
static pg_attribute_always_inline void
prefetch_rows(List *priorities, int index)
{
	if (index + 2 * PREFETCH_DISTANCE >= list_length(priorities))
		return;
	prefetch(list_nth(priorities, index + 2 * PREFETCH_DISTANCE), sizeof(Priority) + 63);
	/* A job's strings follow it. */
	prefetch(((const Priority *) list_nth(priorities, index + PREFETCH_DISTANCE))->job,
			 2 * sizeof(QueuedJob));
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
	List *jobs;
	List *priorities;
	List *lines = NIL;
	ListCell *cell;

	if (site == NULL)
		return (Datum) 0;

	jobs = queue_read(site, as_of);
	priorities = jobs ? priorities_of(site_priority_scale(site, as_of), jobs) : NIL;
	priority_sort(priorities);
	foreach(cell, priorities)
	{
		Priority *priority = lfirst(cell);
		int position = priority->competes ? list_length(line_join(&lines, priority)) : 0;

		prefetch_rows(priorities, foreach_current_index(cell));
		if (viewer_sees(site, priority->job->user))
			write_priority(result, site, priority, position);
	}
	return (Datum) 0;
}
