/*
 * lifecycle.c
 *	  A job in a replay, from its arrival to its end.
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"
#include "miscadmin.h"

#include "core/replay/replay_state.h"

#define MOST_JITTER 10

/* A waiting job's key orders it as turn_compare() does, after the jobs of reservations. */
#define KEY_RESERVATION (UINT64CONST(1) << 62)
#define KEY_TIER_SHIFT 32
#define KEY_MOST_TIER 0x3FFFFFFF
#define KEY_PRIORITY UINT64CONST(0xFFFFFFFF)

bool
job_is_awaited(const Replay *replay, const RecordedJob *record)
{
	const ReplayRequest *request = replay->request;

	return job_is_in_period(record, request->since, request->until) ||
		   (request->awaits_pending && !job_ran(record) && record->end == NO_TIME &&
			record->eligible < request->until);
}

static int
line_of_kind(Epoch *epoch, const JobKind *kind)
{
	const char *partition = kind->partition ? kind->partition : "";
	const char *reservation = kind->reservation ? kind->reservation : "";
	Line *line;
	ListCell *cell;

	foreach(cell, epoch->lines)
	{
		line = lfirst(cell);
		if (strcmp(line->partition, partition) == 0 && strcmp(line->reservation, reservation) == 0)
			return foreach_current_index(cell);
	}
	line = palloc(sizeof(Line));
	*line = (Line){partition, reservation};
	epoch->lines = lappend(epoch->lines, line);
	return list_length(epoch->lines) - 1;
}

/*
 * A job that asked for longer than MaxWall or MaxTime is treated as if it had asked for just that.
 * Unless the what-if sets them, someone allowed it, and so it keeps its own time limit.
 */
static void
limit_time(Replay *replay, ActiveJob *job, Run *run, const PartitionPolicy *partition)
{
	Epoch *epoch = &replay->epoch;
	int tree_node = epoch->owners[job->owner].tree_node;
	Seconds most;
	ListCell *cell;

	if (run->time_limit == SECONDS_MAX && partition->default_time > 0)
		run->time_limit = partition->default_time;
	limited_job_init(epoch->counters, &job->limited, tree_node, run);
	most = Min((Seconds) limited_job_most_minutes(&job->limited) * SECS_PER_MINUTE,
			   partition->max_time);
	job->longest_run = replay->request->cuts_off && run->time_limit > most ? most : SECONDS_MAX;
	job->time_limit =
		run->time_limit == SECONDS_MAX ? most : Min(run->time_limit, job->longest_run);
	job->time_limit = Min(job->time_limit, UNLIMITED_PLAN);
	if (run->time_limit > most && run->time_limit != SECONDS_MAX)
	{
		run->time_limit = most;
		limited_job_init(epoch->counters, &job->limited, tree_node, run);
	}
	job->has_limits = false;
	foreach(cell, job->limited.chain->enforced[STAGE_START])
		job->has_limits |= ((SlurmLimit *) lfirst(cell))->kind->scope != SCOPE_JOB;
}

/*
 * Whether the what-if takes a partition down, or all nodes from it. A stored State is only what one
 * snapshot saw, and the jobs show better when it held.
 */
static bool
is_shut(const Replay *replay, const PartitionPolicy *partition)
{
	const Policy *stored = eras_policy_at(replay->request->stored_eras, replay->now);
	const char *stored_state = policy_partition(stored, partition->name)->state;

	if (partition->nodes == NULL && policy_partition(stored, partition->name)->nodes)
		return true;
	return partition->state && pg_strcasecmp(partition->state, "UP") != 0 &&
		   (stored_state == NULL || pg_strcasecmp(partition->state, stored_state) != 0);
}

/* Sets all that the job has from the policy, the tree and the machine. */
static void
prepare(Replay *replay, ActiveJob *job)
{
	Epoch *epoch = &replay->epoch;
	MemoryContext old = MemoryContextSwitchTo(epoch->context);
	const JobKind *kind = workload_kind(replay->workload, job->record);
	const PartitionPolicy *partition = policy_partition(epoch->policy, kind->partition);
	KindState *known = &epoch->kinds[job->record->kind];
	Run run = workload_run(replay->workload, job->record);

	if (!known->is_known)
		*known = (KindState){true, line_of_kind(epoch, kind),
							 is_shut(replay, partition)
								 ? NULL
								 : epoch->allocator->methods->demand(epoch->allocator, kind)};
	job->line = known->line;
	job->demand = known->demand;
	limit_time(replay, job, &run, partition);
	if (job->phase != PHASE_RUNNING)
	{
		priority_fixed_terms(epoch->scale,
							 &(PriorityRequest){.node = epoch->owners[job->owner].tree_node,
												.partition = partition,
												.qos = policy_qos(epoch->policy, kind->qos),
												.tres = kind->requested,
												.time_limit = run.time_limit,
												.nice = kind->nice},
							 job->terms);
		job->key = (kind->reservation ? KEY_RESERVATION : 0) |
				   (uint64) Min(Max(partition->tier, 0), KEY_MOST_TIER) << KEY_TIER_SHIFT |
				   (job->key & KEY_PRIORITY);
	}
	MemoryContextSwitchTo(old);
}

