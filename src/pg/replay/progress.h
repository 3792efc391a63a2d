/*
 * progress.h
 *	  What the functions that make several replays have in common.
 */
#ifndef FAIRSHARE_PROGRESS_H
#define FAIRSHARE_PROGRESS_H

/* A difference of two standard deviations comes about by chance one time in twenty. */
#define NOISE_DEVIATIONS 2

/* The command shows its progress from these messages. */
static inline void
replay_report_progress(int percent)
{
	ereport(DEBUG1, errmsg_internal("fairshare: done %d%%", percent));
}

#endif
