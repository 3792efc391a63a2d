/*
 * pack.h
 *	  Reading and writing the packed copy. See format.h.
 */
#ifndef FAIRSHARE_PACK_H
#define FAIRSHARE_PACK_H

#include "core/tally.h"
#include "pg/pack/format.h"
#include "pg/source.h"

/* fairshare.use_pack */
extern bool use_pack;

/* store.c: all in the active snapshot. */
extern List *pack_segments(const char *cluster);
extern Dictionary *pack_dictionary(const Segment *segment);

typedef void (*PageCallback)(const PackPage *page, const char *words, int count, void *arg);
extern void pack_pages(const Segment *segment, PageCallback callback, void *arg);

extern Marks pack_marks(const char *cluster);
extern bool marks_overlap(const Marks *marks, Seconds first, Seconds last);

/* The runs of fairshare.job that ended in a range; and its open ones, started or "pending" too. */
extern void job_scan_ended(const char *cluster, Mark range, RunCallback callback, void *arg);
extern void job_scan_open(const char *cluster, bool pending, RunCallback callback, void *arg);

/* read.c: charges the unmarked runs. With "all_names", even idle users enter the ledger. */
extern void charge_segments(Tally *tally, List *segments, const Marks *marks, bool all_names);

/* totals.c: charges the segments whose sums are kept, if any are, and returns the others. */
extern List *charge_kept_segments(const char *cluster, Tally *tally, List *segments,
								  const Marks *marks);
extern void keep_totals(const char *cluster);

/* write.c: makes as many segments as its runs need. */
typedef struct PackWriter PackWriter;

extern PackWriter *pack_writer_create(const char *cluster);
extern void pack_writer_add(PackWriter *writer, const Run *run);
extern void pack_writer_finish(PackWriter *writer);

#endif
