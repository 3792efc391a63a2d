/*
 * priority_text.c
 *	  Why other jobs go first.
 */
#include "postgres.h"

#include "pg/queue/sentences.h"

typedef struct TermName
{
	const char *column; /* of fairshare_priority() */
	const char *label;	/* in a sentence */
} TermName;

static const TermName term_names[TERM_COUNT] = {
	[TERM_AGE] = {"age", "age"},
	[TERM_ASSOC] = {"assoc", "association priority"},
	[TERM_FAIRSHARE] = {"fairshare", "fair-share"},
	[TERM_JOB_SIZE] = {"job_size", "job size"},
	[TERM_PARTITION] = {"partition_factor", "partition factor"},
	[TERM_QOS] = {"qos", "QOS"},
	[TERM_TRES] = {"tres", "TRES"},
	[TERM_SITE] = {"site", "site factor"},
	[TERM_NICE] = {"nice", "nice value"},
	[TERM_MANUAL] = {"queue_priority",
					 "a priority that an administrator set, or that INCR_ONLY kept"},
};

const char *
term_column(Term term)
{
	return term_names[term].column;
}

static const char *
partition_text(const Priority *priority)
{
	const char *name = priority->turn.placement->partition_name;

	return name ? psprintf("partition %s", name) : "the queue";
}

static const char *
say_lead(StringInfo text, const Site *site, const Place *place)
{
	Term term = place->term;
	bool several = place->jobs_ahead > 1;

	if (term == TERM_EXPEDITED)
	{
		say(text, "%s requeued as expedited, which goes before any priority.",
			several ? "Most often they were" : "That job was");
		return "expedited";
	}
	if (place->priority->basis == BASIS_ARRIVAL)
	{
		say(text, "Under priority/basic, jobs go in the order of their submission.");
		return "submit_time";
	}
	if (term == TERM_NONE)
	{
		say(text, "%s the same priority and came first.",
			several ? "Most often they have" : "That job has");
		return "submit_time";
	}
	say(text, "What %s there is %s", several ? "most often puts them" : "puts that job",
		term_names[term].label);
	if (term == TERM_NICE)
		appendStringInfo(text, ": this job's is %s, and is subtracted from its priority.",
						 number_text((double) place->priority->job->nice));
	else if (site->viewer)
		appendStringInfo(text, ", in which this job has %s points.",
						 number_text(place->priority->terms[term]));
	else
		appendStringInfo(text, ": %s points%s against this job's %s.", number_text(place->points),
						 several ? " on average" : "", number_text(place->priority->terms[term]));
	return term_names[term].column;
}

const char *
say_place(StringInfo text, const Site *site, const Place *place)
{
	const Priority *priority = place->priority;
	int count = place->jobs_ahead;
	const char *decider = NULL;

	say(text, "%s job%s ahead of it in %s, where it has priority %s.",
		count == 0 ? "No" : number_text(count), count > 1 ? "s are" : " is",
		partition_text(priority), number_text((double) priority->turn.priority));
	if (priority->turn.expedited)
		say(text, "It was requeued as expedited, which goes before any priority.");
	else if (priority->basis == BASIS_FIXED)
		say(text, "That priority was set by an administrator.");
	else if (count > 0)
		decider = say_lead(text, site, place);
	if (place->in_higher_tiers > 0)
		say(text,
			"Partitions with a higher PriorityTier go first on nodes that they share, and have "
			"%s waiting.",
			number_text(place->in_higher_tiers));
	return decider;
}

static const char *
say_winner(StringInfo text, const Priority *first, const Priority *second)
{
	Term term = leading_term(first, second);

	say(text, "Job %s goes before job %s", first->job->id, second->job->id);
	if (term == TERM_EXPEDITED)
	{
		appendStringInfoString(text, " whatever their priorities: it was requeued as expedited.");
		return "expedited";
	}
	if (turn_tier(&first->turn) != turn_tier(&second->turn))
	{
		appendStringInfo(text,
						 " whatever their priorities: %s has PriorityTier " INT64_FORMAT
						 ", and %s has " INT64_FORMAT ".",
						 partition_text(first), priority_tier(first), partition_text(second),
						 priority_tier(second));
		return "priority_tier";
	}

	if (first->basis == BASIS_ARRIVAL && first->job->submit <= second->job->submit)
		term = TERM_NONE;
	if (term != TERM_NONE)
	{
		if (term != TERM_MANUAL)
			appendStringInfo(text, ", most of all for its %s.", term_names[term].label);
		else if (first->basis == BASIS_SUM)
			appendStringInfoString(text,
								   ", as INCR_ONLY lets it keep a priority that it once had.");
		else
			appendStringInfoString(text, ", as its priority was set by an administrator.");
		return term_names[term].column;
	}
	if (first->job->submit != second->job->submit)
	{
		appendStringInfoString(text, ", as it was submitted first.");
		return "submit_time";
	}
	appendStringInfoString(text, ", as it has the lower id.");
	return "job_id";
}

const char *
say_versus(StringInfo text, const Priority *job, const Priority *other)
{
	const Priority *first = turn_compare(&job->turn, &other->turn) < 0 ? job : other;
	const Priority *second = first == job ? other : job;
	const char *decider = say_winner(text, first, second);

	say(text, "This job has priority %s against %s.", number_text((double) job->turn.priority),
		number_text((double) other->turn.priority));
	if (second->basis == BASIS_FIXED)
		say(text, "The priority of job %s was set by an administrator.", second->job->id);
	if (!share_partition(job, other))
		say(text, "They compete only for nodes that their partitions share.");
	return decider;
}