static inline double
fairshare_factor(Replay *replay, int owner_number)
{
	OwnerState *owner = &replay->epoch.owners[owner_number];

	if (owner->calculation != replay->calculation)
	{
		double factor =
			usage_state_factor(replay_usage(replay), replay->outcome->slots[owner_number]);

		owner->factor = isnan(factor) ? 0 : factor;
		owner->calculation = replay->calculation;
	}
	return owner->factor;
}

static inline void
set_priority(Replay *replay, ActiveJob *job)
{
	const Settings *settings = &replay->epoch.policy->settings;
	uint64 priority = 1;

	if (settings->multifactor)
		priority = priority_at(
			settings, job->terms,
			settings->flags & FLAG_ACCRUE_ALWAYS ? job->record->submit : job->accrue, replay->tick,
			settings->weights[WEIGHT_FAIRSHARE] > 0 ? fairshare_factor(replay, job->owner) : 0);
	if (settings->flags & FLAG_INCR_ONLY)
		priority = Max(priority, job->key & KEY_PRIORITY);
	job->key = (job->key & ~KEY_PRIORITY) | priority;
}

static void
set_deferred(Replay *replay, ActiveJob *job, bool deferred)
{
	if (deferred && !job->is_deferred)
		dlist_push_tail(&replay->deferred, &job->in_deferred);
	if (!deferred && job->is_deferred)
		dlist_delete(&job->in_deferred);
	job->is_deferred = deferred;
}

/*
 * Takes a job as far into the queue as the limits allow. Slurm refuses a job beyond MaxSubmitJobs;
 * here it is submitted again at each calculation, as its user would do.
 */
static void
admit(Replay *replay, ActiveJob *job, Seconds time)
{
	LimitCounters *counters = replay->epoch.counters;
	bool is_new = job->phase != PHASE_WAITING;

	if (is_new && limit_in_the_way(counters, &job->limited, STAGE_SUBMIT))
	{
		set_deferred(replay, job, true);
		return;
	}
	limit_counters_submit(counters, &job->limited);
	if (job->accrue != SECONDS_MAX || !limit_in_the_way(counters, &job->limited, STAGE_ACCRUE))
	{
		limit_counters_accrue(counters, &job->limited);
		job->accrue = Min(job->accrue, time);
	}
	set_deferred(replay, job, job->accrue == SECONDS_MAX);
	if (is_new)
	{
		job->phase = PHASE_WAITING;
		job_line(replay, job)->waiting++;
		set_priority(replay, job);
		job_list_insert(&replay->waiting, job);
	}
}

static void
enqueue(Replay *replay, ActiveJob *job, Seconds time)
{
	uint8 *flags = &replay->outcome->flags[job_index(replay, job)];

	*flags = job->demand ? 0 : JOB_TOO_LARGE;
	job->phase = PHASE_UNSUBMITTED;
	if (job->demand && !limited_job_never_fits(replay->epoch.counters, &job->limited))
		admit(replay, job, time);
	else
	{
		job->phase = PHASE_UNFIT;
		set_deferred(replay, job, false);
	}
}

static void
dequeue(Replay *replay, ActiveJob *job)
{
	set_deferred(replay, job, false);
	if (job->phase != PHASE_WAITING)
		return;
	job_list_remove(&replay->waiting, job);
	job_line(replay, job)->waiting--;
}

static ActiveJob *
activate(Replay *replay, const RecordedJob *record)
{
	ActiveJob *job = palloc0(sizeof(ActiveJob));

	job->record = record;
	job->owner = record->owner;
	job->user = workload_owner(replay->workload, record)->user_number;
	job->tie = ~((uint64) record->submit << 32 | (uint64) job_index(replay, job));
	job->accrue = job->end = SECONDS_MAX;
	dlist_push_tail(&replay->all, &job->in_all);
	prepare(replay, job);
	return job;
}

void
job_arrive(Replay *replay, const RecordedJob *record)
{
	ActiveJob *job = activate(replay, record);

	if (!job_ran(record) && record->end != NO_TIME)
	{
		job->end = record->end;
		pairingheap_add(replay->ends, &job->by_end);
	}
	enqueue(replay, job, record->eligible);
}

static Seconds
runtime_of(const Replay *replay, const ActiveJob *job)
{
	const ReplayRequest *request = replay->request;
	int index = job_index(replay, job);
	Seconds runtime = request->runtimes ? request->runtimes[index]
										: workload_runtime(replay->workload, job->record);
	Seconds most = Min(MOST_JITTER, runtime / 2);

	if (request->jitter)
		runtime += murmurhash32(murmurhash32(request->jitter) + index) % (2 * most + 1) - most;
	return runtime;
}

static void
tell_limits_of_nodes(const Replay *replay, ActiveJob *job)
{
	if (job->limited.tres == NULL || job->holding == NULL)
		return;
	if (job->node_numbers)
		pfree(job->node_numbers);
	job->node_numbers =
		replay->epoch.allocator->methods->nodes_held(job->holding, &job->limited.node_count);
	job->limited.nodes = job->node_numbers;
}

