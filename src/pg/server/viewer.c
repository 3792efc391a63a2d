/*
 * viewer.c
 *	  A role with "own" access, and whose associations and jobs it may see.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "pg/server/access.h"
#include "pg/server/statement.h"
#include "pg/server/viewer.h"

static int
compare_accounts(const void *a, const void *b)
{
	const CoordinatedAccount *left = a;
	const CoordinatedAccount *right = b;
	int order = strcmp(left->cluster, right->cluster);

	return order != 0 ? order : strcmp(left->account, right->account);
}

static void
add_account(const Datum *values, const bool *nulls, void *arg)
{
	Viewer *viewer = arg;

	if (viewer->accounts == NULL)
		viewer->accounts = palloc(DatumGetInt64(values[2]) * sizeof(CoordinatedAccount));
	viewer->accounts[viewer->account_count++] =
		(CoordinatedAccount){TextDatumGetCString(values[0]), TextDatumGetCString(values[1])};
}

const Viewer *
viewer_of_current_role(void)
{
	static Statement coordinated = {
		"SELECT cluster, account, count(*) OVER () FROM fairshare.coordinated_accounts($1)",
		{TEXTOID}};
	const char *user = access_viewer();
	Viewer *viewer;

	if (user == NULL)
		return NULL;
	viewer = palloc0(sizeof(Viewer));
	viewer->user = user;
	if (statement_read(&coordinated, (Datum[]){CStringGetTextDatum(user)}, add_account, viewer) > 1)
		qsort(viewer->accounts, viewer->account_count, sizeof(CoordinatedAccount),
			  compare_accounts);
	return viewer;
}

bool
viewer_sees(const Viewer *viewer, const char *cluster, const char *account, const char *user)
{
	if (viewer == NULL || (user && strcmp(user, viewer->user) == 0))
		return true;
	return account && viewer->account_count > 0 &&
		   bsearch(&(CoordinatedAccount){cluster, account}, viewer->accounts, viewer->account_count,
				   sizeof(CoordinatedAccount), compare_accounts) != NULL;
}

const char *
viewer_condition(const Viewer *viewer, const char *cluster)
{
	StringInfoData accounts;

	if (viewer == NULL)
		return "true";
	initStringInfo(&accounts);
	for (int i = 0; i < viewer->account_count; i++)
		if (strcmp(viewer->accounts[i].cluster, cluster) == 0)
			appendStringInfo(&accounts, ", %s", quote_literal_cstr(viewer->accounts[i].account));
	return psprintf("(user_name = %s OR account IN (NULL%s))", quote_literal_cstr(viewer->user),
					accounts.data);
}
