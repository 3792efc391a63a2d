/*
 * read_policy.c
 *	  Reads a cluster's stored policy as a list of changes.
 *
 * A cloud cluster changes its size at every sync, so ten years leave a million rows that no charge
 * depends on. Only two kinds of row are read: those at which charges change, and those in force
 * at the times that the caller asks for.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/server/statement.h"
#include "pg/site/site_parts.h"
#include "policy/what_if.h"

/* The exports of one sync can be dated this far apart. */
#define SAME_SYNC_SECONDS 60

/* The columns of each statement. The values are those of the reader's keys, as text. */
enum
{
	NAME,
	VALID_FROM,
	VALID_UNTIL,
	OF_FIRST_SNAPSHOT,
	FIRST_VALUE
};

/* A start of the controller, which was first seen in a later snapshot. */
typedef struct Restart
{
	Seconds at;
	Seconds seen;
	bool is_only_way; /* in that release, nothing else brings a new slurm.conf into force */
} Restart;

typedef struct PolicyReader
{
	const Site *site;
	Seconds since; /* the times asked for */
	Seconds through;
	List *changes;
	List *restarts; /* in order */
	Change *last_boot;

	/* Of the table that is being read */
	Subject subject;
	const char *const *keys;
	const char *name; /* of the row before */
	int first_change; /* of that row */
} PolicyReader;

static Seconds
time_of(Datum value)
{
	return seconds_from_timestamp(DatumGetTimestampTz(value));
}

static Datum
time_datum(Seconds time)
{
	return TimestampTzGetDatum(seconds_to_timestamp(time));
}

/* A key that we do not know is passed over: a newer version may have stored it. */
static Change *
append_change(PolicyReader *reader, const char *name, const char *value, Seconds from,
			  Seconds until)
{
	const PolicyKey *key = policy_key_find(reader->subject, name);
	Change *change;

	if (key == NULL)
		return NULL;
	change = palloc(sizeof(Change));
	*change = (Change){key, '=', value, reader->name, .from = from, .until = until};
	reader->changes = lappend(reader->changes, change);
	return change;
}

/* A restart is seen only at the next snapshot, but it moved the ticks when it happened. */
static void
note_restart(PolicyReader *reader, Change *boot)
{
	Restart *restart = palloc(sizeof(Restart));

	*restart = (Restart){Min(boot->from, strtoll(boot->value, NULL, 10)), boot->from};
	reader->restarts = lappend(reader->restarts, restart);
	if (reader->last_boot)
		reader->last_boot->until = restart->at;
	reader->last_boot = boot;
	boot->from = Max(restart->at, SECONDS_MIN);
	boot->until = SECONDS_MAX;
}

/* The restart that was first seen within "slack" of this time, or NULL. */
static const Restart *
restart_seen_at(const PolicyReader *reader, Seconds time, Seconds slack)
{
	int low = 0;
	int high = list_length(reader->restarts);

	while (low < high)
	{
		int middle = (low + high) / 2;
		const Restart *restart = list_nth(reader->restarts, middle);

		if (restart->seen < time - slack)
			low = middle + 1;
		else if (restart->seen > time + slack)
			high = middle;
		else
			return restart;
	}
	return NULL;
}

static void
read_setting(const Datum *values, const bool *nulls, void *arg)
{
	PolicyReader *reader = arg;
	const char *previous = reader->name;
	Change *change;

	reader->name = TextDatumGetCString(values[NAME]);
	change = append_change(reader, reader->name, TextDatumGetCString(values[FIRST_VALUE]),
						   previous && pg_strcasecmp(previous, reader->name) == 0
							   ? time_of(values[VALID_FROM])
							   : SECONDS_MIN,
						   time_of(values[VALID_UNTIL]));
	if (change && change->key->offset == offsetof(Settings, boot_time))
		note_restart(reader, change);
}

static void
note_version(const PolicyReader *reader, const Change *version)
{
	Settings settings;
	ListCell *cell;

	change_apply(version, &settings);
	foreach(cell, reader->restarts)
	{
		Restart *restart = lfirst(cell);

		if (version->from <= restart->seen && restart->seen < version->until)
			restart->is_only_way = settings.version >= RECONFIGURE_RESTARTS_VERSION;
	}
}

/*
 * A setting that is first seen along with a restart dates from that restart, if nothing else could
 * have brought it in. In any release, PriorityUsageResetPeriod=NOW clears the usage at a restart.
 */
