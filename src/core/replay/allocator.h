/*
 * allocator.h
 *	  Where jobs run, and when there will be room for those that wait.
 *
 * The schedulers decide whose turn it is, and an allocator whether there is room. One kind knows
 * nodes (node_allocator.c), and the other only amounts (pool_allocator.c). An allocator serves one
 * policy and one state of the hardware. What a job holds outlasts it, and is given to the next.
 */
#ifndef FAIRSHARE_ALLOCATOR_H
#define FAIRSHARE_ALLOCATOR_H

#include "core/replay/active_job.h"
#include "core/replay/hardware.h"
#include "core/replay/scheduler_settings.h"

#define NOT_PLANNED SECONDS_MAX

typedef struct Allocator Allocator;

typedef struct AllocatorMethods
{
	/* What such a job needs; NULL if there would be no room even if nothing else ran. */
	void *(*demand)(Allocator *allocator, const JobKind *kind);

	/* A scheduler begins to go through the queue. This forgets what was blocked and planned. */
	void (*begin_pass)(Allocator *allocator);

	/* Whether a job can start now, without delaying any that has been planned. */
	bool (*has_room)(Allocator *allocator, const ActiveJob *job);

	/*
	 * For the main scheduler: keeps later jobs off the job's partition. Returns false, and does
	 * not, if the job waits for nodes that are down or reserved.
	 */
	bool (*block)(Allocator *allocator, const ActiveJob *job);

	/* For backfill: sets room aside for a job that has none now. Returns its start, or NOT_PLANNED.
	 */
	Seconds (*plan)(Allocator *allocator, const ActiveJob *job);

	/* What a job that has room would hold, as one allocation in the current context. */
	void *(*choose)(Allocator *allocator, const ActiveJob *job);

	/* The same for a job that ran on these nodes, or NIL, as the replay began. It may be NULL. */
	void *(*adopt)(Allocator *allocator, const ActiveJob *job, List *nodes);

	/* The numbers of the nodes that a job holds, newly allocated; NULL in a pool. */
	int *(*nodes_held)(const void *holding, int *count);

	/* The job's key must be its deadline. */
	void (*take)(Allocator *allocator, const ActiveJob *job);
	void (*release)(Allocator *allocator, const ActiveJob *job);

	/* "change" is 1 when a closure begins, and -1 when it ends. */
	void (*close)(Allocator *allocator, const Closure *closure, int change);
} AllocatorMethods;

struct Allocator
{
	const AllocatorMethods *methods;
	const Workload *workload;
	const Hardware *hardware;
	const Policy *policy;
	const SchedulerSettings *scheduler;
	const JobList *running;
	bool plain; /* see ReplayRequest */
	Seconds now;

	/*
	 * Backfill looks at the machine only at these times: now, and then ever more rarely. Each step
	 * has the room of all jobs whose time is up by then. There are none until a job is planned.
	 */
	Seconds *steps;
	int step_count;
	int step_capacity;
};

/* The first argument is the part that both kinds share. Both lower *until to their next change. */
extern Allocator *node_allocator_create(Allocator base, Seconds *until);
extern Allocator *pool_allocator_create(Allocator base);

/* backfill_steps.c */
extern void allocator_make_steps(Allocator *allocator);

/* The running jobs whose time is up after the step before this one, from *first to before *end. */
extern void allocator_jobs_of_step(const Allocator *allocator, int step, int *first, int *end);

/* The time that is set aside for a job, in whole units of bf_resolution. */
extern void allocator_round_plan(const Allocator *allocator, Seconds start, Seconds time_limit,
								 Seconds *from, Seconds *until);

#endif
