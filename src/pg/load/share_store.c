/*
 * share_store.c
 *	  The store of sshare. It is kept for comparison. As long as a cluster has nothing better, it
 *	  also gives the tree, the opening usage and the algorithm.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/report_store.h"
#include "pg/load/snapshot_store.h"
#include "slurm/records/reports.h"

static RowTarget reported_share = {
	"reported_share", share_fields, SHARE_LEVEL_FS + 1, {"as_of"}, .distinct = true};

static const Field tres_fields[] = {
	{"account"}, {"user_name"}, {"partition"}, {"line"}, {"tres_minutes"}};
static RowTarget reported_tres = {
	"reported_tres", tres_fields, lengthof(tres_fields), {"as_of"}, .distinct = true};

static const Field balance_fields[] = {{"account"},	  {"user_name"},	{"partition"},
									   {"raw_usage"}, {"tres_minutes"}, {"provisional"}};
static RowTarget balance = {"balance", balance_fields, lengthof(balance_fields), {"at"}};

static Statement lacks_tree = {"SELECT WHERE fairshare.lacks_tree($1)", {TEXTOID}};
static Statement lacks_jobs = {"SELECT WHERE fairshare.lacks_jobs($1)", {TEXTOID}};
static Statement gives_algorithm = {"SELECT WHERE fairshare.sshare_gives_algorithm($1, $2)",
									{TEXTOID, BOOLOID}};
static Statement clear_balances = {
	"DELETE FROM fairshare.balance WHERE cluster = $1 AND at = $2 AND provisional",
	{TEXTOID, TIMESTAMPTZOID}};
static Statement join_tres = {"SELECT fairshare.join_reported_tres($1)", {TEXTOID}};

typedef struct ShareStore
{
	Shares shares; /* first, for the readers */
	const char *cluster;
	RowBatch *figures;
	RowBatch *counters;
	ShareFindings findings;

	/* NULL if the cluster has a tree. Each row waits for the next, which may be of the same user.
	 */
	RecordSort *tree;
	RowBatch *balances;
	const char *waiting[SHARE_FIELDS];
	int64 waiting_line;
	int number; /* of the waiting row, among those of its user */
} ShareStore;

/* Without -m, one user's associations for several partitions look alike. They get numbers. */
static void
pass_on_waiting(Load *load, bool user_has_more)
{
	ShareStore *store = load->input.records;
	const char *const *row = store->waiting;
	const char *partition =
		user_has_more || store->number > 1 ? psprintf("(%d)", store->number) : row[SHARE_PARTITION];
	bool is_root = row[SHARE_USER] == NULL && row[SHARE_PARENT] == NULL;
	Record record = {
		{[ASSOC_ACCOUNT] = row[SHARE_ACCOUNT],
		 [ASSOC_USER] = row[SHARE_USER],
		 [ASSOC_PARTITION] = partition,
		 [ASSOC_PARENT] = row[SHARE_PARENT],
		 [ASSOC_SHARES] = is_root ? "1" : row[SHARE_RAW_SHARES],
		 [ASSOC_GRP_TRES_MINS] = row[SHARE_GRP_TRES_MINS]},
		.line = store->waiting_line,
		.topic = TOPIC_ASSOCIATION,
	};

	if (row[SHARE_ACCOUNT])
		record_sort_add(store->tree, store->cluster, &record);
	if (row[SHARE_RAW_USAGE])
		row_batch_add(store->balances,
					  (const char *[]){row[SHARE_ACCOUNT], row[SHARE_USER], partition,
									   row[SHARE_RAW_USAGE], row[SHARE_TRES_MINUTES], "true"},
					  &load->as_of);
	store->number = user_has_more ? store->number + 1 : 1;
}

static void
add_share(Input *input, const char *const *row)
{
	Load *load = (Load *) input;
	ShareStore *store = input->records;

	row_batch_add(store->figures, row, &load->as_of);
	if (store->shares.carried[SHARE_TRES_MINUTES])
		row_batch_add(store->counters,
					  (const char *[]){row[SHARE_ACCOUNT], row[SHARE_USER], row[SHARE_PARTITION],
									   row[SHARE_LINE], row[SHARE_TRES_MINUTES]},
					  &load->as_of);
	if (store->tree == NULL)
		return;
	pass_on_waiting(load, row[SHARE_USER] && !store->shares.carried[SHARE_PARTITION] &&
							  compare_values(store->waiting, row, SHARE_PARTITION) == 0);
	for (int i = 0; i < SHARE_FIELDS; i++)
		replace_value(input->context, &store->waiting[i], row[i]);
	store->waiting_line = input->line;
}

static void *
begin_shares(Load *load)
{
	ShareStore *store = palloc(sizeof(ShareStore));

	*store = (ShareStore){{add_share, share_survey_begin()},
						  load_cluster(load, NULL)->name,
						  row_batch_begin(&reported_share),
						  row_batch_begin(&reported_tres)};
	if (statement_write(&lacks_tree, (Datum[]){CStringGetTextDatum(store->cluster)}, NULL, NULL) >
		0)
	{
		store->tree = record_sort_begin();
		store->balances = row_batch_begin(&balance);
	}
	return store;
}

