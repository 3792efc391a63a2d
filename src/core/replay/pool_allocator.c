/*
 * pool_allocator.c
 *	  Schedules on amounts alone, for a cluster whose nodes are not known.
 *
 * A job draws on the pools of the cluster and on those of its partition. A plan sets aside just
 * what the job needs.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"

#include "core/replay/allocator.h"

typedef struct Draw
{
	int pool;
	int64 amount;
} Draw;

/* Both what a job needs and what it holds. */
typedef struct Draws
{
	int count;
	Draw items[FLEXIBLE_ARRAY_MEMBER];
} Draws;

/* What is free from this time until the next level's. */
typedef struct Level
{
	Seconds from;
	int64 free;
} Level;

typedef struct PoolState
{
	int64 size; /* 0 or less while it is closed */
	int64 held;
	Level *levels; /* the future, once a job has been planned; a last one at SECONDS_MAX ends it */
	int count;
	int capacity;
} PoolState;

typedef struct PoolAllocator
{
	Allocator base;
	PoolState *pools;
	int pool_count;
} PoolAllocator;

static size_t
draws_size(int count)
{
	return offsetof(Draws, items) + count * sizeof(Draw);
}

static Draws *
draws_of(const Allocator *allocator, const JobKind *kind)
{
	Draws *draws = palloc0(draws_size(list_length(allocator->hardware->pools)));
	Draws *fitted;
	ListCell *cell;

	foreach(cell, allocator->hardware->pools)
	{
		int64 amount = pool_amount(lfirst(cell), kind);

		if (amount > 0)
			draws->items[draws->count++] = (Draw){foreach_current_index(cell), amount};
	}
	fitted = memcpy(palloc(draws_size(draws->count)), draws, draws_size(draws->count));
	pfree(draws);
	return fitted;
}

static void *
demand_of(Allocator *allocator, const JobKind *kind)
{
	Draws *draws = draws_of(allocator, kind);

	for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
		if (draw->amount > ((Pool *) list_nth(allocator->hardware->pools, draw->pool))->size)
			return NULL;
	return draws;
}

static void
insert_level(PoolState *pool, int at, Level level)
{
	if (pool->count == pool->capacity)
		pool->levels = repalloc(pool->levels, (pool->capacity *= 2) * sizeof(Level));
	memmove(pool->levels + at + 1, pool->levels + at, (pool->count++ - at) * sizeof(Level));
	pool->levels[at] = level;
}

static void
foresee_ends(PoolAllocator *self)
{
	Allocator *allocator = &self->base;

	allocator_make_steps(allocator);
	for (PoolState *pool = self->pools; pool < self->pools + self->pool_count; pool++)
	{
		pool->levels[0] = (Level){allocator->now, pool->size - pool->held};
		pool->count = 1;
	}
	for (int step = 1; step < allocator->step_count; step++)
	{
		Seconds time = allocator->steps[step];
		int first;
		int end;

		for (allocator_jobs_of_step(allocator, step, &first, &end); first < end; first++)
		{
			const Draws *draws = allocator->running->jobs[first]->holding;

			for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
			{
				PoolState *pool = &self->pools[draw->pool];

				if (pool->levels[pool->count - 1].from != time)
					insert_level(pool, pool->count,
								 (Level){time, pool->levels[pool->count - 1].free});
				pool->levels[pool->count - 1].free += draw->amount;
			}
		}
	}
	for (PoolState *pool = self->pools; pool < self->pools + self->pool_count; pool++)
		insert_level(pool, pool->count, (Level){SECONDS_MAX, 0});
}

/* The first time from "start" to "latest" from which a pool has an amount free for this long. */
static inline Seconds
first_free(const PoolState *pool, int64 amount, Seconds start, Seconds length, Seconds latest)
{
	for (const Level *level = pool->levels; level->from <= start + length; level++)
		if (level->free < amount && level[1].from > start && (start = level[1].from) > latest)
			return NOT_PLANNED;
	return start;
}

static Seconds
first_start(const PoolAllocator *self, const ActiveJob *job, Seconds latest)
{
	const Draws *draws = job->demand;
	Seconds start = self->base.now;

	/* Until all pools agree on a time */
	for (int i = 0, agreed = 0; agreed < draws->count && start != NOT_PLANNED;
		 i = i + 1 < draws->count ? i + 1 : 0)
	{
		Seconds time = first_free(&self->pools[draws->items[i].pool], draws->items[i].amount, start,
								  job->time_limit, latest);

		agreed = time == start ? agreed + 1 : 1;
		start = time;
	}
	return start;
}

