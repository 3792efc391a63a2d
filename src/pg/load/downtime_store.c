/*
 * downtime_store.c
 *	  The stores of reservations and node outages.
 *
 * An export covers some stretch of time, so it adds to what is stored. Where two exports list the
 * same period, the later one counts.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/downtime_store.h"
#include "pg/load/row_batch.h"
#include "slurm/formats/downtime_readers.h"

typedef struct ClusterRows
{
	const LoadCluster *cluster;
	RowBatch *batch;
} ClusterRows;

typedef struct DowntimeStore
{
	DowntimeSink sink; /* first, for the readers */
	RowTarget *target;
	List *clusters; /* of ClusterRows */
} DowntimeStore;

static RowBatch *
batch_of(Load *load, const char *cluster_name)
{
	DowntimeStore *store = load->input.records;
	const LoadCluster *cluster = load_cluster(load, cluster_name);
	MemoryContext old;
	ClusterRows *rows;
	ListCell *cell;

	foreach(cell, store->clusters)
		if (((ClusterRows *) lfirst(cell))->cluster == cluster)
			return ((ClusterRows *) lfirst(cell))->batch;

	old = MemoryContextSwitchTo(load->input.context);
	rows = palloc(sizeof(ClusterRows));
	*rows = (ClusterRows){cluster, row_batch_begin(store->target)};
	store->clusters = lappend(store->clusters, rows);
	MemoryContextSwitchTo(old);
	return rows->batch;
}

static void
add_row(Input *input, const char *cluster, const char *const *values)
{
	Load *load = (Load *) input;

	row_batch_add(batch_of(load, cluster), values, &load->as_of);
	load->records++;
}

static void *
begin_store(RowTarget *target)
{
	DowntimeStore *store = palloc(sizeof(DowntimeStore));

	*store = (DowntimeStore){{add_row}, target};
	return store;
}

static void
write_rows(Load *load)
{
	ListCell *cell;

	foreach(cell, ((DowntimeStore *) load->input.records)->clusters)
	{
		const ClusterRows *rows = lfirst(cell);

		load->added += (int64) row_batch_write(rows->batch, rows->cluster->name);
		load->changed += (int64) row_batch_mended(rows->batch);
	}
}

static void *
begin_outages(Load *load)
{
	static Statement revise = {"SELECT * FROM fairshare.revise_outages($1, $2)",
							   {TEXTOID, JSONOID}};
	static RowTarget target = {
		"node_outage", outage_fields, OUTAGE_FIELDS, {"as_of"}, .mend = &revise};

	return begin_store(&target);
}

static void *
begin_reservations(Load *load)
{
	static Statement revise = {"SELECT * FROM fairshare.revise_reservations($1, $2)",
							   {TEXTOID, JSONOID}};
	static RowTarget target = {
		"reservation", reservation_fields, RESERVATION_FIELDS, {"as_of"}, .mend = &revise};

	return begin_store(&target);
}

/* slurmdbd forgets a reservation that is deleted or moved before it begins, and so do we. */
static void
end_reservations(Load *load)
{
	static Statement drop_cancelled = {
		"DELETE FROM fairshare.reservation WHERE cluster = $1 AND start_time > as_of AND as_of < $2",
		{TEXTOID, TIMESTAMPTZOID}};
	const DowntimeStore *store = load->input.records;
	ListCell *cell;

	if (store->clusters == NIL)
		batch_of(load, NULL);
	write_rows(load);
	if (load->rejected > 0)
		return;
	foreach(cell, store->clusters)
	{
		Datum args[] = {CStringGetTextDatum(((ClusterRows *) lfirst(cell))->cluster->name),
						TimestampTzGetDatum(load->as_of)};

		load->changed += (int64) statement_write(&drop_cancelled, args, NULL, NULL);
	}
}

const Store reservation_store = {"reservations", begin_reservations, end_reservations};
const Store outage_store = {"outages", begin_outages, write_rows};
