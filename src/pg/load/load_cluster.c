/*
 * load_cluster.c
 *	  Which cluster a file's records belong to.
 *
 * Loads of one cluster take turns on the lock of its row, which no reader needs.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "pg/load/driver.h"
#include "pg/load/job_table.h"
#include "pg/server/statement.h"
#include "pg/site/site.h"

#define MAX_CLUSTERS 100 /* in one file */
#define MAX_CLUSTER_NAME 255

/* Case does not count, as people may write capitals that Slurm's commands do not print. */
#define CLUSTER_NAMED                                                                              \
	"fairshare.cluster WHERE lower(name) = lower($1) ORDER BY name = $1 DESC LIMIT 1"

pg_tz *
load_find_zone(const char *name)
{
	pg_tz *zone = name ? pg_tzset(name) : NULL;

	/* To the server "+02:00" and "UTC+2" are POSIX rules, and lie west of Greenwich. */
	if (name && (zone == NULL || (strpbrk(name, "+-") && !strpbrk(name, "/,"))))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("time zone \"%s\" is not recognized", name),
				errhint("Use a name from pg_timezone_names, such as Europe/Berlin or UTC."));
	return zone;
}

pg_tz *
load_peek_zone(Load *load)
{
	static Statement find = {"SELECT min(time_zone) FROM fairshare.cluster"
							 " WHERE lower(name) = lower($1) OR $1 IS NULL OR provisional"
							 " HAVING count(*) = 1",
							 {TEXTOID}};
	const char *name = load->input.identity.cluster;
	List *zones = NIL;

	if (load->given_zone)
		return load->given_zone;
	statement_read(&find, (Datum[]){text_or_null(name ? name : load->given_cluster)},
				   collect_strings, &zones);
	return zones ? load_find_zone(linitial(zones)) : NULL;
}

const char *
load_peek_name(const char *name)
{
	static Statement find = {"SELECT name FROM " CLUSTER_NAMED, {TEXTOID}};
	List *names = NIL;

	if (name)
		statement_read(&find, (Datum[]){CStringGetTextDatum(name)}, collect_strings, &names);
	return names ? linitial(names) : NULL;
}

/* Returns NULL if there is none yet. */
static const char *
only_cluster(void)
{
	static Statement all = {"SELECT unnest(ARRAY[min(name), string_agg(name, ', ' ORDER BY name)])"
							" FROM fairshare.known_cluster"};
	List *names = NIL;

	statement_write(&all, NULL, collect_strings, &names);
	if (names && strcmp(linitial(names), lsecond(names)) != 0)
		ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_PARAMETER),
				errmsg("the file does not name its cluster, and there are several: %s",
					   (char *) lsecond(names)),
				errhint("Say which with --cluster or, in SQL, cluster => '...'."));
	return names ? linitial(names) : NULL;
}

/*
 * Files that name no cluster go to a provisional one if they are loaded first. So that order does
 * not matter, it takes the first name that turns up. If it has jobs, a name from --cluster does
 * not rename it: that may be meant to keep a second site apart.
 */
static void
name_provisional_cluster(Load *load, const char *name, bool from_file)
{
	static Statement rename = {
		"UPDATE fairshare.cluster SET name = $1, provisional = false WHERE provisional"
		" AND NOT EXISTS (SELECT FROM fairshare.cluster WHERE NOT provisional)"
		" AND ($2 OR NOT EXISTS (SELECT FROM fairshare.job)) AND name <> lower($1)",
		{TEXTOID, BOOLOID}};
	static Statement move = {"SELECT fairshare.move_cluster_rows('" DEFAULT_CLUSTER "', $1)",
							 {TEXTOID}};
	Datum args[] = {CStringGetTextDatum(name), BoolGetDatum(from_file)};

	/* Records of this very file may be waiting to be written under the old name. */
	if (load->clusters == NIL && statement_write(&rename, args, NULL, NULL) > 0)
	{
		statement_write(&move, args, NULL, NULL);
		ereport(NOTICE, errmsg("cluster \"%s\" is now called \"%s\"", DEFAULT_CLUSTER, name));
	}
}

typedef struct ClusterRow
{
	char *name;
	char *zone;
	bool attached;
} ClusterRow;

static void
take_cluster(const Datum *values, const bool *nulls, void *row)
{
	*(ClusterRow *) row = (ClusterRow){string_or_null(values[0], nulls[0]),
									   string_or_null(values[1], nulls[1]), !nulls[2]};
}

