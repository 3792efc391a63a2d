/*
 * run_merge.c
 *	  Telling that two exports speak of one run, and joining what they say.
 *
 * Every choice here rests on the two accounts alone, never on which came first. That is why the
 * order of loading does not matter, and why loading twice changes nothing.
 */
#include "postgres.h"

#include "slurm/records/run_record.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* NULL sorts first. */
static int
compare_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : COMPARE(a != NULL, b != NULL);
}

static bool
has_one_id(const RunRecord *run)
{
	return strcmp(run->job_id, run->raw_job_id) == 0;
}

static bool
share_an_id(const RunRecord *a, const RunRecord *b)
{
	return strcmp(a->raw_job_id, b->raw_job_id) == 0 ||
		   (strcmp(a->job_id, b->job_id) == 0 && (has_one_id(a) || has_one_id(b)));
}

/* Whether "guess" is "time" in the other pass of the repeated hour, or without its seconds. */
static bool
could_be(TimestampTz guess, TimestampTz time)
{
	if (guess == NO_TIME || time == NO_TIME)
		return false;
	if (guess % USECS_PER_MINUTE == 0)
		time -= (time % USECS_PER_MINUTE + USECS_PER_MINUTE) % USECS_PER_MINUTE;
	return guess == time || guess == time - USECS_PER_HOUR || guess == time + USECS_PER_HOUR;
}

static bool
start_alike(const RunRecord *a, const RunRecord *b)
{
	return a->start == b->start || ((a->guessed & GUESSED_START) && could_be(a->start, b->start)) ||
		   ((b->guessed & GUESSED_START) && could_be(b->start, a->start));
}

/* Whether "a", whose submit time is in doubt, is "b". */
static bool
fits(const RunRecord *a, const RunRecord *b)
{
	bool both_started = a->start != NO_TIME && b->start != NO_TIME;

	if (a->guessed & GUESSED_SUBMIT)
		return could_be(a->submit, b->submit) && (!both_started || start_alike(a, b));
	if (!(a->guessed & GUESSED_NO_SUBMIT))
		return false;
	if (a->start != NO_TIME)
		return both_started && start_alike(a, b);

	/* A job that only waits has nothing to tell it apart, and nothing to lose. */
	return a->end == NO_TIME || (b->start == NO_TIME && a->end == b->end);
}

bool
run_is_same(const RunRecord *a, const RunRecord *b)
{
	return (a->submit == b->submit || fits(a, b) || fits(b, a)) && share_an_id(a, b);
}

bool
run_equals(const RunRecord *a, const RunRecord *b)
{
	return a->submit == b->submit && a->eligible == b->eligible && a->start == b->start &&
		   a->end == b->end && a->last_seen == b->last_seen && a->suspended == b->suspended &&
		   a->time_limit == b->time_limit && a->total_cpu == b->total_cpu &&
		   a->max_rss == b->max_rss && a->tasks == b->tasks && a->guessed == b->guessed &&
		   a->lost == b->lost && !compare_text(a->job_id, b->job_id) &&
		   !compare_text(a->raw_job_id, b->raw_job_id) && !compare_text(a->account, b->account) &&
		   !compare_text(a->user_name, b->user_name) && !compare_text(a->partition, b->partition) &&
		   !compare_text(a->qos, b->qos) && !compare_text(a->state, b->state) &&
		   !compare_text(a->req_tres, b->req_tres) && !compare_text(a->alloc_tres, b->alloc_tres) &&
		   !compare_text(a->node_list, b->node_list) &&
		   !compare_text(a->constraints, b->constraints) &&
		   !compare_text(a->reservation, b->reservation) && a->nice == b->nice;
}

static bool
surely_ended(const RunRecord *run)
{
	return run->end != NO_TIME && !((run->guessed & GUESSED_END) && run->state == NULL);
}

/* Which of the two has seen more of the run's life. */
static int
compare_progress(const RunRecord *a, const RunRecord *b)
{
	int order = COMPARE(a->start != NO_TIME, b->start != NO_TIME);

	if (order == 0)
		order = COMPARE(surely_ended(a), surely_ended(b));
	/* sacct's Elapsed for a run that the controller has lost grows for ever. */
	if (order == 0 && !surely_ended(a))
		order = COMPARE(a->lost, b->lost);
	if (order == 0 && surely_ended(a))
		order = COMPARE(b->guessed & (GUESSED_START | GUESSED_END),
						a->guessed & (GUESSED_START | GUESSED_END));
	if (order == 0)
		order = COMPARE(Max(a->end, a->last_seen), Max(b->end, b->last_seen));
	if (order == 0)
		order = COMPARE(b->guessed & GUESSED_END, a->guessed & GUESSED_END);
	return order != 0 ? order : COMPARE(b->start, a->start);
}

/* More entries are better, and so are counts that --units has not rounded. */
static int
tres_detail(const char *tres)
{
	int detail = 0;

	for (; tres && *tres; tres++)
		detail += (*tres == '=') * 2 - (*tres == '.');
	return detail;
}