static void
date_settings(const PolicyReader *reader)
{
	ListCell *cell;

	foreach(cell, reader->changes)
		if (((Change *) lfirst(cell))->key->offset == offsetof(Settings, version))
			note_version(reader, lfirst(cell));
	foreach(cell, reader->changes)
	{
		Change *change = lfirst(cell);
		size_t field = change->key->offset;
		const Restart *restart = restart_seen_at(reader, change->from, 0);

		if (restart && field != offsetof(Settings, boot_time) &&
			(restart->is_only_way || (field == offsetof(Settings, reset_period) &&
									  pg_strcasecmp(change->value, "NOW") == 0)))
			change->from = Max(restart->at, SECONDS_MIN);
	}
}

/* The settings that change with the cluster's size. The index setting_history leaves them out. */
#define SIZES "'ClusterCPUs', 'ClusterNodes', 'ClusterTRES'"

/* For a name n: its rows that are in force from "since" through "through", or else its first. */
#define ROWS_DURING(table, since, through)                                                         \
	"SELECT * FROM fairshare." table " r WHERE r.cluster = $1 AND r.name = n.name"                 \
	" AND r.valid_from >= coalesce((SELECT max(valid_from) FROM fairshare." table                  \
	"   WHERE cluster = $1 AND name = n.name AND valid_from <= " since "), '-infinity')"           \
	" AND r.valid_from <= greatest(" through ", (SELECT min(valid_from) FROM fairshare." table     \
	"   WHERE cluster = $1 AND name = n.name)) OFFSET 0"

static void
read_settings(PolicyReader *reader, Datum cluster)
{
	/* clang-format off */
	static Statement settings = {
		"SELECT name, valid_from, valid_until, NULL, value FROM ("
		"  SELECT * FROM fairshare.setting WHERE cluster = $1 AND name NOT IN (" SIZES ")"
		"  UNION ALL SELECT s.* FROM unnest(ARRAY[" SIZES "]) n (name),"
		"   LATERAL (" ROWS_DURING("setting", "$2", "$3") ") s) s"
		" ORDER BY lower(name COLLATE \"C\"), valid_from",
		{TEXTOID, TIMESTAMPTZOID, TIMESTAMPTZOID}};
	/* clang-format on */

	reader->subject = SUBJECT_SETTINGS;
	statement_read(&settings,
				   (Datum[]){cluster, time_datum(reader->since), time_datum(reader->through)},
				   read_setting, reader);
	date_settings(reader);
}

/* Whether a name exists matters only at the times asked for, and makes no era outside them. */
static void
note_existence(PolicyReader *reader, Seconds from, Seconds until)
{
	if (from <= reader->through && until > reader->since)
		append_change(reader, "Exists", "yes", from <= reader->since ? SECONDS_MIN : from,
					  until > reader->through ? SECONDS_MAX : until);
}

/*
 * A job proves that its partition and QOS existed, whatever the snapshots say. So a row's values
 * hold until the next row of that name, and the first one's from the beginning of time.
 */
static void
read_named(const Datum *values, const bool *nulls, void *arg)
{
	PolicyReader *reader = arg;
	Seconds from = time_of(values[VALID_FROM]);
	const Restart *restart = reader->subject == SUBJECT_PARTITION
								 ? restart_seen_at(reader, from, SAME_SYNC_SECONDS)
								 : NULL;
	const char *previous = reader->name;
	bool earliest;

	/* Partitions come from slurm.conf, as settings do. */
	if (restart && restart->is_only_way)
		from = Max(Min(from, restart->at), SECONDS_MIN);
	reader->name = TextDatumGetCString(values[NAME]);
	earliest = previous == NULL || strcmp(previous, reader->name) != 0;
	for (int i = reader->first_change; !earliest && i < list_length(reader->changes); i++)
		((Change *) list_nth(reader->changes, i))->until = from;

	note_existence(reader, DatumGetBool(values[OF_FIRST_SNAPSHOT]) ? SECONDS_MIN : from,
				   time_of(values[VALID_UNTIL]));
	reader->first_change = list_length(reader->changes);
	for (int key = 0; reader->keys[key]; key++)
		if (!nulls[FIRST_VALUE + key])
			append_change(reader, reader->keys[key], TextDatumGetCString(values[FIRST_VALUE + key]),
						  earliest ? SECONDS_MIN : from, SECONDS_MAX);
}

static void
read_table(PolicyReader *reader, Subject subject, const char *const *keys, Statement *statement,
		   const Datum *args)
{
	reader->subject = subject;
	reader->keys = keys;
	reader->name = NULL;
	statement_read(statement, args, read_named, reader);
}

