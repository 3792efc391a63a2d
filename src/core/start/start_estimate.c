/*
 * start_estimate.c
 *	  When the waiting jobs may start, from replays of several possible futures.
 *
 * Each future gives the jobs other run times, and has other jobs that are yet to come: future.c.
 */
#include "postgres.h"

#include <math.h>

#include "utils/memutils.h"

#include "core/start/future.h"
#include "core/start/start_estimate.h"

/* A long queue gets fewer futures, so that the work stays about the same. */
#define JOBS_IN_ALL_FUTURES 15000
#define FEWEST_FUTURES 3
#define MOST_FUTURES 15

/*
 * The futures differ only in what we model, so the range reaches at least this far around the
 * expected wait. These and the next are set so that four starts in five lie within the range, on
 * the recordings and the two traces of docs/replay.md.
 */
#define EARLIEST_FACTOR 0.5
#define LATEST_FACTOR 1.7
#define LATEST_MARGIN (5 * SECS_PER_MINUTE)

/*
 * A job that has waited for long, though we would start it at once, is held by a rule or an outage
 * that the data does not show. The more such jobs, the more all estimates lean on what is true of
 * any wait: it tends to go on about as long again as it has lasted.
 */
#define LONG_WAIT (15 * SECS_PER_MINUTE)
#define AT_ONCE (2 * SECS_PER_MINUTE)
#define DOUBT_OF_EXPECTED 0.6
#define DOUBT_OF_LATEST 10

/* Seconds from now, or from the job's eligible time if that is later. */
typedef struct Wait
{
	Seconds eligible;
	double median;
	double low;
	double high;
} Wait;

static int
compare_times(const void *a, const void *b)
{
	JobTime x = *(const JobTime *) a;
	JobTime y = *(const JobTime *) b;

	return (x > y) - (x < y);
}

static Seconds
after(Seconds now, double wait)
{
	return wait > ESTIMATE_HORIZON ? SECONDS_MAX : now + (Seconds) wait;
}

static void
summarise(Wait *wait, JobTime *starts, int futures, Seconds now)
{
	Seconds from = Max(now, wait->eligible);
	int middle = futures / 2;
	int tenth = futures / 10;

	qsort(starts, futures, sizeof(JobTime), compare_times);
	wait->median = (double) (starts[middle] - from);
	wait->low = (double) (starts[tenth] - from);
	wait->high = (double) (starts[futures - 1 - tenth] - from);
}

/* From 0 to 1. The root, since one such job shows a rule that delays many others. */
static double
doubt_of(const Wait *waits, int count, Seconds now)
{
	int long_waits = 0;
	int unexplained = 0;

	for (const Wait *wait = waits; wait < waits + count; wait++)
		if (now - wait->eligible > LONG_WAIT)
		{
			long_waits++;
			unexplained += wait->median < AT_ONCE;
		}
	return sqrt((double) unexplained / Max(long_waits, 1));
}

static StartEstimate
estimate_of(const Wait *wait, double doubt, Seconds now)
{
	Seconds from = Max(now, wait->eligible);
	double so_far = (double) (from - wait->eligible);
	double latest = fmax(wait->high, LATEST_FACTOR * wait->median + LATEST_MARGIN);

	return (StartEstimate){
		after(from, wait->median + doubt * DOUBT_OF_EXPECTED * so_far),
		after(from, wait->median > ESTIMATE_HORIZON
						? wait->low
						: fmin(wait->low, EARLIEST_FACTOR * wait->median)),
		after(from, latest + doubt * DOUBT_OF_LATEST * (so_far + wait->median + 2 * LONG_WAIT))};
}

/* The jobs' places in "starts" lie "stride" apart. An array gets the start of its first task. */
static void
replay_future(ReplayRequest *request, const Future *future, JobTime *starts, int stride)
{
	const Outcome *outcome;

	request->workload = &future->workload;
	request->runtimes = future->runtimes;
	outcome = replay_run(request);
	for (int i = 0; i < future->workload.count; i++)
	{
		const RecordedJob *job = &future->workload.jobs[i];

		if (!job_ran(job) && job->id != FUTURE_JOB_ID)
		{
			JobTime *start = &starts[(size_t) (job->id - 1) * stride];

			*start = Min(*start, outcome->starts[i]);
		}
	}
}

StartEstimate *
estimate_starts(ReplayRequest *request, int count)
{
	const Workload *record = request->workload;
	const RuntimeModel *model = runtime_model_create(record);
	Seconds now = request->since;
	int futures = Max(FEWEST_FUTURES, Min(JOBS_IN_ALL_FUTURES / count, MOST_FUTURES)) | 1;
	size_t size = (size_t) count * futures * sizeof(JobTime);
	JobTime *starts = memset(palloc_extended(size, MCXT_ALLOC_HUGE), 0xFF, size);
	Wait *waits = palloc(count * sizeof(Wait));
	StartEstimate *estimates = palloc(count * sizeof(StartEstimate));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare future", ALLOCSET_DEFAULT_SIZES);
	double doubt;

	request->awaits_pending = true;
	request->until = now + 1;
	request->stops_at = now + ESTIMATE_HORIZON;
	for (const RecordedJob *job = record->jobs; job < record->jobs + record->count; job++)
		if (!job_ran(job) && job->end == NO_TIME)
		{
			waits[job->id - 1].eligible = job->eligible;
			request->until = Max(request->until, job->eligible + 1);
		}

	for (int number = 0; number < futures; number++)
	{
		MemoryContext old = MemoryContextSwitchTo(context);

		request->jitter = number;
		replay_future(request, future_create(record, model, now, number), starts + number, futures);
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);

	for (int i = 0; i < count; i++)
		summarise(&waits[i], starts + (size_t) i * futures, futures, now);
	doubt = doubt_of(waits, count, now);
	for (int i = 0; i < count; i++)
		estimates[i] = estimate_of(&waits[i], doubt, now);
	return estimates;
}
