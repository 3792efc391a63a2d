/*
 * subject.c
 *		Which user a command is about.
 */
#include "postgres_fe.h"

#include "common/username.h"

#include "cli/database.h"
#include "cli/subject.h"

const char *
restricted_role(void)
{
	return query_value("SELECT current_user WHERE NOT fairshare.sees_all()", NO_PARAMS);
}

/* A role that sees everything is often shared, and its name is then nobody's. */
const char *
subject_user(const char *named)
{
	const char *role = restricted_role();
	const char *user = named ? named : role ? role : get_user_name_or_exit("fairshare");

	if (named == NULL)
		hint_on_unknown_name(psprintf("No user was named, so \"%s\" was assumed: your %s.", user,
									  role ? "role in the database" : "login name"));
	else if (role)
		hint_on_unknown_name(psprintf("You are connected as \"%s\".", role));
	return user;
}
