/*
 * run_times.h
 *	  Settling a run's times where the text leaves them open.
 */
#ifndef FAIRSHARE_RUN_TIMES_H
#define FAIRSHARE_RUN_TIMES_H

#include "slurm/records/run_record.h"

typedef struct RunReadings
{
	TimeReading submit;
	TimeReading eligible;
	TimeReading start;
	TimeReading end;
} RunReadings;

/* What the rows so far say of the next one's submit time. It starts as zeroes. */
typedef struct SubmitOrder
{
	int64 job;			   /* the number of the last job */
	TimestampTz submitted; /* it was, at the earliest */
} SubmitOrder;

/* Sets the four times, and what was guessed. "length" is Elapsed + Suspended, or NO_AMOUNT. */
extern void run_settle_times(RunRecord *run, const RunReadings *readings, SubmitOrder *order,
							 int64 length);

#endif