/* Creates the row if need be. "name" is NULL if nobody has given one. */
static ClusterRow
lock_cluster(const char *name)
{
	static Statement lock = {
		"SELECT name, time_zone, jobs FROM " CLUSTER_NAMED " FOR NO KEY UPDATE", {TEXTOID}};
	static Statement create = {"INSERT INTO fairshare.cluster (name, provisional) VALUES ($1, $2)"
							   " ON CONFLICT DO NOTHING",
							   {TEXTOID, BOOLOID}};
	bool nameless = name == NULL;
	ClusterRow row;

	/* While this waits for the lock, another load may rename the cluster. */
	for (;;)
	{
		Datum args[2];

		if (nameless && (name = only_cluster()) == NULL)
			name = DEFAULT_CLUSTER;
		args[0] = CStringGetTextDatum(name);
		args[1] = BoolGetDatum(nameless && strcmp(name, DEFAULT_CLUSTER) == 0);
		if (statement_write(&lock, args, take_cluster, &row) > 0)
			return row;
		statement_write(&create, args, NULL, NULL);
	}
}

static pg_tz *
settle_zone(Load *load, const char *name, const char *stored)
{
	static Statement remember = {"UPDATE fairshare.cluster SET time_zone = $2 WHERE name = $1",
								 {TEXTOID, TEXTOID}};
	const char *given = load->given_zone ? pg_get_timezone_name(load->given_zone) : NULL;

	if (given == NULL)
		return load_find_zone(stored);
	if (stored == NULL || pg_strcasecmp(stored, given) != 0)
	{
		statement_write(&remember, (Datum[]){text_or_null(name), text_or_null(given)}, NULL, NULL);
		if (stored)
			input_warn(&load->input, "the time zone of cluster \"%s\" was %s, and is now %s", name,
					   stored, given);
	}
	return load->given_zone;
}

static LoadCluster *
open_cluster(Load *load, const char *name, bool from_file)
{
	MemoryContext old = MemoryContextSwitchTo(load->input.context);
	LoadCluster *cluster = palloc(sizeof(LoadCluster));
	ClusterRow row;

	if (list_length(load->clusters) == MAX_CLUSTERS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the file names more clusters than the limit of %d", MAX_CLUSTERS));
	if (name && strlen(name) > MAX_CLUSTER_NAME)
		ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
				errmsg("a cluster's name is longer than the limit of %d bytes", MAX_CLUSTER_NAME));

	if (name)
		name_provisional_cluster(load, name, from_file);
	row = lock_cluster(name);
	*cluster = (LoadCluster){row.name, settle_zone(load, row.name, row.zone), DT_NOBEGIN};
	if (row.attached && load->store == &job_store)
		input_warn(
			&load->input,
			"cluster \"%s\" reads its jobs from an attached table, so these do not count until it is detached",
			row.name);
	load->clusters = lappend(load->clusters, cluster);
	MemoryContextSwitchTo(old);
	return cluster;
}

static LoadCluster *
find_cluster(const Load *load, const char *name)
{
	ListCell *cell;

	foreach(cell, load->clusters)
		if (pg_strcasecmp(((LoadCluster *) lfirst(cell))->name, name) == 0)
			return lfirst(cell);
	return NULL;
}

LoadCluster *
load_cluster(Load *load, const char *name)
{
	const char *in_file = load->input.identity.cluster;
	LoadCluster *cluster;

	if (name && name[0])
	{
		cluster = find_cluster(load, name);
		return cluster ? cluster : open_cluster(load, name, true);
	}
	if (load->file_cluster == NULL)
	{
		name = in_file ? in_file : load->given_cluster;
		cluster = name ? find_cluster(load, name) : NULL;
		load->file_cluster = cluster ? cluster : open_cluster(load, name, in_file != NULL);
	}
	return load->file_cluster;
}

char *
load_close_clusters(Load *load)
{
	static Statement advance = {"UPDATE fairshare.cluster SET data_through = $2 WHERE name = $1"
								" AND $2 > coalesce(data_through, '-infinity')",
								{TEXTOID, TIMESTAMPTZOID}};
	StringInfoData names;
	ListCell *cell;

	initStringInfo(&names);
	foreach(cell, load->clusters)
	{
		LoadCluster *cluster = lfirst(cell);
		Datum args[] = {text_or_null(cluster->name), TimestampTzGetDatum(cluster->data_through)};

		if (cluster->data_through != DT_NOBEGIN)
			statement_write(&advance, args, NULL, NULL);
		appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "", cluster->name);
	}
	if (names.len > 0 && load->given_cluster && !find_cluster(load, load->given_cluster))
		input_warn(&load->input, "the file names its own cluster, %s, so \"%s\" was not used",
				   names.data, load->given_cluster);
	return names.len > 0 ? names.data : NULL;
}
