/*
 * why_pending.c
 *	  fairshare_why_pending(): what holds a job.
 *
 * squeue shows only the obstacle that the scheduler last met. Its word stands, except where the
 * data shows a limit behind "Priority", or shows that the limit which it named has since let go.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/queue/sentences.h"
#include "pg/queue/holds.h"
#include "pg/queue/job_reader.h"
#include "pg/queue/versus.h"
#include "pg/runs/source.h"
#include "pg/server/access.h"
#include "pg/server/result.h"
#include "pg/site/find_association.h"
#include "pg/engine/check_what_if.h"

PG_FUNCTION_INFO_V1(fairshare_why_pending);

/* What all answers of one call share. The costly parts are made when first needed. */
typedef struct Inquiry
{
	ResultSet *result;
	Site *site;
	const char *what_if;
	Seconds as_of;
	Reach reach;
	MemoryContext context;

	LimitSnapshot *limits;
	Site *stored_site;			  /* without the what-if */
	LimitSnapshot *stored_limits; /* its limits when squeue was taken */

	QueueRanking ranking;
	Survey *survey; /* if one job is asked for */
	Place *places;	/* by job index, if all jobs are asked for */
} Inquiry;

typedef struct Answer
{
	QueuedJob *job;
	const char *reason;
	StringInfoData text;
	const char *limit_name;
	Release release;
	Place place;
	const char *deciding_term;
} Answer;

static bool
is_reason(const char *reason, const char *word)
{
	return reason && strcmp(reason, word) == 0;
}

/* These say only that the job's turn has not come. */
static bool
is_about_its_turn(const char *reason)
{
	return reason == NULL || is_reason(reason, "Priority") || is_reason(reason, "Resources") ||
		   is_reason(reason, "None");
}

static bool
is_about_a_limit(const char *reason)
{
	return starts_with(reason, "Assoc") || starts_with(reason, "QOS") ||
		   is_reason(reason, THROTTLE_REASON) || (reason && limit_kind_of_reason(reason));
}

/* Whether the data bears out squeue's reason at the time that it was given. */
static bool
was_held_as_reported(Inquiry *inquiry, const QueuedJob *job)
{
	const char *name;
	Hold hold;

	if (inquiry->what_if == NULL && job->seen == inquiry->as_of)
		return false;
	if (inquiry->stored_limits == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(inquiry->context);

		inquiry->stored_site = site_open(&(SiteRequest){
			.cluster = inquiry->site->cluster, .as_of = job->seen, .for_queue = true});
		inquiry->stored_limits = site_limit_snapshot(inquiry->stored_site, job->seen);
		MemoryContextSwitchTo(old);
	}
	hold = hold_of_job(inquiry->stored_site, inquiry->stored_limits, job);
	return is_reason(hold_reason(&hold, job->reason, &name), job->reason);
}

static void
say_reported(Inquiry *inquiry, Answer *answer)
{
	const QueuedJob *job = answer->job;

	if (job->reason)
		say_reason(&answer->text, inquiry->site, job);
	if (job->eligible != SECONDS_MAX && job->eligible > inquiry->as_of)
		say(&answer->text, "It is not eligible to start before %s.",
			time_text(inquiry->site, job->eligible));
}

static void
find_cause(Inquiry *inquiry, Answer *answer)
{
	const QueuedJob *job = answer->job;
	Hold hold = hold_of_job(inquiry->site, inquiry->limits, job);
	const char *found = hold_reason(&hold, job->reason, &answer->limit_name);
	bool confirmed = found && is_reason(job->reason, found);
	bool lifted = !confirmed && is_about_a_limit(job->reason) && was_held_as_reported(inquiry, job);

	answer->reason = lifted ? NULL : job->reason;
	if (lifted)
		say(&answer->text, "At %s, squeue said %s, but %s.", time_text(inquiry->site, job->seen),
			job->reason,
			inquiry->what_if
				? "under the what-if it fits that limit"
				: psprintf("at %s it fits that limit", time_text(inquiry->site, inquiry->as_of)));
	else if (!confirmed && !(found && is_about_its_turn(job->reason)))
	{
		say_reported(inquiry, answer);
		if (is_about_a_limit(job->reason))
			say(&answer->text, "The loaded data has no numbers that show this.");
		if (found)
			say(&answer->text, "A limit holds it too.");
	}

	answer->release = say_hold(&answer->text, inquiry->site, inquiry->limits, &hold);
	if (found && is_about_its_turn(answer->reason))
	{
		if (answer->reason)
			say(&answer->text, "squeue said %s, which can hide a limit.", answer->reason);
		answer->reason = found;
	}
}

