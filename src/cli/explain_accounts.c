/*
 * explain_accounts.c
 *		Which of a user's accounts is best now, and which limits stand in the way.
 */
#include "postgres_fe.h"

#include "cli/explain.h"
#include "cli/limit_status.h"
#include "cli/table.h"
#include "cli/terminal.h"

#define LIMITS_SHOWN 5

/* clang-format off */
PGresult *
query_tight_limits(const Inquiry *inquiry)
{
	return query(
		"SELECT *, format('%s on %s is %s: %s of %s %s.', limit_name, holder, status, "
		GROUPED("taken") ", " GROUPED("limit_value") ", unit) AS explanation"
		" FROM " LIMITS_WITH_STATUS(OF_ASSOCIATION_THEN) " l WHERE status LIKE '%used up'"
		" ORDER BY part_taken DESC, holder, limit_name, tres",
		PARAMS(INQUIRY_PARAMS(inquiry)));
}

/*
 * A limit on a QOS binds the user in every account alike, and one on a single TRES, such as GPUs,
 * leaves other jobs free. So only the others can make an account a poor choice.
 */
PGresult *
query_associations(const Inquiry *inquiry)
{
	return query(
		"SELECT r.account, r.partition, r.fairshare, r.rank, r.user_count, l.limit_name,"
		" l.part_taken, coalesce(l.blocks, false) AS blocked"
		" FROM @extschema@.fairshare_rank($6::timestamptz, fairshare.only_cluster($4::text), $5::text) r"
		" LEFT JOIN LATERAL (SELECT limit_name, part_taken, status = 'used up'"
		"   AND coalesce(tres, 'cpu') IN ('cpu', 'billing', 'node', 'mem') AS blocks FROM "
		LIMITS_WITH_STATUS("r.user_name, r.account, $6, $4, $5, coalesce(r.partition, '')") " l"
		"  WHERE enforced AND qos IS NULL AND headroom IS NOT NULL"
		"  ORDER BY blocks DESC NULLS LAST, part_taken DESC LIMIT 1) l ON true"
		" WHERE r.user_name = $1::text AND r.account = coalesce($2::text, r.account)"
		"  AND ($3::text IS NULL OR coalesce(r.partition, '') IN ($3, ''))"
		" ORDER BY blocked, r.fairshare DESC, r.account, r.partition NULLS FIRST",
		PARAMS(INQUIRY_PARAMS(inquiry)));
}
/* clang-format on */

void
print_tight_limits(const PGresult *limits)
{
	for (int row = 0; row < Min(PQntuples(limits), LIMITS_SHOWN); row++)
	{
		bool blocks = field_number(limits, row, "headroom") <= 0;

		set_style(blocks ? STYLE_BAD : STYLE_WARNING);
		print_sentence(0, "The limit %s%s", field(limits, row, "explanation"),
					   blocks ? " Jobs that count against it wait, whatever your rank." : "");
		set_style(STYLE_PLAIN);
	}
	if (PQntuples(limits) > 0)
		printf("\"fairshare limits\" lists all your limits.\n\n");
}

static char *
association_name(const PGresult *associations, int row)
{
	const char *partition = field(associations, row, "partition");

	return psprintf("%s%s%s", field(associations, row, "account"), partition ? ", partition " : "",
					partition ? partition : "");
}

void
print_associations(const Inquiry *inquiry, const PGresult *associations)
{
	static const TableColumn columns[] = {
		{"Account"}, {"Rank", .is_number = true}, {"Factor", .is_number = true}, {"Fullest limit"}};
	PGresult *table = table_create(columns, lengthof(columns));
	bool has_partitions = false;

	for (int row = 0; row < PQntuples(associations); row++)
	{
		const char *limit = field(associations, row, "limit_name");
		double part = field_number(associations, row, "part_taken");

		has_partitions |= field(associations, row, "partition") != NULL;
		TABLE_ADD_ROW(table, association_name(associations, row), field(associations, row, "rank"),
					  psprintf("%.3f", field_number(associations, row, "fairshare")),
					  limit == NULL ? "none"
					  : part < 1	? psprintf("%s, %d%% taken", limit, (int) (100 * part))
									: psprintf("%s, used up", limit));
	}
	print_sentence(0, "%s has %d associations. Rank 1 of %s goes first.", inquiry->user,
				   PQntuples(associations), field(associations, 0, "user_count"));
	print_table(table, 2);
	print_sentence(0, "%s %s. For another, add --account%s.",
				   field_is_true(associations, 0, "blocked")
					   ? "A limit blocks each of them now. The best rank is in"
					   : "The best now is",
				   association_name(associations, 0), has_partitions ? " and --partition" : "");
	printf("\n");
	PQclear(table);
}
