/*
 * scheduler_settings.c
 *	  SchedulerType and SchedulerParameters, as numbers.
 */
#include "postgres.h"

#include "base/did_you_mean.h"
#include "core/queue/queued_job.h"
#include "core/replay/scheduler_settings.h"

typedef struct Parameter
{
	const char *name;
	size_t offset;
	int64 standard;
	int64 least;
	int64 most;
} Parameter;

/* clang-format off */
#define PARAMETER(name, standard, least, most) \
	{#name, offsetof(SchedulerSettings, name), standard, least, most}
/* clang-format on */

/* The defaults and ranges are those of the manual of slurm.conf. An interval of -1 means never. */
static const Parameter parameters[] = {
	PARAMETER(sched_interval, 60, -1, PG_INT32_MAX),
	PARAMETER(default_queue_depth, 100, 0, PG_INT32_MAX),
	PARAMETER(partition_job_depth, 0, 0, PG_INT32_MAX),
	PARAMETER(bf_interval, 30, -1, 10800),
	PARAMETER(bf_window, 1440, 1, 43200),
	PARAMETER(bf_window_linear, 0, 0, PG_INT32_MAX),
	PARAMETER(bf_resolution, 60, 1, 3600),
	PARAMETER(bf_max_job_test, 500, 1, 1000000),
	PARAMETER(bf_max_job_user, 0, 0, 1000000),
	PARAMETER(bf_max_job_part, 0, 0, 1000000),
	PARAMETER(bf_max_job_start, 0, 0, 10000),
	PARAMETER(bf_min_age_reserve, 0, 0, 2592000),
	PARAMETER(bf_min_prio_reserve, 0, 0, PG_INT64_MAX),
};

/* The parameter that a word such as "bf_window=4320" sets, or NULL. */
static const Parameter *
find_parameter(const char *word)
{
	size_t length = strcspn(word, "=");

	for (size_t i = 0; i < lengthof(parameters); i++)
		if (strlen(parameters[i].name) == length &&
			pg_strncasecmp(parameters[i].name, word, length) == 0)
			return &parameters[i];
	return NULL;
}

static bool
parse_value(const Parameter *parameter, const char *word, int64 *value)
{
	const char *equals = strchr(word, '=');
	char *end;

	if (equals == NULL)
		return false;
	*value = strtoll(equals + 1, &end, 10);
	return end > equals + 1 && *end == '\0' && *value >= parameter->least &&
		   *value <= parameter->most;
}

static int64 *
field_of(SchedulerSettings *scheduler, const Parameter *parameter)
{
	return (int64 *) ((char *) scheduler + parameter->offset);
}

SchedulerSettings
scheduler_settings(const Settings *settings)
{
	SchedulerSettings scheduler;
	ListCell *cell;

	for (size_t i = 0; i < lengthof(parameters); i++)
		*field_of(&scheduler, &parameters[i]) = parameters[i].standard;
	foreach(cell, name_list(settings->scheduler_parameters))
	{
		const Parameter *parameter = lfirst(cell) ? find_parameter(lfirst(cell)) : NULL;
		int64 value;

		if (parameter && parse_value(parameter, lfirst(cell), &value))
			*field_of(&scheduler, parameter) = value;
	}
	scheduler.bf_window *= SECS_PER_MINUTE;
	scheduler.backfills = !settings->builtin_scheduler && scheduler.bf_interval >= 0;
	scheduler.bf_interval = Max(scheduler.bf_interval, 1);
	return scheduler;
}

void
scheduler_parameters_check(const char *text)
{
	List *known = NIL;
	ListCell *cell;

	for (size_t i = 0; i < lengthof(parameters); i++)
		known = lappend(known, unconstify(char *, parameters[i].name));
	foreach(cell, name_list(text))
	{
		const char *word = lfirst(cell);
		const Parameter *parameter = find_parameter(word);
		int64 value;

		if (parameter && !parse_value(parameter, word, &value))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value in SchedulerParameters: \"%s\"", word),
					errhint("Give %s a whole number from %lld to %lld.", parameter->name,
							(long long) parameter->least, (long long) parameter->most));
		if (parameter == NULL && *word)
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("\"%s\" in SchedulerParameters has no effect", word),
					errdetail("A replay does not model it."),
					errhint_nearest(pnstrdup(word, strcspn(word, "=")), known));
	}
}
