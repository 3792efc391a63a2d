/*
 * read_policy.c
 *	  Reads a cluster's stored policy as a list of changes.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/did_you_mean.h"
#include "pg/server/statement.h"
#include "pg/site/site_parts.h"
#include "policy/what_if.h"
#include "slurm/records/settings.h"

/*
 * Each statement gives a name and a period, whether the row is of the first snapshot, and
 * values.
 */
#define OF_FIRST_SNAPSHOT 3
#define FIRST_VALUE 4

typedef struct Restart
{
	Seconds at;
	Seconds seen;
} Restart;

typedef struct PolicyReader
{
	const Site *site;
	List *changes;
	Subject subject;
	const char *const *keys;

	/* The row before: its name, and where its changes begin. */
	const char *name;
	int first_change;

	List *restarts;
} PolicyReader;

static Change *
append_change(PolicyReader *reader, const char *key, const char *value, Seconds from, Seconds until)
{
	Change *change = palloc(sizeof(Change));

	*change = (Change){policy_key_find(reader->subject, key),
					   '=',
					   value,
					   reader->name,
					   .from = from,
					   .until = until};
	if (change->key)
		reader->changes = lappend(reader->changes, change);
	return change;
}

/* Notes the row's name, and returns whether it is that name's earliest row. */
static bool
begin_row(PolicyReader *reader, const Datum *values)
{
	const char *previous = reader->name;

	reader->name = TextDatumGetCString(values[0]);
	return previous == NULL || pg_strcasecmp(previous, reader->name) != 0;
}

/* A restart is seen only at the next snapshot, but it moved the ticks when it happened. */
static void
date_restart(PolicyReader *reader, Change *change)
{
	Restart *restart = palloc(sizeof(Restart));
	Settings settings;

	change_apply(change, &settings);
	*restart = (Restart){Min(change->from, settings.boot_time), change->from};
	reader->restarts = lappend(reader->restarts, restart);
	change->from = restart->at;
	change->until = SECONDS_MAX;
}

/* A NOW that is first seen along with a restart cleared the usage at that restart. */
static void
date_reset(const PolicyReader *reader, Change *change)
{
	Settings settings;
	ListCell *cell;

	change_apply(change, &settings);
	foreach(cell, reader->restarts)
		if (settings.reset_period == RESET_NOW && ((Restart *) lfirst(cell))->seen == change->from)
			change->from = ((Restart *) lfirst(cell))->at;
}

/* The rows come by name, so all restarts are known before any reset period. */
static void
read_setting(const Datum *values, const bool *nulls, void *arg)
{
	PolicyReader *reader = arg;
	Seconds from = begin_row(reader, values)
					   ? SECONDS_MIN
					   : seconds_from_timestamp(DatumGetTimestampTz(values[1]));
	Change *change = append_change(reader, reader->name, TextDatumGetCString(values[FIRST_VALUE]),
								   from, seconds_from_timestamp(DatumGetTimestampTz(values[2])));

	if (change->key == NULL && strcmp(reader->name, SETTING_NO_NORMAL) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("unknown setting \"%s\" of cluster \"%s\" in fairshare.setting",
					   reader->name, reader->site->cluster),
				errhint_nearest(reader->name, policy_key_names(SUBJECT_SETTINGS)));
	if (change->key && change->key->offset == offsetof(Settings, boot_time))
		date_restart(reader, change);
	else if (change->key && change->key->offset == offsetof(Settings, reset_period))
		date_reset(reader, change);
}

/*
 * A job proves that its partition and QOS existed, whatever the snapshots say. So a row's values
 * hold until the next row of that name, and the first one's from the beginning of time.
 */
static void
read_named(const Datum *values, const bool *nulls, void *arg)
{
	PolicyReader *reader = arg;
	Seconds from = seconds_from_timestamp(DatumGetTimestampTz(values[1]));
	const char *previous = reader->name;
	bool earliest = begin_row(reader, values) || strcmp(previous, reader->name) != 0;

	for (int i = reader->first_change; !earliest && i < list_length(reader->changes); i++)
		((Change *) list_nth(reader->changes, i))->until = from;

	append_change(reader, "Exists", "yes",
				  DatumGetBool(values[OF_FIRST_SNAPSHOT]) ? SECONDS_MIN : from,
				  seconds_from_timestamp(DatumGetTimestampTz(values[2])));

	reader->first_change = list_length(reader->changes);
	for (int key = 0; reader->keys[key]; key++)
		if (!nulls[FIRST_VALUE + key])
			append_change(reader, reader->keys[key], TextDatumGetCString(values[FIRST_VALUE + key]),
						  earliest ? SECONDS_MIN : from, SECONDS_MAX);
}

static void
read_override(const Datum *values, const bool *nulls, void *arg)
{
	PolicyReader *reader = arg;

	reader->changes =
		list_concat(reader->changes, what_if_parse(TextDatumGetCString(values[0]), ORIGIN_OVERRIDE,
												   reader->site->zone));
}

static void
read_table(PolicyReader *reader, Statement *statement, RowCallback callback, Subject subject,
		   const char *const *keys)
{
	Datum cluster = CStringGetTextDatum(reader->site->cluster);

	*reader = (PolicyReader){reader->site, reader->changes, subject, keys};
	statement_read(statement, &cluster, callback, reader);
}

List *
site_stored_changes(const Site *site)
{
	static Statement settings = {
		"SELECT name, valid_from, valid_until, NULL, value FROM fairshare.setting"
		" WHERE cluster = $1 ORDER BY lower(name COLLATE \"C\"), valid_from",
		{TEXTOID}};
	static const char *const partition_keys[] = {"TRESBillingWeights",
												 "MaxTime",
												 "PriorityJobFactor",
												 "PriorityTier",
												 "QOS",
												 "TRES",
												 PARTITION_LIMITS(LIMIT_NAME) NULL};
	static Statement partitions = {
		"SELECT name, valid_from, valid_until, valid_from = min(valid_from) OVER (),"
		" billing_weights, ceil(extract(epoch FROM max_time) / 60)::text,"
		" priority_job_factor::text, priority_tier::text, qos, total_tres" PARTITION_LIMITS(
			LIMIT_SQL) " FROM fairshare.partition WHERE cluster = $1 ORDER BY name, valid_from",
		{TEXTOID}};
	static const char *const qos_keys[] = {"UsageFactor", "Priority", "Flags",
										   QOS_LIMITS(LIMIT_NAME) NULL};
	static Statement qos = {
		"SELECT name, valid_from, valid_until, valid_from = min(valid_from) OVER (),"
		" usage_factor::text, priority::text,"
		" flags" QOS_LIMITS(
			LIMIT_SQL) " FROM fairshare.qos WHERE cluster = $1 ORDER BY name, valid_from",
		{TEXTOID}};
	static Statement overrides = {
		"SELECT change FROM fairshare.override WHERE cluster = $1 ORDER BY added, change",
		{TEXTOID}};
	PolicyReader reader = {site};

	read_table(&reader, &settings, read_setting, SUBJECT_SETTINGS, NULL);
	read_table(&reader, &partitions, read_named, SUBJECT_PARTITION, partition_keys);
	read_table(&reader, &qos, read_named, SUBJECT_QOS, qos_keys);
	read_table(&reader, &overrides, read_override, SUBJECT_SETTINGS, NULL);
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
