/*
 * load_log.c
 *	  The record of what was loaded, and of the lines that were not.
 */
#include "postgres.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/driver.h"
#include "pg/server/statement.h"

#define KEPT_REJECTIONS 10000 /* of one load; all are counted */
#define KEPT_WARNINGS 100
#define KEPT_BYTES 1000 /* of one line */
#define SUMMARY_PROBLEMS 20

typedef struct Problem
{
	int64 line;
	bool rejected;
	const char *reason;
	const char *content;
} Problem;

void
load_note_problem(Input *input, bool rejected, const char *reason)
{
	Load *load = (Load *) input;
	const char *content;
	MemoryContext old;
	Problem *problem;

	if (rejected ? ++load->rejected > KEPT_REJECTIONS : ++load->warnings > KEPT_WARNINGS)
		return;
	content = input->raw_length > 0 ? input_excerpt(input, KEPT_BYTES) : NULL;
	old = MemoryContextSwitchTo(input->context);
	problem = palloc(sizeof(Problem));
	*problem = (Problem){input->line, rejected, pstrdup(reason), content ? pstrdup(content) : NULL};
	load->problems = lappend(load->problems, problem);
	MemoryContextSwitchTo(old);
}

int64
load_log(const Load *load, const char *format, const char *clusters)
{
	static Statement add_load = {
		"INSERT INTO fairshare.load (file_name, format, kind, cluster, as_of, records, added,"
		" changed, rejected, warnings) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING id",
		{TEXTOID, TEXTOID, TEXTOID, TEXTOID, TIMESTAMPTZOID, INT8OID, INT8OID, INT8OID, INT8OID,
		 INT8OID}};
	static Statement add_problem = {
		"INSERT INTO fairshare.load_problem (load_id, number, line, rejected, reason, content)"
		" VALUES ($1, $2, nullif($3, 0), $4, $5, $6)",
		{INT8OID, INT4OID, INT8OID, BOOLOID, TEXTOID, TEXTOID}};
	static Statement prune = {"SELECT fairshare.prune_loads($1)", {INT8OID}};
	int64 id = 0;
	ListCell *cell;

	statement_write(&add_load,
					(Datum[]){text_or_null(load->file_name), text_or_null(format),
							  text_or_null(load->store ? load->store->kind : NULL),
							  text_or_null(clusters), TimestampTzGetDatum(load->as_of),
							  Int64GetDatum(load->records), Int64GetDatum(load->added),
							  Int64GetDatum(load->changed), Int64GetDatum(load->rejected),
							  Int64GetDatum(load->warnings)},
					take_int64, &id);
	foreach(cell, load->problems)
	{
		const Problem *problem = lfirst(cell);

		statement_write(&add_problem,
						(Datum[]){Int64GetDatum(id), Int32GetDatum(foreach_current_index(cell) + 1),
								  Int64GetDatum(problem->line), BoolGetDatum(problem->rejected),
								  text_or_null(problem->reason), text_or_null(problem->content)},
						NULL, NULL);
	}
	statement_write(&prune, (Datum[]){Int64GetDatum(id)}, NULL, NULL);
	return id;
}

Datum
load_problem_summary(const Load *load)
{
	Datum items[SUMMARY_PROBLEMS];
	int count = 0;

	/* Rejections come first, so that warnings cannot crowd them out. */
	for (int rejected = 1; rejected >= 0; rejected--)
		for (int i = 0; i < list_length(load->problems) && count < SUMMARY_PROBLEMS; i++)
		{
			const Problem *problem = list_nth(load->problems, i);

			if (problem->rejected == rejected)
				items[count++] = text_or_null(
					problem->line > 0
						? psprintf("line %lld: %s", (long long) problem->line, problem->reason)
						: problem->reason);
		}
	return PointerGetDatum(construct_array(items, count, TEXTOID, -1, false, TYPALIGN_INT));
}
