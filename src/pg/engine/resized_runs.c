/*
 * resized_runs.c
 *	  The runs with which jobs went on after they were resized.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/engine/resized_runs.h"
#include "pg/runs/source.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct ResizedRun
{
	Run run;
	Seconds earlier_start; /* of the run before the resize */
} ResizedRun;

static int
compare_runs(const Run *a, const Run *b)
{
	int order = a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);

	if (order == 0)
		order = strcmp(a->user, b->user);
	return order ? order
				 : strcmp(a->alloc_tres ? a->alloc_tres : "", b->alloc_tres ? b->alloc_tres : "");
}

static int
compare_cells(const ListCell *a, const ListCell *b)
{
	return compare_runs(lfirst(a), lfirst(b));
}

static int
compare_run_with_cell(const void *run, const void *cell)
{
	return compare_runs(run, lfirst((const ListCell *) cell));
}

static void
read_resized(const Datum *values, const bool *nulls, void *arg)
{
	ResizedRun *resized = palloc(sizeof(ResizedRun));
	StringInfoData strings = {palloc0(1), .maxlen = 1};

	run_from_values(&resized->run, values + 1, nulls + 1, RUN_LOST + 1, &strings);
	resized->earlier_start = seconds_from_timestamp(DatumGetTimestampTz(values[0]));
	*(List **) arg = lappend(*(List **) arg, resized);
}

List *
resized_runs_read(const Site *site)
{
	static Statement any = {
		"SELECT FROM fairshare.job WHERE cluster = $1 AND state = 'RESIZING' LIMIT 1", {TEXTOID}};
	List *resized = NIL;

	if (!run_source(site)->is_loaded ||
		statement_read(&any, (Datum[]){CStringGetTextDatum(site->cluster)}, NULL, NULL) == 0)
		return NIL;
	source_query(
		site,
		psprintf(
			"SELECT earlier.start_time, run.* FROM fairshare.job earlier, LATERAL ("
			"  SELECT * FROM (%s) run WHERE raw_job_id = earlier.raw_job_id"
			"  AND submit_time = earlier.end_time AND start_time = earlier.end_time OFFSET 0) run"
			" WHERE earlier.cluster = %s AND earlier.state = 'RESIZING'"
			" AND earlier.start_time < earlier.end_time",
			source_select(site,
						  CHARGED_COLUMNS | RUN_BIT(RUN_SUBMIT_TIME) | RUN_BIT(RUN_RAW_JOB_ID)),
			quote_literal_cstr(site->cluster)),
		read_resized, &resized);
	list_sort(resized, compare_cells);
	return resized;
}

static Seconds
charged_from(const ResizedRun *resized, const Eras *eras)
{
	return Max(resized->earlier_start, eras_last_tick(eras, resized->run.start));
}

void
resized_runs_tally(const List *resized, Tally *tally)
{
	ListCell *cell;

	foreach(cell, resized)
	{
		const ResizedRun *item = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		tally_add_head(tally, slot_of_run(tally->slot_table, &item->run), &item->run,
					   charged_from(item, tally->eras));
	}
}

Seconds
resized_runs_charged_from(const List *resized, const Eras *eras, const Run *run)
{
	const ListCell *cell = resized ? bsearch(run, list_head(resized), list_length(resized),
											 sizeof(ListCell), compare_run_with_cell)
								   : NULL;

	return cell ? charged_from(lfirst(cell), eras) : run->start;
}
