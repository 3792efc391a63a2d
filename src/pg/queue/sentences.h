/*
 * sentences.h
 *	  The sentences of fairshare_why_pending(). They speak to the job's owner, in names and numbers.
 *
 * A viewer who may see only their own rows is told nothing of another user's job.
 */
#ifndef FAIRSHARE_SENTENCES_H
#define FAIRSHARE_SENTENCES_H

#include "lib/stringinfo.h"

#include "core/queue/limit_snapshot.h"
#include "core/queue/queue_position.h"
#include "pg/site/site.h"

/* sentences.c */

/* Starts a new sentence; appendStringInfo() continues it. */
extern void say(StringInfo text, const char *format, ...) pg_attribute_printf(2, 3);

/* Rounded to a whole number, with commas between thousands. */
extern const char *number_text(double number);

/* In the cluster's time zone, or else the session's. */
extern const char *time_text(const Site *site, Seconds time);

/* The two largest units, such as "2 days 12 hours". */
extern const char *duration_text(Seconds duration);

/* reason_text.c: what a Reason of squeue means. */
extern void say_reason(StringInfo text, const Site *site, const QueuedJob *job);

/* limit_text.c */
extern const char *limit_unit(const SlurmLimit *limit);
extern void say_obstacle(StringInfo text, const Site *site, const Obstacle *obstacle);
extern void say_not_accruing(StringInfo text, const Obstacle *obstacle);
extern void say_clears_at(StringInfo text, const Site *site, const LimitSnapshot *snapshot,
						  const Obstacle *obstacle, Seconds clears_at);

/* "ended" counts this job and those that must end before it. */
extern void say_freed_by(StringInfo text, const Site *site, const RunningJob *job, int ended);

/* priority_text.c */
extern const char *term_column(Term term); /* of fairshare_priority() */

/* Both return the name of what decides, or NULL. */
extern const char *say_place(StringInfo text, const Site *site, const Place *place);
extern const char *say_versus(StringInfo text, const Priority *job, const Priority *other);

#endif
