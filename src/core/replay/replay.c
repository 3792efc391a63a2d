/*
 * replay.c
 *	  The clock of a replay. It moves from one event to the next, and skips the time between.
 *
 * The main scheduler runs when a job arrives or ends, and through the whole queue once in each
 * sched_interval. Backfill runs bf_interval after the first change that it has not seen. As in
 * Slurm, a scheduler that would see nothing new does not run.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/replay/replay_state.h"

/* Slurm's default PriorityCalcPeriod, for a site whose decay is continuous. */
#define USUAL_CALC_PERIOD ((Seconds) 5 * SECS_PER_MINUTE)

/* Jobs that only decay can free are looked at ever more rarely, and given up after this long. */
#define LONGEST_STANDSTILL ((Seconds) 5 * 365 * SECS_PER_DAY)
#define STANDSTILL_LOOKS 64

#define JOBS_BETWEEN_REPORTS 4096
#define NOT_DUE SECONDS_MAX

/* The beginning or the end of a closure. */
typedef struct ClosureEvent
{
	Seconds time;
	int change;
	const Closure *closure;
} ClosureEvent;

typedef struct Clock
{
	int next_arrival;
	ClosureEvent *closure_events; /* a last one, which is never due, ends them */
	ClosureEvent *next_closure_event;
	Seconds next_tick;
	Seconds next_main;
	Seconds next_backfill;
	Seconds last_event; /* the last time that a job came or went, or the machine changed */
} Clock;

static int
compare_ends(const pairingheap_node *a, const pairingheap_node *b, void *arg)
{
	Seconds x = pairingheap_const_container(ActiveJob, by_end, a)->end;
	Seconds y = pairingheap_const_container(ActiveJob, by_end, b)->end;

	return (x < y) - (x > y);
}

static ActiveJob *
first_to_end(const Replay *replay)
{
	if (pairingheap_is_empty(replay->ends))
		return NULL;
	return pairingheap_container(ActiveJob, by_end, pairingheap_first(replay->ends));
}

static int
compare_closure_events(const void *a, const void *b)
{
	Seconds x = ((const ClosureEvent *) a)->time;
	Seconds y = ((const ClosureEvent *) b)->time;

	return (x > y) - (x < y);
}

static ClosureEvent *
list_closure_events(const Hardware *hardware)
{
	ClosureEvent *events = palloc((2 * list_length(hardware->closures) + 1) * sizeof(ClosureEvent));
	int count = 0;
	ListCell *cell;

	foreach(cell, hardware->closures)
	{
		const Closure *closure = lfirst(cell);

		events[count++] = (ClosureEvent){closure->from, 1, closure};
		events[count++] = (ClosureEvent){closure->until, -1, closure};
	}
	qsort(events, count, sizeof(ClosureEvent), compare_closure_events);
	events[count] = (ClosureEvent){NOT_DUE};
	return events;
}

/* Sets replay->tick to the last calculation, and returns the time of the next. */
static Seconds
find_ticks(Replay *replay)
{
	const Settings *settings = &replay->epoch.policy->settings;
	Seconds period = settings->calc_period > 0 ? settings->calc_period : USUAL_CALC_PERIOD;

	replay->tick = settings->calc_period > 0 ? settings_last_tick(settings, replay->now)
											 : replay->now - replay->now % period;
	replay->calculation++;
	meters_advance(replay);
	return replay->tick + period;
}

static void
create_allocator(Replay *replay)
{
	Epoch *epoch = &replay->epoch;
	Allocator base = {.workload = replay->workload,
					  .hardware = replay->request->hardware,
					  .policy = epoch->policy,
					  .scheduler = &epoch->scheduler,
					  .running = &replay->running,
					  .plain = replay->request->plain,
					  .now = replay->now,
					  .steps = palloc(16 * sizeof(Seconds)),
					  .step_capacity = 16};

	epoch->allocator = base.hardware->source == HARDWARE_POOLS
						   ? pool_allocator_create(base)
						   : node_allocator_create(base, &epoch->until);
}

