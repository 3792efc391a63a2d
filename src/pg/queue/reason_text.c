/*
 * reason_text.c
 *	  What squeue's reasons mean.
 */
#include "postgres.h"

#include "pg/queue/sentences.h"
#include "pg/queue/queue.h"

typedef struct Meaning
{
	const char *prefix; /* some reasons go on with details; the first match wins */
	const char *text;
} Meaning;

static const Meaning meanings[] = {
	{"AccountNotAllowed", "its account may not use the partition"},
	{"AssocGrpWall", "you or an account above you has used up a limit on running time"},
	{"Assoc", "your association has reached a limit"},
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
	{"MaxMemPerLimit", "it asks for more memory for each CPU or node than is allowed"},
	{"NodeDown", "a node that it needs is down"},
	{"Nodes required for job are DOWN",
	 "the nodes that it needs are down, drained or kept for other partitions"},
	{"None", "the scheduler has given no reason yet"},
	{"PartitionConfig", "it asks for something that its partition does not allow"},
	{"PartitionDown", "its partition is down"},
	{"PartitionInactive", "its partition is inactive"},
	{"PartitionNodeLimit", "it asks for a number of nodes that its partition cannot give"},
	{"Priority", "other jobs go first"},
	{"Prolog", "its prolog is still running"},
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
meaning_of_limit(const LimitKind *kind, const char *reason)
{
	static const char *const holders[] = {
		[SCOPE_ACCOUNT] = "its account has", [SCOPE_USER] = "you have"};
	const char *setter = starts_with(reason, "Assoc")		? "your association"
						 : starts_with(reason, "Partition") ? "its partition"
															: "its QOS";

	if (kind->quantity == QUANTITY_WALL)
		return psprintf("its time limit is longer than %s allows", setter);
	if (kind->quantity == QUANTITY_MIN_TRES)
		return psprintf("it asks for less than %s requires", setter);
	if (kind->scope == SCOPE_JOB)
		return psprintf("it asks for more than %s allows for one job (%s)", setter, kind->name);
	if (kind->scope != SCOPE_GROUP)
		return psprintf("%s reached the limit %s of %s", holders[kind->scope], kind->name, setter);
	return psprintf("%s has reached its limit %s",
					starts_with(reason, "Assoc") ? "your association or an account above it"
												 : setter,
					kind->name);
}

static const char *
meaning_of(const char *reason)
{
	const LimitKind *kind = limit_kind_of_reason(reason);

	/* PartitionNodeLimit has other causes besides MaxNodes. */
	if (kind && kind->quantity != QUANTITY_NODES)
		return meaning_of_limit(kind, reason);
	for (size_t i = 0; i < lengthof(meanings); i++)
		if (starts_with(reason, meanings[i].prefix))
			return meanings[i].text;
	return NULL;
}

void
say_reason(StringInfo text, const Site *site, const QueuedJob *job)
{
	const char *meaning = meaning_of(job->reason);

	say(text, "At %s, squeue said %s", time_text(site, job->seen), job->reason);
	if (meaning)
		appendStringInfo(text, ": %s", meaning);
	appendStringInfoChar(text, '.');
}
