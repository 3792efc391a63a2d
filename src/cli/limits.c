/*
 * limits.c
 *		fairshare limits: the limits on a user, and how much of each is taken.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/limit_status.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"

static const char *as_of;
static const char *what_if;
static const char *account;
static bool all_users;

#define LIMITS                                                                                     \
	LIMITS_WITH_STATUS("user_name => $1::text, account => $2::text, cluster => $3::text,"          \
					   " what_if => $4::text, as_of => $5::timestamptz")

/* clang-format off */
static const char table_query[] =
	"SELECT limit_name AS \"Limit\", holder AS \"On\", round(taken::numeric) AS \"Taken\","
	" round(limit_value::numeric) AS \"Of\", unit AS \"Unit\","
	" concat_ws(' ', floor(100 * part_taken) || '%', status) AS \"Full\""
	" FROM " LIMITS " l ORDER BY part_taken DESC NULLS LAST, holder, limit_name, tres";
/* clang-format on */

static ExitStatus
run_limits(int operand_count, char **operands)
{
	const char *user = NULL;
	PGresult *limits;

	if (all_users && operand_count > 0)
		fail("give either a user or --all");
	if (!all_users)
		user = subject_user(operand_count > 0 ? operands[0] : NULL);
	as_of = moment_in_view(as_of, common_options.cluster);
	limits = query(is_for_people() ? table_query : "SELECT * FROM " LIMITS " l",
				   PARAMS(user, account, common_options.cluster, what_if, as_of));

	if (!print_in_format(limits))
	{
		print_sentence(0, "%s on %s at %s%s", PQntuples(limits) > 0 ? "Limits" : "No limits",
					   user ? user : "anyone", as_of, PQntuples(limits) > 0 ? "\n" : ".");
		if (PQntuples(limits) > 0)
			print_table(limits, 0);
	}
	PQclear(limits);
	return EXIT_OK;
}

static const Option options[] = {
	{"account", "NAME", "only in this account", &account},
	{"all", NULL, "the limits of all users and accounts", .flag = &all_users},
	{"as-of", "TIME", "as things stood then (default: now)", &as_of},
	{"what-if", "CHANGE", "under this change, in slurm.conf syntax", &what_if},
	{NULL},
};

const Command limits_command = {
	.name = "limits",
	.operands = "[USER]",
	.max_operands = 1,
	.summary = "list the limits on a user, and how much of each is taken",
	.description =
		"Lists the limits on a user, on the accounts above and on their QOS, the fullest "
		"first. A job waits while it would exceed one. A limit on each single job has "
		"nothing taken. USER defaults to you.",
	.example = "fairshare limits\n"
			   "fairshare limits --all --account biology",
	.options = options,
	.has_formats = true,
	.run = run_limits,
};
