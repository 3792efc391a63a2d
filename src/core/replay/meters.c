/*
 * meters.c
 *	  Charges a replay's runs to RawUsage, and to the counter behind each GrpTRESMins.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/same_name.h"
#include "core/replay/replay_state.h"

static Meter *
find_meter(const Replay *replay, const char *tres, const char *qos)
{
	ListCell *cell;

	foreach(cell, replay->meters)
	{
		Meter *meter = lfirst(cell);

		if (same_name(meter->measure.tres, tres) && same_name(meter->measure.qos, qos))
			return meter;
	}
	return NULL;
}

static int
start_run(const Replay *replay, UsageState *state, int index)
{
	const RecordedJob *record = &replay->workload->jobs[index];
	Run run = workload_run(replay->workload, record);

	run.start = replay->outcome->starts[index];
	return usage_state_start(state, replay->outcome->slots[record->owner], &run);
}

/* A limit can come into force at any time, and then its counter has all runs so far. */
static void
catch_up(Replay *replay, UsageState *state)
{
	const Outcome *outcome = replay->outcome;

	for (int i = 0; i < replay->workload->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (outcome->starts[i] != NO_TIME && outcome->ends[i] <= replay->now)
			usage_state_end(state, start_run(replay, state, i), outcome->ends[i]);
	}
	for (int i = 0; i < replay->running.count; i++)
	{
		ActiveJob *job = replay->running.jobs[i];

		job->usage_numbers =
			lappend_int(job->usage_numbers, start_run(replay, state, job_index(replay, job)));
	}
	usage_state_advance(state, replay->now);
}

void
meters_add(Replay *replay, const Measure *measure)
{
	MemoryContext old;
	Meter *meter;

	if (find_meter(replay, measure->tres, measure->qos))
		return;
	old = MemoryContextSwitchTo(replay->context);
	meter = palloc(sizeof(Meter));
	meter->measure = *measure;
	meter->measure.tres = measure->tres ? pstrdup(measure->tres) : NULL;
	meter->measure.qos = measure->qos ? pstrdup(measure->qos) : NULL;
	meter->state = usage_state_create(replay->request->seed(&meter->measure, replay->request->arg));
	catch_up(replay, meter->state);
	replay->meters = lappend(replay->meters, meter);
	MemoryContextSwitchTo(old);
}

void
meters_start(Replay *replay, ActiveJob *job)
{
	ListCell *cell;

	foreach(cell, replay->meters)
		job->usage_numbers =
			lappend_int(job->usage_numbers,
						start_run(replay, ((Meter *) lfirst(cell))->state, job_index(replay, job)));
}

void
meters_end(Replay *replay, ActiveJob *job)
{
	ListCell *meter;
	ListCell *number;

	forboth(meter, replay->meters, number, job->usage_numbers)
		usage_state_end(((Meter *) lfirst(meter))->state, lfirst_int(number), job->end);
	list_free(job->usage_numbers);
}

void
meters_advance(Replay *replay)
{
	ListCell *cell;

	foreach(cell, replay->meters)
		usage_state_advance(((Meter *) lfirst(cell))->state, replay->now);
}

double
meters_read_limit(const SlurmLimit *limit, void *replay)
{
	const Meter *meter = find_meter(replay, limit->tres, limit->qos ? limit->qos->name : NULL);

	return (double) usage_state_usage(meter->state, limit->qos ? ROOT_SLOT : limit->slot);
}
