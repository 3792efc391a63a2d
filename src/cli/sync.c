/*
 * sync.c
 *		fairshare sync: runs Slurm's commands and loads what they print.
 *
 * Each output is loaded in a transaction of its own, so whatever fails leaves
 * what was there, and the next sync goes on from it.
 */
#include "postgres_fe.h"

#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/sync_jobs.h"
#include "cli/sync_reply.h"
#include "slurm/formats/export_fields.h"

#define DEFAULT_TIMEOUT 600

#define PRIORITY_FIELDS "%i|%r|%u|%Y|%S|%A|%B|%F|%J|%P|%Q|%N|%T"

static const char association_format[] = "format=ID," SACCTMGR_ASSOC_FIELDS;
static const char qos_format[] = "format=" SACCTMGR_QOS_FIELDS;
static const char reservation_format[] = "format=" SACCTMGR_RESERVATION_FIELDS;
static const char event_format[] = "format=Cluster,NodeName,TimeStart,TimeEnd,State,Reason";
static const char queue_fields[] =
	"JobID:|,Account:|,UserName:|,Partition:|,QOS:|,State:|,Reason:|,SubmitTime:|,"
	"EligibleTime:|,AccrueTime:|,StartTime:|,TimeLimit:|,Nice:|,tres-alloc:|,PriorityLong:|";
static const char share_fields[] = "Account,User,Partition,RawShares,NormShares,RawUsage,"
								   "NormUsage,EffectvUsage,FairShare,LevelFS,GrpTRESRaw";

static const char *since_option;
static const char *timeout_option;

static void
identify_cluster(const Source *configuration)
{
	LoadSettings any_zone = {.time_zone = "UTC"};
	PGresult *identity = identify_source(configuration, &any_zone);
	const char *stored;

	if (query_failed(identity))
	{
		report_query_error(identity, configuration->name);
		exit(EXIT_FAILED);
	}
	if (field(identity, 0, "cluster") == NULL)
		fail("%s printed no ClusterName", configuration->name);
	this_sync.slurm_cluster = pg_strdup(field(identity, 0, "cluster"));
	stored = field(identity, 0, "stored_cluster");
	this_sync.settings.cluster = stored ? pg_strdup(stored) : this_sync.slurm_cluster;
	PQclear(identity);
}

/* Takes the cluster's lock until we disconnect. Returns the time from which jobs are due. */
static time_t
start_sync(const char *now)
{
	char *since = since_option ? parse_moment("--since", since_option, this_sync.settings.time_zone,
											  this_sync.settings.cluster)
							   : NULL;
	char *start = query_value("SELECT extract(epoch FROM fairshare.sync_start($1::text,"
							  " $2::timestamptz, $3::timestamptz))::bigint",
							  PARAMS(this_sync.settings.cluster, since, now));
	time_t result = (time_t) strtoll(start, NULL, 10);

	pg_free(since);
	pg_free(start);
	return result;
}

/* Returns whether the tree was loaded. */
static bool
sync_tree_and_policy(const char *of_cluster)
{
	load_reply(ask_controller("scontrol show partition",
							  WORDS("scontrol", ONLY_THIS_CLUSTER, "-a", "show", "partition")));
	load_reply(ask_sacctmgr(WORDS("account", "withcoord", "format=Account,Coordinators")));
	load_reply(ask_sacctmgr(WORDS("qos", qos_format)));
	return load_reply(ask_sacctmgr(WORDS("assoc", of_cluster, association_format))).is_loaded;
}

/* Both outputs give the cluster's size. Given one time, the controller's own count wins. */
static void
sync_nodes(void)
{
	Reply nodes = ask_controller("scontrol show node", WORDS("scontrol", ONLY_THIS_CLUSTER, "-a",
															 "-F", "-o", "show", "node"));
	Reply totals = ask_sacctmgr(WORDS("cluster", this_sync.slurm_cluster, "format=Cluster,TRES"));

	strlcpy(totals.taken, nodes.taken, sizeof(totals.taken));
	load_reply(totals);
	load_reply(nodes);
}

/* It reaches a day further back than the jobs, so that a few failures leave no gap. */
static void
sync_downtime(const char *of_cluster, time_t jobs_from)
{
	char *start = psprintf("start=%s", slurm_time(Max(jobs_from - DAY, DAY)));

	load_reply(ask_sacctmgr(
		WORDS("reservation", of_cluster, start, "end=2100-01-01", reservation_format)));
	load_reply(ask_sacctmgr(WORDS("event", of_cluster, start, "event=node", event_format)));
}

/* Under priority/basic, sshare and sprio refuse to run. */
static bool
keeps_usage(const Source *configuration)
{
	return strstr(configuration->chunk.data, "priority/basic") == NULL;
}

