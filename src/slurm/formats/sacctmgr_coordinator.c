/*
 * sacctmgr_coordinator.c
 *	  The tables of "sacctmgr show account withcoord" and "sacctmgr show user withcoord".
 *
 * Both head the list "Coord Accounts". Beside an account it names users, and beside a user
 * accounts.
 */
#include "postgres.h"

#include "policy/conf_syntax.h"
#include "slurm/formats/coordinator_reader.h"

enum
{
	COLUMN_LIST = COORDINATOR_FIELDS
};

const Field coordinator_fields[COORDINATOR_FIELDS] = {
	{"account", "Account", FIELD_NAME},
	{"user_name", "User", FIELD_NAME},
};

static const char *const columns[] = {"Account", "User", "Coord Accounts|Coordinators", NULL};

static bool
accepts_header(const bool *present)
{
	return present[COLUMN_LIST] && present[COORDINATOR_ACCOUNT] != present[COORDINATOR_USER];
}

static void
read_row(Input *input, const TableRow *row)
{
	Report *report = input->records;
	int named = row->cells[COORDINATOR_ACCOUNT] ? COORDINATOR_ACCOUNT : COORDINATOR_USER;
	int listed = named == COORDINATOR_ACCOUNT ? COORDINATOR_USER : COORDINATOR_ACCOUNT;
	List *names = split_words(row->cells[COLUMN_LIST]);
	ListCell *cell;

	if (names == NIL)
		return;
	/* Part of a name may be somebody else's, who must not get a coordinator's access. */
	if (row->cut[named] || row->cut[COLUMN_LIST])
		input_reject(input, "the row is cut short; print the table with -P");
	foreach(cell, names)
	{
		const char *values[COORDINATOR_FIELDS];

		field_read(input, &coordinator_fields[named], row->cells[named], &values[named]);
		field_read(input, &coordinator_fields[listed], lfirst(cell), &values[listed]);
		if (values[named] == NULL)
			input_reject(input, "the row has no %s", coordinator_fields[named].keys);
		else if (values[listed])
			report->add(report, values);
	}
}

const Reader sacctmgr_coordinator_reader = {
	.name = "sacctmgr withcoord",
	.columns = columns,
	.accepts_header = accepts_header,
	.row = read_row,
};