static void
begin_epoch(Replay *replay, Clock *clock)
{
	const Workload *workload = replay->workload;
	TreeVersions *trees = replay->request->trees;
	const Eras *eras = replay->request->eras;
	const Policy *policy = eras_policy_at(eras, replay->now);
	Epoch *epoch = &replay->epoch;
	const Tree *tree;
	ListCell *cell;

	MemoryContextReset(epoch->context);
	*epoch =
		(Epoch){epoch->context,
				policy + 1 < eras->policies + eras->count ? policy[1].from : SECONDS_MAX, policy};
	clock->next_tick = find_ticks(replay);
	tree = trees_at(trees, replay->now);
	epoch->until = Min(epoch->until, trees->until);

	MemoryContextSwitchTo(epoch->context);
	epoch->scheduler = scheduler_settings(&epoch->policy->settings);
	epoch->scale = priority_scale_create(epoch->policy, tree, workload->names);
	epoch->counters = limit_counters_create(epoch->policy, tree, workload->names, replay->tick,
											meters_read_limit, replay);
	epoch->kinds = palloc0(list_length(workload->kinds) * sizeof(KindState));
	epoch->owners = palloc(list_length(workload->owners) * sizeof(OwnerState));
	for (int i = 0; i < list_length(workload->owners); i++)
		epoch->owners[i] = (OwnerState){trees_node_of(trees, replay->outcome->slots[i])};
	foreach(cell, limit_set_measures(limit_counters_set(epoch->counters)))
		meters_add(replay, lfirst(cell));
	create_allocator(replay);
	MemoryContextSwitchTo(replay->context);

	clock->next_closure_event = clock->closure_events;
	jobs_enter_epoch(replay);
}

static void
call_backfill(const Replay *replay, Clock *clock)
{
	if (replay->epoch.scheduler.backfills && clock->next_backfill == NOT_DUE)
		clock->next_backfill = replay->now + replay->epoch.scheduler.bf_interval;
}

static void
call_main(const Replay *replay, Clock *clock)
{
	Seconds interval = Max(replay->epoch.scheduler.sched_interval, 1);

	if (clock->next_main == NOT_DUE)
		clock->next_main = replay->now + (interval - replay->now % interval) % interval;
}

/* Returns whether any job came or went, or the machine changed. */
static bool
pass_events(Replay *replay, Clock *clock)
{
	const Workload *workload = replay->workload;
	const ReplayRequest *request = replay->request;
	bool any = false;

	for (ActiveJob *job; (job = first_to_end(replay)) && job->end <= replay->now; any = true)
	{
		pairingheap_remove_first(replay->ends);
		job_end(replay, job);
	}
	if (replay->now >= replay->epoch.until)
	{
		begin_epoch(replay, clock);
		any = true;
	}
	else if (replay->now >= clock->next_tick)
	{
		clock->next_tick = find_ticks(replay);
		limit_counters_calculate(replay->epoch.counters, replay->tick);
		if (jobs_renew_priorities(replay) ||
			replay->epoch.policy->settings.enforce & ENFORCE_LIMITS)
		{
			call_main(replay, clock);
			call_backfill(replay, clock);
		}
	}
	for (; clock->next_closure_event->time <= replay->now; clock->next_closure_event++, any = true)
		replay->epoch.allocator->methods->close(replay->epoch.allocator,
												clock->next_closure_event->closure,
												clock->next_closure_event->change);
	for (; clock->next_arrival < workload->count &&
		   workload->jobs[clock->next_arrival].eligible <= replay->now;
		 clock->next_arrival++)
	{
		const RecordedJob *record = &workload->jobs[clock->next_arrival];

		CHECK_FOR_INTERRUPTS();
		if (request->on_progress && clock->next_arrival % JOBS_BETWEEN_REPORTS == 0)
			request->on_progress((double) clock->next_arrival / workload->count,
								 request->on_progress_arg);
		if (job_ran(record) ? record->start < request->since : record->end <= replay->now)
			continue;
		job_arrive(replay, record);
		any = true;
	}
	return any;
}

static void
run_schedulers(Replay *replay, Clock *clock, bool after_event)
{
	bool main_is_due = clock->next_main <= replay->now;

	if (after_event)
	{
		clock->last_event = replay->now;
		call_backfill(replay, clock);
	}
	if (main_is_due)
		clock->next_main = NOT_DUE;
	if ((after_event || main_is_due) && schedule_main(replay, main_is_due))
		call_main(replay, clock);
	if (clock->next_backfill <= replay->now)
	{
		clock->next_backfill = NOT_DUE;
		if (replay->epoch.scheduler.backfills && schedule_backfill(replay))
			call_backfill(replay, clock);
	}
}

