/*
 * sshare.c
 *	  The table of sshare, and the JSON of "sshare --json" and slurmrestd.
 */
#include "postgres.h"

#include <math.h>

#include "datatype/timestamp.h"
#include "lib/stringinfo.h"

#include "core/usage/slots.h"
#include "slurm/input/indented_tree.h"
#include "slurm/records/reports.h"

const Field share_fields[SHARE_FIELDS] = {
	{"account", "Account", FIELD_NAME},
	{"user_name", "User", FIELD_NAME},
	{"partition", "Partition", FIELD_NAME},
	{"line", "Line", FIELD_COUNT},
	{"parent_account", "Parent", FIELD_NAME},
	{"raw_shares", "RawShares", FIELD_SHARES},
	{"norm_shares", "NormShares", FIELD_AMOUNT},
	{"raw_usage", "RawUsage", FIELD_TOTAL},
	{"norm_usage", "NormUsage", FIELD_AMOUNT},
	{"effective_usage", "EffectvUsage", FIELD_AMOUNT},
	{"fairshare", "FairShare", FIELD_AMOUNT},
	{"level_fs", "LevelFS", FIELD_RATIO},
	{"grp_tres_mins", "GrpTRESMins", FIELD_TRES_LIMITS},
	{"tres_minutes", "GrpTRESRaw", FIELD_TRES},
};

/* Flux prints the same table, with banks for accounts. */
static const char *const columns[] = {
	[SHARE_ACCOUNT] = "Account|Bank",
	[SHARE_USER] = "User|Username",
	[SHARE_PARTITION] = "Partition",
	[SHARE_LINE] = "TRESRunMins",				  /* not read, but it marks the table as sshare's */
	[SHARE_PARENT] = "JobID|JobIDRaw|ParentName", /* these mark it as another */
	[SHARE_RAW_SHARES] = "RawShares",
	[SHARE_NORM_SHARES] = "NormShares",
	[SHARE_RAW_USAGE] = "RawUsage",
	[SHARE_NORM_USAGE] = "NormUsage",
	[SHARE_EFFECTIVE_USAGE] = "EffectvUsage",
	[SHARE_FAIRSHARE] = "FairShare",
	[SHARE_LEVEL_FS] = "LevelFS",
	[SHARE_GRP_TRES_MINS] = "GrpTRESMins",
	[SHARE_TRES_MINUTES] = "GrpTRESRaw",
	NULL,
};

/* A NULL text is a field that the file does not have. */
static void
read_values(Input *input, const char **texts, const char **values)
{
	Shares *shares = input->records;

	if (shares->rows == SNAPSHOT_MAX_RECORDS)
		input_reject(input, "the file has more than %d rows", SNAPSHOT_MAX_RECORDS);
	texts[SHARE_LINE] = psprintf("%d", ++shares->rows);
	for (int i = 0; i < SHARE_FIELDS; i++)
	{
		field_read(input, &share_fields[i], texts[i], &values[i]);
		shares->carried[i] |= texts[i] != NULL;
	}
	if (values[SHARE_ACCOUNT] == NULL)
		input_reject(input, "the row has no Account");
}

static bool
accepts_table(const bool *present)
{
	return present[SHARE_ACCOUNT] && !present[SHARE_PARENT] &&
		   (present[SHARE_RAW_SHARES] || present[SHARE_RAW_USAGE] || present[SHARE_NORM_SHARES] ||
			present[SHARE_EFFECTIVE_USAGE] || present[SHARE_LEVEL_FS] ||
			present[SHARE_TRES_MINUTES] || present[SHARE_LINE]);
}

static void
read_header(Input *input, const bool *present)
{
	if (!present[SHARE_USER])
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("the output of sshare has no User column"),
				errhint("Run: sshare -a -l -m -P"));
}

/* The rest of the row is sound, and without it the other ranks would be wrong. So it is kept. */
static void
report_name(Input *input, const char *problem)
{
	input->report(input, true, problem);
}

static void
handle_cut_cells(Input *input, const TableRow *row, const char **texts)
{
	for (int i = 0; i < SHARE_FIELDS; i++)
	{
		FieldKind kind = share_fields[i].kind;

		if (!row->cut[i] || texts[i] == NULL)
			continue;
		if (kind == FIELD_TRES || kind == FIELD_TRES_LIMITS)
			texts[i] = NULL;
		/* A user's account is known from the row above, where it has more room. */
		else if (kind == FIELD_NAME && !(i == SHARE_ACCOUNT && table_value(row, SHARE_USER)))
		{
			((Shares *) input->records)->names_cut = true;
			report_name(input, psprintf("%s \"%s\" is cut short; run sshare with -P",
										share_fields[i].keys, texts[i]));
		}
	}
}