/* From 24.11 on, a job has a row for each of its QOS. Old releases cannot print the name. */
static const char *
priority_format(const Source *configuration)
{
	const char *line = strstr(configuration->chunk.data, "\nSLURM_VERSION");
	const char *value = line ? strchr(line, '=') : NULL;

	return value && strtod(value + 1, NULL) >= 24.11 ? PRIORITY_FIELDS "|%n" : PRIORITY_FIELDS;
}

static void
sync_priorities(const char *format)
{
	Reply reply = ask_controller("sprio", WORDS("sprio", ONLY_THIS_CLUSTER, "-o", format));

	/* With no job waiting, some releases print not even a header. */
	if (reply.source && reply.source->chunk.len == 0)
		appendStringInfoString(&reply.source->chunk, "JOBID|PARTITION|PRIORITY|SITE\n");
	load_reply(reply);
}

static int
read_timeout(const char *text)
{
	char *end;
	long seconds = strtol(text, &end, 10);

	if (*end != '\0' || seconds < 1 || seconds > DAY)
		fail("--timeout must be a number of seconds from 1 to %d, not \"%s\"", (int) DAY, text);
	return (int) seconds;
}

static ExitStatus
run_sync(int operand_count, char **operands)
{
	Reply configuration;
	Reply queue;
	Reply shares = {NULL};
	time_t start;
	const char *of_cluster;
	const char *sprio_format;
	bool has_usage;
	bool has_tree;
	bool has_queue;
	bool has_jobs;

	this_sync.timeout = timeout_option ? read_timeout(timeout_option) : DEFAULT_TIMEOUT;

	configuration = ask_controller("scontrol show config", WORDS("scontrol", "show", "config"));
	if (configuration.source == NULL)
		return EXIT_FAILED;
	identify_cluster(configuration.source);
	if (this_sync.settings.time_zone == NULL &&
		(this_sync.settings.time_zone = cluster_time_zone(this_sync.settings.cluster)) == NULL)
		this_sync.settings.time_zone = machine_time_zone();
	start = start_sync(configuration.taken);
	has_usage = keeps_usage(configuration.source);
	sprio_format = priority_format(configuration.source);
	if (!load_reply(configuration).is_loaded)
		return EXIT_FAILED;
	of_cluster = psprintf("cluster=%s", this_sync.slurm_cluster);
	has_tree = sync_tree_and_policy(of_cluster);
	sync_nodes();
	sync_downtime(of_cluster, start);

	/* The controller is asked before sacct, so that the jobs reach as far as its answers. */
	queue = ask_controller(
		"squeue", WORDS("squeue", ONLY_THIS_CLUSTER, "-a", "-t", "all", "-O", queue_fields));
	has_queue = load_reply(queue).is_whole;
	if (has_usage)
	{
		sync_priorities(sprio_format);
		shares = ask_controller("sshare", WORDS("sshare", "-a", "-P", "-o", share_fields));
	}
	has_jobs = sync_jobs(start);

	/* Whoever may not see the whole tree does not see the whole queue either. */
	if (has_tree && has_queue && has_jobs)
		mark_lost_runs(queue.taken);
	execute("SELECT fairshare.sync_keep_nice($1::text)", PARAMS(this_sync.settings.cluster));
	if (has_usage && has_tree && has_jobs)
		load_reply(shares);
	else
		discard_reply(shares);

	execute("SELECT @extschema@.fairshare_refresh()", NO_PARAMS);
	return this_sync.outcome;
}

static const Option options[] = {
	{"since", "TIME", "fetch the jobs from then on; the first sync goes back a year by default",
	 &since_option},
	{"steps", NULL, "also fetch TotalCPU and MaxRSS, for the audit of waste",
	 .flag = &this_sync.with_steps},
	{"time-zone", "ZONE", "the controller's zone; by default the one stored, else this machine's",
	 &this_sync.settings.time_zone},
	{"timeout", "SECONDS",
	 "how long each command may take; " CppAsString2(DEFAULT_TIMEOUT) " by default",
	 &timeout_option},
	{"force", NULL, "accept a tree that drops most users", .flag = &this_sync.settings.force},
	{"quiet", NULL, "print only warnings and errors", .flag = &this_sync.is_quiet, .letter = 'q'},
	{NULL},
};

const Command sync_command = {
	.name = "sync",
	.summary = "run Slurm's commands and load what is new",
	.description =
		"Runs scontrol, sacctmgr, squeue, sprio, sshare and sacct, loads what they print, "
		"and refreshes the standing. Run it every few minutes, as root or a Slurm operator. A "
		"sync that was interrupted goes on where it stopped.\n\n"
		"The exit status is 1 if lines were rejected, and 2 if a command failed or another sync "
		"of the cluster is running.",
	.example = "fairshare sync -d slurm --since 2024-01-01",
	.options = options,
	.run = run_sync,
};
