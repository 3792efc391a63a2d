/*
 * trigger.c
 *	  Keeps the packed copy true as statements change fairshare.job. See format.h.
 */
#include "postgres.h"

#include "commands/trigger.h"
#include "utils/builtins.h"
#include "utils/rel.h"

#include "pg/runs/pack/pack.h"
#include "pg/server/text_buffer.h"

/* A mark covers this many seconds at least, so that a statement on many runs leaves few. */
#define MARK_SECONDS "1024"

/* The cluster comes after those columns of a run that are packed. */
#define CLUSTER_COLUMN (RUN_END_TIME + 1)

#define MARKS_FOR_ROWS                                                                             \
	"SELECT cluster, lower(ends), upper(ends) FROM ("                                              \
	" SELECT cluster, unnest(range_agg(int8range(since, since + " MARK_SECONDS                     \
	"))) AS ends FROM ("                                                                           \
	"  SELECT DISTINCT cluster, floor(date_part('epoch', end_time) / " MARK_SECONDS                \
	")::int8 * " MARK_SECONDS "  FROM (%s"                                                         \
	") run WHERE end_time IS NOT NULL) marked (cluster, since) GROUP BY cluster) merged"

typedef struct ClusterWriter
{
	char *cluster;
	PackWriter *writer;
	int64 ended;
} ClusterWriter;

typedef struct Appender
{
	List *writers;
	StringInfoData buffer;
	StringInfoData cluster;
} Appender;

static char *
select_runs(const TriggerData *trigger, const char *transition_table)
{
	return psprintf("SELECT %s, cluster FROM %s",
					run_select_list(RelationGetRelid(trigger->tg_relation),
									RUN_COLUMNS_THROUGH(RUN_END_TIME), NULL),
					transition_table);
}

static void
add_mark(const Datum *values, const bool *nulls, void *arg)
{
	static Statement insert = {
		"INSERT INTO fairshare.pack_mark (cluster, since, until) VALUES ($1, $2, $3)",
		{TEXTOID, INT8OID, INT8OID}};

	statement_write(&insert, values, NULL, NULL);
}

static void
mark_runs(TriggerData *trigger, const char *sql)
{
	statement_read_in_trigger(trigger, psprintf(MARKS_FOR_ROWS, sql), add_mark, NULL);
}

/*
 * A cluster without segments is read from the table, so a restore with triggers disabled gives
 * right answers. Its first segment must then not pass for all of its runs.
 */
static void
mark_runs_never_packed(const ClusterWriter *writer)
{
	static Statement mark = {
		"INSERT INTO fairshare.pack_mark (cluster, since, until) SELECT $1, 0, $3"
		" WHERE (SELECT sum(runs) FROM fairshare.pack_segment WHERE cluster = $1) <= $2"
		" AND EXISTS (SELECT FROM fairshare.job WHERE cluster = $1 AND end_time IS NOT NULL OFFSET $2)",
		{TEXTOID, INT8OID, INT8OID}};

	statement_write(&mark,
					(Datum[]){CStringGetTextDatum(writer->cluster), Int64GetDatum(writer->ended),
							  Int64GetDatum(PACK_END_OF_TIME)},
					NULL, NULL);
}

static ClusterWriter *
find_writer(Appender *appender, const char *cluster)
{
	ClusterWriter *writer;
	ListCell *cell;

	foreach(cell, appender->writers)
		if (strcmp(((ClusterWriter *) lfirst(cell))->cluster, cluster) == 0)
			return lfirst(cell);
	writer = palloc(sizeof(ClusterWriter));
	*writer = (ClusterWriter){pstrdup(cluster), pack_writer_create(cluster)};
	appender->writers = lappend(appender->writers, writer);
	return writer;
}

static void
append_run(const Datum *values, const bool *nulls, void *arg)
{
	Appender *appender = arg;
	ClusterWriter *writer;
	Run run;

	run_from_values(&run, values, nulls, CLUSTER_COLUMN, &appender->buffer);
	if (nulls[RUN_END_TIME])
	{
		TresList tres;

		/* Open runs are not packed, but a bad one would stop every ranking. */
		tres_parse(run.alloc_tres, TRES_COUNTS, &tres);
		return;
	}
	appender->cluster.len = 0;
	append_text(&appender->cluster, values[CLUSTER_COLUMN], false);
	writer = find_writer(appender, appender->cluster.data);
	pack_writer_add(writer->writer, &run);
	writer->ended++;
}

static void
append_runs(TriggerData *trigger, const char *sql)
{
	Appender appender = {NIL};
	ListCell *cell;

	initStringInfo(&appender.buffer);
	initStringInfo(&appender.cluster);
	statement_read_in_trigger(trigger, sql, append_run, &appender);
	foreach(cell, appender.writers)
	{
		pack_writer_finish(((ClusterWriter *) lfirst(cell))->writer);
		mark_runs_never_packed(lfirst(cell));
	}
}

PG_FUNCTION_INFO_V1(fairshare_pack_changes);
Datum
fairshare_pack_changes(PG_FUNCTION_ARGS)
{
	TriggerData *trigger = (TriggerData *) fcinfo->context;
	Tuplestorestate *rows;
	const char *added;
	const char *removed;

	if (!CALLED_AS_TRIGGER(fcinfo) ||
		(trigger->tg_oldtable == NULL && trigger->tg_newtable == NULL))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("fairshare.pack_changes() must be a trigger with transition tables"));
	rows = trigger->tg_newtable ? trigger->tg_newtable : trigger->tg_oldtable;
	if (tuplestore_tuple_count(rows) == 0)
		PG_RETURN_POINTER(NULL);

	added = select_runs(trigger, "new_runs");
	removed = select_runs(trigger, "old_runs");
	if (TRIGGER_FIRED_BY_INSERT(trigger->tg_event))
		append_runs(trigger, added);
	else if (TRIGGER_FIRED_BY_DELETE(trigger->tg_event))
		mark_runs(trigger, removed);
	else
	{
		mark_runs(trigger, psprintf("%s EXCEPT ALL %s", removed, added));
		append_runs(trigger, psprintf("%s EXCEPT ALL %s", added, removed));
	}
	PG_RETURN_POINTER(NULL);
}
