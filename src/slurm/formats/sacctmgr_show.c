/*
 * sacctmgr_show.c
 *	  The tables of "sacctmgr show assoc" and "sacctmgr show qos".
 */
#include "postgres.h"

#include "core/usage/slots.h"
#include "slurm/formats/export_fields.h"
#include "slurm/formats/policy_readers.h"
#include "slurm/input/indented_tree.h"

#define JOB_COLUMNS "JobID|JobIDRaw|Start|End|Elapsed"
#define SSHARE_COLUMNS "RawShares|RawUsage|NormShares|EffectvUsage|LevelFS|GrpTRESRaw|TRESRunMins"
#define LIMIT_HEADINGS(column, name, others, ...) (name others),

enum
{
	COLUMN_CLUSTER = ASSOC_FIELDS,
	COLUMN_OF_OTHER_TABLE
};

static const char *const assoc_columns[] = {
	[ASSOC_ACCOUNT] = "Account|Acct",
	[ASSOC_USER] = "User",
	[ASSOC_PARTITION] = "Partition",
	[ASSOC_PARENT] = "ParentName|Par Name|Parent",
	[ASSOC_SHARES] = "Share|Shares|Fairshare",
	[ASSOC_PRIORITY] = "Priority",
	ASSOCIATION_LIMITS(LIMIT_HEADINGS) /* from ASSOC_FIRST_LIMIT on */
		[ASSOC_QOS] = "QOS",
	[COLUMN_CLUSTER] = "Cluster",
	[COLUMN_OF_OTHER_TABLE] = (JOB_COLUMNS "|" SSHARE_COLUMNS),
	NULL,
};

typedef struct AssocTable
{
	IndentedTree tree;
	bool has_shares;
	bool has_parents; /* in a column, or as indentation */
	int accounts;	  /* other than root */
} AssocTable;

static bool
accepts_assoc(const bool *present)
{
	return present[ASSOC_ACCOUNT] && !present[COLUMN_OF_OTHER_TABLE] &&
		   (present[ASSOC_USER] || present[ASSOC_PARENT] || present[ASSOC_SHARES]);
}

static void
refuse_columns(const char *missing)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("the associations do not give the tree: %s", missing),
			errhint("Export them with: sacctmgr -P show assoc format=" SACCTMGR_ASSOC_FIELDS));
}

static void
read_assoc_header(Input *input, const bool *present)
{
	AssocTable *table = input->state;

	((SiteSnapshot *) input->records)->authority = AUTHORITY_COMMAND;
	if (!present[ASSOC_USER])
		refuse_columns("there is no User column");
	if (!present[ASSOC_SHARES] && !present[ASSOC_PARENT])
		refuse_columns("there is neither a Share nor a ParentName column");
	table->has_shares = present[ASSOC_SHARES];
	table->has_parents = present[ASSOC_PARENT];
}

/* sacctmgr never leaves these blank, so the default must not be taken in silence. */
static void
check_filled(Input *input, const TableRow *row, int column, const char *name)
{
	if (row->cells[column] == NULL || table_value(row, column))
		return;
	if (row->unterminated && row->last == column)
		input_reject(input, "the file ends in the middle of the row, before its %s", name);
	input_warn(input, "%s is blank, and is taken as 1", name);
}

static void
place_account(Input *input, const TableRow *row, Record *record)
{
	AssocTable *table = input->state;
	const char *account = record->values[ASSOC_ACCOUNT];
	bool is_root = strcmp(account, ROOT_ACCOUNT) == 0;
	const char *above = indented_parent(&table->tree, is_root ? 0 : row->indent[ASSOC_ACCOUNT]);

	record->values[ASSOC_PARTITION] = NULL;
	if (!is_root && row->cells[ASSOC_PARENT] == NULL)
	{
		/*
		 * Names that are aligned to the right only look indented. In a tree, root stands at the
		 * margin.
		 */
		bool indented = above && linitial_int(table->tree.indents) == 0 &&
						strcmp(linitial(table->tree.accounts), ROOT_ACCOUNT) == 0;

		record_set(input, record, ASSOC_PARENT, indented ? above : ROOT_ACCOUNT);
		table->has_parents |= indented;
		table->accounts++;
	}
	indented_enter(input, &table->tree, row->indent[ASSOC_ACCOUNT], account);
}

static void
read_assoc(Input *input, const TableRow *row)
{
	Record record = record_from_row(input, TOPIC_ASSOCIATION, row);
	const char *account = record.values[ASSOC_ACCOUNT];

	if (account == NULL)
	{
		input_reject(input, "the association has no Account");
		return;
	}
	record.cluster = table_value(row, COLUMN_CLUSTER);
	if (record.cluster && row->cut[COLUMN_CLUSTER])
		input_reject(input, "Cluster \"%s\" is cut short; print the table with -P", record.cluster);

	if (record.values[ASSOC_USER] || strcmp(account, ROOT_ACCOUNT) != 0)
		check_filled(input, row, ASSOC_SHARES, "Share");
	if (record.values[ASSOC_USER])
		record_set(input, &record, ASSOC_PARENT, NULL);
	else
		place_account(input, row, &record);
	record_add(input, &record);
}

static void
end_assoc(Input *input)
{
	const AssocTable *table = input->state;

	if (!table->has_parents && table->accounts > 1)
		refuse_columns("there is no ParentName column, and Account is not indented");
	if (!table->has_shares)
		input_warn(input, "there is no Share column; shares that no other file gives are 1");
}

const Reader sacctmgr_assoc_reader = {
	.name = "sacctmgr show assoc",
	.state_size = sizeof(AssocTable),
	.columns = assoc_columns,
	.accepts_header = accepts_assoc,
	.header = read_assoc_header,
	.row = read_assoc,
	.end = end_assoc,
};

static const char *const qos_columns[] = {
	[QOS_NAME] = "Name",
	[QOS_USAGE_FACTOR] = "UsageFactor",
	[QOS_PRIORITY] = "Priority",
	[QOS_FLAGS] = "Flags",
	QOS_LIMITS(LIMIT_HEADINGS) /* from QOS_FIRST_LIMIT on */
		[QOS_LIMIT_FACTOR] = "LimitFactor",
	[QOS_FIELDS] = "JobID|Account|User",
	NULL,
};

static bool
accepts_qos(const bool *present)
{
	if (!present[QOS_NAME] || present[QOS_FIELDS])
		return false;
	for (int i = QOS_NAME + 1; i < QOS_FIELDS; i++)
		if (present[i])
			return true;
	return false;
}

static void
read_qos(Input *input, const TableRow *row)
{
	Record record = record_from_row(input, TOPIC_QOS, row);

	((SiteSnapshot *) input->records)->authority = AUTHORITY_COMMAND;
	check_filled(input, row, QOS_USAGE_FACTOR, "UsageFactor");
	record_add(input, &record);
}

const Reader sacctmgr_qos_reader = {
	.name = "sacctmgr show qos",
	.columns = qos_columns,
	.accepts_header = accepts_qos,
	.row = read_qos,
};
