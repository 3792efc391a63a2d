/*
 * limit_kinds.h
 *	  Every limit of Slurm that we know, one to a row.
 *
 * The readers' columns, the what-if keys, what sync asks for, the checks and the sentences are all
 * made from these rows. A new limit takes a row here and a column in its table.
 */
#ifndef FAIRSHARE_LIMIT_KINDS_H
#define FAIRSHARE_LIMIT_KINDS_H

/* Whose jobs share a limit. In an association, users inherit all but SCOPE_GROUP. */
typedef enum LimitScope
{
	SCOPE_GROUP, /* all below the association, or all in the QOS */
	SCOPE_ACCOUNT,
	SCOPE_USER,
	SCOPE_JOB
} LimitScope;

/* What a limit bounds. */
typedef enum Quantity
{
	QUANTITY_JOBS,		/* that run */
	QUANTITY_SUBMITTED, /* jobs that wait or run */
	QUANTITY_ACCRUING,	/* waiting jobs that gain age */
	QUANTITY_WALL,		/* the time limit, in minutes */
	QUANTITY_NODES,
	QUANTITY_MIN_NODES,
	QUANTITY_TRES,
	QUANTITY_MIN_TRES,
	QUANTITY_NODE_TRES,	  /* on each of a job's nodes */
	QUANTITY_RUN_MINUTES, /* TRES times what is left of the time limit */
	QUANTITY_USED_MINUTES /* decayed usage */
} Quantity;

/* How a quantity's limit is written: as a number, a duration or a list of TRES. */
#define FORM_OF_JOBS(prefix) prefix##_NUMBER
#define FORM_OF_SUBMITTED(prefix) prefix##_NUMBER
#define FORM_OF_ACCRUING(prefix) prefix##_NUMBER
#define FORM_OF_WALL(prefix) prefix##_DURATION
#define FORM_OF_NODES(prefix) prefix##_NUMBER
#define FORM_OF_MIN_NODES(prefix) prefix##_NUMBER
#define FORM_OF_TRES(prefix) prefix##_LIST
#define FORM_OF_MIN_TRES(prefix) prefix##_LIST
#define FORM_OF_NODE_TRES(prefix) prefix##_LIST
#define FORM_OF_RUN_MINUTES(prefix) prefix##_LIST
#define FORM_OF_USED_MINUTES(prefix) prefix##_LIST

/*
 * X(our column, Slurm's name, its other names, scope, quantity, squeue's reason, path in JSON)
 *
 * In a reason, * stands for the TRES. Digests of stored snapshots depend on the order of the rows,
 * so append new ones.
 */
/* clang-format off */
#define ASSOCIATION_LIMITS(X) \
	X(grp_tres_mins,     "GrpTRESMins",    "",                       GROUP, USED_MINUTES, "AssocGrp*Minutes",                "max.tres.group.minutes") \
	X(grp_tres_run_mins, "GrpTRESRunMins", "",                       GROUP, RUN_MINUTES,  "AssocGrp*RunMinutes",             "max.tres.group.active") \
	X(grp_tres,          "GrpTRES",        "",                       GROUP, TRES,         "AssocGrp*",                       "max.tres.total") \
	X(grp_jobs,          "GrpJobs",        "",                       GROUP, JOBS,         "AssocGrpJobsLimit",               "max.jobs.per.count") \
	X(max_jobs,          "MaxJobs",        "",                       USER,  JOBS,         "AssocMaxJobsLimit",               "max.jobs.active") \
	X(max_wall,          "MaxWall",        "|MaxWallDurationPerJob", JOB,   WALL,         "AssocMaxWallDurationPerJobLimit", "max.jobs.per.wall_clock") \
	X(max_tres_mins,     "MaxTRESMins",    "|MaxTRESMinsPerJob",     JOB,   RUN_MINUTES,  "AssocMax*MinutesPerJob",          "max.tres.minutes.per.job") \
	X(max_tres,          "MaxTRES",        "|MaxTRESPerJob",         JOB,   TRES,         "AssocMax*PerJob",                 "max.tres.per.job") \
	X(max_tres_per_node, "MaxTRESPerNode", "",                       JOB,   NODE_TRES,    "AssocMax*PerNode",                "max.tres.per.node") \
	X(grp_submit_jobs,   "GrpSubmitJobs",  "|GrpSubmit",             GROUP, SUBMITTED,    "AssocGrpSubmitJobsLimit",         "max.jobs.per.submitted") \
	X(max_submit_jobs,   "MaxSubmitJobs",  "|MaxSubmit",             USER,  SUBMITTED,    "AssocMaxSubmitJobLimit",          "max.jobs.total") \
	X(grp_jobs_accrue,   "GrpJobsAccrue",  "",                       GROUP, ACCRUING,     "",                                "max.jobs.per.accruing") \
	X(max_jobs_accrue,   "MaxJobsAccrue",  "",                       USER,  ACCRUING,     "",                                "max.jobs.accruing")

