/*
 * sacctmgr_cluster.c
 *	  The size of each cluster, from "sacctmgr show cluster format=Cluster,TRES".
 *
 * These are the controller's own totals. Unlike sinfo and scontrol, they never leave a node out.
 */
#include "postgres.h"

#include "core/tres.h"
#include "slurm/formats/policy_readers.h"

enum
{
	COLUMN_CLUSTER,
	COLUMN_TRES,
	COLUMN_OF_OTHER_TABLE
};

static const char *const columns[] = {"Cluster", "TRES",
									  "Name|NodeName|TimeStart|Account|User|JobID|JobIDRaw", NULL};

static bool
accepts_header(const bool *present)
{
	return present[COLUMN_CLUSTER] && present[COLUMN_TRES] && !present[COLUMN_OF_OTHER_TABLE];
}

static void
add_setting(Input *input, const TableRow *row, const char *name, const char *value)
{
	Record record = record_make(TOPIC_SETTING, input->line);

	record.cluster = table_value(row, COLUMN_CLUSTER);
	record.values[SETTING_NAME] = name;
	record.values[SETTING_VALUE] = value;
	record_add(input, &record);
}

static void
add_total(Input *input, const TableRow *row, const TresList *totals, const char *tres,
		  const char *setting)
{
	const Tres *total = tres_find(totals, tres, (int) strlen(tres));

	if (total == NULL || total->value > PG_UINT32_MAX)
		input_reject(input, "TRES \"%.200s\" has no valid count for %s", row->cells[COLUMN_TRES],
					 tres);
	else
		add_setting(input, row, setting, psprintf("%.0f", total->value));
}

static void
read_row(Input *input, const TableRow *row)
{
	static const Field tres_field = {NULL, "TRES", FIELD_TRES};
	const char *text;
	TresList totals;

	((SiteSnapshot *) input->records)->authority = AUTHORITY_TOTALS;
	snapshot_carries_all(input, TOPIC_SETTING);
	if (row->cut[COLUMN_CLUSTER] || row->cut[COLUMN_TRES])
		input_reject(input, "the row is cut short; print the table with -P");
	field_read(input, &tres_field, row->cells[COLUMN_TRES], &text);

	/* A cluster whose controller has never started has no totals. */
	if (text == NULL)
		return;
	tres_parse(text, TRES_COUNTS, &totals);
	add_total(input, row, &totals, "cpu", "ClusterCPUs");
	add_total(input, row, &totals, "node", "ClusterNodes");
	add_setting(input, row, "ClusterTRES", text);
}

const Reader sacctmgr_cluster_reader = {
	.name = "sacctmgr show cluster",
	.columns = columns,
	.accepts_header = accepts_header,
	.row = read_row,
};
