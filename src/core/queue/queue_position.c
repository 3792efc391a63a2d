/*
 * queue_position.c
 *	  The jobs that go before a job, and what puts them there.
 *
 * Each job ahead votes for the term in which it leads most. An average of the terms would instead
 * blame the one job that has a million points for its QOS.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/queue/queue_position.h"

/* Every job's poll of all before it would take quadratic time. */
#define SAMPLE_SIZE 100

typedef struct Poll
{
	int votes[TERM_EXPEDITED + 1];
	double points[TERM_EXPEDITED + 1];
} Poll;

Term
leading_term(const Priority *first, const Priority *second)
{
	Term leading = TERM_NONE;
	double largest = 0;

	if (first->turn.expedited && !second->turn.expedited)
		return TERM_EXPEDITED;
	if (first->turn.priority <= second->turn.priority)
		return TERM_NONE;
	for (Term term = 0; term < TERM_COUNT; term++)
		if (first->terms[term] - second->terms[term] > largest)
		{
			leading = term;
			largest = first->terms[term] - second->terms[term];
		}
	return leading;
}

static void
poll_add(Poll *poll, const Priority *earlier, const Priority *job)
{
	Term term = leading_term(earlier, job);

	poll->votes[term]++;
	if (term < TERM_COUNT)
		poll->points[term] += earlier->terms[term];
}

static void
poll_close(const Poll *poll, Place *place)
{
	place->term = 0;
	for (Term term = 0; term <= TERM_EXPEDITED; term++)
		if (poll->votes[term] > poll->votes[place->term])
			place->term = term;
	place->points = poll->points[place->term] / Max(poll->votes[place->term], 1);
}

/* "lines" has a list of Priority for each partition. Appends to the job's, and returns that. */
static List *
line_join(List **lines, Priority *priority)
{
	ListCell *line;

	while (list_length(*lines) <= priority->turn.placement->line)
		*lines = lappend(*lines, NIL);
	line = list_nth_cell(*lines, priority->turn.placement->line);
	return lfirst(line) = lappend(lfirst(line), priority);
}

/* The shortest line; of equal ones, that which the scheduler comes to first. */
static void
keep_better(Place *best, const Place *other)
{
	if (best->priority == NULL || other->jobs_ahead < best->jobs_ahead ||
		(other->jobs_ahead == best->jobs_ahead &&
		 turn_compare(&other->priority->turn, &best->priority->turn) < 0))
		*best = *other;
}

struct Survey
{
	int count;
	struct
	{
		Place place;
		Poll poll;
	} entries[FLEXIBLE_ARRAY_MEMBER];
};

Survey *
survey_begin(List *priorities)
{
	Survey *survey =
		palloc0(offsetof(Survey, entries) + list_length(priorities) * sizeof(survey->entries[0]));
	ListCell *cell;

	foreach(cell, priorities)
		if (((const Priority *) lfirst(cell))->competes)
			survey->entries[survey->count++].place.priority = lfirst(cell);
	return survey;
}

void
survey_add(Survey *survey, const Priority *other)
{
	for (int i = 0; other->competes && i < survey->count; i++)
	{
		Place *place = &survey->entries[i].place;
		const Priority *job = place->priority;

		if (turn_compare(&other->turn, &job->turn) >= 0)
			continue;
		if (!share_partition(other, job))
			place->in_higher_tiers +=
				!other->turn.expedited && turn_tier(&other->turn) > turn_tier(&job->turn);
		else
		{
			place->jobs_ahead++;
			poll_add(&survey->entries[i].poll, other, job);
		}
	}
}

Place
survey_end(Survey *survey)
{
	Place best = {0};

	for (int i = 0; i < survey->count; i++)
	{
		poll_close(&survey->entries[i].poll, &survey->entries[i].place);
		keep_better(&best, &survey->entries[i].place);
	}
	return best;
}

static Place
place_at_end(List *line)
{
	Place place = {.priority = llast(line), .jobs_ahead = list_length(line) - 1};
	int64 size = Min(place.jobs_ahead, SAMPLE_SIZE);
	Poll poll = {0};

	for (int64 i = 0; i < size; i++)
		poll_add(&poll, list_nth(line, (int) (i * place.jobs_ahead / size)), place.priority);
	poll_close(&poll, &place);
	return place;
}

void
places_of_all(List *priorities, Place *places)
{
	List *lines = NIL;
	int64 tier = PG_INT64_MAX;
	int passed = 0;
	int in_higher_tiers = 0;
	ListCell *cell;

	turns_sort(priorities);
	foreach(cell, priorities)
	{
		Priority *priority = lfirst(cell);
		Place place;

		CHECK_FOR_INTERRUPTS();
		if (!priority->competes)
			continue;
		if (turn_tier(&priority->turn) < tier)
			in_higher_tiers = passed;
		tier = turn_tier(&priority->turn);
		passed += !priority->turn.expedited;

		place = place_at_end(line_join(&lines, priority));
		place.in_higher_tiers = in_higher_tiers;
		keep_better(&places[priority->job->index], &place);
	}
}