/* "order" says which account is the later one. Where neither is, the values decide. */
static const char *
choose_text(const char *a, const char *b, int order)
{
	if (order == 0 || a == NULL || b == NULL)
		order = compare_text(a, b);
	return order >= 0 ? a : b;
}

static const char *
choose_tres(const char *a, const char *b, int order)
{
	bool a_bills = a && strstr(a, "billing=");
	bool b_bills = b && strstr(b, "billing=");

	/* A later export that had only a CPU count must not make the run cheaper. */
	if (a_bills != b_bills)
		order = COMPARE(a_bills, b_bills);
	return choose_text(a, b, order != 0 ? order : COMPARE(tres_detail(a), tres_detail(b)));
}

static int64
choose_number(int64 a, int64 b, int order, int64 missing)
{
	return order == 0 || a == missing || b == missing ? Max(a, b) : order > 0 ? a : b;
}

/* An export with one id knows which it is: only JobID can be more than a number. */
static void
merge_ids(RunRecord *merged, const RunRecord *a, const RunRecord *b, int order)
{
	bool a_is_plain = strpbrk(a->job_id, "_+") == NULL;
	bool b_is_plain = strpbrk(b->job_id, "_+") == NULL;

	merged->job_id = choose_text(a->job_id, b->job_id,
								 a_is_plain != b_is_plain ? b_is_plain - a_is_plain : order);
	merged->raw_job_id = has_one_id(a) ? b->raw_job_id : a->raw_job_id;
}

static void
merge_submit(RunRecord *merged, const RunRecord *a, const RunRecord *b, int progress)
{
	int a_doubt = (a->guessed & GUESSED_NO_SUBMIT) ? 2 : (a->guessed & GUESSED_SUBMIT) != 0;
	int b_doubt = (b->guessed & GUESSED_NO_SUBMIT) ? 2 : (b->guessed & GUESSED_SUBMIT) != 0;
	int order = a_doubt != b_doubt ? b_doubt - a_doubt : COMPARE(a->submit, b->submit);
	const RunRecord *better = order >= 0 ? a : b;

	merged->submit = better->submit;
	merged->guessed = (merged->guessed & (GUESSED_START | GUESSED_END)) |
					  (better->guessed & (GUESSED_NO_SUBMIT | GUESSED_SUBMIT));
	merged->eligible =
		choose_number(a->eligible, b->eligible, a_doubt != b_doubt ? order : progress, NO_TIME);
}

RunRecord
run_merge(const RunRecord *a, const RunRecord *b, bool force)
{
	int order = force && surely_ended(b) ? -1 : compare_progress(a, b);
	RunRecord merged = order >= 0 ? *a : *b;
	const RunRecord *other = order >= 0 ? b : a;

	/* An export in Unix time saw the run while it was open, and knows which hour was meant. */
	if ((merged.guessed & GUESSED_START) && !(other->guessed & GUESSED_START) &&
		could_be(merged.start, other->start))
	{
		TimestampTz *reach = merged.end != NO_TIME ? &merged.end : &merged.last_seen;

		if (*reach != NO_TIME)
			*reach += other->start - merged.start;
		merged.start = other->start;
		merged.guessed &= ~GUESSED_START;
	}

	merge_ids(&merged, a, b, order);
	merge_submit(&merged, a, b, order);
	merged.account = choose_text(a->account, b->account, order);
	merged.user_name = choose_text(a->user_name, b->user_name, order);
	merged.partition = choose_text(a->partition, b->partition, order);
	merged.qos = choose_text(a->qos, b->qos, order);
	merged.state = order == 0 || surely_ended(&merged) == surely_ended(other)
					   ? choose_text(a->state, b->state, order)
					   : merged.state;
	merged.req_tres = choose_tres(a->req_tres, b->req_tres, order);
	merged.alloc_tres = choose_tres(a->alloc_tres, b->alloc_tres, order);
	merged.node_list = choose_text(a->node_list, b->node_list, order);
	merged.constraints = choose_text(a->constraints, b->constraints, order);
	merged.reservation = choose_text(a->reservation, b->reservation, order);
	merged.nice = a->nice == 0 || b->nice == 0 ? a->nice + b->nice
											   : (int) choose_number(a->nice, b->nice, order, 0);
	merged.suspended = choose_number(a->suspended, b->suspended, order, NO_AMOUNT);
	merged.time_limit = choose_number(a->time_limit, b->time_limit, order, NO_AMOUNT);
	merged.total_cpu = Max(a->total_cpu, b->total_cpu);
	merged.max_rss = Max(a->max_rss, b->max_rss);
	merged.tasks = Max(a->tasks, b->tasks);
	return merged;
}

bool
run_contradicts(const RunRecord *a, const RunRecord *b)
{
	if (a->start == NO_TIME || !surely_ended(a) || !surely_ended(b) ||
		((a->guessed | b->guessed) & (GUESSED_START | GUESSED_END)))
		return false;
	return a->start != b->start || a->end != b->end || compare_text(a->account, b->account) ||
		   compare_text(a->user_name, b->user_name) ||
		   (compare_text(a->alloc_tres, b->alloc_tres) &&
			tres_detail(a->alloc_tres) == tres_detail(b->alloc_tres));
}
