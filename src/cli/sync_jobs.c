/*
 * sync_jobs.c
 *		The part of a sync that fetches jobs from sacct, one window of time after another.
 */
#include "postgres_fe.h"

#include "cli/database.h"
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/sync_jobs.h"
#include "cli/sync_reply.h"
#include "slurm/formats/export_fields.h"

/* slurmdbd builds each answer in memory. The window follows the number of jobs found. */
#define FIRST_WINDOW DAY
#define SHORTEST_WINDOW HOUR
#define LONGEST_WINDOW (32 * DAY)
#define JOBS_PER_WINDOW 50000

/* How far back a controller that cannot reach slurmdbd is waited for. */
#define LONGEST_BACKLOG (7 * DAY)

#define STEP_FIELDS SACCT_JOB_FIELDS ",NTasks,TotalCPU,MaxRSS"

static Loaded
fetch_jobs(const char *name, const char *const *selection)
{
	const char *argv[MAX_WORDS] = {
		"sacct",		ONLY_THIS_CLUSTER,
		"-a",			"-P",
		"--duplicates", "--noconvert",
		"-o",			this_sync.with_steps ? STEP_FIELDS : SACCT_JOB_FIELDS};

	if (!this_sync.with_steps)
		append_words(argv, WORDS("-X"));
	append_words(argv, selection);
	return load_reply(ask_slurm((SlurmCall){name, argv, common_options.cluster, .in_utc = true}));
}

static Loaded
fetch_window(time_t start, time_t end, time_t now)
{
	char *from = slurm_time(start);
	char *until = end < now ? slurm_time(end) : pg_strdup("now");
	char *name = psprintf("sacct from %sZ", from);
	Loaded jobs;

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
			PARAMS(this_sync.settings.cluster, text));
	pg_free(text);
}

/* After an outage of slurmdbd, sacct works again well before it has every job. */
static bool
controller_has_backlog(void)
{
	static const char label[] = "DBD Agent queue size:";
	Reply reply = ask_slurm(
		(SlurmCall){"sdiag", WORDS("sdiag"), common_options.cluster, .is_optional = true});
	const char *line = reply.source ? strstr(reply.source->chunk.data, label) : NULL;
	bool has_backlog = line && strtol(line + strlen(label), NULL, 10) > 0;

	discard_reply(reply);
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
		Loaded jobs = fetch_window(start, end, now);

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
							PARAMS(this_sync.settings.cluster, now_text));
	bool succeeded = true;

	for (int row = 0; succeeded && row < PQntuples(lists); row++)
		succeeded =
			fetch_jobs("sacct of open runs", WORDS("-j", PQgetvalue(lists, row, 0))).is_loaded;
	PQclear(lists);
	pg_free(now_text);
	return succeeded;
}

bool
sync_jobs(time_t start)
{
	time_t now = time(NULL);

	return fetch_new_jobs(start, now) && fetch_open_runs(now);
}

void
mark_lost_runs(const char *queue_time)
{
	char *lost =
		query_value("SELECT nullif(fairshare.sync_mark_lost($1::text, $2::timestamptz), 0)",
					PARAMS(this_sync.settings.cluster, queue_time));

	if (lost)
		report_warning("open runs that the controller no longer knows: %s; see "
					   "fairshare.audit_runaway",
					   lost);
	pg_free(lost);
}