static void
read_partitions(PolicyReader *reader, Datum cluster)
{
	static const char *const keys[] = {"TRESBillingWeights",
									   "MaxTime",
									   "OverTimeLimit",
									   "PriorityJobFactor",
									   "PriorityTier",
									   "QOS",
									   "TRES",
									   "Nodes",
									   "OverSubscribe",
									   "State",
									   "DefaultTime",
									   "LLN",
									   PARTITION_LIMITS(LIMIT_NAME) NULL};
	/* clang-format off */
	static Statement partitions = {
		"SELECT DISTINCT ON (p.name, valid_from)"
		" p.name, valid_from, valid_until, valid_from = min(valid_from) OVER (),"
		" billing_weights, ceil(extract(epoch FROM max_time) / 60)::text, over_time_limit,"
		" priority_job_factor::text, priority_tier::text, qos, total_tres,"
		" nodes, over_subscribe, state, ceil(extract(epoch FROM default_time) / 60)::text, lln"
		PARTITION_LIMITS(LIMIT_SQL)
		" FROM (SELECT name, at AS since, at AS through FROM unnest($2, $3) c (name, at)"
		"       UNION ALL SELECT DISTINCT unnest($2), $4, $5) n,"
		" LATERAL (" ROWS_DURING("partition", "n.since", "n.through") ") p"
		" ORDER BY p.name, valid_from",
		{TEXTOID, TEXTARRAYOID, TIMESTAMPTZARRAYOID, TIMESTAMPTZOID, TIMESTAMPTZOID}};
	/* clang-format on */
	Datum args[] = {cluster, 0, 0, time_datum(reader->since), time_datum(reader->through)};

	if (find_price_changes(cluster, &args[1], &args[2]))
		read_table(reader, SUBJECT_PARTITION, keys, &partitions, args);
}

/* Charges need only the QOS that ever had a usage factor, which is few where each project has one.
 */
static void
read_qos(PolicyReader *reader, Datum cluster)
{
	static const char *const factor_keys[] = {"UsageFactor", NULL};
	static Statement factors = {
		"SELECT name, valid_from, valid_until, false, usage_factor::text"
		" FROM (SELECT DISTINCT name FROM fairshare.qos WHERE cluster = $1 AND usage_factor <> 1) n,"
		" LATERAL (SELECT valid_from, valid_until, usage_factor FROM fairshare.qos"
		"          WHERE cluster = $1 AND name = n.name OFFSET 0) q ORDER BY name, valid_from",
		{TEXTOID}};
	static const char *const keys[] = {"UsageFactor", "Priority", "Flags", "LimitFactor",
									   QOS_LIMITS(LIMIT_NAME) NULL};
	/* clang-format off */
	static Statement all = {
		"SELECT name, valid_from, valid_until, valid_from = earliest,"
		" usage_factor::text, priority::text, flags, limit_factor::text" QOS_LIMITS(LIMIT_SQL)
		" FROM (SELECT *, min(valid_from) OVER () AS earliest, lead(valid_from) OVER w AS next_from,"
		"        (usage_factor, flags) IS DISTINCT FROM (lag(usage_factor) OVER w, lag(flags) OVER w) AS charges_differ"
		"       FROM fairshare.qos WHERE cluster = $1 WINDOW w AS (PARTITION BY name ORDER BY valid_from)) q"
		" WHERE charges_differ OR (valid_from <= $3 AND coalesce(next_from > $2, true))"
		" ORDER BY name, valid_from",
		{TEXTOID, TIMESTAMPTZOID, TIMESTAMPTZOID}};
	/* clang-format on */
	Datum args[] = {cluster, time_datum(reader->since), time_datum(reader->through)};

	if (reader->site->request.for_queue)
		read_table(reader, SUBJECT_QOS, keys, &all, args);
	else
		read_table(reader, SUBJECT_QOS, factor_keys, &factors, args);
}

static void
read_override(const Datum *values, const bool *nulls, void *arg)
{
	PolicyReader *reader = arg;

	reader->changes =
		list_concat(reader->changes, what_if_parse(TextDatumGetCString(values[0]), ORIGIN_OVERRIDE,
												   reader->site->zone));
}

List *
site_stored_changes(const Site *site)
{
	static Statement overrides = {
		"SELECT change FROM fairshare.override WHERE cluster = $1 ORDER BY added, change",
		{TEXTOID}};
	const SiteRequest *request = &site->request;
	PolicyReader reader = {site, request->as_of - (request->for_queue ? request->span : 0),
						   request->as_of};
	Datum cluster = CStringGetTextDatum(site->cluster);

	read_settings(&reader, cluster);
	read_partitions(&reader, cluster);
	read_qos(&reader, cluster);
	statement_read(&overrides, &cluster, read_override, &reader);
	return reader.changes;
}

/* For the trigger on fairshare.override: one bad row would stop every ranking. */
PG_FUNCTION_INFO_V1(fairshare_is_what_if);
Datum
fairshare_is_what_if(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(what_if_parse(text_to_cstring(PG_GETARG_TEXT_PP(0)), ORIGIN_OVERRIDE, NULL) !=
				   NIL);
}
