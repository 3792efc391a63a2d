/*
 * ahead.c
 *	  The jobs that go before a job, and what puts them there.
 *
 * Each job ahead votes for the term in which it leads most. An average of the terms would instead
 * blame the one job that has a million points for its QOS.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/ahead.h"

/* Every job's poll of all before it would take quadratic time. */
#define SAMPLE_SIZE 100

typedef struct Poll
{
	int votes[TERM_NONE + 1];
	double points[TERM_NONE + 1];
} Poll;

Term
leading_term(const Priority *first, const Priority *second)
{
	Term leading = TERM_NONE;
	double largest = 0;

	if (first->queue_priority <= second->queue_priority)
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
poll_add(Poll *poll, const Priority *ahead, const Priority *own)
{
	Term term = leading_term(ahead, own);

	poll->votes[term]++;
	if (term != TERM_NONE)
		poll->points[term] += ahead->terms[term];
}

static void
poll_close(const Poll *poll, Place *place)
{
	place->term = 0;
	for (Term term = 0; term <= TERM_NONE; term++)
		if (poll->votes[term] > poll->votes[place->term])
			place->term = term;
	place->points = poll->points[place->term] / Max(poll->votes[place->term], 1);
}

static bool
is_in_partition(const Priority *priority, const char *partition)
{
	if (priority->partition_name == NULL || partition == NULL)
		return priority->partition_name == partition;
	return strcmp(priority->partition_name, partition) == 0;
}

const Line *
line_join(List **lines, const Priority *priority)
{
	Line *line = NULL;

	for (int i = 0; line == NULL && i < list_length(*lines); i++)
		if (is_in_partition(priority, ((Line *) list_nth(*lines, i))->partition))
			line = list_nth(*lines, i);
	if (line == NULL)
	{
		line = palloc0(sizeof(Line));
		line->partition = priority->partition_name;
		*lines = lappend(*lines, line);
	}
	line->priorities = lappend(line->priorities, unconstify(Priority *, priority));
	return line;
}

/* The shortest line; of equal ones, that which the scheduler comes to first. */
static void
keep_better(Place *best, const Place *other)
{
	if (best->priority == NULL || other->jobs_ahead < best->jobs_ahead ||
		(other->jobs_ahead == best->jobs_ahead &&
		 priority_compare(other->priority, best->priority) < 0))
		*best = *other;
}

static Place
place_in_partition(List *priorities, const Priority *own)
{
	Place place = {.priority = own};
	Poll poll = {0};
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	foreach(cell, priorities)
	{
		const Priority *other = lfirst(cell);

		if (!other->competes)
			continue;
		if (other->partition->tier > own->partition->tier)
			place.in_higher_tiers++;
		else if (priority_compare(other, own) < 0 && is_in_partition(other, own->partition_name))
		{
			place.jobs_ahead++;
			poll_add(&poll, other, own);
		}
	}
	poll_close(&poll, &place);
	return place;
}

Place
place_of_job(List *priorities, const QueuedJob *job)
{
	Place best = {0};
	ListCell *cell;

	foreach(cell, priorities)
	{
		const Priority *priority = lfirst(cell);

		if (priority->competes && strcmp(priority->job->id, job->id) == 0)
		{
			Place place = place_in_partition(priorities, priority);

			keep_better(&best, &place);
		}
	}
	return best;
}

static Place
place_at_end(const Line *line)
{
	Place place = {.priority = llast(line->priorities),
				   .jobs_ahead = list_length(line->priorities) - 1};
	int64 size = Min(place.jobs_ahead, SAMPLE_SIZE);
	Poll poll = {0};

	for (int64 i = 0; i < size; i++)
		poll_add(&poll, list_nth(line->priorities, (int) (i * place.jobs_ahead / size)),
				 place.priority);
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

	priority_sort(priorities);
	foreach(cell, priorities)
	{
		const Priority *priority = lfirst(cell);
		Place place;

		CHECK_FOR_INTERRUPTS();
		if (!priority->competes)
			continue;
		if (priority->partition->tier < tier)
			in_higher_tiers = passed;
		tier = priority->partition->tier;
		passed++;

		place = place_at_end(line_join(&lines, priority));
		place.in_higher_tiers = in_higher_tiers;
		keep_better(&places[priority->job->index], &place);
	}
}