/* SECONDS_MAX if nothing more can happen. */
static Seconds
next_time(Replay *replay, const Clock *clock)
{
	const Workload *workload = replay->workload;
	const ActiveJob *ending = first_to_end(replay);
	Seconds next = Min(replay->epoch.until, clock->next_closure_event->time);
	Seconds standstill = replay->now - clock->last_event;

	if (ending)
		next = Min(next, ending->end);
	if (clock->next_arrival < workload->count)
		next = Min(next, workload->jobs[clock->next_arrival].eligible);
	if (replay->waiting.count == 0 && dlist_is_empty(&replay->deferred))
		return next;

	next = Min(next, Min(clock->next_main, clock->next_backfill));
	if (replay->running.count > 0 && standstill < UNLIMITED_PLAN)
		return Min(next, clock->next_tick);
	if (standstill < LONGEST_STANDSTILL)
		next = Min(next, Max(clock->next_tick, replay->now + standstill / STANDSTILL_LOOKS));
	return next;
}

/* Jobs whose nodes are known go first, so that the others do not take their places. */
static void
adopt_running_jobs(Replay *replay)
{
	const Workload *workload = replay->workload;

	for (int with_nodes = 1; with_nodes >= 0; with_nodes--)
		for (const RecordedJob *job = workload->jobs;
			 job < workload->jobs + workload->count && job->eligible < replay->now; job++)
		{
			CHECK_FOR_INTERRUPTS();
			if (job->start < replay->now && job->end > replay->now &&
				(job->node_list > 0) == with_nodes)
				job_adopt(replay, job);
		}
}

static Outcome *
create_outcome(const ReplayRequest *request)
{
	const Workload *workload = request->workload;
	size_t times = workload->count * sizeof(JobTime);
	Outcome *outcome = palloc(sizeof(Outcome));
	ListCell *cell;

	*outcome = (Outcome){workload,
						 request->since,
						 request->until,
						 .starts = memset(palloc_extended(times, MCXT_ALLOC_HUGE), 0xFF, times),
						 .ends = memset(palloc_extended(times, MCXT_ALLOC_HUGE), 0xFF, times),
						 .flags = palloc0(workload->count),
						 .slots = palloc(list_length(workload->owners) * sizeof(int))};
	foreach(cell, workload->owners)
		outcome->slots[foreach_current_index(cell)] =
			owner_slot(request->trees->slot_table, lfirst(cell));
	return outcome;
}

void
outcome_free(Outcome *outcome)
{
	pfree(outcome->starts);
	pfree(outcome->ends);
	pfree(outcome->flags);
	pfree(outcome->slots);
	pfree(outcome);
}

Outcome *
replay_run(const ReplayRequest *request)
{
	const Workload *workload = request->workload;
	Outcome *outcome = create_outcome(request);
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare replay", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	Replay replay = {.request = request,
					 .workload = workload,
					 .outcome = outcome,
					 .context = context,
					 .now = request->since,
					 .epoch.context =
						 AllocSetContextCreate(context, "fairshare epoch", ALLOCSET_DEFAULT_SIZES),
					 .waiting = job_list_create(),
					 .running = job_list_create(),
					 .unplanned = job_list_create(),
					 .ends = pairingheap_allocate(compare_ends, NULL),
					 .tested_of_user = palloc0(list_length(workload->owners) * sizeof(int))};
	Clock clock = {.closure_events = list_closure_events(request->hardware),
				   .next_main = NOT_DUE,
				   .next_backfill = NOT_DUE,
				   .last_event = request->since};

	dlist_init(&replay.all);
	dlist_init(&replay.deferred);
	for (int i = 0; i < workload->count; i++)
		replay.awaited += job_is_awaited(&replay, &workload->jobs[i]);
	meters_add(&replay, &(Measure){0});
	begin_epoch(&replay, &clock);
	adopt_running_jobs(&replay);

	for (Seconds next = replay.now;
		 next < NO_TIME - 1 && (replay.awaited > 0 || next < request->until) &&
		 (request->stops_at == 0 || next < request->stops_at);
		 next = next_time(&replay, &clock))
	{
		CHECK_FOR_INTERRUPTS();
		replay.now = Max(next, replay.now);
		run_schedulers(&replay, &clock, pass_events(&replay, &clock));
	}
	outcome->stopped = replay.now;
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
	return outcome;
}