#define QOS_LIMITS(X) \
	X(grp_tres_mins,                 "GrpTRESMins",              "",                             GROUP,   USED_MINUTES, "QOSGrp*Minutes",                "limits.max.tres.minutes.total") \
	X(grp_tres_run_mins,             "GrpTRESRunMins",           "",                             GROUP,   RUN_MINUTES,  "QOSGrp*RunMinutes",             "limits.max.tres.minutes.per.qos") \
	X(grp_tres,                      "GrpTRES",                  "",                             GROUP,   TRES,         "QOSGrp*",                       "limits.max.tres.total") \
	X(grp_jobs,                      "GrpJobs",                  "",                             GROUP,   JOBS,         "QOSGrpJobsLimit",               "limits.max.active_jobs.count") \
	X(max_tres_per_user,             "MaxTRESPerUser",           "|MaxTRESPU",                   USER,    TRES,         "QOSMax*PerUser",                "limits.max.tres.per.user") \
	X(max_jobs_per_user,             "MaxJobsPerUser",           "|MaxJobsPU",                   USER,    JOBS,         "QOSMaxJobsPerUserLimit",        "limits.max.jobs.active_jobs.per.user") \
	X(max_wall,                      "MaxWall",                  "|MaxWallDurationPerJob",       JOB,     WALL,         "QOSMaxWallDurationPerJobLimit", "limits.max.wall_clock.per.job") \
	X(max_tres_mins,                 "MaxTRESMins",              "|MaxTRESMinsPerJob",           JOB,     RUN_MINUTES,  "QOSMax*MinutesPerJob",          "limits.max.tres.minutes.per.job") \
	X(max_tres,                      "MaxTRES",                  "|MaxTRESPerJob",               JOB,     TRES,         "QOSMax*PerJob",                 "limits.max.tres.per.job") \
	X(max_tres_per_node,             "MaxTRESPerNode",           "",                             JOB,     NODE_TRES,    "QOSMax*PerNode",                "limits.max.tres.per.node") \
	X(min_tres,                      "MinTRES",                  "|MinTRESPerJob",               JOB,     MIN_TRES,     "QOSMin*",                       "limits.min.tres.per.job") \
	X(max_tres_per_account,          "MaxTRESPerAccount",        "|MaxTRESPA",                   ACCOUNT, TRES,         "Max*PerAccount",                "limits.max.tres.per.account") \
	X(max_jobs_per_account,          "MaxJobsPerAccount",        "|MaxJobsPA",                   ACCOUNT, JOBS,         "MaxJobsPerAccount",             "limits.max.jobs.active_jobs.per.account") \
	X(grp_submit_jobs,               "GrpSubmitJobs",            "|GrpSubmit",                   GROUP,   SUBMITTED,    "QOSGrpSubmitJobsLimit",         "limits.max.jobs.count") \
	X(max_submit_jobs_per_user,      "MaxSubmitJobsPerUser",     "|MaxSubmitPU|MaxSubmitJobsPU", USER,    SUBMITTED,    "QOSMaxSubmitJobPerUserLimit",   "limits.max.jobs.per.user") \
	X(max_submit_jobs_per_account,   "MaxSubmitJobsPerAccount",  "|MaxSubmitPA|MaxSubmitJobsPA", ACCOUNT, SUBMITTED,    "MaxSubmitJobsPerAccount",       "limits.max.jobs.per.account") \
	X(grp_jobs_accrue,               "GrpJobsAccrue",            "",                             GROUP,   ACCRUING,     "",                              "limits.max.active_jobs.accruing") \
	X(max_jobs_accrue_per_user,      "MaxJobsAccruePerUser",     "|MaxJobsAccruePU",             USER,    ACCRUING,     "",                              "limits.max.accruing.per.user") \
	X(max_jobs_accrue_per_account,   "MaxJobsAccruePerAccount",  "|MaxJobsAccruePA",             ACCOUNT, ACCRUING,     "",                              "limits.max.accruing.per.account") \
	X(max_tres_run_mins_per_user,    "MaxTRESRunMinsPerUser",    "|MaxTRESRunMinsPU",            USER,    RUN_MINUTES,  "Max*RunMinsPerUser",            "limits.max.tres.minutes.per.user") \
	X(max_tres_run_mins_per_account, "MaxTRESRunMinsPerAccount", "|MaxTRESRunMinsPA",            ACCOUNT, RUN_MINUTES,  "Max*RunMinsPerAccount",         "limits.max.tres.minutes.per.account")

/* MaxTime is not among these, since it also bounds what an open run is charged. */
#define PARTITION_LIMITS(X) \
	X(max_nodes, "MaxNodes", "", JOB, NODES,     "PartitionNodeLimit", "") \
	X(min_nodes, "MinNodes", "", JOB, MIN_NODES, "PartitionNodeLimit", "")

/* The rows' positions, such as QOS_LIMIT_max_wall. */
#define ASSOCIATION_LIMIT_POSITION(column, ...) ASSOCIATION_LIMIT_##column,
#define QOS_LIMIT_POSITION(column, ...) QOS_LIMIT_##column,
#define PARTITION_LIMIT_POSITION(column, ...) PARTITION_LIMIT_##column,
enum { ASSOCIATION_LIMITS(ASSOCIATION_LIMIT_POSITION) ASSOCIATION_LIMIT_COUNT };
enum { QOS_LIMITS(QOS_LIMIT_POSITION) QOS_LIMIT_COUNT };
enum { PARTITION_LIMITS(PARTITION_LIMIT_POSITION) PARTITION_LIMIT_COUNT };

/* For X: a row's name, as an element of an array or of sacctmgr's format. */
#define LIMIT_NAME(column, name, ...) name,
#define LIMIT_FORMAT(column, name, ...) "," name

/* For X: SQL that gives a row's column as a policy keeps it, after a comma. */
#define LIMIT_SQL(column, name, others, scope, quantity, ...) ", " FORM_OF_##quantity(LIMIT_SQL)(#column)
#define LIMIT_SQL_NUMBER(column) column "::text"
#define LIMIT_SQL_DURATION(column) "ceil(extract(epoch FROM " column ") / 60)::text"
#define LIMIT_SQL_LIST(column) column
/* clang-format on */

#endif
