/*
 * show.c
 *		fairshare show: the tree, with each row's share beside its usage.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/chart.h"
#include "cli/command.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/unranked.h"

#define NAME_WIDTH 27
#define BAR_WIDTH 10
#define MAX_INDENT 12

#define RANKING "@extschema@.fairshare_rank($1::timestamptz, $2::text, $3::text)"

static const char *as_of;
static const char *what_if;
static const char *depth;
static const char *sort = "name";

/* How each choice of --sort orders the rows within one account. */
static const struct
{
	const char *name;
	const char *order;
} sorts[] = {{"name", NULL},
			 {"overuse", "effective_usage / nullif(norm_shares, 0) DESC NULLS LAST"},
			 {"usage", "raw_usage DESC"},
			 {"rank", "level_fs DESC, rank, fairshare DESC"}};

/* The ranking as a table with the column "ordinality", which gives the order to print. */
static const char *
ordered_ranking(void)
{
	for (size_t i = 0; i < lengthof(sorts); i++)
	{
		if (pg_strcasecmp(sort, sorts[i].name) != 0)
			continue;
		if (sorts[i].order == NULL)
			return RANKING " WITH ORDINALITY r";
		return psprintf(
			"(WITH RECURSIVE s AS (SELECT *, row_number() OVER (ORDER BY %s, association_key) AS place"
			"  FROM " RANKING "),"
			" t AS (SELECT *, ARRAY[dense_rank() OVER (ORDER BY cluster)] AS ordinality FROM s WHERE depth = 0"
			"  UNION ALL SELECT s.*, t.ordinality || s.place FROM t JOIN s"
			"  ON (s.cluster, s.parent_account) = (t.cluster, t.account) WHERE t.user_name IS NULL)"
			" TABLE t) r",
			sorts[i].order);
	}
	fail("--sort must be name, overuse, usage or rank, not \"%s\"", sort);
}

/* Sending numbers as text is much of the work, so a drawing gets only those that it shows. */
static const char *
columns(void)
{
	if (common_options.csv || common_options.json)
		return "cluster, account, user_name, partition, parent_account, depth, raw_shares, "
			   "norm_shares, raw_usage, norm_usage, effective_usage, level_fs, fairshare, rank, "
			   "user_count";
	return "cluster, account, user_name, partition, depth, raw_shares, norm_shares, "
		   "effective_usage, fairshare, rank";
}

static PGresult *
query_tree(void)
{
	char *sql =
		psprintf("SELECT %s FROM %s WHERE depth <= coalesce($4::int, depth) ORDER BY ordinality",
				 columns(), ordered_ranking());
	PGresult *tree = query(sql, PARAMS(as_of, common_options.cluster, what_if, depth));

	pg_free(sql);
	return tree;
}

/* A name can be both a user's and an account's. Each comes with the accounts above it. */
static PGresult *
query_branch(const char *name)
{
	char *sql = psprintf(
		"WITH RECURSIVE r AS (SELECT * FROM %s),"
		" a AS (SELECT cluster, account, parent_account FROM r WHERE user_name IS NULL),"
		" above AS (SELECT cluster, account FROM r WHERE coalesce(user_name, account) = $5::text"
		"  UNION SELECT cluster, a.parent_account FROM above JOIN a USING (cluster, account)),"
		" below AS (SELECT cluster, account FROM a WHERE account = $5"
		"  UNION SELECT a.cluster, a.account FROM below b"
		"  JOIN a ON (a.cluster, a.parent_account) = (b.cluster, b.account))"
		" SELECT %s FROM r WHERE depth <= coalesce($4::int, depth) AND (user_name = $5"
		"  OR (cluster, account) IN (TABLE below)"
		"  OR (user_name IS NULL AND (cluster, account) IN (TABLE above)))"
		" ORDER BY ordinality",
		ordered_ranking(), columns());
	PGresult *tree = query(sql, PARAMS(as_of, common_options.cluster, what_if, depth, name));

	pg_free(sql);
	return tree;
}

/* The server knows the nearest name of each kind, and gives it when asked for a history. */
static _Noreturn void
fail_unknown(const char *name)
{
	report_error("there is no user or account \"%s\" to show", name);
	for (int is_user = 1; is_user >= 0; is_user--)
	{
		PGresult *result = try_query(
			"SELECT FROM @extschema@.fairshare_history($1::timestamptz, $1, cluster => $2::text,"
			" user_name => $3::text, account => $4::text)",
			PARAMS(as_of, common_options.cluster, is_user ? name : NULL, is_user ? NULL : name));
		const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

		if (hint && failed_with(result, SQLSTATE_UNDEFINED_OBJECT))
			report_hint("%s: %s", is_user ? "A user" : "An account", hint);
		PQclear(result);
	}
	exit(EXIT_FAILED);
}

