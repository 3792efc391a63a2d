/*
 * scheduler_settings.h
 *	  SchedulerType and SchedulerParameters, as numbers.
 */
#ifndef FAIRSHARE_SCHEDULER_SETTINGS_H
#define FAIRSHARE_SCHEDULER_SETTINGS_H

#include "core/policy.h"

/* The fields have the names that slurm.conf gives them. Of the counts, 0 means no limit. */
typedef struct SchedulerSettings
{
	bool backfills;
	int64 sched_interval;
	int64 default_queue_depth;
	int64 partition_job_depth;
	int64 bf_interval;
	int64 bf_window; /* in seconds, though slurm.conf has minutes */
	int64 bf_window_linear;
	int64 bf_resolution;
	int64 bf_max_job_test;
	int64 bf_max_job_user;
	int64 bf_max_job_part;
	int64 bf_max_job_start;
	int64 bf_min_age_reserve;
	int64 bf_min_prio_reserve;
} SchedulerSettings;

/* As in Slurm, a parameter with a bad value keeps its default. */
extern SchedulerSettings scheduler_settings(const Settings *settings);

/* For a what-if's SchedulerParameters: refuses bad values, and warns of what is not modelled. */
extern void scheduler_parameters_check(const char *parameters);

#endif
