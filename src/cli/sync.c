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
#include "cli/slurm.h"
#include "cli/upload.h"
#include "slurm/formats/export_fields.h"

#define HOUR ((time_t) 3600)
#define DAY (24 * HOUR)

/* Under FederationParameters=fed_display, commands would also list what the sibling clusters have.
 */
#define LOCAL "--local"

#define DEFAULT_TIMEOUT 600

/* slurmdbd builds each answer in memory. The window follows the number of jobs found. */
#define FIRST_WINDOW DAY
#define SHORTEST_WINDOW HOUR
#define LONGEST_WINDOW (32 * DAY)
#define JOBS_PER_WINDOW 50000

/* How far back a controller that cannot reach slurmdbd is waited for. */
#define LONGEST_BACKLOG (7 * DAY)

#define STEP_FIELDS SACCT_JOB_FIELDS ",NTasks,TotalCPU,MaxRSS"
#define PRIORITY_FIELDS "%i|%r|%u|%Y|%S|%A|%B|%F|%J|%P|%Q|%N|%T"

static const char association_format[] = "format=ID," SACCTMGR_ASSOC_FIELDS;
static const char qos_format[] = "format=" SACCTMGR_QOS_FIELDS;
static const char queue_fields[] =
	"JobID:|,Account:|,UserName:|,Partition:|,QOS:|,State:|,Reason:|,SubmitTime:|,"
	"EligibleTime:|,AccrueTime:|,StartTime:|,TimeLimit:|,Nice:|,tres-alloc:|,PriorityLong:|";
static const char share_fields[] = "Account,User,Partition,RawShares,NormShares,RawUsage,"
								   "NormUsage,EffectvUsage,FairShare,LevelFS,GrpTRESRaw";

static const char *since_option;
static const char *timeout_option;
static bool with_steps;
static bool is_quiet;

static LoadSettings settings;
static const char *slurm_cluster; /* settings.cluster as Slurm spells it */
static int timeout = DEFAULT_TIMEOUT;
static ExitStatus outcome = EXIT_OK;

/* A command's output, not yet loaded. */
typedef struct Reply
{
	Source *source; /* NULL if the command failed */
	char taken[64];
} Reply;

static Reply
ask(SlurmCall call)
{
	char *now = current_moment();
	Reply reply;

	strlcpy(reply.taken, now, sizeof(reply.taken));
	pg_free(now);
	call.timeout = timeout;
	reply.source = run_slurm(&call);
	return reply;
}

static Reply
ask_controller(const char *name, const char *const *argv)
{
	return ask((SlurmCall){name, argv, common_options.cluster});
}

static void
discard(Reply reply)
{
	if (reply.source)
		source_close(reply.source);
}

typedef struct Stored
{
	bool is_loaded;
	bool is_whole; /* no line was rejected */
	int64 records;
} Stored;

static Stored
store(Reply reply)
{
	LoadSettings dated = settings;
	PGresult *loaded = NULL;
	Stored stored = {false};

	dated.as_of = reply.taken;
	if (reply.source)
		loaded = upload_source(reply.source, &dated);

	/* Even a list of no jobs has a header. */
	if (loaded && field(loaded, 0, "kind") == NULL)
		report_error("%s printed nothing", reply.source->name);
	else if (loaded)
	{
		stored.is_loaded = true;
		stored.is_whole = upload_status(loaded) == EXIT_OK;
		stored.records = (int64) field_number(loaded, 0, "records");
		if (!is_quiet)
			print_upload_summary(reply.source->name, loaded);
	}
	outcome = worse_status(outcome, stored.is_loaded ? upload_status(loaded) : EXIT_FAILED);

	PQclear(loaded);
	discard(reply);
	return stored;
}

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
	slurm_cluster = pg_strdup(field(identity, 0, "cluster"));
	stored = field(identity, 0, "stored_cluster");
	settings.cluster = stored ? pg_strdup(stored) : slurm_cluster;
	PQclear(identity);
}

/* Takes the cluster's lock until we disconnect. Returns the time from which jobs are due. */
static time_t
start_sync(const char *now)
{
	char *since = since_option
					  ? parse_moment("--since", since_option, settings.time_zone, settings.cluster)
					  : NULL;
	char *start = query_value("SELECT extract(epoch FROM fairshare.sync_start($1::text,"
							  " $2::timestamptz, $3::timestamptz))::bigint",
							  PARAMS(settings.cluster, since, now));
	time_t result = (time_t) strtoll(start, NULL, 10);

	pg_free(since);
	pg_free(start);
	return result;
}

