/*
 * versus.c
 *	  fairshare_versus(): two jobs' priorities, term by term.
 */
#include "postgres.h"

#include "pg/engine/check_what_if.h"
#include "pg/queue/sentences.h"
#include "pg/queue/versus.h"
#include "pg/server/access.h"
#include "pg/server/arguments.h"
#include "pg/server/result.h"
#include "pg/site/find_association.h"

PG_FUNCTION_INFO_V1(fairshare_versus);

void
queue_ranking_prepare(QueueRanking *ranking)
{
	if (ranking->priorities)
		return;
	ranking->priorities = site_priority_snapshot(ranking->site, ranking->as_of);
	ranking->overrides = sprio_overrides_read(ranking->site);
}

List *
competing_priorities(QueueRanking *ranking, QueuedJob *job)
{
	List *priorities;

	if (!job_is_eligible(job, ranking->as_of))
		return NIL;
	queue_ranking_prepare(ranking);
	sprio_overrides_apply(ranking->overrides, job);
	priorities = priorities_of(ranking->priorities, list_make1(job));
	turns_sort(priorities);
	return priorities;
}

Comparison
compare_jobs(QueueRanking *ranking, QueuedJob *job, const char *rival_id)
{
	QueuedJob *rival = queue_find(ranking->site, rival_id, ranking->as_of);
	List *of_job = competing_priorities(ranking, job);
	List *of_rival = competing_priorities(ranking, rival);
	ListCell *a;
	ListCell *b;

	if (strcmp(rival->id, job->id) == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("job \"%s\" cannot be compared with itself", rival->id));
	if (of_job == NIL || of_rival == NIL)
		return (Comparison){.not_competing = of_job == NIL ? job : rival};
	foreach(a, of_job)
		foreach(b, of_rival)
			if (share_partition(lfirst(a), lfirst(b)))
				return (Comparison){lfirst(a), lfirst(b)};
	return (Comparison){linitial(of_job), linitial(of_rival)};
}

/* "sign" is -1 for a value that is subtracted. */
static void
write_term(ResultSet *result, const char *term, double points, double rival_points, int sign)
{
	result_text(result, term);
	result_float8(result, 0 + sign * points);
	result_float8(result, 0 + sign * rival_points);
	result_float8(result, points - rival_points);
	result_end_row(result);
}

Datum
fairshare_versus(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	QueueRanking ranking = {.as_of = time_argument(fcinfo, 2)};
	Comparison comparison;

	access_require_read("a comparison with another job");
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("a comparison needs both job_id and versus_job"));
	ranking.site = check_what_if(lookup_site(&(SiteRequest){.cluster = ARG_STRING(3),
															.what_if = ARG_STRING(4),
															.as_of = ranking.as_of,
															.for_queue = true}));
	comparison = compare_jobs(&ranking, queue_find(ranking.site, ARG_STRING(0), ranking.as_of),
							  ARG_STRING(1));
	if (comparison.not_competing)
		return (Datum) 0;

	for (Term term = 0; term < TERM_MANUAL; term++)
		if (comparison.job->terms[term] != 0 || comparison.rival->terms[term] != 0)
			write_term(result, term_column(term), comparison.job->terms[term],
					   comparison.rival->terms[term], term == TERM_NICE ? -1 : 1);
	write_term(result, "priority", (double) comparison.job->turn.priority,
			   (double) comparison.rival->turn.priority, 1);
	return (Datum) 0;
}
