/*
 * lost_capacity.c
 *	  Finds the outages that the record implies.
 *
 * A stretch without starts is no outage by itself: the scheduler may be keeping nodes free for a
 * large job. It is one if a waiting job could have run to its time limit before the next start, or
 * if every waiting job had room. Such stretches are sought for each pool or for the whole machine,
 * and for each node if the jobs' nodes are known.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/queue/limit_chain.h"
#include "core/replay/machine.h"
#include "core/replay/record_walk.h"

/* In which each scheduler has had many turns */
#define SHORTEST_OUTAGE ((Seconds) 15 * SECS_PER_MINUTE)

#define REVIEW_INTERVAL ((Seconds) 6 * SECS_PER_HOUR)

/* slurmdbd notes a drain as the node's last job ends. */
#define DRAIN_DELAY SECS_PER_MINUTE

/* From this time on, so much was in use: CPUs of a pool, or at most so many nodes. */
typedef struct Use
{
	Seconds from;
	int64 amount;
} Use;

/* A pool, or the whole machine. Its use falls from the last start, which is the first entry. */
typedef struct Area
{
	Use *uses;
	int count;
	int capacity;
} Area;

typedef struct NodeRecord
{
	int jobs; /* that run on it */
	Seconds last_start;
	Seconds last_end;
	List *drains; /* its Closures of that kind */
} NodeRecord;

typedef struct Search
{
	Hardware *hardware;
	const Workload *workload;
	RecordWalk *walk;
	TreeVersions *trees;
	LimitSet *limits;
	int running;
	Seconds last_end;

	Area *areas;
	int *pool_of_kind;	  /* for pools */
	Machine *machine;	  /* for nodes, with the rest */
	NodeDemand **demands; /* by kind */
	NodeRecord *nodes;
	Seconds next_review;
	List **node_lists; /* the workload's, as numbers, once they are needed */
} Search;

static int
area_of(const Search *search, const RecordedJob *job)
{
	return search->machine ? 0 : search->pool_of_kind[job->kind];
}

static int64
amount_of(const Search *search, const RecordedJob *job)
{
	const NodeDemand *demand = search->machine ? search->demands[job->kind] : NULL;

	if (search->machine)
		return demand ? demand->node_count : 1;
	return (int64) kind_cpus(workload_kind(search->workload, job));
}

/* From when on a waiting job had room in its area; SECONDS_MAX if it had none. */
static Seconds
had_room_from(const Search *search, const RecordedJob *job)
{
	const Area *area = &search->areas[area_of(search, job)];
	const NodeDemand *demand = search->machine ? search->demands[job->kind] : NULL;
	int64 size = 0;
	Seconds from = SECONDS_MAX;

	if (search->machine == NULL)
		size = ((Pool *) list_nth(search->hardware->pools, area_of(search, job)))->size;
	else if (demand)
		size = node_set_count(demand->nodes, search->machine->words);
	for (int i = area->count - 1; i >= 0 && area->uses[i].amount + amount_of(search, job) <= size;
		 i--)
		from = area->uses[i].from;
	return Max(from, job->eligible);
}

/* Raises "from" to a time after which no limit can have held the job. */
static Seconds
unlimited_from(const Search *search, const RecordedJob *job, Seconds from)
{
	Run run = workload_run(search->workload, job);
	int node = trees_node_of_job(search->trees, run.account, run.user, run.partition);
	ListCell *cell;

	if (workload_kind(search->workload, job)->reservation)
		return SECONDS_MAX;
	foreach(cell, limit_chain(search->limits, node, &run)->enforced[STAGE_START])
	{
		const SlurmLimit *limit = lfirst(cell);

		if (limit->kind->scope == SCOPE_JOB)
			continue;
		if (limit_is_in_minutes(limit) || search->running > 0)
			return SECONDS_MAX;
		from = Max(from, search->last_end);
	}
	return from;
}

static bool
could_have_run(const RecordedJob *job, Seconds from, Seconds until)
{
	return from + Max(job_seconds(job->time_limit), SHORTEST_OUTAGE) <= until;
}