static bool
gives_tree(Load *load, const ShareStore *store)
{
	const Shares *shares = &store->shares;

	if (shares->has_gaps || !shares->carried[SHARE_RAW_SHARES])
		input_warn(&load->input,
				   "%s, so it does not give the tree; save \"sshare -a -l -m -P\" as it prints",
				   shares->has_gaps ? "sshare is not indented from root"
									: "sshare has no RawShares");
	else if (store->findings.missing)
		input_warn(
			&load->input,
			"rows are missing, so nothing is ranked from this sshare: %s; run \"sshare -a -l -m -P\" "
			"for all users. By Slurm's own figures, kept in fairshare.reported_share, %s",
			store->findings.missing,
			store->findings.first_factor ? store->findings.first_factor
										 : "only the usage is known");
	else
		return true;
	return false;
}

/* Until a configuration is loaded, the algorithm is the one that made the figures. */
static void
store_algorithm(Load *load, const ShareStore *store)
{
	const char *settings[][SETTING_FIELDS] = {
		{"PriorityFlags", store->findings.flags},
		{"FairShareDampeningFactor", store->findings.dampening}};
	Datum args[] = {CStringGetTextDatum(store->cluster),
					BoolGetDatum(store->findings.flags[0] != '\0')};
	SiteSnapshot snapshot = {AUTHORITY_SSHARE, {[TOPIC_SETTING] = 1U << SETTING_VALUE}};
	RecordSort *records;

	if (statement_write(&gives_algorithm, args, NULL, NULL) == 0)
		return;
	records = record_sort_begin();
	for (size_t i = 0; i < lengthof(settings); i++)
		record_sort_add(records, store->cluster,
						&(Record){{settings[i][0], settings[i][1]}, .topic = TOPIC_SETTING});
	snapshot_store(load, &snapshot, records);
}

static void
store_tree_and_usage(Load *load, bool has_figures)
{
	const ShareStore *store = load->input.records;
	const Shares *shares = &store->shares;
	Datum args[] = {CStringGetTextDatum(store->cluster), TimestampTzGetDatum(load->as_of)};
	bool exact = !shares->names_cut && shares->carried[SHARE_PARTITION];
	SiteSnapshot snapshot = {exact ? AUTHORITY_SSHARE : AUTHORITY_SSHARE_INEXACT,
							 {[TOPIC_ASSOCIATION] = 1U << ASSOC_PARENT | 1U << ASSOC_SHARES |
													(uint32) shares->carried[SHARE_GRP_TRES_MINS]
														<< ASSOC_GRP_TRES_MINS},
							 row_batch_digest(store->figures)};

	pass_on_waiting(load, false);
	if (!has_figures || !gives_tree(load, store))
		record_sort_end(store->tree);
	else if (snapshot_store(load, &snapshot, store->tree) &&
			 statement_write(&lacks_jobs, args, NULL, NULL) > 0)
	{
		statement_write(&clear_balances, args, NULL, NULL);
		row_batch_write(store->balances, store->cluster);
		return;
	}
	row_batch_discard(store->balances);
}

static void
keep_if(bool wanted, Load *load, RowBatch *batch, int detail)
{
	if (wanted)
		report_replace(load, batch, detail);
	else
		row_batch_discard(batch);
}

static void
end_shares(Load *load)
{
	ShareStore *store = load->input.records;
	const Shares *shares = &store->shares;
	int figures = 0;
	int detail;

	load->records = shares->rows;
	for (int i = SHARE_RAW_SHARES; i <= SHARE_LEVEL_FS; i++)
		figures += shares->carried[i];
	if (shares->rows == 0 || (figures == 0 && !shares->carried[SHARE_TRES_MINUTES]))
		ereport(ERROR, errcode(ERRCODE_NO_DATA_FOUND),
				errmsg("the output of sshare has no %s",
					   shares->rows == 0 ? "rows" : "shares or usage"),
				errhint("Run: sshare -a -l -m -P"));

	/* Whole names count for most, then the partitions, then the number of columns. */
	detail = 1000 * !shares->names_cut + 100 * shares->carried[SHARE_PARTITION] + figures;
	store->findings = share_survey_end(shares->survey);
	if (shares->carried[SHARE_FAIRSHARE] && !shares->has_gaps)
		store_algorithm(load, store);
	if (store->tree)
		store_tree_and_usage(load, figures > 0);
	keep_if(shares->carried[SHARE_TRES_MINUTES], load, store->counters, detail);
	keep_if(figures > 0, load, store->figures, detail);
	statement_write(&join_tres, (Datum[]){CStringGetTextDatum(store->cluster)}, NULL, NULL);
}

const Store share_store = {"shares", begin_shares, end_shares};
