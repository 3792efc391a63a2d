/*
 * read_tree.c
 *	  Reads every version of a cluster's tree, from fairshare.association or a user's table.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/statement.h"
#include "pg/server/text_buffer.h"
#include "pg/site/site_parts.h"
#include "pg/site/user_table.h"
#include "policy/policy_keys.h"

enum
{
	ACCOUNT,
	USER_NAME,
	PARTITION,
	PARENT_ACCOUNT,
	SHARES,
	VALID_FROM,
	VALID_UNTIL,
	PRIORITY,
	QOS,
	FIRST_LIMIT
};

#define TREE_COLUMNS                                                                               \
	"account, user_name, partition, parent_account, shares, valid_from, valid_until"

#define POLICY_COLUMNS TREE_COLUMNS ", priority, qos" ASSOCIATION_LIMITS(LIMIT_SQL)

typedef struct TreeReader
{
	TreeVersions *trees;
	bool is_user_table; /* its shares are text */
	bool with_policy;
	StringInfoData names[SHARES + 1];
} TreeReader;

/* NULL for NULL and for "". It lasts until the next row. */
static const char *
read_name(TreeReader *reader, const Datum *values, const bool *nulls, int column)
{
	StringInfo buffer = &reader->names[column];

	buffer->len = 0;
	return append_text(buffer, values[column], nulls[column]) < 0 ? NULL : buffer->data;
}

static int64
parse_shares(const char *shares, const Slot *slot, bool is_root)
{
	static const PolicyKey *key;
	AssociationEdit edit = {.shares = 1};

	if (key == NULL)
		key = policy_key_find(SUBJECT_ASSOCIATION, "Shares");
	if (shares == NULL && !is_root)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("shares are missing for %s \"%s\"", slot->user ? "user" : "account",
					   slot->user ? slot->user : slot->account),
				errhint("Give a number, or \"parent\"."));
	if (shares)
		change_apply(&(Change){key, '=', shares}, &edit);
	return edit.shares;
}

static const AssociationPolicy *
read_policy(const Datum *values, const bool *nulls)
{
	AssociationPolicy *policy = palloc0(sizeof(AssociationPolicy));

	policy->priority = nulls[PRIORITY] ? -1 : DatumGetInt64(values[PRIORITY]);
	policy->qos = string_or_null(values[QOS], nulls[QOS]);
	for (int i = 0; i < ASSOCIATION_LIMIT_COUNT; i++)
		policy->limits[i] = string_or_null(values[FIRST_LIMIT + i], nulls[FIRST_LIMIT + i]);
	return policy;
}

static void
read_association(const Datum *values, const bool *nulls, void *arg)
{
	TreeReader *reader = arg;
	SlotTable *slot_table = reader->trees->slot_table;
	const char *account = read_name(reader, values, nulls, ACCOUNT);
	const char *user = read_name(reader, values, nulls, USER_NAME);
	Membership row = {
		slot_table_add(slot_table, account, user, read_name(reader, values, nulls, PARTITION))};

	if (account == NULL)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				user ? errmsg("the association of user \"%s\" has no account", user)
					 : errmsg("an association has no account"));
	if (user == NULL)
	{
		const char *parent = read_name(reader, values, nulls, PARENT_ACCOUNT);

		row.parent = slot_table_add(slot_table, parent, NULL, NULL);
		if (row.slot == ROOT_SLOT && row.parent != ROOT_SLOT)
			ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
					errmsg("cycle in the tree: account \"%s\" has the parent \"%s\"", ROOT_ACCOUNT,
						   parent));
	}
	else
		for (row.parent = row.slot; slot_table->slots[row.parent].user;)
			row.parent = slot_table->slots[row.parent].wider;

	if (reader->is_user_table)
		row.shares = parse_shares(read_name(reader, values, nulls, SHARES),
								  &slot_table->slots[row.slot], row.slot == ROOT_SLOT);
	else if (nulls[SHARES] || DatumGetInt64(values[SHARES]) == SHARES_PARENT_IN_SLURM)
		row.shares = SHARES_PARENT;
	else
		row.shares = DatumGetInt64(values[SHARES]);

	row.from = nulls[VALID_FROM] ? SECONDS_MIN
								 : seconds_from_timestamp(DatumGetTimestampTz(values[VALID_FROM]));
	row.until = nulls[VALID_UNTIL]
					? SECONDS_MAX
					: seconds_from_timestamp(DatumGetTimestampTz(values[VALID_UNTIL]));
	row.policy = reader->with_policy ? read_policy(values, nulls) : NULL;
	trees_add(reader->trees, row);
}

TreeVersions *
site_read_trees(const Site *site, bool with_policy)
{
	static Statement tree = {
		"SELECT " TREE_COLUMNS " FROM fairshare.association WHERE cluster = $1", {TEXTOID}};
	static Statement tree_and_policy = {
		"SELECT " POLICY_COLUMNS " FROM fairshare.association WHERE cluster = $1", {TEXTOID}};
	TreeReader reader = {trees_create(slot_table_create(), site->eras),
						 OidIsValid(site->associations.table), with_policy};
	Datum cluster = CStringGetTextDatum(site->cluster);

	for (size_t i = 0; i < lengthof(reader.names); i++)
		initStringInfo(&reader.names[i]);
	if (reader.is_user_table)
		user_table_read(&site->associations, "associations",
						psprintf("SELECT %s FROM (%s) association",
								 with_policy ? POLICY_COLUMNS : TREE_COLUMNS,
								 user_table_associations(site->associations.table, site->cluster,
														 site->zone, with_policy)),
						read_association, &reader);
	else
		statement_read(with_policy ? &tree_and_policy : &tree, &cluster, read_association, &reader);
	reader.trees->hides_names = site->associations.hides_errors;
	return reader.trees;
}
