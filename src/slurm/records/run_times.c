/*
 * run_times.c
 *	  Settling a run's times where the text leaves them open.
 *
 * In the hour that repeats when summer time ends, a local time has two readings. The run's length
 * and the order of its times usually rule one out. For a run that lies wholly in that hour, the
 * job before it tells, as ids are given out in the order of submission.
 */
#include "postgres.h"

#include "slurm/records/run_times.h"

static bool
is_ambiguous(const TimeReading *time)
{
	return time->earlier != time->later;
}

/* How badly a start and an end fit what else is known; 0 is a perfect fit. */
static int64
misfit(TimestampTz start, TimestampTz end, const RunReadings *readings, int64 length)
{
	if (start < readings->submit.earlier || (end != NO_TIME && end < start))
		return PG_INT64_MAX;
	if (end == NO_TIME || length == NO_AMOUNT)
		return 0;
	return Max(end - start - length, length - (end - start));
}

static void
settle_start_and_end(RunRecord *run, const RunReadings *readings, bool second_pass, int64 length)
{
	const TimeReading *start = &readings->start;
	const TimeReading *end = &readings->end;
	int64 best = PG_INT64_MAX;

	/* Of equal fits, the run that ends first and is shortest, but starts after it was submitted. */
	for (int late_end = 0; late_end <= is_ambiguous(end); late_end++)
		for (int late_start = is_ambiguous(start); late_start >= 0; late_start--)
		{
			TimestampTz from = late_start ? start->later : start->earlier;
			TimestampTz until = late_end ? end->later : end->earlier;
			int64 error = misfit(from, until, readings, length);

			if (error < best)
			{
				best = error;
				run->start = from;
				run->end = until;
				run->guessed &= ~GUESSED_START;
			}
			else if (error == best && error < PG_INT64_MAX)
			{
				run->guessed |= GUESSED_START;
				if (second_pass && run->start < readings->submit.later)
				{
					run->start = from;
					run->end = until;
				}
			}
		}
}

/* A job that starts within a minute of the later reading has hardly waited an hour and a bit. */
static TimestampTz
reading_before(const TimeReading *time, TimestampTz limit, bool second_pass)
{
	if (limit != NO_TIME && time->later > limit)
		return time->earlier;
	return second_pass || (limit != NO_TIME && limit < time->later + USECS_PER_MINUTE)
			   ? time->later
			   : time->earlier;
}

void
run_settle_times(RunRecord *run, const RunReadings *readings, SubmitOrder *order, int64 length)
{
	int64 job = strtoll(run->job_id, NULL, 10);
	const TimeReading *submit = &readings->submit;
	bool second_pass = order->job > 0 && job >= order->job && submit->earlier < order->submitted &&
					   order->submitted <= submit->later;
	TimestampTz limit;

	run->start = readings->start.earlier;
	run->end = readings->end.earlier;
	if (run->start == NO_TIME && is_ambiguous(&readings->end))
	{
		run->end = readings->end.later;
		run->guessed |= GUESSED_START;
	}
	else if (is_ambiguous(&readings->start) || is_ambiguous(&readings->end))
		settle_start_and_end(run, readings, second_pass, length);

	/* Where a spreadsheet has dropped the seconds, the length still has them. */
	if (readings->start.coarse)
	{
		run->guessed |= GUESSED_START;
		if (run->end != NO_TIME && length != NO_AMOUNT &&
			misfit(run->start, run->end, readings, length) < USECS_PER_MINUTE)
			run->end = run->start + length;
	}

	limit = run->start != NO_TIME ? run->start : run->end;
	run->submit = reading_before(submit, limit, second_pass);
	run->eligible =
		reading_before(&readings->eligible, limit, readings->eligible.earlier < run->submit);
	if (submit->coarse || (is_ambiguous(submit) && (limit == NO_TIME || limit >= submit->later ||
													(run->guessed & GUESSED_START))))
		run->guessed |= GUESSED_SUBMIT;

	/* The further rows of a requeued job were submitted out of turn. */
	if (job != order->job)
		*order = (SubmitOrder){job, run->submit};
}