/* Returns whether the tree was loaded. */
static bool
sync_tree_and_policy(void)
{
	char *of_cluster = psprintf("cluster=%s", slurm_cluster);
	Stored tree;

	store(ask_controller("scontrol show partition",
						 WORDS("scontrol", LOCAL, "-a", "show", "partition")));
	store(ask(
		(SlurmCall){"sacctmgr show account", WORDS("sacctmgr", "-P", "show", "account", "withcoord",
												   "format=Account,Coordinators")}));
	store(
		ask((SlurmCall){"sacctmgr show qos", WORDS("sacctmgr", "-P", "show", "qos", qos_format)}));
	tree = store(ask((SlurmCall){"sacctmgr show assoc", WORDS("sacctmgr", "-P", "show", "assoc",
															  of_cluster, association_format)}));
	pg_free(of_cluster);
	return tree.is_loaded;
}

/* Both outputs give the cluster's size. They get one time, at which the controller's own count
 * wins. */
static void
sync_nodes(void)
{
	Reply nodes = ask_controller("scontrol show node",
								 WORDS("scontrol", LOCAL, "-a", "-F", "-o", "show", "node"));
	Reply totals =
		ask((SlurmCall){"sacctmgr show cluster", WORDS("sacctmgr", "-P", "show", "cluster",
													   slurm_cluster, "format=Cluster,TRES")});

	strlcpy(totals.taken, nodes.taken, sizeof(totals.taken));
	store(totals);
	store(nodes);
}

/* "selection" holds up to four words. */
static Stored
fetch_jobs(const char *name, const char *const *selection)
{
	const char *argv[16] = {
		"sacct",		LOCAL,		   "-a", "-P",
		"--duplicates", "--noconvert", "-o", with_steps ? STEP_FIELDS : SACCT_JOB_FIELDS};
	int count = 0;

	while (argv[count])
		count++;
	if (!with_steps)
		argv[count++] = "-X";
	while (*selection)
		argv[count++] = *selection++;
	return store(ask((SlurmCall){name, argv, common_options.cluster, .in_utc = true}));
}

/* sacct and sacctmgr take no "Z"; they are run in UTC. */
static char *
sacct_time(time_t moment)
{
	char *text = format_moment(moment);

	text[strlen(text) - 1] = '\0';
	return text;
}

/* They go back a day further than the jobs, so that a sync or two may fail without leaving a gap.
 */
static void
sync_downtime(time_t jobs_from)
{
	static const char reservation_format[] = "format=" SACCTMGR_RESERVATION_FIELDS;
	char *from = sacct_time(Max(jobs_from - DAY, DAY));
	char *start = psprintf("start=%s", from);
	char *of_cluster = psprintf("cluster=%s", slurm_cluster);

	store(ask((SlurmCall){"sacctmgr show reservation",
						  WORDS("sacctmgr", "-P", "show", "reservation", of_cluster, start,
								"end=2100-01-01", reservation_format),
						  .in_utc = true}));
	store(ask((SlurmCall){"sacctmgr show event",
						  WORDS("sacctmgr", "-P", "show", "event", of_cluster, start, "event=node",
								"format=Cluster,NodeName,TimeStart,TimeEnd,State,Reason"),
						  .in_utc = true}));
	pg_free(from);
	pg_free(start);
	pg_free(of_cluster);
}

static Stored
fetch_window(time_t start, time_t end, time_t now)
{
	char *from = sacct_time(start);
	char *until = end < now ? sacct_time(end) : pg_strdup("now");
	char *name = psprintf("sacct from %sZ", from);
	Stored jobs;

	show_progress("%s, %.0f days to go", name, (double) (now - start) / DAY);
	jobs = fetch_jobs(name, WORDS("-S", from, "-E", until));
	pg_free(from);
	pg_free(until);
	pg_free(name);
	return jobs;
}

static void
advance_watermark(time_t through)
{
	char *text = format_moment(through);

	execute("SELECT fairshare.sync_advance($1::text, $2::timestamptz)",
			PARAMS(settings.cluster, text));
	pg_free(text);
}

/* After an outage of slurmdbd, sacct works again well before it has every job. */
static bool
controller_has_backlog(void)
{
	static const char label[] = "DBD Agent queue size:";
	Reply reply =
		ask((SlurmCall){"sdiag", WORDS("sdiag"), common_options.cluster, .is_optional = true});
	const char *line = reply.source ? strstr(reply.source->chunk.data, label) : NULL;
	bool has_backlog = line && strtol(line + strlen(label), NULL, 10) > 0;

	discard(reply);
	return has_backlog;
}

