/*
 * load.c
 *		fairshare load: any exports, in any order.
 *
 * Most exports name neither their cluster nor their time. So all files are
 * identified first, and those that say nothing borrow from those that do.
 */
#include "postgres_fe.h"

#include "cli/conf_include.h"
#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/upload.h"

#define ERRCODE_NO_TIME_ZONE "22009"

/* A file that may give what a later one needs is loaded in an earlier pass. */
typedef enum Pass
{
	PASS_NAMES_CLUSTER,
	PASS_OTHERS,
	PASS_SHARES, /* what an sshare stands for depends on what else is known */
	PASS_COUNT
} Pass;

typedef struct Export
{
	const char *path;
	Source *source;		/* stays open between the passes if it cannot be opened again */
	PGresult *identity; /* NULL if it was refused */
	PGresult *loaded;
} Export;

static LoadSettings given;
static const char *client_side_encoding;

static bool
is_stdin(const char *path)
{
	return strcmp(path, "-") == 0;
}

static bool
is_regular_file(const Export *export)
{
	return !is_stdin(export->path) && S_ISREG(export->source->status.st_mode);
}

static bool
open_export(Export *export)
{
	const char *path = export->path;
	FILE *file = is_stdin(path) ? stdin : fopen(path, "rb");
	bool is_last_reading;

	if (file == NULL)
	{
		report_error("could not open \"%s\": %m", path);
		return false;
	}
	export->source = source_open(is_stdin(path) ? "stdin" : path, file, client_side_encoding);
	if (export->source == NULL)
		return false;
	is_last_reading = export->identity || !is_regular_file(export);
	return !export->source->is_last || expand_includes(&export->source->chunk, export->source->name,
													   common_options.cluster, is_last_reading);
}

static void
close_export(Export *export)
{
	if (export->source)
		source_close(export->source);
	export->source = NULL;
}

static void
identify_export(Export *export)
{
	if (open_export(export))
	{
		LoadSettings settings = given;
		PGresult *identity;

		/* --as-of replaces the time that is printed in the file, so any zone will do for that. */
		if (given.as_of && given.time_zone == NULL)
			settings.time_zone = "UTC";
		identity = identify_source(export->source, &settings);
		if (!query_failed(identity))
			export->identity = identity;
		else
		{
			report_query_error(identity, export->source->name);
			/* The others would take their time from this file, so they wait for it. */
			if (failed_with(identity, ERRCODE_NO_TIME_ZONE) && given.as_of == NULL)
				exit(EXIT_FAILED);
			PQclear(identity);
		}
	}
	if (export->identity == NULL || is_regular_file(export))
		close_export(export);
}

static const char *
stated(const Export *export, const char *column)
{
	return export->identity ? field(export->identity, 0, column) : NULL;
}

static bool
is_of_kind(const Export *export, const char *kind)
{
	return stated(export, "kind") && strcmp(stated(export, "kind"), kind) == 0;
}

/* A file's head shows only the first of its clusters. Its load lists them all, with commas. */
static const char *
best_known(const Export *export, const char *column)
{
	if (export->loaded && strcmp(column, "cluster") == 0)
		return field(export->loaded, 0, column);
	return stated(export, column);
}

/* The one value that the files of this kind (NULL: of any) state, else NULL. */
static const char *
agreed_value(const Export *exports, int count, const char *column, const char *kind)
{
	const char *agreed = NULL;

	for (int i = 0; i < count; i++)
	{
		const char *value = best_known(&exports[i], column);

		if (value == NULL || (kind && !is_of_kind(&exports[i], kind)))
			continue;
		if (agreed && strcmp(agreed, value) != 0)
			return NULL;
		agreed = value;
	}
	return agreed;
}

/* A tree or job file may hold several clusters, but a configuration is that of one. */
static const char *
shared_cluster(const Export *exports, int count)
{
	const char *cluster = common_options.cluster;

	if (cluster == NULL)
		cluster = agreed_value(exports, count, "cluster", "policy");
	if (cluster)
		return cluster;
	cluster = agreed_value(exports, count, "cluster", NULL);
	return cluster && strchr(cluster, ',') ? NULL : cluster;
}

static Pass
pass_of(const Export *export)
{
	if (is_of_kind(export, "shares"))
		return PASS_SHARES;
	return stated(export, "cluster") ? PASS_NAMES_CLUSTER : PASS_OTHERS;
}