static void
print_heading(const char *cluster)
{
	char *title = psprintf("Cluster %s at %s%s%s", cluster, as_of, what_if ? ", what if " : "",
						   what_if ? what_if : "");

	print_wrapped(0, title);
	print_age_of_data(cluster, as_of);
	set_style(STYLE_BOLD);
	printf("\n%-*s %6s %*s %6s %*s %8s %6s", NAME_WIDTH, "Account or user", "Share", BAR_WIDTH, "",
		   "Usage", BAR_WIDTH, "", "Factor", "Rank");
	set_style(STYLE_PLAIN);
	printf("\n");
	pg_free(title);
}

static void
print_name(const PGresult *tree, int row)
{
	const char *user = field(tree, row, "user_name");
	const char *partition = field(tree, row, "partition");
	int indent = Min((int) field_number(tree, row, "depth"), MAX_INDENT);
	char *name = user == NULL ? psprintf("%s/", field(tree, row, "account"))
				 : partition  ? psprintf("%s (%s)", user, partition)
							  : pg_strdup(user);

	printf("%*s", indent, "");
	set_style(user ? STYLE_PLAIN : STYLE_BOLD);
	print_fitted(name, NAME_WIDTH - indent);
	set_style(STYLE_PLAIN);
	pg_free(name);
}

/* Returns the spaces that the bar has left unfilled. */
static int
print_part(double part, Style style)
{
	int used;

	printf(" %5.1f%%", Min(100 * part, 999.9));
	if (!(part > 0))
		return BAR_WIDTH + 1;
	putchar(' ');
	set_style(style);
	used = print_bar(part, BAR_WIDTH);
	set_style(STYLE_PLAIN);
	return BAR_WIDTH - used;
}

static void
print_row(const PGresult *tree, int row)
{
	double share = field_number(tree, row, "norm_shares");
	double usage = field_number(tree, row, "effective_usage");
	double factor = field_number(tree, row, "fairshare");
	const char *rank = field(tree, row, "rank");
	bool is_parent = field(tree, row, "raw_shares") == NULL;
	int spaces;

	print_name(tree, row);
	if (is_parent)
		printf(" %6s %*s", "parent", BAR_WIDTH, "");
	else
		printf("%*s", print_part(share, STYLE_DIM), "");
	spaces = print_part(usage, is_parent ? STYLE_DIM : usage > share ? STYLE_BAD : STYLE_GOOD);
	if (!isnan(factor))
		printf("%*s %8.6f", spaces, "", factor);
	if (rank)
		printf(" %6s", rank);
	printf("\n");
}

static void
print_tree(const PGresult *tree)
{
	for (int row = 0; row < PQntuples(tree); row++)
	{
		if (field_number(tree, row, "depth") > 0)
		{
			print_row(tree, row);
			continue;
		}
		if (row > 0)
			printf("\n");
		print_heading(field(tree, row, "cluster"));
		printf("root/\n");
	}
}

static ExitStatus
run_show(int operand_count, char **operands)
{
	PGresult *tree;

	check_number("--depth", depth, PG_INT32_MAX, true);
	as_of = moment_in_view(as_of, common_options.cluster);
	tree = operand_count > 0 ? query_branch(operands[0]) : query_tree();

	if (PQntuples(tree) == 0 && print_unranked_sshare(operand_count > 0 ? operands[0] : NULL))
		exit(EXIT_FAILED);
	if (PQntuples(tree) == 0 && operand_count > 0)
		fail_unknown(operands[0]);
	if (PQntuples(tree) == 0 && restricted_role())
		report_warning("you are connected as \"%s\", and the tree has no Slurm user of that name",
					   restricted_role());
	else if (PQntuples(tree) == 0)
		report_warning("there is nothing to show; \"fairshare load\" reads Slurm's exports");
	if (!print_in_format(tree))
		print_tree(tree);
	PQclear(tree);
	return EXIT_OK;
}

static const Option options[] = {
	{"as-of", "TIME", "the tree as it stood then (default: now)", &as_of},
	{"what-if", "CHANGE", "under this change, in slurm.conf syntax", &what_if},
	{"depth", "LEVELS", "only so many levels below root", &depth},
	{"sort", "KEY", "order each account's rows by name, overuse, usage or rank", &sort},
	{NULL},
};

const Command show_command = {
	.name = "show",
	.operands = "[USER | ACCOUNT]",
	.max_operands = 1,
	.summary = "print the tree, with each row's share beside its usage",
	.description = "Prints the tree of accounts and users, or the branch of one of them. Share and "
				   "usage are sshare's NormShares and EffectvUsage: whoever has used more than "
				   "their share falls behind. Rank 1 goes first.",
	.example = "fairshare show biology --sort overuse\n"
			   "fairshare show --depth 1 --what-if 'PriorityDecayHalfLife=14-0'",
	.options = options,
	.has_formats = true,
	.run = run_show,
};
