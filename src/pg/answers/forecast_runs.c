/*
 * forecast_runs.c
 *	  What a forecast takes everyone to do, from nothing but what was known at its start.
 *
 * Running jobs go on for a while. An association's expected rate already includes such jobs, so new
 * jobs only fill up to that rate, as the running ones end.
 */
#include "postgres.h"

#include "pg/answers/forecast_runs.h"
#include "pg/runs/source.h"

/* A job that nobody has seen for this long is not taken to be running. */
#define LONGEST_SILENCE SECS_PER_DAY

typedef struct Running
{
	int node;
	double rate;
	Seconds end;
} Running;

typedef struct RunningList
{
	Site *site;
	const char *user; /* who stops */
	Seconds as_of;
	List *items;
} RunningList;

void
future_runs_add(FutureRuns *future, ImaginedRun run)
{
	if (run.rate <= 0 || run.end <= run.start)
		return;
	if (future->count == future->capacity)
	{
		future->capacity *= 2;
		future->runs = repalloc(future->runs, future->capacity * sizeof(ImaginedRun));
	}
	future->runs[future->count++] = run;
}

/*
 * A forecast from a past time must not look at when the job really ended. Most jobs end long before
 * their limits, so one is taken to be half done; that suits the long tail of run times. The user's
 * own jobs get their whole limit, so that the forecast promises no early recovery.
 */
static Seconds
expected_end(const RunningList *list, const Run *run)
{
	Seconds deadline = run_deadline(run, list->site->eras);

	if (run->end == SECONDS_MAX && run->last_seen < list->as_of - LONGEST_SILENCE)
		return run->last_seen;
	if (deadline <= list->as_of)
		deadline = run_cutoff(run, list->site->eras);
	if (deadline < SECONDS_MAX && strcmp(run->user, list->user) == 0)
		return deadline;
	return Min(deadline, list->as_of + (list->as_of - run->start));
}

static void
note_running(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	RunningList *list = arg;
	const Eras *eras = list->site->eras;
	Seconds end = expected_end(list, run);
	Running *running;
	double factor;

	if (end <= list->as_of ||
		(run->end == SECONDS_MAX && !run_may_be_running(run, eras, list->as_of)))
		return;

	running = palloc(sizeof(Running));
	running->node = trees_node_of_job(list->site->trees, run->account, run->user, run->partition);
	running->rate = run_rate(run, eras_policy_at(eras, list->as_of), &(Measure){0}, &factor);
	running->rate *= factor;
	running->end = end;
	list->items = lappend(list->items, running);
}

/* By node, and the last to end first. The rate settles the order in which they are added up. */
static int
compare_running(const ListCell *a, const ListCell *b)
{
	const Running *left = lfirst(a);
	const Running *right = lfirst(b);

	if (left->node != right->node)
		return left->node < right->node ? -1 : 1;
	if (left->end != right->end)
		return left->end > right->end ? -1 : 1;
	return (left->rate > right->rate) - (left->rate < right->rate);
}

static List *
running_jobs(Site *site, const char *user, Seconds as_of)
{
	RunningList list = {site, user, as_of};

	source_scan_running(site, as_of, as_of, NULL, note_running, &list);
	list_sort(list.items, compare_running);
	return list.items;
}

FutureRuns
future_runs_imagine(Site *site, const ExpectedRates *rates, const char *user, Seconds as_of,
					Seconds last)
{
	const Tree *tree = rates->tree;
	FutureRuns future = {palloc(tree->count * sizeof(ImaginedRun)), .capacity = tree->count};
	List *jobs = running_jobs(site, user, as_of);
	int next = 0;

	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		bool stops = node->user && strcmp(node->user, user) == 0;
		double unfilled = rates->of_node[i];

		future_runs_add(&future, (ImaginedRun){node->slot, unfilled, as_of, last + 1});
		for (; next < list_length(jobs) && ((Running *) list_nth(jobs, next))->node == i; next++)
		{
			const Running *job = list_nth(jobs, next);

			future_runs_add(&future,
							(ImaginedRun){node->slot, job->rate - unfilled, as_of, job->end});
			unfilled = Max(unfilled - job->rate, 0);
			future.still_running += stops;
		}
	}
	return future;
}
