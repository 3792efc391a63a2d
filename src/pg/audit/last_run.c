/*
 * last_run.c
 *	  When each slot last ran. For loaded jobs this reads the packed copy, as a ranking does.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/audit/report.h"
#include "pg/pack/pack.h"

typedef struct LastRuns
{
	const Site *site;
	Seconds as_of;
	BySlot times;

	/* The segment being read */
	Marks marks;
	int *slots;				 /* by user */
	const char **partitions; /* by shape */
} LastRuns;

/* A name that the ledger lacks is not in the tree either. */
static inline void
note(LastRuns *last, int slot, const char *partition, Seconds start, Seconds end)
{
	Ledger *ledger = last->site->ledger;

	if (slot == NO_SLOT)
		slot = ROOT_SLOT;
	else if (ledger->slots[slot].has_partitions)
		slot = ledger_narrow(ledger, slot, partition);
	if (start < Min(end, last->as_of))
		last->times.amounts[slot] = Max(last->times.amounts[slot], (double) Min(end, last->as_of));
}

static void
note_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	LastRuns *last = arg;

	note(last, ledger_find(last->site->ledger, run->account, run->user, NULL), run->partition,
		 run->start, run_charged_until(run, last->site->eras, last->as_of));
}

static void
note_page(const PackPage *page, const char *words, int count, void *arg)
{
	LastRuns *last = arg;
	bool marked = marks_overlap(&last->marks, page->first_end, page->last_end);

	for (int i = 0; i < count; i++)
	{
		PackedRun run = unpack_word(page, words, i);

		if (!marked || !marks_overlap(&last->marks, run.end, run.end))
			note(last, last->slots[run.user], last->partitions[run.shape],
				 (Seconds) run.end - run.length, run.end);
	}
}

static void
note_segment(LastRuns *last, const Segment *segment)
{
	const Dictionary *dictionary = pack_dictionary(segment);
	int shape = 0;

	last->slots = palloc(dictionary->user_count * sizeof(int));
	for (int i = 0; i < dictionary->user_count; i++)
		last->slots[i] =
			ledger_find(last->site->ledger, dictionary->accounts[i], dictionary->users[i], NULL);
	last->partitions = palloc(dictionary->shape_count * sizeof(char *));
	for (int i = 0; i < dictionary->class_count; i++)
		for (int n = 0; n < dictionary->classes[i].shape_count; n++)
			last->partitions[shape++] = dictionary->classes[i].partition;
	pack_pages(segment, note_page, last);
}

static void
note_pack(LastRuns *last, List *segments)
{
	const char *cluster = last->site->cluster;
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare segment", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	last->marks = pack_marks(cluster);
	foreach(cell, segments)
	{
		MemoryContext old = MemoryContextSwitchTo(context);

		note_segment(last, lfirst(cell));
		MemoryContextSwitchTo(old);
		MemoryContextReset(context);
	}
	for (int i = 0; i < last->marks.count; i++)
		job_scan_ended(cluster, last->marks.ranges[i], note_row, last);
}

static void
note_group(const Datum *values, const bool *nulls, void *arg)
{
	LastRuns *last = arg;
	int slot = ledger_find(last->site->ledger, string_or_null(values[0], nulls[0]),
						   string_or_null(values[1], nulls[1]), NULL);

	note(last, slot, string_or_null(values[2], nulls[2]), SECONDS_MIN,
		 seconds_from_timestamp(DatumGetTimestampTz(values[3])));
}

BySlot
last_run_times(const Site *site, Seconds as_of)
{
	int count = site->ledger->count;
	LastRuns last = {site, as_of, {count, palloc0(count * sizeof(double))}};
	List *segments = NIL;

	source_scan(site, "end_time IS NULL AND start_time IS NOT NULL", note_row, &last);
	if (use_pack && !OidIsValid(site->jobs.table))
		segments = pack_segments(site->cluster);
	if (segments)
		note_pack(&last, segments);
	else
		statement_read_as(
			source_role(site),
			psprintf("SELECT account, user_name, partition, max(end_time) FROM (%s) r "
					 "WHERE start_time < end_time AND start_time < %s GROUP BY 1, 2, 3",
					 source_sql(site), source_time_literal(as_of)),
			note_group, &last);
	return last.times;
}
