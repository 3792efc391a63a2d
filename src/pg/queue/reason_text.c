/*
 * reason_text.c
 *	  What squeue's reasons mean.
 */
#include "postgres.h"

#include "pg/queue/format.h"
#include "pg/queue/queue.h"

typedef struct Meaning
{
	const char *prefix; /* some reasons go on with details; the first match wins */
	const char *words;
} Meaning;

static const Meaning meanings[] = {
	{"AccountNotAllowed", "its account may not use the partition"},
	{"AssocGrpSubmitJobs", "you or an account above you has queued as many jobs as allowed"},
	{"AssocGrpWall", "you or an account above you has used up a limit on running time"},
	{"AssocGrp", "you or an account above you has reached a limit"},
	{"AssocMaxJobs", "you run as many jobs as allowed"},
	{"AssocMaxSubmitJob", "you have queued as many jobs as allowed"},
	{"AssocMaxWall", "its time limit is longer than your association allows"},
	{"AssocMax", "it asks for more than your association allows for one job"},
	{"Association", "your association has reached a limit"},
	{"BadConstraints", "no nodes have the features that it asks for"},
	{"BeginTime", "the time at which it may begin has not come"},
	{"BurstBuffer", "its burst buffer is not ready"},
	{"Cleaning", "it was requeued, and its last run is still being cleaned up"},
	{"DependencyNeverSatisfied",
	 "it depends on a job that did not end as required, so it will never start unless changed"},
	{"Dependency", "it depends on another job, and waits for that"},
	{"InvalidAccount", "its account is not valid"},
	{"InvalidQOS", "its QOS is not valid"},
	{THROTTLE_REASON, "its array runs as many tasks at once as its throttle allows"},
	{"JobHeldAdmin", "an administrator has put it on hold"},
	{"JobHeldUser", "it was put on hold, and \"scontrol release\" lets it go on"},
	{"JobHoldMaxRequeue", "it is on hold because it was requeued too often"},
	{"Licenses", "it waits for a license"},
	{"MaxJobsPerAccount", "its account runs as many jobs as the QOS allows"},
	{"Max", "its account has reached a limit of the QOS"},
	{"NodeDown", "a node that it needs is down"},
	{"Nodes required for job are DOWN",
	 "the nodes that it needs are down, drained or kept for other partitions"},
	{"None", "the scheduler has given no reason yet"},
	{"PartitionConfig", "it asks for something that its partition does not allow"},
	{"PartitionDown", "its partition is down"},
	{"PartitionInactive", "its partition is inactive"},
	{"PartitionNodeLimit", "it asks for a number of nodes that its partition cannot give"},
	{"PartitionTimeLimit", "its time limit is longer than its partition allows"},
	{"Priority", "other jobs go first"},
	{"Prolog", "its prolog is still running"},
	{"QOSMaxJobsPerUser", "you run as many jobs as its QOS allows"},
	{"QOSMaxWall", "its time limit is longer than its QOS allows"},
	{"QOSMax", "it asks for more than its QOS allows for one job or one user"},
	{"QOSMin", "it asks for less than its QOS requires"},
	{"QOSNotAllowed", "its QOS may not use the partition"},
	{"QOSUsageThreshold", "your usage is too high for its QOS"},
	{"QOS", "its QOS has reached a limit"},
	{"ReqNodeNotAvail", "a node that it needs is not available"},
	{"ReservationDeleted", "its reservation was deleted"},
	{"Reservation", "its reservation has not begun, or has no room"},
	{"Resources", "it waits for nodes to become free"},
	{"SchedDefer", "the scheduler has not looked at it yet"},
	{"SystemFailure", "Slurm, a file system or the network has failed"},
	{"WaitingForScheduling", "the scheduler has not looked at it yet"},
	{"job requeued in held state", "it was requeued and put on hold"},
	{"launch failed requeued held", "it failed to launch, and was put on hold"},
	{"user env retrieval failed", "your environment could not be read, so it was put on hold"},
};

static const char *
meaning_of(const char *reason)
{
	for (size_t i = 0; i < lengthof(meanings); i++)
		if (starts_with(reason, meanings[i].prefix))
			return meanings[i].words;
	return NULL;
}

void
say_reason(StringInfo text, const Site *site, const QueuedJob *job)
{
	const char *meaning = meaning_of(job->reason);

	say(text, "At %s, squeue said %s", time_words(site, job->seen), job->reason);
	if (meaning)
		appendStringInfo(text, ": %s", meaning);
	appendStringInfoChar(text, '.');
}
