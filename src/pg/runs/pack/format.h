/*
 * format.h
 *	  The packed copy of fairshare.job: eight bytes for each run that has ended.
 *
 * A scan of the table costs more for each row than all of our arithmetic. So the runs are also kept
 * in segments of up to a million. A segment has its own dictionary of users and of shapes (a shape
 * is a partition, a QOS and TRES counts), and pages of runs in the order of their ends. It holds no
 * policy, so a what-if is as fast as the stored policy. Segments are written once and never
 * changed; they are not dumped, and use the machine's byte order.
 *
 * An answer must be what a scan of fairshare.job would give in the same snapshot:
 *
 * - A statement that adds ended runs appends a segment of them, in its own transaction.
 * - One that removes or changes ended runs appends marks: ranges of end times. Marks are never
 *   merged across statements, since each must become visible exactly when its change does.
 * - Readers take open runs, and those that ended in a marked range, from the table, and pass over
 *   the latter in the segments.
 * - A repack, in one snapshot, replaces the marks that it sees and the segments that they touch.
 *   What others append meanwhile is invisible to it in the table and in the pack alike.
 *
 * The triggers do this when a statement ends, and only while they are enabled. So readers go to the
 * table instead, and a repack does nothing, from within a statement that changes fairshare.job.
 * Each segment records the version of the triggers under which it was written. Once they have been
 * altered, readers go to the table until a repack has made the cluster's segments anew.
 */
#ifndef FAIRSHARE_PACK_FORMAT_H
#define FAIRSHARE_PACK_FORMAT_H

#include "access/htup_details.h"
#include "libpq/pqformat.h"

#include "core/run.h"
#include "core/tres.h"
#include "core/usage/slots.h"

#define SEGMENT_MAX_RUNS (1 << 20)
#define SEGMENT_MAX_ENTRIES (1 << 16) /* users, and classes of shapes */

/* More than a large site has: with fewer, each segment would be little more than its dictionary. */
#define SEGMENT_MAX_SHAPES (3 << 16)

/* 2106-01-01: times fit in 32 bits. */
#define PACK_END_OF_TIME INT64CONST(4291747200)

/* A run that never started has no length, and is kept for its names. */
typedef struct PackedRun
{
	uint32 end;
	uint32 length;
	uint32 user;
	uint32 shape;
} PackedRun;

/*
 * After this header each run is one word. From its lowest bit: user, shape, length, and the seconds
 * from first_end. A page takes runs for as long as these fit in 64 bits, and it in one block.
 */
typedef struct PackPage
{
	uint32 first_start;
	uint32 first_end;
	uint32 last_end;
	uint8 user_bits;
	uint8 shape_bits;
	uint8 length_bits;
	uint8 unused;
} PackPage;

#define PAGE_MAX_RUNS ((int) ((MaxHeapTupleSize - 64 - sizeof(PackPage)) / sizeof(uint64)))

static inline uint64
pack_word(const PackPage *page, PackedRun run)
{
	uint64 word = run.end - page->first_end;

	word = word << page->length_bits | run.length;
	word = word << page->shape_bits | run.shape;
	return word << page->user_bits | run.user;
}

static inline PackedRun
unpack_word(const PackPage *page, const char *words, int index)
{
	uint64 word;
	PackedRun run;

	memcpy(&word, words + index * sizeof(uint64), sizeof(uint64));
	run.user = word & ((1U << page->user_bits) - 1);
	word >>= page->user_bits;
	run.shape = word & ((1U << page->shape_bits) - 1);
	word >>= page->shape_bits;
	run.length = word & ((UINT64CONST(1) << page->length_bits) - 1);
	run.end = page->first_end + (word >> page->length_bits);
	return run;
}

/*
 * Shapes that differ only in their counts form a class, and are numbered class by class.
 *
 * The column "users" holds account and user name, each terminated, for every user. "classes" holds
 * partition, QOS and a TRES list with the names, each terminated, and then the number of shapes as
 * an int32. "counts" holds a double for each name of each shape.
 */
typedef struct ShapeClass
{
	const char *partition;
	const char *qos;
	const char *names;
	int32 shape_count;
} ShapeClass;

typedef struct Segment
{
	int64 id; /* random, so that it never comes to mean another */
	int runs;
	bool full;
	Seconds first_start;
	Seconds first_end;
	Seconds last_end;
	Seconds longest; /* of its runs */
	int64 triggers_version;
} Segment;

typedef struct Dictionary
{
	UserList users;
	int class_count;
	ShapeClass *classes;
	int shape_count;
	uint16 *shape_classes;
	const double *counts;
} Dictionary;

static inline const char *
shape_partition(const Dictionary *dictionary, int shape)
{
	return dictionary->classes[dictionary->shape_classes[shape]].partition;
}

/* In a bytea of doubles, padding aligns the first. */
#define DOUBLES_OFFSET sizeof(double)

static inline void
begin_doubles(StringInfo buffer)
{
	pq_begintypsend(buffer);
	appendStringInfoSpaces(buffer, DOUBLES_OFFSET - VARHDRSZ);
}

/* Ended runs with since <= end < until. Marks are sorted and do not overlap. */
typedef struct Mark
{
	Seconds since;
	Seconds until;
} Mark;

typedef struct Marks
{
	int count;
	int capacity;
	Mark *ranges;
} Marks;

#endif