/* The index of the level that begins at this time, which is made if there is none. */
static int
level_at(PoolState *pool, Seconds time, int from)
{
	while (pool->levels[from + 1].from <= time)
		from++;
	if (pool->levels[from].from >= time)
		return from;
	insert_level(pool, from + 1, (Level){time, pool->levels[from].free});
	return from + 1;
}

static void
set_aside(PoolAllocator *self, const Draws *draws, Seconds from, Seconds until)
{
	for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
	{
		PoolState *pool = &self->pools[draw->pool];
		int first = level_at(pool, from, 0);
		int end = level_at(pool, until, first);

		for (int i = first; i < end; i++)
			pool->levels[i].free -= draw->amount;
	}
}

static bool
has_room(Allocator *allocator, const ActiveJob *job)
{
	const PoolAllocator *self = (PoolAllocator *) allocator;
	const Draws *draws = job->demand;

	for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
		if (draw->amount > self->pools[draw->pool].size - self->pools[draw->pool].held)
			return false;
	return allocator->step_count == 0 || first_start(self, job, allocator->now) != NOT_PLANNED;
}

static Seconds
plan(Allocator *allocator, const ActiveJob *job)
{
	PoolAllocator *self = (PoolAllocator *) allocator;
	Seconds start;
	Seconds from;
	Seconds until;

	if (allocator->step_count == 0)
		foresee_ends(self);
	start = first_start(self, job, allocator->now + allocator->scheduler->bf_window);
	if (start != NOT_PLANNED)
	{
		/* Plans share a pool, so one that began early would take what another still has. */
		allocator_round_plan(allocator, start, job->time_limit, &from, &until);
		set_aside(self, job->demand, start, Max(until, start + 1));
	}
	return start;
}

static bool
block(Allocator *allocator, const ActiveJob *job)
{
	return true;
}

static void
begin_pass(Allocator *allocator)
{
	allocator->step_count = 0;
}

static void *
choose(Allocator *allocator, const ActiveJob *job)
{
	size_t size = draws_size(((const Draws *) job->demand)->count);

	return memcpy(palloc(size), job->demand, size);
}

static void *
adopt(Allocator *allocator, const ActiveJob *job, List *nodes)
{
	return draws_of(allocator, workload_kind(allocator->workload, job->record));
}

static int *
nodes_held(const void *holding, int *count)
{
	*count = 0;
	return NULL;
}

static void
hold(PoolAllocator *self, const Draws *draws, int change)
{
	for (const Draw *draw = draws->items; draw < draws->items + draws->count; draw++)
		self->pools[draw->pool].held += change * draw->amount;
}

static void
take(Allocator *allocator, const ActiveJob *job)
{
	hold((PoolAllocator *) allocator, job->holding, 1);
	if (allocator->step_count > 0)
		set_aside((PoolAllocator *) allocator, job->holding, allocator->now, (Seconds) job->key);
}

static void
release(Allocator *allocator, const ActiveJob *job)
{
	hold((PoolAllocator *) allocator, job->holding, -1);
}

static void
close_pool(Allocator *allocator, const Closure *closure, int change)
{
	const Pool *pool = list_nth(allocator->hardware->pools, closure->pool);

	((PoolAllocator *) allocator)->pools[closure->pool].size -= change * pool->size;
}

Allocator *
pool_allocator_create(Allocator base)
{
	static const AllocatorMethods methods = {demand_of, begin_pass, has_room,  block,
											 plan,		choose,		adopt,	   nodes_held,
											 take,		release,	close_pool};
	PoolAllocator *self = palloc(sizeof(PoolAllocator));
	int count = list_length(base.hardware->pools);

	base.methods = &methods;
	*self = (PoolAllocator){base, palloc(count * sizeof(PoolState)), count};
	for (int i = 0; i < count; i++)
		self->pools[i] = (PoolState){((Pool *) list_nth(base.hardware->pools, i))->size,
									 .levels = palloc(16 * sizeof(Level)), .capacity = 16};
	return &self->base;
}
