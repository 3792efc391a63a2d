/*
 * unranked.c
 *		What can be said when all that is loaded is a part of an sshare.
 */
#include "postgres_fe.h"

#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/unranked.h"

#define UNRANKED_ROWS                                                                              \
	"SELECT s.* FROM fairshare.reported_share s JOIN fairshare.cluster c ON c.name = s.cluster"    \
	" WHERE s.cluster = coalesce($1::text, s.cluster) AND c.associations IS NULL"                  \
	" AND NOT EXISTS (SELECT FROM fairshare.association a WHERE a.cluster = s.cluster)"

/* A user's rows come with those of their accounts. */
static const char figures_query[] =
	"WITH s AS (" UNRANKED_ROWS ")"
	" SELECT cluster AS \"Cluster\", account AS \"Account\", user_name AS \"User\","
	"  round(100 * norm_shares::numeric, 1) AS \"Share %\","
	"  round(100 * effective_usage::numeric, 1) AS \"Usage %\","
	"  round(raw_usage::numeric) AS \"RawUsage\", round(fairshare::numeric, 6) AS \"Factor\""
	" FROM s WHERE ($2::text IS NULL AND (account <> 'root' OR user_name IS NOT NULL)) OR $2 IN (account, user_name)"
	"  OR (user_name IS NULL AND (cluster, account) IN (SELECT cluster, account FROM s WHERE user_name = $2))"
	" ORDER BY cluster, line";

bool
print_unranked_sshare(const char *name)
{
	PGresult *figures;

	if (restricted_role() || !query_value(UNRANKED_ROWS " LIMIT 1", PARAMS(common_options.cluster)))
		return false;

	figures = query(figures_query, PARAMS(common_options.cluster, name));
	if (PQntuples(figures) > 0 && is_for_people())
	{
		print_wrapped(0, "Slurm's own figures, as sshare printed them. Whoever has used more than "
						 "their share falls behind, and a higher factor goes first.");
		print_table(figures, 2);
	}
	PQclear(figures);
	report_warning("nothing is ranked, because the loaded sshare is only a part of the tree");
	report_hint("Load all of it: sshare -a -l -m -P | fairshare load -");
	return true;
}
