/*
 * limit_text.c
 *	  How a limit holds a job, and until when.
 */
#include "postgres.h"

#include <math.h>

#include "pg/queue/sentences.h"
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
		return limit->kind->quantity == QUANTITY_WALL ? "minutes" : "jobs";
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
		if (fmod(obstacle->claim.allowed, MIB_PER_GIB) + fmod(limit->used, MIB_PER_GIB) +
				fmod(obstacle->claim.asked, MIB_PER_GIB) ==
			0)
			divisor = MIB_PER_GIB;
		unit = divisor == 1 ? "MiB of memory" : "GiB of memory";
	}
	return (Amounts){unit, number_text(obstacle->claim.allowed / divisor),
					 number_text(limit->used / divisor),
					 number_text(obstacle->claim.asked / divisor)};
}

/* Whom the limit is on. */
static const char *
holder_text(const SlurmLimit *limit)
{
	if (limit->user)
		return "You";
	if (limit->account)
		return psprintf("Account %s", limit->account);
	return psprintf("QOS %s", limit->qos->name);
}

static const char *
setting_text(const SlurmLimit *limit)
{
	if (limit->partition)
		return psprintf("%s of partition %s", limit->kind->name, limit->partition->name);
	if (limit->qos && limit->kind->scope != SCOPE_GROUP)
		return psprintf("%s of QOS %s", limit->kind->name, limit->qos->name);
	if (limit->kind->scope == SCOPE_JOB)
		return psprintf("%s of your association", limit->kind->name);
	return limit->kind->name;
}

static void
say_job_limit(StringInfo text, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);
	bool is_minimum = limit_is_minimum(limit);

	if (limit->kind->quantity == QUANTITY_WALL)
		say(text, "A job may run for %s (%s) and this one asks for %s",
			duration_text((Seconds) obstacle->claim.allowed * SECS_PER_MINUTE), setting_text(limit),
			duration_text((Seconds) obstacle->claim.asked * SECS_PER_MINUTE));
	else
		say(text, "A job %s %s %s%s (%s) and this one asks for %s",
			is_minimum ? "must have at least" : "may have", amounts.value, amounts.unit,
			limit->kind->quantity == QUANTITY_NODE_TRES ? " on each node" : "", setting_text(limit),
			amounts.asked);
	appendStringInfo(text, ", so it can never start unless it asks for %s.",
					 is_minimum ? "more or the limit is lowered" : "less or the limit is raised");
}

static void
say_never_fits(StringInfo text, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);

	say(text, "%s may have %s %s (%s)", holder_text(limit), amounts.value, amounts.unit,
		setting_text(limit));
	if (limit->tres)
		appendStringInfo(text, " and this job alone needs %s", amounts.asked);
	appendStringInfo(text, ", so it can never start unless %sthe limit is raised.",
					 limit->value == 0			  ? ""
					 : limit_is_in_minutes(limit) ? "it asks for less, or less time, or "
												  : "it asks for less or ");
}

static void
say_minutes(StringInfo text, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);
	const char *has = limit->user ? "have" : "has";

	if (limit->kind->quantity == QUANTITY_RUN_MINUTES)
		say(text, "%s %s reserved %s of %s %s for running jobs", holder_text(limit), has,
			number_text(limit->running), amounts.value, amounts.unit);
	else
		say(text, "%s %s used %s of %s %s", holder_text(limit), has, amounts.used, amounts.value,
			amounts.unit);

	if (!limit->counts_reserved)
		return;
	if (limit->kind->quantity == QUANTITY_USED_MINUTES && limit->running > 0)
		appendStringInfo(text, ", running jobs have reserved %s more,",
						 number_text(limit->running));
	appendStringInfo(text, " and this job needs %s", amounts.asked);
}

void
say_obstacle(StringInfo text, const Site *site, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;
	Amounts amounts = amounts_of(obstacle);
	const char *holder;
	const char *verb_ending = limit->user ? "" : "s";

	if (obstacle->never_fits)
	{
		if (limit->kind->scope == SCOPE_JOB)
			say_job_limit(text, obstacle);
		else
			say_never_fits(text, obstacle);
		return;
	}

	holder = holder_text(limit);
	if (!viewer_sees_use(site, limit))
		say(text, "%s has too little left of its %s %s, as this job needs %s", holder,
			amounts.value, amounts.unit, amounts.asked);
	else if (limit_is_in_minutes(limit))
		say_minutes(text, obstacle);
	else if (limit->tres == NULL)
		say(text, "%s already run%s %s of %s jobs allowed at once", holder, verb_ending,
			amounts.used, amounts.value);
	else if (limit_counts_distinct_nodes(limit))
		say(text, "%s hold%s up to %s of %s nodes and this job needs %s", holder, verb_ending,
			number_text(fmin(limit->used, obstacle->claim.allowed)), amounts.value, amounts.asked);
	else
		say(text, "%s hold%s %s of %s %s and this job needs %s", holder, verb_ending, amounts.used,
			amounts.value, amounts.unit, amounts.asked);
	appendStringInfo(text, " (%s).", setting_text(limit));
}

void
say_not_accruing(StringInfo text, const Obstacle *obstacle)
{
	const SlurmLimit *limit = obstacle->limit;

	say(text, "It gains no age yet: %s may have %s waiting job%s gaining age at once (%s).",
		limit->user ? "you" : holder_text(limit), number_text(limit->value),
		limit->value == 1 ? "" : "s", setting_text(limit));
}

void
say_clears_at(StringInfo text, const Site *site, const LimitSnapshot *snapshot,
			  const Obstacle *obstacle, Seconds clears_at)
{
	const SlurmLimit *limit = obstacle->limit;

	if (obstacle->never_fits)
		return;
	if (clears_at == CLEARS_UNKNOWN)
		say(text, "A running job has no time limit, so no date can be given before it ends.");
	else if (clears_at == CLEARS_NEVER)
		say(text, "This usage does not decay, so the job will never fit unless the limit is raised "
				  "or the usage is reset.");
	else
		say(text, "If %s nothing else, it fits this limit from %s, in %s; it may start later.",
			limit->user		 ? "you start"
			: limit->account ? "the account starts"
							 : "the QOS starts",
			time_text(site, clears_at), duration_text(clears_at - snapshot->as_of));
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
		say(text, "There is room when %s jobs have ended, the last of them %s", number_text(ended),
			name);
	if (job->deadline == SECONDS_MAX)
		appendStringInfoString(text, "; it has no time limit.");
	else
		appendStringInfo(text, "; its time limit is up at %s.", time_text(site, job->deadline));
}
