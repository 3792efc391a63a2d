/*
 * record_walk.c
 *	  The recorded runs of a workload as events, in the order of time.
 *
 * It keeps only the jobs that wait or run, so its memory does not grow with the period.
 */
#include "postgres.h"

#include "lib/pairingheap.h"
#include "miscadmin.h"

#include "core/replay/record_walk.h"

typedef struct ComingEvent
{
	RecordEvent event;
	pairingheap_node node;
	dlist_node in_waiting;
} ComingEvent;

struct RecordWalk
{
	const Workload *workload;
	int next_arrival;
	pairingheap *coming;
	dlist_head waiting;
	dlist_node *started; /* still among those, until the next event */
};

static int
compare_events(const pairingheap_node *a, const pairingheap_node *b, void *arg)
{
	const RecordEvent *x = &pairingheap_const_container(ComingEvent, node, a)->event;
	const RecordEvent *y = &pairingheap_const_container(ComingEvent, node, b)->event;

	if (x->time != y->time)
		return x->time < y->time ? 1 : -1;
	return (int) x->type - (int) y->type;
}

RecordWalk *
record_walk_begin(const Workload *workload)
{
	RecordWalk *walk = palloc(sizeof(RecordWalk));

	*walk = (RecordWalk){workload, 0, pairingheap_allocate(compare_events, NULL)};
	dlist_init(&walk->waiting);
	return walk;
}

dlist_head *
record_walk_waiting(RecordWalk *walk)
{
	return &walk->waiting;
}

const RecordedJob *
record_walk_job(dlist_node *entry)
{
	return dlist_container(ComingEvent, in_waiting, entry)->event.job;
}

static ComingEvent *
first_coming(RecordWalk *walk)
{
	if (pairingheap_is_empty(walk->coming))
		return NULL;
	return pairingheap_container(ComingEvent, node, pairingheap_first(walk->coming));
}

bool
record_walk_next(RecordWalk *walk, RecordEvent *event)
{
	const Workload *workload = walk->workload;
	ComingEvent *coming = first_coming(walk);
	const RecordedJob *job;

	CHECK_FOR_INTERRUPTS();
	if (walk->started)
		dlist_delete(walk->started);
	walk->started = NULL;
	while (walk->next_arrival < workload->count && !job_ran(&workload->jobs[walk->next_arrival]))
		walk->next_arrival++;
	job = &workload->jobs[walk->next_arrival];
	if (walk->next_arrival < workload->count &&
		(coming == NULL || job->eligible < coming->event.time))
	{
		walk->next_arrival++;
		*event = (RecordEvent){RECORD_ARRIVAL, job->eligible, job};
		coming = palloc(sizeof(ComingEvent));
		coming->event = (RecordEvent){RECORD_START, job->start, job};
		dlist_push_tail(&walk->waiting, &coming->in_waiting);
		pairingheap_add(walk->coming, &coming->node);
		return true;
	}
	if (coming == NULL)
		return false;

	pairingheap_remove_first(walk->coming);
	*event = coming->event;
	if (event->type == RECORD_END)
		pfree(coming);
	else
	{
		walk->started = &coming->in_waiting;
		coming->event.type = RECORD_END;
		coming->event.time += workload_runtime(workload, event->job);
		pairingheap_add(walk->coming, &coming->node);
	}
	return true;
}
