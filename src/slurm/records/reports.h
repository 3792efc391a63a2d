/*
 * reports.h
 *	  The readers of what the controller says of the present: squeue, sprio and sshare.
 */
#ifndef FAIRSHARE_REPORTS_H
#define FAIRSHARE_REPORTS_H

#include "slurm/records/share_survey.h"
#include "slurm/records/snapshot.h"

#define REPORT_MAX_FIELDS 16

/* Columns that only sacct prints, for telling its tables from those of squeue and sprio */
#define SACCT_COLUMNS "JobIDRaw|Submit|Start|End|Elapsed|ElapsedRaw|AllocTRES|AllocCPUS|ExitCode"

/* input->records of these readers. The values are those of the fields, and do not last. */
typedef struct Report Report;
struct Report
{
	void (*add)(Report *report, const char *const *values);
};

enum
{
	QUEUE_JOB_ID,
	QUEUE_ACCOUNT,
	QUEUE_USER,
	QUEUE_PARTITION,
	QUEUE_QOS,
	QUEUE_STATE,
	QUEUE_REASON,
	QUEUE_SUBMIT,
	QUEUE_ELIGIBLE,
	QUEUE_ACCRUE,
	QUEUE_START,
	QUEUE_TIME_LIMIT,
	QUEUE_NICE,
	QUEUE_TRES,
	QUEUE_PRIORITY,
	QUEUE_FIELDS
};

extern const Field queue_fields[QUEUE_FIELDS];
extern const Reader squeue_reader;
extern const Reader squeue_json_reader;

enum
{
	SPRIO_JOB_ID,
	SPRIO_PARTITION,
	SPRIO_PRIORITY,
	SPRIO_SITE,
	SPRIO_AGE,
	SPRIO_ASSOC,
	SPRIO_FAIRSHARE,
	SPRIO_JOB_SIZE,
	SPRIO_PARTITION_FACTOR,
	SPRIO_QOS,
	SPRIO_NICE,
	SPRIO_TRES,
	SPRIO_QOS_NAME,
	SPRIO_FIELDS
};

extern const Field sprio_fields[SPRIO_FIELDS];
extern const Reader sprio_reader;

/* Reads each text as its field, and adds the row unless one is rejected. */
extern void report_add(Input *input, const Field *fields, int count, const char *const *texts);

enum
{
	SHARE_ACCOUNT,
	SHARE_USER,
	SHARE_PARTITION,
	SHARE_LINE,
	SHARE_PARENT,
	SHARE_RAW_SHARES,
	SHARE_NORM_SHARES,
	SHARE_RAW_USAGE,
	SHARE_NORM_USAGE,
	SHARE_EFFECTIVE_USAGE,
	SHARE_FAIRSHARE,
	SHARE_LEVEL_FS,
	SHARE_GRP_TRES_MINS,
	SHARE_TRES_MINUTES,
	SHARE_FIELDS
};

/* input->records of the readers of sshare */
typedef struct Shares
{
	void (*add)(Input *input, const char *const *values); /* they do not last */
	ShareSurvey *survey;
	int rows;
	bool carried[SHARE_FIELDS];
	bool names_cut;
	bool has_gaps; /* some rows stand under no account, as with "sshare -U" */
} Shares;

extern const Field share_fields[SHARE_FIELDS];
extern const Reader sshare_reader;
extern const Reader sshare_json_reader;

#endif
