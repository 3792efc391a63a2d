/*
 * snapshot_log.c
 *	  When snapshots were taken, and what each could carry: fairshare.snapshot.
 *
 * Every time is kept. If A was seen at 1, 3 and 5, and B arrives late with the time 2, only the
 * entry for time 3 tells when B ended. A sync adds 100,000 times a year, so they collect in a short
 * array and move to the long one in batches: an update leaves a toasted value alone.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/snapshot_log.h"
#include "pg/server/statement.h"

#define ARGUMENT_TYPES                                                                             \
	{                                                                                              \
		TEXTOID, TEXTOID, TIMESTAMPTZOID, INT4OID, TEXTOID, INT8OID                                \
	}

/* Tests the cheap condition first. */
#define SEEN_THEN                                                                                  \
	"CASE WHEN $3 BETWEEN s.first_seen AND s.last_seen"                                            \
	" THEN $3 = ANY (s.seen_earlier || s.seen_lately) ELSE false END"

/* Of n times, keeping about sqrt(2n) in the short array writes the least on average. */
#define HAS_ROOM                                                                                   \
	"cardinality(s.seen_lately) < greatest(100, sqrt(pg_column_size(s.seen_earlier) / 4))"

static Statement add_time = {
	"INSERT INTO fairshare.snapshot AS s"
	" (cluster, topic, authority, carries, digest, first_seen, last_seen, seen_lately)"
	" VALUES ($1, $2, $4, string_to_array($5, '|'), $6, $3, $3, ARRAY[$3])"
	" ON CONFLICT (cluster, topic, digest) DO UPDATE SET"
	"  first_seen = least(s.first_seen, $3), last_seen = greatest(s.last_seen, $3),"
	"  seen_earlier = CASE WHEN " HAS_ROOM " THEN s.seen_earlier"
	"                      ELSE s.seen_earlier || s.seen_lately END,"
	"  seen_lately = CASE WHEN " HAS_ROOM " THEN s.seen_lately || $3"
	"                     ELSE ARRAY[$3] END"
	" WHERE NOT " SEEN_THEN,
	ARGUMENT_TYPES};

static Statement withdraw_rivals = {
	"WITH rival AS ("
	"  SELECT digest, array_remove(seen_earlier || seen_lately, $3) AS seen"
	"  FROM fairshare.snapshot s"
	"  WHERE cluster = $1 AND topic = $2 AND authority = $4 AND digest <> $6"
	"    AND carries = string_to_array($5, '|') AND " SEEN_THEN "),"
	" unseen AS ("
	"  DELETE FROM fairshare.snapshot s USING rival r"
	"  WHERE s.cluster = $1 AND s.topic = $2 AND s.digest = r.digest AND r.seen = '{}')"
	" UPDATE fairshare.snapshot s SET seen_earlier = r.seen, seen_lately = '{}',"
	"  (first_seen, last_seen) = (SELECT min(t), max(t) FROM unnest(r.seen) t)"
	" FROM rival r"
	" WHERE s.cluster = $1 AND s.topic = $2 AND s.digest = r.digest AND r.seen <> '{}'",
	ARGUMENT_TYPES};

/* A snapshot's kind is its authority and what it carries. The indexes have it in this form. */
#define KIND "authority, hash_array_extended(carries, 0)"
#define OF_TOPIC " FROM fairshare.snapshot WHERE cluster = $1 AND topic = $2"
#define OF_KIND "SELECT *" OF_TOPIC " AND (" KIND ") = (k.number, k.hash)"

/*
 * Of each kind, only three matter: those seen since this moment, the one last seen before it, and
 * the first. Precedence: the authority, then the fuller file, then the arbitrary but fixed digest.
 */
static Statement find_others = {
	"WITH RECURSIVE kind (number, hash) AS ("
	"  (SELECT " KIND OF_TOPIC " ORDER BY 1, 2 LIMIT 1)"
	"  UNION ALL SELECT n.* FROM kind k, LATERAL ("
	"   SELECT " KIND OF_TOPIC " AND (" KIND ") > (k.number, k.hash) ORDER BY 1, 2 LIMIT 1) n),"
	" other AS MATERIALIZED ("
	"  SELECT carries, authority, digest, first_seen,"
	"   CASE WHEN last_seen <= $3 THEN last_seen WHEN first_seen <= $3 THEN"
	"    (SELECT max(t) FROM unnest(seen_earlier || seen_lately) t WHERE t <= $3) END AS previous,"
	"   CASE WHEN first_seen > $3 THEN first_seen WHEN last_seen > $3 THEN"
	"    (SELECT min(t) FROM unnest(seen_earlier || seen_lately) t WHERE t > $3) END AS next"
	"  FROM kind k, LATERAL (" OF_KIND " AND last_seen >= $3"
	"   UNION ALL (" OF_KIND " AND last_seen < $3 ORDER BY last_seen DESC LIMIT 1)"
	"   UNION ALL (" OF_KIND " ORDER BY first_seen LIMIT 1)) s)"
	" SELECT array_to_string(carries, '|'), authority, min(first_seen),"
	"  coalesce(max(previous), '-infinity'), coalesce(min(next), 'infinity'),"
	"  coalesce(bool_or(previous = $3 AND (authority, cardinality(carries), digest)"
	"                   > ($4, cardinality(string_to_array($5, '|')), $6)), false)"
	" FROM other GROUP BY carries, authority",
	ARGUMENT_TYPES};

typedef struct Kind
{
	const char *carries;
	Authority authority;
	Neighbours neighbours;
} Kind;

static void
add_kind(const Datum *values, const bool *nulls, void *arg)
{
	SnapshotEntry *entry = arg;
	Kind *kind = palloc(sizeof(Kind));

	*kind = (Kind){TextDatumGetCString(values[0]),
				   DatumGetInt32(values[1]),
				   {DatumGetTimestampTz(values[2]), DatumGetTimestampTz(values[3]),
					DatumGetTimestampTz(values[4]), DatumGetBool(values[5])}};
	entry->others = lappend(entry->others, kind);
}

bool
snapshot_log_add(SnapshotEntry *entry, bool replace)
{
	Datum args[] = {
		CStringGetTextDatum(entry->cluster), CStringGetTextDatum(topics[entry->topic].name),
		TimestampTzGetDatum(entry->at),		 Int32GetDatum(entry->authority),
		CStringGetTextDatum(entry->carries), Int64GetDatum(entry->digest)};
	ListCell *cell;

	if (replace)
		statement_write(&withdraw_rivals, args, NULL, NULL);
	statement_write(&find_others, args, add_kind, entry);
	statement_write(&add_time, args, NULL, NULL);

	foreach(cell, entry->others)
	{
		const Kind *kind = lfirst(cell);

		if (kind->neighbours.outranked && kind->authority == entry->authority &&
			strcmp(kind->carries, entry->carries) == 0)
			return false;
	}
	return true;
}

Neighbours
snapshot_log_neighbours(const SnapshotEntry *entry, const char *name)
{
	Neighbours all = {DT_NOEND, DT_NOBEGIN, DT_NOEND, false};
	ListCell *cell;

	foreach(cell, entry->others)
	{
		const Kind *kind = lfirst(cell);

		if (name && !key_is_one_of(name, kind->carries))
			continue;
		all.first = Min(all.first, kind->neighbours.first);
		all.previous = Max(all.previous, kind->neighbours.previous);
		all.next = Min(all.next, kind->neighbours.next);
		all.outranked |= kind->neighbours.outranked;
	}
	return all;
}