static void
occupy(Replay *replay, ActiveJob *job)
{
	Allocator *allocator = replay->epoch.allocator;

	limit_counters_start(replay->epoch.counters, &job->limited,
						 replay->outcome->starts[job_index(replay, job)]);
	if (job->holding)
		allocator->methods->take(allocator, job);
}

static void
run_from(Replay *replay, ActiveJob *job, Seconds start, Seconds runtime)
{
	int index = job_index(replay, job);

	job->phase = PHASE_RUNNING;
	job->end = Min(Max(start + runtime, replay->now), NO_TIME - 1);
	job->key = start + job->time_limit;
	replay->outcome->starts[index] = job_time(start);
	replay->outcome->ends[index] = job_time(job->end);
	job_list_insert(&replay->running, job);
	pairingheap_add(replay->ends, &job->by_end);
	occupy(replay, job);
	meters_start(replay, job);
}

void
job_adopt(Replay *replay, const RecordedJob *record)
{
	Allocator *allocator = replay->epoch.allocator;
	ActiveJob *job = activate(replay, record);
	const char *hosts = list_nth(replay->workload->node_lists, record->node_list);

	job->holding = allocator->methods->adopt(
		allocator, job, hosts ? hardware_nodes_in(allocator->hardware, hosts, NULL) : NIL);
	tell_limits_of_nodes(replay, job);
	run_from(replay, job, record->start, runtime_of(replay, job));
}

static void
report_start(Replay *replay, const ActiveJob *job)
{
	StartReport report = {job->record, replay->now, job->end, .usage = replay_usage(replay),
						  .slot = replay->outcome->slots[job->owner]};

	report.nodes = replay->epoch.allocator->methods->nodes_held(job->holding, &report.node_count);
	usage_state_advance(report.usage, replay->now);
	replay->request->on_start(&report, replay->request->on_start_arg);
}

bool
job_start(Replay *replay, ActiveJob *job, bool backfilled)
{
	Allocator *allocator = replay->epoch.allocator;
	Seconds runtime;

	/* A job that was cancelled as it waited has no run to repeat: it leaves when its turn comes. */
	if (job->end != SECONDS_MAX)
	{
		pairingheap_remove(replay->ends, &job->by_end);
		job_end(replay, job);
		return true;
	}

	job->holding = allocator->methods->choose(allocator, job);
	tell_limits_of_nodes(replay, job);
	if (job->limited.nodes && limit_in_the_way(replay->epoch.counters, &job->limited, STAGE_START))
	{
		pfree(job->holding);
		job->holding = NULL;
		job->limited.nodes = NULL;
		return false;
	}

	runtime = runtime_of(replay, job);
	replay->outcome->flags[job_index(replay, job)] =
		(backfilled ? JOB_BACKFILLED : 0) | (runtime > job->longest_run ? JOB_CUT_OFF : 0);
	replay->awaited -= job_is_awaited(replay, job->record);
	dequeue(replay, job);
	run_from(replay, job, replay->now, Min(runtime, job->longest_run));
	if (replay->request->on_start)
		report_start(replay, job);
	return true;
}

void
job_end(Replay *replay, ActiveJob *job)
{
	Allocator *allocator = replay->epoch.allocator;

	dequeue(replay, job);
	if (job->phase == PHASE_RUNNING)
	{
		job_list_remove(&replay->running, job);
		meters_end(replay, job);
	}
	limit_counters_end(replay->epoch.counters, &job->limited);
	if (job->holding)
	{
		allocator->methods->release(allocator, job);
		pfree(job->holding);
	}
	if (job->node_numbers)
		pfree(job->node_numbers);
	dlist_delete(&job->in_all);
	pfree(job);
}

void
jobs_enter_epoch(Replay *replay)
{
	dlist_iter iter;

	for (int i = 0; i < replay->running.count; i++)
	{
		ActiveJob *job = replay->running.jobs[i];

		prepare(replay, job);
		tell_limits_of_nodes(replay, job);
		occupy(replay, job);
	}
	replay->waiting.count = 0;
	dlist_foreach(iter, &replay->all)
	{
		ActiveJob *job = dlist_container(ActiveJob, in_all, iter.cur);

		CHECK_FOR_INTERRUPTS();
		if (job->phase == PHASE_RUNNING)
			continue;
		prepare(replay, job);
		enqueue(replay, job, replay->now);
	}
}

bool
jobs_renew_priorities(Replay *replay)
{
	const Settings *settings = &replay->epoch.policy->settings;
	bool changed = !dlist_is_empty(&replay->deferred);
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &replay->deferred)
		admit(replay, dlist_container(ActiveJob, in_deferred, iter.cur), replay->now);
	if (settings->weights[WEIGHT_AGE] == 0 && settings->weights[WEIGHT_FAIRSHARE] == 0)
		return changed;
	for (int i = 0; i < replay->waiting.count; i++)
		set_priority(replay, replay->waiting.jobs[i]);
	job_list_sort(&replay->waiting);
	return true;
}