static void
close_area(Search *search, int area, Seconds from, Seconds until)
{
	Closure closure = {from, until, .pool = area, .inferred = true};

	if (search->machine)
		closure.nodes = hardware_nodes_in(search->hardware, "ALL", NULL);
	hardware_add_closure(search->hardware, closure);
}

/* A job starts in the area, and ends a stretch without starts. */
static void
review_area(Search *search, int area, Seconds now)
{
	Seconds lost_from = SECONDS_MAX;
	Seconds all_had_room = SECONDS_MIN;
	dlist_iter iter;

	if (now - search->areas[area].uses[0].from < SHORTEST_OUTAGE)
		return;
	dlist_foreach(iter, record_walk_waiting(search->walk))
	{
		const RecordedJob *job = record_walk_job(iter.cur);
		Seconds from;

		if (area_of(search, job) != area)
			continue;
		from = had_room_from(search, job);
		if (from < now)
			from = unlimited_from(search, job, from);
		if (could_have_run(job, from, now))
			lost_from = Min(lost_from, from);
		if (all_had_room == SECONDS_MIN || job->eligible <= all_had_room)
			all_had_room = Max(all_had_room, from);
	}
	if (all_had_room + SHORTEST_OUTAGE <= now)
		lost_from = Min(lost_from, all_had_room);

	/* The job that started the stretch did start. */
	close_area(search, area, Max(lost_from, search->areas[area].uses[0].from + 1), now);
}

static void
note_use(Area *area, const RecordEvent *event, int64 amount)
{
	Use use = {event->time, area->uses[area->count - 1].amount};

	use.amount += event->type == RECORD_START ? amount : -amount;
	if (event->type == RECORD_START)
		area->count = 0;
	if (area->count == area->capacity)
		area->uses = repalloc_huge(area->uses, (area->capacity *= 2) * sizeof(Use));
	area->uses[area->count++] = use;
}

/* The node has been idle until now. */
static void
review_node(Search *search, int node, Seconds now)
{
	Seconds idle_from = search->nodes[node].last_end;
	dlist_iter iter;

	CHECK_FOR_INTERRUPTS();
	if (now - idle_from < SHORTEST_OUTAGE)
		return;
	dlist_foreach(iter, record_walk_waiting(search->walk))
	{
		const RecordedJob *job = record_walk_job(iter.cur);
		const NodeDemand *demand = search->demands[job->kind];
		Seconds from = Max(idle_from, job->eligible);

		if (demand && demand->node_count == 1 && node_set_has(demand->nodes, node) &&
			could_have_run(job, from, now) &&
			could_have_run(job, unlimited_from(search, job, from), now))
		{
			hardware_add_closure(search->hardware, (Closure){idle_from, now, .inferred = true,
															 .nodes = list_make1_int(node)});
			search->nodes[node].last_end = now;
			return;
		}
	}
}

/* A node may never come back, and the jobs that show its outage may start elsewhere. */
static void
review_idle_nodes(Search *search, Seconds now)
{
	if (now < search->next_review || search->hardware->has_outages)
		return;
	search->next_review = now + REVIEW_INTERVAL;
	for (int node = 0; node < search->machine->node_count; node++)
		if (search->nodes[node].jobs == 0)
			review_node(search, node, now);
}

/* A drain began after the last start on its node, though it is noted only at the last end. */
static void
date_drains(NodeRecord *node)
{
	ListCell *cell;

	foreach(cell, node->drains)
	{
		Closure *drain = lfirst(cell);

		if (llabs(drain->from - node->last_end) <= DRAIN_DELAY)
			drain->from = Min(drain->from, node->last_start + 1);
	}
}

static void
note_nodes(Search *search, const RecordEvent *event)
{
	List **nodes = &search->node_lists[event->job->node_list];
	ListCell *cell;

	review_idle_nodes(search, event->time);
	if (*nodes == NIL)
		*nodes = hardware_nodes_in(
			search->hardware, list_nth(search->workload->node_lists, event->job->node_list), NULL);
	foreach(cell, *nodes)
	{
		NodeRecord *node = &search->nodes[lfirst_int(cell)];

		if (event->type == RECORD_START)
		{
			if (node->jobs++ == 0 && !search->hardware->has_outages)
				review_node(search, lfirst_int(cell), event->time);
			node->last_start = event->time;
			continue;
		}
		node->last_end = event->time;
		if (--node->jobs == 0)
			date_drains(node);
	}
}