static void
survey_priority(const Priority *priority, void *arg)
{
	survey_add(arg, priority);
}

static void
survey_job(const QueuedJob *job, void *arg)
{
	const Inquiry *inquiry = arg;

	job_priorities(inquiry->ranking.priorities, job, survey_priority, inquiry->survey);
}

/* A job that squeue did not see is set against those that waited then by accounting. */
static Place
survey_queue(Inquiry *inquiry, QueuedJob *job)
{
	List *priorities = competing_priorities(&inquiry->ranking, job);
	JobScan scan = {inquiry->site, inquiry->as_of, inquiry->ranking.overrides, survey_job, inquiry};

	inquiry->survey = survey_begin(priorities);
	if (priorities != NIL && job->seen != SECONDS_MAX)
		scan_queue(&scan);
	else if (priorities != NIL)
		scan_accounting(&scan, psprintf("known_from <= %1$s AND lost IS NOT TRUE "
										"AND (start_time IS NULL OR start_time > %1$s) "
										"AND (end_time IS NULL OR end_time > %1$s)",
										source_time_literal(inquiry->as_of)));
	return survey_end(inquiry->survey);
}

static void
find_place(Inquiry *inquiry, Answer *answer)
{
	answer->place =
		inquiry->places ? inquiry->places[answer->job->index] : survey_queue(inquiry, answer->job);
	if (answer->place.priority == NULL)
		return;
	answer->deciding_term = say_place(&answer->text, inquiry->site, &answer->place);
	if (answer->reason == NULL && answer->place.jobs_ahead > 0)
		answer->reason = "Priority";
}

static Answer
explain_pending(Inquiry *inquiry, QueuedJob *job)
{
	Answer answer = {.job = job};

	initStringInfo(&answer.text);
	find_cause(inquiry, &answer);
	if (job->held && is_about_its_turn(answer.reason))
		say(&answer.text, "It is on hold: its priority is 0.");
	else if (is_about_its_turn(answer.reason))
		find_place(inquiry, &answer);

	if (answer.reason == NULL)
	{
		say(&answer.text, "The loaded data shows no %scause.", answer.text.len > 0 ? "other " : "");
		answer.reason = "None";
	}
	if (job->seen != SECONDS_MAX)
		say_accrual(&answer.text, inquiry->limits, job);
	else
		say(&answer.text, "The loaded squeue does not have this job, so this is from accounting.");
	return answer;
}

static Answer
explain_gone(const Inquiry *inquiry, QueuedJob *job)
{
	Answer answer = {.job = job, .release.clears_at = CLEARS_UNKNOWN};
	bool started = job->start <= inquiry->as_of;
	bool ended = job->end <= inquiry->as_of;

	initStringInfo(&answer.text);
	say(&answer.text, "It is not pending: it ");
	if (started)
		appendStringInfo(&answer.text, "started at %s%s", time_text(inquiry->site, job->start),
						 ended ? " and " : "");
	if (ended)
		appendStringInfo(&answer.text, "ended at %s", time_text(inquiry->site, job->end));
	appendStringInfoString(&answer.text, started || ended ? "." : "is running.");
	return answer;
}

static void
compare_with(Inquiry *inquiry, Answer *answer, const char *versus)
{
	Comparison comparison = compare_jobs(&inquiry->ranking, answer->job, versus);

	if (comparison.not_competing == NULL)
		answer->deciding_term = say_versus(&answer->text, comparison.job, comparison.rival);
	else
		say(&answer->text, "There is nothing to compare: job %s is not waiting for its turn.",
			comparison.not_competing->id);
}