static char *
time_taken(const Export *export, const char *cluster, const char *shared_time)
{
	if (given.as_of)
		return parse_moment("--as-of", given.as_of, given.time_zone, cluster);
	/* The server reads it, and those of the file's later tables. */
	if (stated(export, "printed_time"))
		return NULL;
	if (shared_time)
		return pg_strdup(shared_time);
	return is_regular_file(export) ? format_moment(export->source->status.st_mtime) : NULL;
}

/* No bytes may be what "sacct -n" printed, but no export of the tree or policy is ever empty. */
static bool
is_empty_policy(const Export *export)
{
	static const char *const words[] = {"assoc", "tree", "sacctmgr",  "qos",   "scontrol",
										"conf",	 ".cfg", "partition", "sinfo", "share"};
	const char *slash = strrchr(export->path, '/');

	for (size_t i = 0; i < lengthof(words) && stated(export, "kind") == NULL; i++)
		if (strcasestr(slash ? slash + 1 : export->path, words[i]))
			return true;
	return false;
}

static ExitStatus
load_export(Export *export, const char *cluster, const char *shared_time)
{
	LoadSettings settings = given;

	if (is_empty_policy(export))
		report_error("%s: the file is empty; the tree and the policy stay as they were",
					 export->path);
	else if (export->source || open_export(export))
	{
		const char *stated_cluster = stated(export, "cluster");
		char *as_of = time_taken(export, stated_cluster ? stated_cluster : cluster, shared_time);

		settings.cluster = stated_cluster ? common_options.cluster : cluster;
		settings.as_of = as_of;
		export->loaded = upload_source(export->source, &settings);
		if (export->loaded)
			print_upload_summary(export->source->name, export->loaded);
		pg_free(as_of);
	}
	close_export(export);
	return upload_status(export->loaded);
}

static void
check_operands(int count, char **paths)
{
	int pipes = 0;

	for (int i = 0; i < count; i++)
		if (is_stdin(paths[i]) && ++pipes > 1)
			fail("standard input can be read only once");
}

static ExitStatus
run_load(int count, char **paths)
{
	Export *exports = pg_malloc0(count * sizeof(Export));
	ExitStatus worst = EXIT_OK;
	const char *shared_time;

	check_operands(count, paths);
	given.cluster = common_options.cluster;
	if (given.encoding && pg_char_to_encoding(given.encoding) < 0)
	{
		client_side_encoding = given.encoding;
		given.encoding = NULL;
	}

	for (int i = 0; i < count; i++)
	{
		exports[i].path = paths[i];
		identify_export(&exports[i]);
		if (exports[i].identity == NULL)
			worst = EXIT_FAILED;
	}
	shared_time = agreed_value(exports, count, "printed_time", "policy");
	if (shared_time == NULL)
		shared_time = agreed_value(exports, count, "printed_time", NULL);

	for (Pass pass = 0; pass < PASS_COUNT; pass++)
	{
		const char *cluster = shared_cluster(exports, count);

		for (int i = 0; i < count; i++)
			if (exports[i].identity && pass_of(&exports[i]) == pass)
				worst = worse_status(worst, load_export(&exports[i], cluster, shared_time));
	}

	for (int i = 0; i < count; i++)
	{
		PQclear(exports[i].identity);
		PQclear(exports[i].loaded);
	}
	pg_free(exports);
	return worst;
}

static const Option options[] = {
	{"time-zone", "ZONE", "the zone of local times, such as Europe/Zurich; the cluster keeps it",
	 &given.time_zone},
	{"as-of", "TIME",
	 "when the files were taken; by default the time printed in the file or in one given with "
	 "it, else its modification time",
	 &given.as_of},
	{"columns", "LIST", "the columns of a file without a header, as for sacct -o", &given.columns},
	{"encoding", "NAME", "the files' encoding, if it is not UTF-8", &given.encoding},
	{"force", NULL, "accept a tree that drops most users", .flag = &given.force},
	{NULL},
};

const Command load_command = {
	.name = "load",
	.operands = "FILE...",
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.summary = "load files that Slurm's commands have written",
	.description =
		"Loads the output of sacct, sacctmgr, scontrol, sshare, squeue, sprio and sinfo, and "
		"slurm.conf. Each file is recognised by its content, and is loaded whole or not at all. "
		"Their order does not matter, and loading one twice changes nothing. \"-\" is standard "
		"input.\n\n"
		"The exit status is 1 if lines were rejected, and 2 if a file was refused.",
	.example = "fairshare load --time-zone Europe/Zurich sacct.txt assoc.txt slurm.conf\n"
			   "zcat jobs-2025.txt.gz | fairshare load -",
	.options = options,
	.run = run_load,
};
