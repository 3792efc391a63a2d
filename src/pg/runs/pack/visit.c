/*
 * visit.c
 *	  All runs of a site, for work that is no charging: loaded ones at the speed of the packed copy.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "pg/runs/pack/visit.h"

typedef struct Visit
{
	const RunVisitor *visitor;
	void *arg;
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
		MemoryContext old = MemoryContextSwitchTo(context);

		visit->visitor->dictionary(pack_dictionary(lfirst(cell)), visit->arg);
		pack_pages(lfirst(cell), visit_page, visit);
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	MemoryContextDelete(context);
}

void
visit_runs(const Site *site, const RunVisitor *visitor, void *arg)
{
	Visit visit = {visitor, arg};

	if (OidIsValid(site->jobs.table))
		source_scan(site, "start_time IS NOT NULL", visitor->row, arg);
	else
		visit_segments(&visit, pack_open(site->cluster, SECONDS_MIN, PACK_END_OF_TIME, &visit.marks,
										 visitor->row, arg));
}
