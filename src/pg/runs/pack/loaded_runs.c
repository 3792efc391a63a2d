/*
 * loaded_runs.c
 *	  fairshare.job as a RunSource: the packed copy, and from the table what that does not cover.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/runs/pack/loaded_runs.h"
#include "pg/runs/pack/totals.h"

bool use_pack = true;

/*
 * Begins a walk over a cluster's runs, at least those that end from "since" on and start before
 * "before". Those that the packed copy does not cover go to the callback; the others are the
 * unmarked runs of the segments returned. If "before" is SECONDS_MAX, pending jobs count too, and
 * every name in a dictionary is some job's.
 */
static List *
pack_open(const char *cluster, Seconds since, Seconds before, Marks *marks, RunCallback callback,
		  void *arg)
{
	List *segments;

	/* Lock fairshare.job before the packed copy, as TRUNCATE does, so that none comes between. */
	job_scan_open(cluster, before, callback, arg);
	segments = pack_trusted_segments(cluster);
	*marks = pack_marks(cluster);
	pack_cache_make_room();

	/* Under a mark, a dictionary may hold names that no job has any more. */
	if (!use_pack || segments == NIL || (before == SECONDS_MAX && marks->count > 0))
	{
		job_scan_ended(cluster, (Mark){since, SECONDS_MAX}, callback, arg);
		return NIL;
	}
	for (const Mark *mark = marks->ranges; mark < marks->ranges + marks->count; mark++)
		if (mark->until > since)
			job_scan_ended(cluster, *mark, callback, arg);
	return segments;
}

typedef struct Visit
{
	const RunVisitor *visitor;
	void *arg;
	Seconds since;
	Seconds until;
	Marks marks;
} Visit;

static void
visit_page(const PackPage *page, const char *words, int count, void *arg)
{
	const Visit *visit = arg;
	const PackPage header = *page;
	bool marked = marks_overlap(&visit->marks, page->first_end, page->last_end);
	PackedRun runs[PAGE_MAX_RUNS];
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		PackedRun run = unpack_word(&header, words, i);

		if (likely(!marked) || !marks_overlap(&visit->marks, run.end, run.end))
			runs[kept++] = run;
	}
	visit->visitor->packed(runs, kept, visit->arg);
}

static void
visit_segments(Visit *visit, List *segments)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare segment", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	foreach(cell, segments)
	{
		Segment *segment = lfirst(cell);
		MemoryContext old;

		if (segment->last_end < visit->since || segment->first_start >= visit->until)
			continue;
		old = MemoryContextSwitchTo(context);
		visit->visitor->dictionary(pack_dictionary(segment), visit->arg);
		pack_pages_between(segment, visit->since, visit->until, visit_page, visit);
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
}

void
loaded_runs_visit(const Site *site, const RunVisitor *visitor, void *arg)
{
	Visit visit = {visitor, arg, SECONDS_MIN, PACK_END_OF_TIME};

	if (visitor->until != 0)
		visit = (Visit){visitor, arg, visitor->since, Min(visitor->until, PACK_END_OF_TIME)};
	visit_segments(&visit, pack_open(site->cluster, visit.since, visit.until, &visit.marks,
									 visitor->row, arg));
}

static void
charge_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	Tally *tally = arg;

	tally_add_run(tally, slot_of_run(tally->slot_table, run), run);
}

static void
add_all_names(SlotTable *slot_table, List *segments)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare segment", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	ListCell *cell;

	foreach(cell, segments)
	{
		slot_table_add_list(slot_table, &pack_dictionary(lfirst(cell))->users);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(old);
	MemoryContextDelete(context);
}

void
loaded_runs_tally(const Site *site, Origin origin, Tally *tally)
{
	bool all_names = site->trees->count == 0;
	Marks marks;
	List *segments =
		pack_open(site->cluster, all_names ? SECONDS_MIN : tally->windows[0].after,
				  all_names ? SECONDS_MAX : tally_horizon(tally), &marks, charge_row, tally);

	if (all_names)
		add_all_names(tally->slot_table, segments);
	charge_with_totals(tally, segments, &marks);
}

typedef struct TimeSpan
{
	Seconds time;
	Seconds end;
} TimeSpan;

static void
extend_span(const PackPage *page, const char *words, int count, void *arg)
{
	TimeSpan *span = arg;

	span->end = Max(span->end, page->last_end + 1);
}

/* It looks at pages, since a whole segment's last end may lie months later. */
Seconds
loaded_runs_ended_by(const Site *site, Seconds time)
{
	List *segments = pack_trusted_segments(site->cluster);
	Marks marks = pack_marks(site->cluster);
	TimeSpan span = {time, time + 1};
	ListCell *cell;

	if (!use_pack || segments == NIL)
		return SECONDS_MAX;
	foreach(cell, segments)
	{
		const Segment *segment = lfirst(cell);

		if (segment->first_start <= time && segment->last_end > time)
			pack_pages_between(segment, time, time + 1, extend_span, &span);
	}
	for (int i = 0; i < marks.count; i++)
		span.end = Max(span.end, marks.ranges[i].until);
	return span.end;
}