static void
read_row(Input *input, const TableRow *row)
{
	Shares *shares = input->records;
	IndentedTree *tree = input->state;
	const char *above = indented_parent(tree, row->indent[SHARE_ACCOUNT]);
	const char *account = row->cells[SHARE_ACCOUNT];
	const char *texts[SHARE_FIELDS];
	const char *values[SHARE_FIELDS];

	memcpy(texts, row->cells, sizeof(texts));
	handle_cut_cells(input, row, texts);
	if (strcmp(account, ROOT_ACCOUNT) == 0 && table_value(row, SHARE_USER) == NULL &&
		shares->rows > 0)
		input_reject(input, "a second tree begins here; load each from its own file");
	/* Only root, which comes first, has no shares. */
	for (int i = SHARE_RAW_SHARES; i <= SHARE_RAW_USAGE; i++)
		if (i != SHARE_NORM_SHARES && texts[i] && texts[i][0] == '\0' && shares->rows > 0)
			input_reject(input, "the row has no %s", share_fields[i].keys);

	if (row->unterminated && table_value(row, SHARE_USER) && row->cells[SHARE_FAIRSHARE] &&
		table_value(row, SHARE_FAIRSHARE) == NULL)
		input_reject(input, "the last line is cut short");

	read_values(input, texts, values);
	account = values[SHARE_ACCOUNT];
	if (values[SHARE_USER] == NULL)
	{
		values[SHARE_PARENT] = above;
		indented_enter(input, tree, row->indent[SHARE_ACCOUNT], account);
		shares->has_gaps |= above == NULL && strcmp(account, ROOT_ACCOUNT) != 0;
	}
	else if (above == NULL)
		shares->has_gaps = true;
	else if (strcmp(account, above) != 0)
	{
		if (!row->cut[SHARE_ACCOUNT])
			report_name(input, psprintf("user \"%s\" of account \"%s\" stands under account \"%s\"",
										row->cells[SHARE_USER], row->cells[SHARE_ACCOUNT], above));
		values[SHARE_ACCOUNT] = above;
	}
	share_survey_add(shares->survey, values, texts[SHARE_NORM_SHARES]);
	shares->add(input, values);
}

const Reader sshare_reader = {
	.name = "sshare",
	.state_size = sizeof(IndentedTree),
	.one_cluster = true,
	.columns = columns,
	.short_rows = true,
	.accepts_header = accepts_table,
	.header = read_header,
	.row = read_row,
};

/* The table prints whole minutes, where JSON has seconds. */
static const char *
usage_in_minutes(const Json *element)
{
	StringInfoData text;

	if (json_find(element, "tres.usage") == NULL)
		return NULL;
	initStringInfo(&text);
	for (const Json *tres = json_first(element, "tres.usage"); tres; tres = tres->next)
	{
		const char *name = json_string(tres, "name");
		double seconds = json_number(tres, "value");

		if (name && isfinite(seconds) && seconds >= 0)
			appendStringInfo(&text, "%s%s=%.0f", text.len > 0 ? "," : "", name,
							 floor(seconds / SECS_PER_MINUTE));
	}
	return text.data;
}

/* A fraction that Slurm did not compute can come as its number for "not set". */
static const char *
fraction(const Json *element, const char *path)
{
	return json_number(element, path) >= PG_INT32_MAX ? "" : json_number_text(element, path);
}

static void
read_element(Input *input, const Json *element)
{
	Shares *shares = input->records;
	const char *type = json_string(element, "type");
	bool is_user = type && strstr(type, "USER");
	const char *name = json_string(element, "name");
	const char *parent = json_string(element, "parent");
	const char *partition = json_string(element, "partition");
	const char *limits = json_tres(element, "tres.group_minutes");
	const char *texts[SHARE_FIELDS] = {
		[SHARE_ACCOUNT] = is_user ? parent : name,
		[SHARE_USER] = is_user ? name : "",
		[SHARE_PARTITION] = partition ? partition : "",
		[SHARE_TRES_MINUTES] = usage_in_minutes(element),
		[SHARE_PARENT] = is_user ? NULL : parent,
		[SHARE_RAW_SHARES] = parent ? json_number_text(element, "shares") : NULL,
		[SHARE_NORM_SHARES] = fraction(element, "shares_normalized"),
		[SHARE_RAW_USAGE] = json_number_text(element, "usage"),
		[SHARE_NORM_USAGE] = fraction(element, "usage_normalized"),
		[SHARE_EFFECTIVE_USAGE] = fraction(element, "effective_usage"),
		[SHARE_FAIRSHARE] = fraction(element, "fairshare.factor"),
		[SHARE_LEVEL_FS] = json_number_text(element, "fairshare.level"),
		[SHARE_GRP_TRES_MINS] = limits ? limits : "",
	};
	const char *values[SHARE_FIELDS];

	if (name == NULL)
		input_reject(input, "the association has no name");
	read_values(input, texts, values);
	share_survey_add(shares->survey, values, texts[SHARE_NORM_SHARES]);
	shares->add(input, values);
}

const Reader sshare_json_reader = {
	.name = "sshare --json",
	.array = "shares.shares",
	.element = read_element,
};