static bool
fetch_new_jobs(time_t start, time_t now)
{
	time_t settled = controller_has_backlog() ? now - LONGEST_BACKLOG : now;
	time_t window = FIRST_WINDOW;

	do
	{
		time_t end = Min(start + window, now);
		Stored jobs = fetch_window(start, end, now);

		if (!jobs.is_loaded)
			return false;
		advance_watermark(Min(end, settled));
		if (jobs.records > JOBS_PER_WINDOW)
			window = Max(window / 2, SHORTEST_WINDOW);
		else if (jobs.records < JOBS_PER_WINDOW / 4)
			window = Min(window * 2, LONGEST_WINDOW);
		start = end;
	} while (start < now);
	return true;
}

/* An open run that no window showed has ended earlier, in a record that came late. */
static bool
fetch_open_runs(time_t now)
{
	char *now_text = format_moment(now);
	PGresult *lists = query("SELECT * FROM fairshare.sync_open_runs($1::text, $2::timestamptz)",
							PARAMS(settings.cluster, now_text));
	bool succeeded = true;

	for (int row = 0; succeeded && row < PQntuples(lists); row++)
		succeeded =
			fetch_jobs("sacct of open runs", WORDS("-j", PQgetvalue(lists, row, 0))).is_loaded;
	PQclear(lists);
	pg_free(now_text);
	return succeeded;
}

static void
mark_lost_runs(const char *queue_time)
{
	char *lost =
		query_value("SELECT nullif(fairshare.sync_mark_lost($1::text, $2::timestamptz), 0)",
					PARAMS(settings.cluster, queue_time));

	if (lost)
		report_warning("open runs that the controller no longer knows: %s; see "
					   "fairshare.audit_runaway",
					   lost);
	pg_free(lost);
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
	Reply reply = ask_controller("sprio", WORDS("sprio", LOCAL, "-o", format));

	/* With no job waiting, some releases print not even a header. */
	if (reply.source && reply.source->chunk.len == 0)
		appendStringInfoString(&reply.source->chunk, "JOBID|PARTITION|PRIORITY|SITE\n");
	store(reply);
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
	time_t now;
	const char *sprio_format;
	bool has_usage;
	bool has_tree;
	bool has_queue;
	bool has_jobs;

	if (timeout_option)
		timeout = read_timeout(timeout_option);

	configuration = ask_controller("scontrol show config", WORDS("scontrol", "show", "config"));
	if (configuration.source == NULL)
		return EXIT_FAILED;
	identify_cluster(configuration.source);
	if (settings.time_zone == NULL &&
		(settings.time_zone = cluster_time_zone(settings.cluster)) == NULL)
		settings.time_zone = machine_time_zone();
	start = start_sync(configuration.taken);
	has_usage = keeps_usage(configuration.source);
	sprio_format = priority_format(configuration.source);
	if (!store(configuration).is_loaded)
		return EXIT_FAILED;
	has_tree = sync_tree_and_policy();
	sync_nodes();
	sync_downtime(start);

	/* The controller is asked before sacct, so that the jobs reach as far as its answers. */
	queue = ask_controller("squeue", WORDS("squeue", LOCAL, "-a", "-t", "all", "-O", queue_fields));
	has_queue = store(queue).is_whole;
	if (has_usage)
	{
		sync_priorities(sprio_format);
		shares = ask_controller("sshare", WORDS("sshare", "-a", "-P", "-o", share_fields));
	}
	now = time(NULL);
	has_jobs = fetch_new_jobs(start, now) && fetch_open_runs(now);

	/* Whoever may not see the whole tree does not see the whole queue either. */
	if (has_tree && has_queue && has_jobs)
		mark_lost_runs(queue.taken);
	execute("SELECT fairshare.sync_keep_nice($1::text)", PARAMS(settings.cluster));
	if (has_usage && has_tree && has_jobs)
		store(shares);
	else
		discard(shares);

	execute("SELECT @extschema@.fairshare_refresh()", NO_PARAMS);
	return outcome;
}

static const Option options[] = {
	{"since", "TIME", "fetch the jobs from then on; the first sync goes back a year by default",
	 &since_option},
	{"steps", NULL, "also fetch TotalCPU and MaxRSS, for the audit of waste", .flag = &with_steps},
	{"time-zone", "ZONE", "the controller's zone; by default the one stored, else this machine's",
	 &settings.time_zone},
	{"timeout", "SECONDS",
	 "how long each command may take; " CppAsString2(DEFAULT_TIMEOUT) " by default",
	 &timeout_option},
	{"force", NULL, "accept a tree that drops most users", .flag = &settings.force},
	{"quiet", NULL, "print only warnings and errors", .flag = &is_quiet, .letter = 'q'},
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