static void
write_answer(const Inquiry *inquiry, const Answer *answer)
{
	ResultSet *result = inquiry->result;
	const QueuedJob *job = answer->job;
	const Priority *priority = answer->place.priority;
	const RunningJob *freed_by = answer->release.freed_by;
	Seconds known_at = Max(inquiry->reach.jobs, inquiry->reach.queue);

	result_text(result, answer->reason);
	result_text(result, answer->text.data);
	result_timestamp(result, answer->release.clears_at,
					 answer->release.clears_at == CLEARS_UNKNOWN);
	result_text(result, job->id);
	result_text(result, job->account);
	result_text(result, job->user);
	result_text(result, priority ? priority->turn.placement->partition_name : job->partitions);
	result_datum(result, Int64GetDatum(priority ? priority->turn.priority : 0), priority == NULL);
	result_datum(result, Int32GetDatum(answer->place.jobs_ahead), priority == NULL);
	result_text(result, answer->deciding_term);
	result_text(result, answer->limit_name);
	result_text(result, freed_by ? freed_by->id : NULL);
	result_timestamp(result, freed_by ? freed_by->deadline : 0,
					 freed_by == NULL || freed_by->deadline == SECONDS_MAX);
	result_text(result, job->reason);
	result_timestamp(result, known_at, known_at == SECONDS_MIN || known_at >= inquiry->as_of);
	result_text(result, inquiry->site->cluster);
	result_end_row(result);
}

static void
answer_one(Inquiry *inquiry, const char *id, const char *versus)
{
	QueuedJob *job = queue_find(inquiry->site, id, inquiry->as_of);
	Answer answer;

	if (job->pending)
	{
		inquiry->limits = site_limit_snapshot(inquiry->site, inquiry->as_of);
		/* Then the ranking is likely to be needed, and may spare the pass for a counter. */
		if (is_about_its_turn(job->reason))
		{
			queue_ranking_prepare(&inquiry->ranking);
			limit_snapshot_note_usage(inquiry->site, inquiry->limits);
		}
		answer = explain_pending(inquiry, job);
	}
	else
		answer = explain_gone(inquiry, job);
	if (versus)
		compare_with(inquiry, &answer, versus);
	write_answer(inquiry, &answer);
}

static int
compare_owners(const ListCell *a, const ListCell *b)
{
	const QueuedJob *x = lfirst(a);
	const QueuedJob *y = lfirst(b);
	int order = strcmp(x->user ? x->user : "", y->user ? y->user : "");

	return order != 0 ? order : job_id_compare(x->id, y->id);
}

static void
answer_all(Inquiry *inquiry)
{
	List *jobs = NIL;
	MemoryContext scratch =
		AllocSetContextCreate(inquiry->context, "fairshare pending job", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	scan_queue(&(JobScan){inquiry->site, inquiry->as_of, sprio_overrides_read(inquiry->site),
						  collect_job, &jobs});
	if (jobs == NIL)
		return;
	inquiry->places = palloc0(list_length(jobs) * sizeof(Place));
	places_of_all(priorities_of(site_priority_snapshot(inquiry->site, inquiry->as_of), jobs),
				  inquiry->places);
	inquiry->limits = site_limit_snapshot(inquiry->site, inquiry->as_of);

	list_sort(jobs, compare_owners);
	foreach(cell, jobs)
	{
		QueuedJob *job = lfirst(cell);
		Answer answer;

		if (!job->pending || !site_sees(inquiry->site, job->account, job->user))
			continue;
		MemoryContextSwitchTo(scratch);
		answer = explain_pending(inquiry, job);
		MemoryContextSwitchTo(inquiry->context);
		write_answer(inquiry, &answer);
		MemoryContextReset(scratch);
	}
}

Datum
fairshare_why_pending(PG_FUNCTION_ARGS)
{
	const char *id = ARG_STRING(0);
	const char *versus = ARG_STRING(1);
	Inquiry inquiry = {.result = result_begin(fcinfo),
					   .what_if = ARG_STRING(4),
					   .as_of = time_argument(fcinfo, 2),
					   .context = CurrentMemoryContext};
	SiteRequest request = {.cluster = ARG_STRING(3),
						   .what_if = inquiry.what_if,
						   .as_of = inquiry.as_of,
						   .for_queue = true};

	if (versus)
		access_require_read("a comparison with another job");
	if (versus && id == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("versus_job needs a job_id to compare it with"));

	inquiry.site = check_what_if(id ? lookup_site(&request) : site_open(&request));
	if (inquiry.site == NULL)
		return (Datum) 0;
	inquiry.ranking = (QueueRanking){inquiry.site, inquiry.as_of};
	inquiry.reach = queue_reach(inquiry.site);
	if (id)
		answer_one(&inquiry, id, versus);
	else
		answer_all(&inquiry);
	return (Datum) 0;
}
