/*
 * driver.h
 *	  The parts of a load that no store needs to see.
 */
#ifndef FAIRSHARE_LOAD_DRIVER_H
#define FAIRSHARE_LOAD_DRIVER_H

#include "pg/load/load.h"

/* load_cluster.c */

/* NULL for NULL; an unknown name is an error. */
extern pg_tz *load_find_zone(const char *name);

/* The zone of the file's cluster, without creating or locking that. */
extern pg_tz *load_peek_zone(Load *load);

/* The name of the stored cluster that a load would take for this one, or NULL. */
extern const char *load_peek_name(const char *name);

/* Stores how far the jobs reach. Returns the names of the clusters, or NULL. */
extern char *load_close_clusters(Load *load);

/* load_log.c */

/* For Input.report. */
extern void load_note_problem(Input *input, bool rejected, const char *reason);

/* Writes the load and its problems, and forgets old ones. Returns its id. */
extern int64 load_log(const Load *load, const char *format, const char *clusters);

/* The first few, as an array of text. */
extern Datum load_problem_summary(const Load *load);

#endif
