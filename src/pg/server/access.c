/*
 * access.c
 *	  Who may see what. Access follows from ordinary privileges, so it is inherited through role
 *	  membership and survives a dump.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "pg/server/access.h"
#include "pg/server/statement.h"

static bool
may_select(const char *name)
{
	Oid table = extension_relation(name);

	return OidIsValid(table) && pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
}

const char *
access_viewer(void)
{
	if (may_select("job"))
		return NULL;
	if (!may_select("standing"))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for fair-share data"),
				errdetail(
					"Role \"%s\" needs access itself, even through a view that another role owns.",
					GetUserNameFromId(GetUserId(), false)),
				errhint("The owner of the extension can give access with fairshare_grant()."));
	return GetUserNameFromId(GetUserId(), false);
}

void
access_require_read(const char *what)
{
	if (access_viewer() != NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied for %s", what),
				errdetail("It would reveal other users' usage, and needs \"read\" access."));
}
