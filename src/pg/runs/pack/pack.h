/*
 * pack.h
 *	  Reading and writing the packed copy. See format.h.
 */
#ifndef FAIRSHARE_PACK_H
#define FAIRSHARE_PACK_H

#include "core/usage/tally.h"
#include "pg/runs/pack/format.h"
#include "pg/runs/run_rows.h"

/* fairshare.use_pack */
extern bool use_pack;

/* read_tables.c: all in the active snapshot. */
extern List *pack_segments(const char *cluster);
extern Dictionary *pack_read_dictionary(const Segment *segment);

/* The same through the cache. */
extern Dictionary *pack_dictionary(Segment *segment);

/*
 * All pages of a segment, or at least those with runs that end after one time and start
 * before another.
 */
typedef void (*PageCallback)(const PackPage *page, const char *words, int count, void *arg);
extern void pack_pages(const Segment *segment, PageCallback callback, void *arg);
extern void pack_pages_between(const Segment *segment, Seconds after, Seconds before,
							   PageCallback callback, void *arg);

extern Marks pack_marks(const char *cluster);
extern bool marks_overlap(const Marks *marks, Seconds first, Seconds last);

/* The runs of fairshare.job that ended in a range. */
extern void job_scan_ended(const char *cluster, Mark range, RunCallback callback, void *arg);

/* Its open runs that started before a time; with SECONDS_MAX, pending ones too. */
extern void job_scan_open(const char *cluster, Seconds before, RunCallback callback, void *arg);

/* trust.c: whether we are within a statement that changes fairshare.job. */
extern bool job_is_being_changed(void);

/* Changes whenever a trigger is altered. It is TRIGGERS_DISARMED unless all are as installed. */
#define TRIGGERS_DISARMED 0
extern int64 pack_triggers_version(void);

/* A cluster's segments, or none if they may have missed a change. */
extern List *pack_trusted_segments(const char *cluster);

/* cache.c: what "read" gives for this id, which may be NULL. It lasts until room is made again. */
extern void pack_cache_make_room(void);
extern bool pack_cache_has_room(void);
extern void *pack_cache_get(int64 id, void *(*read)(int64 id, void *arg), void *arg);

/* tally_segments.c: charges the unmarked runs. */
extern void charge_segments(Tally *tally, List *segments, const Marks *marks);

/* Runs that start from then on are not charged. */
extern Seconds tally_horizon(const Tally *tally);

/* repack.c: returns the names of the clusters, or none if it has to leave the work to the next. */
extern List *pack_repack(bool rebuild);

/* write.c: makes as many segments as its runs need. */
typedef struct PackWriter PackWriter;

extern PackWriter *pack_writer_create(const char *cluster);
extern void pack_writer_add(PackWriter *writer, const Run *run);
extern void pack_writer_finish(PackWriter *writer);

#endif
