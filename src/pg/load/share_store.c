/*
 * share_store.c
 *	  The store of sshare. It is kept for comparison; and as long as a cluster has nothing better,
 *	  it stands in for the tree and for the jobs.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/report_store.h"
#include "pg/load/snapshot_store.h"
#include "slurm/reports.h"

static RowTarget reported_share = {"reported_share", share_fields, SHARE_LEVEL_FS + 1, {"as_of"}};
static RowTarget reported_tres = {"reported_tres", share_fields, SHARE_LINE + 1, {"as_of"}};

static const Field balance_fields[] = {
	{"account"}, {"user_name"}, {"partition"}, {"raw_usage"}, {"provisional"}};
static RowTarget balance = {"balance", balance_fields, lengthof(balance_fields), {"at"}};

static Statement lacks_tree = {"SELECT WHERE fairshare.lacks_tree($1)", {TEXTOID}};
static Statement lacks_jobs = {"SELECT WHERE fairshare.lacks_jobs($1)", {TEXTOID}};
static Statement clear_balances = {
	"DELETE FROM fairshare.balance WHERE cluster = $1 AND at = $2 AND provisional",
	{TEXTOID, TIMESTAMPTZOID}};
static Statement join_tres = {"SELECT fairshare.join_reported_tres($1)", {TEXTOID}};

static void *
begin_shares(Load *load)
{
	return palloc0(sizeof(Shares));
}

static RowBatch *
batch_of(Load *load, RowTarget *target)
{
	RowBatch *batch = row_batch_begin(target);
	ListCell *cell;

	foreach(cell, ((Shares *) load->input.records)->rows)
		row_batch_add(batch, ((Share *) lfirst(cell))->values, &load->as_of);
	return batch;
}

static bool
same_user(const Record *a, const Record *b)
{
	return a->values[ASSOC_USER] && compare_values(a->values, b->values, ASSOC_PARTITION) == 0;
}

/* Without -m, one user's associations for several partitions look alike. They get numbers. */
static void
number_partitions(const List *records)
{
	int number = 1;

	for (int i = 1; i < list_length(records); i++)
	{
		Record *before = list_nth(records, i - 1);
		Record *record = list_nth(records, i);

		number = same_user(before, record) ? number + 1 : 1;
		if (number == 2)
			before->values[ASSOC_PARTITION] = "(1)";
		if (number >= 2)
			record->values[ASSOC_PARTITION] = psprintf("(%d)", number);
	}
}

/* The records are in the order of the rows. */
static List *
tree_records(const Shares *shares)
{
	List *records = NIL;
	ListCell *cell;

	foreach(cell, shares->rows)
	{
		const Share *share = lfirst(cell);
		Record *record = palloc(sizeof(Record));
		bool is_root = share->values[SHARE_USER] == NULL && share->values[SHARE_PARENT] == NULL;

		*record = (Record){
			{[ASSOC_ACCOUNT] = share->values[SHARE_ACCOUNT],
			 [ASSOC_USER] = share->values[SHARE_USER],
			 [ASSOC_PARTITION] = share->values[SHARE_PARTITION],
			 [ASSOC_PARENT] = share->values[SHARE_PARENT],
			 [ASSOC_SHARES] = is_root ? "1" : share->values[SHARE_RAW_SHARES],
			 [ASSOC_GRP_TRES_MINS] = share->values[SHARE_GRP_TRES_MINS]},
			.line = share->line,
			.topic = TOPIC_ASSOCIATION,
		};
		records = lappend(records, record);
	}
	if (!shares->carried[SHARE_PARTITION])
		number_partitions(records);
	return records;
}

static void
store_balances(Load *load, const char *cluster, const List *records)
{
	RowBatch *batch = row_batch_begin(&balance);
	Datum args[] = {CStringGetTextDatum(cluster), TimestampTzGetDatum(load->as_of)};
	ListCell *share;
	ListCell *record;

	forboth(share, ((Shares *) load->input.records)->rows, record, records)
	{
		const char *const *key = ((Record *) lfirst(record))->values;
		const char *values[] = {key[ASSOC_ACCOUNT], key[ASSOC_USER], key[ASSOC_PARTITION],
								((Share *) lfirst(share))->values[SHARE_RAW_USAGE], "true"};

		if (values[3])
			row_batch_add(batch, values, &load->as_of);
	}
	statement_write(&clear_balances, args, NULL, NULL);
	row_batch_write(batch, cluster);
}

static void
stand_in(Load *load, const char *cluster, uint64 digest)
{
	const Shares *shares = load->input.records;
	Datum args[] = {CStringGetTextDatum(cluster)};
	bool exact = !shares->names_cut && shares->carried[SHARE_PARTITION];
	SiteSnapshot snapshot = {exact ? AUTHORITY_SSHARE : AUTHORITY_SSHARE_INEXACT, .salt = digest};
	List *records;

	if (statement_write(&lacks_tree, args, NULL, NULL) == 0)
		return;
	if (shares->has_gaps || !shares->carried[SHARE_RAW_SHARES])
	{
		input_warn(&load->input,
				   "%s, so it does not give the tree; save \"sshare -a -l -m -P\" as it prints",
				   shares->has_gaps ? "sshare is not indented from root"
									: "sshare has no RawShares");
		return;
	}

	snapshot.carried[TOPIC_ASSOCIATION] = 1U << ASSOC_PARENT | 1U << ASSOC_SHARES |
										  (uint32) shares->carried[SHARE_GRP_TRES_MINS]
											  << ASSOC_GRP_TRES_MINS;
	records = tree_records(shares);
	if (snapshot_store(load, &snapshot, cluster, list_copy(records)) &&
		statement_write(&lacks_jobs, args, NULL, NULL) > 0)
		store_balances(load, cluster, records);
}

static void
end_shares(Load *load)
{
	const Shares *shares = load->input.records;
	const char *cluster = load_cluster(load, NULL)->name;
	int figures = 0;
	int detail;

	load->records = list_length(shares->rows);
	for (int i = SHARE_RAW_SHARES; i <= SHARE_LEVEL_FS; i++)
		figures += shares->carried[i];
	if (shares->rows == NIL || (figures == 0 && !shares->carried[SHARE_TRES_MINUTES]))
		ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
				errmsg("the output of sshare has no %s",
					   shares->rows == NIL ? "rows" : "shares or usage"),
				errhint("Run: sshare -a -l -m -P"));

	/* Whole names count for most, then the partitions, then the number of columns. */
	detail = 100 * !shares->names_cut + 10 * shares->carried[SHARE_PARTITION] + figures;
	if (shares->carried[SHARE_TRES_MINUTES])
		report_replace(load, batch_of(load, &reported_tres), detail);
	if (figures > 0)
	{
		RowBatch *batch = batch_of(load, &reported_share);

		stand_in(load, cluster, row_batch_digest(batch));
		report_replace(load, batch, detail);
	}
	statement_write(&join_tres, (Datum[]){CStringGetTextDatum(cluster)}, NULL, NULL);
}

const Store share_store = {"shares", begin_shares, end_shares};
