/*
 * node_plan.c
 *	  Backfill's plan for a job that must wait.
 *
 * A job is planned for the first time at which enough nodes have room for it, and are set aside for
 * nobody else until its time limit is up. Such a time is a step of backfill_steps.c, or the end of
 * an earlier plan or of a reservation. As in Slurm, a plan sets whole nodes aside, however small a
 * part of them the job needs.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/prefetch.h"
#include "core/replay/node_allocator.h"

#define FETCH_AHEAD 4

static const Room *
room_at_step(NodeAllocator *self, int step)
{
	ActiveJob **jobs = self->base.running->jobs;

	for (; self->rooms_ready <= step; self->rooms_ready++)
	{
		Room *room;
		int first;
		int end;

		if (self->rooms_ready == list_length(self->rooms))
		{
			MemoryContext old = MemoryContextSwitchTo(self->context);

			self->rooms = lappend(self->rooms, room_create(self->machine));
			MemoryContextSwitchTo(old);
		}
		room = list_nth(self->rooms, self->rooms_ready);
		room_copy(room, list_nth(self->rooms, self->rooms_ready - 1));
		allocator_jobs_of_step(&self->base, self->rooms_ready, &first, &end);
		for (ActiveJob **job = jobs + first; job < jobs + end; job++)
		{
			/* The jobs lie all over the memory, so they are fetched before they are needed. */
			if (job + 2 * FETCH_AHEAD < jobs + end)
			{
				prefetch(&job[2 * FETCH_AHEAD]->holding, sizeof(void *));
				prefetch(job[FETCH_AHEAD]->holding, sizeof(Holding));
			}
			if ((*job)->holding)
				room_change(room, (*job)->holding, 1);
		}
	}
	return list_nth(self->rooms, step);
}

/* Whether any nodes that suit the second demand would suit the first. */
static inline bool
demands_no_more(const NodeDemand *a, const NodeDemand *b, int resources)
{
	return a == b || (a->group == b->group && a->node_count <= b->node_count &&
					  a->whole <= b->whole && resources_cover(b->needs, a->needs, resources));
}

/* Room only shrinks during a pass, so a job cannot start before one that asked for no more. */
static Seconds
earliest_possible(const NodeAllocator *self, const ActiveJob *job)
{
	Seconds earliest = self->base.now;

	for (const Plan *plan = self->plans + self->plan_count; plan-- > self->plans;)
		if (plan->start > earliest && plan->time_limit <= job->time_limit &&
			demands_no_more(plan->demand, job->demand, self->machine->resource_count))
			earliest = plan->start;
	return earliest;
}

/* Narrows the candidates at a step to those that have room first, and returns that room. */
static const Room *
narrow_to_first_free(NodeAllocator *self, const NodeDemand *demand, int step)
{
	for (; step > 0; step--)
	{
		const Room *room = list_nth(self->rooms, step - 1);
		NodeWord *earlier = self->scratch;
		int count = 0;

		for (int word = demand->first_word; word < demand->end_word; word++)
		{
			NodeWord nodes = self->candidates[word] & room_estimate(room, demand, word);

			count +=
				node_word_count(earlier[word] = nodes ? room_filter(room, demand, word, nodes) : 0);
		}
		if (count < demand->node_count)
			break;
		self->scratch = self->candidates;
		self->candidates = earlier;
	}
	return list_nth(self->rooms, step);
}

static void
book_nodes(NodeAllocator *self, const ActiveJob *job, int step, Seconds start)
{
	const NodeDemand *demand = job->demand;
	const Room *room = narrow_to_first_free(self, demand, step);
	const NodeWord *nodes = choose_nodes(self->chooser, room, demand, self->candidates);
	Booking booking;

	allocator_round_plan(&self->base, start, job->time_limit, &booking.from, &booking.until);
	for (int word = demand->first_word; word < demand->end_word; word++)
	{
		Bookings *bookings = &self->bookings[word];
		Booking *last;

		if ((booking.nodes = nodes[word]) == 0)
			continue;
		bookings->nodes |= booking.nodes;

		/* Like jobs follow each other in the queue, and are often planned for the same time. */
		last = bookings->items + bookings->count - 1;
		if (bookings->count > 0 && last->from == booking.from && last->until == booking.until)
		{
			last->nodes |= booking.nodes;
			continue;
		}
		if (bookings->count == bookings->capacity)
			bookings->items =
				repalloc(bookings->items, (bookings->capacity *= 2) * sizeof(Booking));
		bookings->items[bookings->count++] = booking;
	}
}

Seconds
plan_on_nodes(Allocator *allocator, const ActiveJob *job)
{
	NodeAllocator *self = (NodeAllocator *) allocator;
	Seconds earliest = allocator->plain ? allocator->now : earliest_possible(self, job);
	Seconds start = earliest;
	int step = 0;

	if (start == NOT_PLANNED)
		return start;
	if (allocator->step_count == 0)
		allocator_make_steps(allocator);
	for (;;)
	{
		Seconds retry;

		CHECK_FOR_INTERRUPTS();
		if (start > allocator->now + allocator->scheduler->bf_window)
		{
			start = NOT_PLANNED;
			break;
		}
		while (step + 1 < allocator->step_count && allocator->steps[step + 1] <= start)
			step++;
		retry = step + 1 < allocator->step_count ? allocator->steps[step + 1] : SECONDS_MAX;
		if (find_candidates(self, job, room_at_step(self, step), start, &retry))
		{
			book_nodes(self, job, step, start);
			break;
		}
		start = retry;
	}
	if (start == earliest)
		return start;
	if (self->plan_count == self->plan_capacity)
		self->plans = repalloc(self->plans, (self->plan_capacity *= 2) * sizeof(Plan));
	self->plans[self->plan_count++] = (Plan){job->demand, job->time_limit, start};
	return start;
}
