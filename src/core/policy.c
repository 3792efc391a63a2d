/*
 * policy.c
 *	  The policy of a cluster, era by era, and the times of its calculations and resets.
 */
#include "postgres.h"

#include "utils/datetime.h"

#include "utils/formatting.h"

#include "core/policy.h"

/* For a site that has given no settings. Its tick phase is unknown, so it decays continuously. */
const Settings default_settings = {.half_life = SECS_PER_WEEK,
								   .enforce = ENFORCE_LIMITS,
								   .dampening = 1,
								   .multifactor = true,
								   .max_age = SECS_PER_WEEK};

Algorithm
settings_algorithm(const Settings *settings)
{
	if (settings->flags & FLAG_DEPTH_OBLIVIOUS)
		return ALGORITHM_DEPTH_OBLIVIOUS;
	return (settings->flags & FLAG_NO_FAIR_TREE) ? ALGORITHM_CLASSIC : ALGORITHM_FAIR_TREE;
}

int
last_start_up_to(const Seconds *starts, int count, Seconds time)
{
	int low = 0;
	int high = count - 1;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;

		if (starts[middle] <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

PartitionPolicy *
policy_partition_at(const Policy *policy, int number)
{
	const Versions *versions = &policy->partition_versions[number];

	return (PartitionPolicy *) versions->values +
		   last_start_up_to(versions->starts, versions->count, policy->from);
}

QosPolicy *
policy_qos_at(const Policy *policy, int number)
{
	const Versions *versions = &policy->qos_versions[number];

	return (QosPolicy *) versions->values +
		   last_start_up_to(versions->starts, versions->count, policy->from);
}

static int
compare_with_name(const void *name, const void *versions)
{
	return strcmp(name, ((const Versions *) versions)->name);
}

static int
number_of(const char *name, const Versions *all, int count)
{
	const Versions *found =
		name ? bsearch(name, all, count, sizeof(Versions), compare_with_name) : NULL;

	return found ? (int) (found - all) : 0;
}

PartitionPolicy *
policy_partition(const Policy *policy, const char *name)
{
	return policy_partition_at(
		policy, number_of(name, policy->partition_versions, policy->partition_count));
}

QosPolicy *
policy_qos(const Policy *policy, const char *name)
{
	int number = number_of(name, policy->qos_versions, policy->qos_count);

	/* Slurm keeps the names in lower case. */
	if (number == 0 && name && strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	{
		char *lower = asc_tolower(name, strlen(name));

		number = number_of(lower, policy->qos_versions, policy->qos_count);
		pfree(lower);
	}
	return policy_qos_at(policy, number);
}

bool
partition_is_exclusive(const PartitionPolicy *partition)
{
	return partition->over_subscribe && pg_strcasecmp(partition->over_subscribe, "EXCLUSIVE") == 0;
}

bool
policy_charges_alike(const Policy *a, const Policy *b)
{
	const Settings *x = &a->settings;
	const Settings *y = &b->settings;

	return x->half_life == y->half_life && x->calc_period == y->calc_period &&
		   settings_last_tick(x, 0) == settings_last_tick(y, 0) &&
		   !((x->enforce ^ y->enforce) & ENFORCE_LIMITS) && a->prices == b->prices;
}

const Policy *
eras_policy_at(const Eras *eras, Seconds time)
{
	int low = 0;
	int high = eras->count - 1;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;

		if (eras->policies[middle].from <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return &eras->policies[low];
}

Seconds
settings_tick_period(const Settings *settings)
{
	return Max(settings->calc_period, 1);
}

Seconds
settings_last_tick(const Settings *settings, Seconds time)
{
	Seconds period = settings_tick_period(settings);

	return settings->boot_time + floor_divide(time - settings->boot_time, period) * period;
}

Seconds
eras_last_tick(const Eras *eras, Seconds time)
{
	for (const Policy *era = eras_policy_at(eras, time);; era--)
	{
		Seconds tick = settings_last_tick(&era->settings, time);

		if (tick >= era->from || era == eras->policies)
			return tick;
		time = era->from - 1;
	}
}

static Seconds
eras_next_tick(const Eras *eras, Seconds time)
{
	for (const Policy *era = eras_policy_at(eras, time + 1);; era++)
	{
		Seconds tick =
			settings_last_tick(&era->settings, time) + settings_tick_period(&era->settings);

		if (era == &eras->policies[eras->count - 1] || tick < era[1].from)
			return tick;
		time = era[1].from - 1;
	}
}

/* The local midnight at which the period that holds "time" began. */
static Seconds
start_of_period(ResetPeriod period, Seconds time, pg_tz *zone)
{
	pg_time_t moment = time;
	struct pg_tm local = *pg_localtime(&moment, zone);
	struct pg_tm midnight = {0};
	int month = local.tm_mon;
	int day;

	if (period == RESET_YEARLY)
		month = 0;
	else if (period == RESET_QUARTERLY)
		month -= month % 3;
	day = date2j(local.tm_year + 1900, month + 1, period >= RESET_MONTHLY ? 1 : local.tm_mday);
	if (period == RESET_WEEKLY)
		day -= local.tm_wday;

	j2date(day, &midnight.tm_year, &midnight.tm_mon, &midnight.tm_mday);
	/* Where midnight occurs twice, PostgreSQL takes the second, which may lie ahead. */
	moment = (Seconds) (day - UNIX_EPOCH_JDATE) * SECS_PER_DAY +
			 DetermineTimeZoneOffset(&midnight, zone);
	return moment <= time ? moment : start_of_period(period, time - SECS_PER_HOUR, zone);
}

/* NOW clears at the controller's start, and at the reconfiguration that brings it into force. */
static Seconds
last_configuration(const Eras *eras, const Policy *era, Seconds time)
{
	Seconds boot = era->settings.boot_time;
	bool is_new = era > eras->policies && era[-1].settings.reset_period != RESET_NOW;

	return is_new && (boot < era->from || boot > time) ? era->from : boot;
}

Seconds
eras_last_reset(const Eras *eras, Seconds time, pg_tz *zone)
{
	for (const Policy *era = eras_policy_at(eras, time);; era--)
	{
		const Settings *settings = &era->settings;
		Seconds last_tick = settings_last_tick(settings, time);

		if (settings->reset_period != RESET_NONE && last_tick >= era->from)
		{
			Seconds boundary = settings->reset_period == RESET_NOW
								   ? last_configuration(eras, era, last_tick)
								   : start_of_period(settings->reset_period, last_tick, zone);
			Seconds tick = eras_next_tick(eras, boundary - 1);

			/* The reset tick clears before it charges its own slice. */
			if (tick >= era->from && tick <= last_tick)
				return settings->calc_period == 0 ? tick : tick - 1;
		}
		if (era == eras->policies)
			return SECONDS_MIN;
		time = era->from - 1;
	}
}
