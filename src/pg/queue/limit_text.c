/*
 * limit_text.c
 *	  How a limit holds a job, and until when.
 */
#include "postgres.h"

#include <math.h>

#include "pg/queue/format.h"
#include "pg/queue/queue.h"

#define MIB_PER_GIB 1024

typedef struct Unit
{
	const char *tres;
	const char *one;
	const char *many;
} Unit;

static const Unit units[] = {
	{"cpu", "CPU", "CPUs"},		 {"mem", "MiB", "MiB"},
	{"node", "node", "nodes"},	 {"billing", "billing", "billing units"},
	{"gres/gpu", "GPU", "GPUs"},
};

static Unit
unit_of(const char *tres)
{
	for (size_t i = 0; i < lengthof(units); i++)
		if (strcmp(tres, units[i].tres) == 0)
			return units[i];
	return (Unit){tres, tres, tres};
}

const char *
limit_unit(const SlurmLimit *limit)
{
	if (limit->tres == NULL)
		return "jobs";
	if (limit_is_in_minutes(limit))
		return psprintf("%s-minutes", unit_of(limit->tres).one);
	return unit_of(limit->tres).many;
}

/* The numbers of one sentence, in one unit. */
typedef struct Amounts
{
	const char *unit;
	const char *value;
	const char *used;
	const char *asked;
} Amounts;

static Amounts
amounts_of(const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	const char *unit = limit_unit(limit);
	double divisor = 1;

	if (strcmp(unit, "MiB") == 0)
	{
		if (fmod(limit->value, MIB_PER_GIB) + fmod(limit->used, MIB_PER_GIB) +
				fmod(obstacle->asked, MIB_PER_GIB) ==
			0)
			divisor = MIB_PER_GIB;
		unit = divisor == 1 ? "MiB of memory" : "GiB of memory";
	}
	return (Amounts){unit, number_words(limit->value / divisor),
					 number_words(limit->used / divisor), number_words(obstacle->asked / divisor)};
}

/* Whom the limit is on. */
static const char *
holder_words(const LimitBook *book, const SlurmLimit *limit)
{
	if (limit->user)
		return "You";
	if (limit->qos)
		return psprintf("QOS %s", limit->qos->name);
	return psprintf("Account %s", limit_book_tree(book)->nodes[limit->node].account);
}

static const char *
setting_words(const SlurmLimit *limit)
{
	if (limit->qos && limit->user)
		return psprintf("%s of QOS %s", limit_name(limit), limit->qos->name);
	return limit_name(limit);
}

static void
say_too_large(StringInfo text, const LimitBook *book, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);

	say(text, "%s may have %s %s (%s)", holder_words(book, limit), amounts.value, amounts.unit,
		setting_words(limit));
	if (limit->tres)
		appendStringInfo(text, " and this job alone needs %s", amounts.asked);
	appendStringInfo(text, ", so it can never start unless %sthe limit is raised.",
					 limit->value == 0			  ? ""
					 : limit_is_in_minutes(limit) ? "it asks for less, or less time, or "
												  : "it asks for less or ");
}

static void
say_minutes(StringInfo text, const LimitBook *book, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);
	const char *has = limit->user ? "have" : "has";

	if (limit->kind == LIMIT_GRP_TRES_RUN_MINS)
		say(text, "%s %s reserved %s of %s %s for running jobs", holder_words(book, limit), has,
			number_words(limit->running), amounts.value, amounts.unit);
	else
		say(text, "%s %s used %s of %s %s", holder_words(book, limit), has, amounts.used,
			amounts.value, amounts.unit);

	if (!limit_counts_reservations(book, limit))
		return;
	if (limit->kind == LIMIT_GRP_TRES_MINS && limit->running > 0)
		appendStringInfo(text, ", running jobs have reserved %s more,",
						 number_words(limit->running));
	appendStringInfo(text, " and this job needs %s", amounts.asked);
}

void
say_obstacle(StringInfo text, const Site *site, const LimitBook *book, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);
	const char *holder = holder_words(book, limit);
	const char *verb_ending = limit->user ? "" : "s";

	if (obstacle->too_large)
	{
		say_too_large(text, book, obstacle);
		return;
	}

	if (!viewer_sees_use(site, limit))
		say(text, "%s has too little left of its %s %s, as this job needs %s", holder,
			amounts.value, amounts.unit, amounts.asked);
	else if (limit_is_in_minutes(limit))
		say_minutes(text, book, obstacle);
	else if (limit->tres == NULL)
		say(text, "%s already run%s %s of %s jobs allowed at once", holder, verb_ending,
			amounts.used, amounts.value);
	else if (limit_counts_distinct_nodes(limit))
		say(text, "%s hold%s up to %s of %s nodes and this job needs %s", holder, verb_ending,
			number_words(fmin(limit->used, limit->value)), amounts.value, amounts.asked);
	else
		say(text, "%s hold%s %s of %s %s and this job needs %s", holder, verb_ending, amounts.used,
			amounts.value, amounts.unit, amounts.asked);
	appendStringInfo(text, " (%s).", setting_words(limit));
}

void
say_clears_at(StringInfo text, const Site *site, const LimitBook *book, const Obstacle *obstacle,
			  Seconds clears_at)
{
	const SlurmLimit *limit = obstacle->limit;

	if (obstacle->too_large)
		return;
	if (clears_at == CLEARS_UNKNOWN)
		say(text, "A running job has no time limit, so no date can be given before it ends.");
	else if (clears_at == CLEARS_NEVER)
		say(text, "This usage does not decay, so the job will never fit unless the limit is raised "
				  "or the usage is reset.");
	else
		say(text, "If %s nothing else, it fits this limit from %s, in %s; it may start later.",
			limit->user	 ? "you start"
			: limit->qos ? "the QOS starts"
						 : "the account starts",
			time_words(site, clears_at), duration_words(clears_at - book->as_of));
}

void
say_freed_by(StringInfo text, const Site *site, const RunningJob *job, int ended)
{
	const char *name = job->id ? psprintf("job %s", job->id) : "a running job";

	if (!site_sees(site, job->run.account, job->run.user))
	{
		say(text, "There is room once enough of the running jobs have ended.");
		return;
	}
	if (ended == 1)
		say(text, "There is room when %s ends", name);
	else
		say(text, "There is room when %s jobs have ended, the last of them %s", number_words(ended),
			name);
	if (job->deadline == SECONDS_MAX)
		appendStringInfoString(text, "; it has no time limit.");
	else
		appendStringInfo(text, "; its time limit is up at %s.", time_words(site, job->deadline));
}