static void
prepare_nodes(Search *search, const Policy *policy, Seconds time)
{
	const Workload *workload = search->workload;
	Seconds until = SECONDS_MAX;
	ListCell *cell;

	search->machine = machine_create(search->hardware, workload, policy, time, &until);
	search->demands = palloc(list_length(workload->kinds) * sizeof(NodeDemand *));
	foreach(cell, workload->kinds)
		search->demands[foreach_current_index(cell)] =
			machine_demand(search->machine, lfirst(cell));
	search->node_lists = palloc0(list_length(workload->node_lists) * sizeof(List *));
	search->nodes = palloc(search->machine->node_count * sizeof(NodeRecord));
	for (int node = 0; node < search->machine->node_count; node++)
		search->nodes[node] = (NodeRecord){.last_end = search->last_end};
	foreach(cell, search->hardware->closures)
	{
		Closure *closure = lfirst(cell);

		if (closure->drains)
		{
			NodeRecord *node = &search->nodes[linitial_int(closure->nodes)];

			node->drains = lappend(node->drains, closure);
		}
	}
}

/* By kind of job, the number of the pool of its partition's CPUs, or else of the cluster's. */
static int *
cpu_pools_of_kinds(const Hardware *hardware, const Workload *workload)
{
	int *numbers = palloc0(list_length(workload->kinds) * sizeof(int));
	ListCell *kind;
	ListCell *cell;

	foreach(kind, workload->kinds)
		foreach(cell, hardware->pools)
			if (((Pool *) lfirst(cell))->tres == TRES_CPU &&
				pool_amount(lfirst(cell), lfirst(kind)) > 0)
				numbers[foreach_current_index(kind)] = foreach_current_index(cell);
	return numbers;
}

/* A node seems idle while a job runs on it whose nodes are not known. */
static bool
knows_all_nodes(const Hardware *hardware, const Workload *workload)
{
	for (int i = 0; i < workload->count; i++)
		if (job_ran(&workload->jobs[i]) && workload->jobs[i].node_list == 0)
			return false;
	return hardware->source == HARDWARE_LOADED;
}

void
infer_outages(Hardware *hardware, const Workload *workload, const Eras *eras, TreeVersions *trees,
			  Seconds since, Seconds until)
{
	const Policy *policy = eras_policy_at(eras, until - 1);
	Search search = {hardware, workload, record_walk_begin(workload), trees, .last_end = since};
	int area_count = Max(list_length(hardware->pools), 1);
	bool by_node = knows_all_nodes(hardware, workload);

	if (hardware->has_outages && !by_node)
		return;
	search.limits = limit_set_create(policy, trees_at(trees, until - 1), workload->names);
	if (hardware->source == HARDWARE_POOLS)
		search.pool_of_kind = cpu_pools_of_kinds(hardware, workload);
	else
		prepare_nodes(&search, policy, until - 1);
	search.areas = palloc(area_count * sizeof(Area));
	for (int i = 0; i < area_count; i++)
	{
		search.areas[i] = (Area){palloc(16 * sizeof(Use)), 1, 16};
		search.areas[i].uses[0] = (Use){since, 0};
	}

	for (RecordEvent event; record_walk_next(search.walk, &event);)
	{
		if (event.type == RECORD_ARRIVAL)
			continue;

		/* Jobs that ended before the period were not read, so the machine only seems idle then. */
		event.time = Max(event.time, since);
		if (event.type == RECORD_START && !hardware->has_outages)
			review_area(&search, area_of(&search, event.job), event.time);
		if (by_node)
			note_nodes(&search, &event);
		note_use(&search.areas[area_of(&search, event.job)], &event, amount_of(&search, event.job));
		search.running += event.type == RECORD_START ? 1 : -1;
		search.last_end = event.type == RECORD_END ? event.time : search.last_end;
	}
}
