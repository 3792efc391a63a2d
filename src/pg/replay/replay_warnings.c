/*
 * replay_warnings.c
 *	  What a replay must say about itself, so that nobody takes its faults for findings.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "pg/replay/replay_totals.h"

#define MOST_TRUSTED_ERROR 0.25
#define MOST_TRUSTED_LOSS 0.25

/* Where jobs hardly wait, the seconds that Slurm takes to start them are all of the error. */
#define LEAST_NOTABLE_SECONDS 60

static void
warn_of_cause(const Outcome *outcome, bool too_large)
{
	const Workload *workload = outcome->workload;
	const RecordedJob *first = NULL;
	const JobKind *kind;
	const char *id;
	int count = 0;

	for (int i = 0; i < workload->count; i++)
		if (outcome->starts[i] == NO_TIME &&
			((outcome->flags[i] & JOB_TOO_LARGE) != 0) == too_large &&
			job_is_in_period(&workload->jobs[i], outcome->since, outcome->until) && count++ == 0)
			first = &workload->jobs[i];
	if (first == NULL)
		return;
	kind = workload_kind(workload, first);
	id = workload_job_id(workload, first);
	ereport(WARNING, errcode(ERRCODE_WARNING),
			too_large
				? errmsg_plural(
					  "%d job never starts, as its partition has no nodes that can hold it",
					  "%d jobs never start, as their partitions have no nodes that can hold them",
					  count, count)
				: errmsg_plural("%d job never starts, as a limit or an outage holds it for good",
								"%d jobs never start, as limits or outages hold them for good",
								count, count),
			errdetail("The first is job %s of user \"%s\", with %s in partition \"%s\".",
					  id ? id : "(no id)", workload_owner(workload, first)->user,
					  kind->alloc_tres ? kind->alloc_tres : psprintf("billing=%g", kind->billing),
					  kind->partition ? kind->partition : ""),
			errhint("Such jobs have no start time, and are left out of the waits."));
}

void
warn_of_jobs(const Outcome *outcome)
{
	warn_of_cause(outcome, true);
	warn_of_cause(outcome, false);
}

static bool
uses_plugin(const char *plugin)
{
	return plugin && !strstr(plugin, "/none") && !strstr(plugin, "/default") &&
		   !strstr(plugin, "/flat");
}

/* The part of the machine's time, from the first job on, that inferred outages take. */
static double
inferred_part(const ReplayInput *input)
{
	const Hardware *hardware = input->hardware;
	const Workload *workload = input->workload;
	double size = hardware->pools ? (double) ((Pool *) linitial(hardware->pools))->size
								  : list_length(hardware->node_names);
	Seconds first = SECONDS_MAX;
	double lost = 0;
	ListCell *cell;

	foreach(cell, hardware->closures)
	{
		const Closure *closure = lfirst(cell);
		double part = hardware->pools
						  ? (double) ((Pool *) list_nth(hardware->pools, closure->pool))->size
						  : list_length(closure->nodes);

		if (closure->inferred && closure->from < input->until)
		{
			first = Max(input->since, workload->jobs[0].eligible);
			lost += part / size * (double) (Min(closure->until, input->until) - closure->from);
		}
	}
	return lost > 0 ? Min(lost / (double) (input->until - first), 1) : 0;
}

void
warn_of_model(const ReplayInput *input)
{
	double lost = inferred_part(input);
	const Settings *settings = &eras_policy_at(input->stored->eras, input->until - 1)->settings;

	if (lost > MOST_TRUSTED_LOSS)
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg(
				"the replay takes %.0f%% of the machine's time as lost to outages that no export shows",
				100 * lost),
			errdetail(
				"Nothing started on idle nodes then, although jobs waited. If something else held those jobs, the replay agrees with the record for the wrong reason."),
			errhint("Load the limits, and the output of \"sacctmgr show event\"."));
	if (uses_plugin(settings->preempt_type))
		ereport(
			WARNING, errcode(ERRCODE_WARNING), errmsg("a replay does not model preemption"),
			errdetail(
				"The cluster has PreemptType=%s. Each run lasts as long as it did, and none makes way for another.",
				settings->preempt_type));
	if (uses_plugin(settings->topology_plugin))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("a replay does not model the network's topology"),
				errdetail("The cluster has TopologyPlugin=%s. Jobs get any nodes that have room.",
						  settings->topology_plugin));
}

static void
note_lack(StringInfo lacks, bool is_lacking, const char *what)
{
	if (is_lacking)
		appendStringInfo(lacks, "%s%s", lacks->len ? ", " : "", what);
}

static const char *
what_is_lacking(const ReplayRequest *request, const Site *site)
{
	const Workload *workload = request->workload;
	const Settings *settings = &eras_policy_at(site->eras, request->until - 1)->settings;
	bool has_weights = !settings->multifactor || settings->tres_weights;
	bool has_limits = false;
	StringInfoData lacks;

	for (int i = 0; i < WEIGHT_COUNT; i++)
		has_weights |= settings->weights[i] > 0;
	for (const RecordedJob *job = workload->jobs; job < workload->jobs + workload->count; job++)
		has_limits |= job->time_limit != NO_TIME;
	initStringInfo(&lacks);
	note_lack(&lacks, request->hardware->source != HARDWARE_LOADED, "the nodes");
	note_lack(&lacks, !request->hardware->has_outages, "outages");
	note_lack(&lacks, !has_weights, "the priority weights");
	note_lack(&lacks, site->trees->count == 0, "the tree of associations");
	note_lack(&lacks, !(settings->enforce & ENFORCE_LIMITS), "enforced limits");
	note_lack(&lacks, !has_limits, "the jobs' time limits");
	note_lack(&lacks, !workload->has_eligible_times,
			  "eligible times that show holds and dependencies");
	return lacks.data;
}

void
warn_of_error(const Outcome *outcome, const ReplayRequest *request, const Site *site)
{
	double per_job;
	double error = replay_error(outcome, &per_job);
	const char *lacks;

	if (error <= MOST_TRUSTED_ERROR || per_job < LEAST_NOTABLE_SECONDS)
		return;
	lacks = what_is_lacking(request, site);
	ereport(
		WARNING, errcode(ERRCODE_WARNING),
		errmsg(
			"the replay is far from the record: its error is %.2f, and up to %.2f can be trusted",
			error, MOST_TRUSTED_ERROR),
		*lacks
			? errdetail("The data lacks %s.", lacks)
			: errdetail(
				  "The data lacks nothing that a replay reads. Jobs may have waited for licences or for particular nodes, or the policy may have changed between two snapshots."),
		errhint(
			"Do not take these waits for a finding. \"fairshare sync\" fetches all that a replay reads."));
}
