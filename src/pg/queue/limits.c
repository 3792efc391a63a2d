/*
 * limits.c
 *	  fairshare_limits(): the limits on a user, an account or everyone.
 */
#include "postgres.h"

#include <math.h>

#include "core/queue/priority.h"
#include "pg/queue/sentences.h"
#include "pg/queue/queue.h"
#include "pg/server/result.h"
#include "pg/server/statement.h"
#include "pg/site/find_association.h"
#include "pg/engine/check_what_if.h"

PG_FUNCTION_INFO_V1(fairshare_limits);

/* The QOS that Slurm creates, and that associations have unless they say otherwise. */
#define DEFAULT_QOS "normal"

typedef struct Listing
{
	ResultSet *result;
	const Site *site;
	LimitSnapshot *limits;
	Names names;
} Listing;

static void
write_limits(const Listing *listing, List *limits)
{
	ResultSet *result = listing->result;
	LimitSnapshot *snapshot = listing->limits;
	ListCell *cell;

	foreach(cell, limits)
	{
		SlurmLimit *limit = lfirst(cell);
		bool shows_use = limit->kind->scope != SCOPE_JOB && viewer_sees_use(listing->site, limit);
		const char *partition = limit->partition ? limit->partition->name : NULL;

		if (shows_use)
			limit_snapshot_measure(snapshot, limit);
		if (limit->node != NO_NODE)
			partition = limit_snapshot_tree(snapshot)->nodes[limit->node].partition;

		result_text(result, limit->account);
		result_text(result, limit->user);
		result_text(result, limit->qos ? limit->qos->name : NULL);
		result_text(result, limit->kind->name);
		result_text(result, limit->tres);
		result_float8(result, limit->value);
		result_float8(result, shows_use ? limit->used : NAN);
		result_float8(result, shows_use ? limit->running : NAN);
		result_float8(result, shows_use ? limit_headroom(limit) : NAN);
		result_text(result, limit_unit(limit));
		result_datum(
			result,
			BoolGetDatum(limit->partition || (snapshot->policy->settings.enforce & ENFORCE_LIMITS)),
			false);
		result_text(result, partition);
		result_text(result, listing->site->cluster);
		result_end_row(result);
	}
}

/* A partition that the user has no association for leads to the one without, as for a job. */
static bool
is_named(const Listing *listing, int index)
{
	const TreeNode *node = &limit_snapshot_tree(listing->limits)->nodes[index];
	Names names = listing->names;

	if (!names_match((Names){names.user, names.account}, node))
		return false;
	return names.partition == NULL || node->user == NULL ||
		   trees_node_of_job(listing->limits->trees, node->account, node->user, names.partition) ==
			   index;
}

/* The associations that the caller names, and all above them. */
static bool *
select_nodes(const Listing *listing)
{
	const Tree *tree = limit_snapshot_tree(listing->limits);
	bool *selected = palloc0(tree->count * sizeof(bool));

	for (int i = tree->count - 1; i >= 0; i--)
	{
		selected[i] =
			selected[i] || (site_sees(listing->site, tree->nodes[i].account, tree->nodes[i].user) &&
							is_named(listing, i));
		if (selected[i] && tree->nodes[i].parent != NO_NODE)
			selected[tree->nodes[i].parent] = true;
	}
	return selected;
}

static Bitmapset *
add_qos(Bitmapset *set, const Policy *policy, const char *name)
{
	return bms_add_member(set, policy_qos(policy, name)->number);
}

/* A list such as "high,low" replaces the parent's, and one such as "+high,-low" edits it. */
static Bitmapset *
allowed_qos(const Policy *policy, const TreeNode *node, const Bitmapset *inherited)
{
	const char *list = node->policy ? node->policy->qos : NULL;
	Bitmapset *allowed;
	ListCell *cell;

	if (list == NULL || list[0] == '\0')
		return unconstify(Bitmapset *, inherited);

	allowed = list[0] == '+' || list[0] == '-' ? bms_copy(inherited) : NULL;
	foreach(cell, name_list(list))
	{
		const char *name = lfirst(cell);

		if (name[0] == '-')
			allowed = bms_del_member(allowed, policy_qos(policy, name + 1)->number);
		else
			allowed = add_qos(allowed, policy, name[0] == '+' ? name + 1 : name);
	}
	return allowed;
}

static Bitmapset *
add_partitions_qos(Bitmapset *set, const Policy *policy, const char *partition)
{
	if (partition)
		return add_qos(set, policy, policy_partition(policy, partition)->qos);
	for (int i = 0; i < policy->partition_count; i++)
		if (policy_partition_at(policy, i)->exists)
			set = add_qos(set, policy, policy_partition_at(policy, i)->qos);
	return set;
}

typedef struct UserQos
{
	const char *account;
	const char *user;
	Bitmapset *qos; /* by QosPolicy.number */
} UserQos;

typedef struct QueuedQos
{
	const LimitSnapshot *limits;
	Bitmapset **by_node;
} QueuedQos;

static void
note_queued_qos(const Datum *values, const bool *nulls, void *arg)
{
	const QueuedQos *queued = arg;
	const char *partition = linitial(name_list(string_or_null(values[2], nulls[2])));
	int node = trees_node_of_job(queued->limits->trees, string_or_null(values[0], nulls[0]),
								 string_or_null(values[1], nulls[1]), partition);
	ListCell *name;

	foreach(name, name_list(string_or_null(values[3], nulls[3])))
		queued->by_node[node] =
			add_qos(queued->by_node[node], queued->limits->policy, lfirst(name));
}

/* By node. Where the tree does not list the QOS that users may use, their queued jobs tell some. */
static Bitmapset **
qos_of_queued_jobs(const Listing *listing, const Tree *tree)
{
	static Statement read = {
		"SELECT DISTINCT account, user_name, partition, qos FROM fairshare.queue "
		"WHERE cluster = $1 AND ($2 IS NULL OR user_name = $2)",
		{TEXTOID, TEXTOID}};
	const AssociationPolicy *root = tree->nodes[0].policy;
	QueuedQos queued = {listing->limits, palloc0(tree->count * sizeof(Bitmapset *))};

	if (root == NULL || root->qos == NULL)
		statement_read(
			&read,
			(Datum[]){text_or_null(listing->site->cluster), text_or_null(listing->names.user)},
			note_queued_qos, &queued);
	return queued.by_node;
}

/* For each selected user association: the QOS that its jobs can come under. */
static List *
select_qos(const Listing *listing, const bool *selected)
{
	const Policy *policy = listing->limits->policy;
	const Tree *tree = limit_snapshot_tree(listing->limits);
	Bitmapset **allowed = palloc(tree->count * sizeof(Bitmapset *));
	Bitmapset **queued = qos_of_queued_jobs(listing, tree);
	List *users = NIL;

	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		UserQos *user;
		ListCell *cell;

		if (!selected[i])
			continue;
		allowed[i] = allowed_qos(
			policy, node, i == 0 ? add_qos(NULL, policy, DEFAULT_QOS) : allowed[node->parent]);
		if (node->user == NULL)
			continue;

		user = palloc(sizeof(UserQos));
		user->account = node->account;
		user->user = node->user;
		user->qos =
			add_partitions_qos(bms_union(allowed[i], queued[i]), policy,
							   node->partition ? node->partition : listing->names.partition);
		foreach(cell, running_jobs_of_user(listing->limits, node->user))
		{
			const RunningJob *job = lfirst(cell);

			if (job->node == i)
				user->qos = add_qos(user->qos, policy, job->run.qos);
		}
		users = lappend(users, user);
	}
	return users;
}

static const char *
holder_name(const UserQos *user, LimitScope scope)
{
	return scope == SCOPE_USER ? user->user : user->account;
}

static int
compare_users(const ListCell *a, const ListCell *b)
{
	return strcmp(holder_name(lfirst(a), SCOPE_USER), holder_name(lfirst(b), SCOPE_USER));
}

static int
compare_accounts(const ListCell *a, const ListCell *b)
{
	return strcmp(holder_name(lfirst(a), SCOPE_ACCOUNT), holder_name(lfirst(b), SCOPE_ACCOUNT));
}

static void
write_limits_of_qos(const Listing *listing, const Bitmapset *qos, LimitScope scope,
					const char *name)
{
	const LimitSnapshot *snapshot = listing->limits;

	for (int i = -1; (i = bms_next_member(qos, i)) >= 0;)
		write_limits(listing,
					 limits_of_qos(snapshot->set, policy_qos_at(snapshot->policy, i), scope, name));
}

/* What the QOS allow each user, or each account, in name order. */
static void
write_limits_per_holder(const Listing *listing, List *users, LimitScope scope)
{
	list_sort_comparator compare = scope == SCOPE_USER ? compare_users : compare_accounts;
	Bitmapset *qos = NULL;
	ListCell *cell;

	list_sort(users, compare);
	foreach(cell, users)
	{
		const UserQos *user = lfirst(cell);

		qos = bms_add_members(qos, user->qos);
		if (lnext(users, cell) && compare(cell, lnext(users, cell)) == 0)
			continue;
		write_limits_of_qos(listing, qos, scope, holder_name(user, scope));
		qos = NULL;
	}
}

static void
write_qos_limits(const Listing *listing, List *users)
{
	Bitmapset *qos = NULL;
	ListCell *cell;

	write_limits_per_holder(listing, users, SCOPE_USER);
	write_limits_per_holder(listing, users, SCOPE_ACCOUNT);
	if (!listing->site->viewer && !listing->names.user && !listing->names.account)
		qos = bms_add_range(NULL, 0, listing->limits->policy->qos_count - 1);
	foreach(cell, users)
		qos = bms_add_members(qos, ((const UserQos *) lfirst(cell))->qos);
	write_limits_of_qos(listing, qos, SCOPE_GROUP, NULL);
	write_limits_of_qos(listing, qos, SCOPE_JOB, NULL);
}

static void
write_partition_limits(const Listing *listing)
{
	const LimitSnapshot *snapshot = listing->limits;
	const char *named = listing->names.partition;

	for (int i = 0; i < snapshot->policy->partition_count; i++)
	{
		const PartitionPolicy *partition = policy_partition_at(snapshot->policy, i);

		if (named ? strcmp(named, partition->name) == 0 : partition->exists)
			write_limits(listing, limits_of_partition(snapshot->set, partition));
	}
}

Datum
fairshare_limits(PG_FUNCTION_ARGS)
{
	Listing listing = {.result = result_begin(fcinfo),
					   .names = {ARG_STRING(0), ARG_STRING(1), ARG_STRING(5)}};
	Seconds as_of = time_argument(fcinfo, 2);
	Site *site = check_what_if(site_open(&(SiteRequest){
		.cluster = ARG_STRING(3), .what_if = ARG_STRING(4), .as_of = as_of, .for_queue = true}));
	bool *selected;

	if (site == NULL)
		return (Datum) 0;
	lookup_check_access(site, listing.names);
	if (site_only_user(site))
		listing.names.user = site_only_user(site);

	listing.site = site;
	listing.limits = site_limit_snapshot(site, as_of);
	if (!PG_ARGISNULL(0) || !PG_ARGISNULL(1))
		lookup_check(site, limit_snapshot_tree(listing.limits),
					 (Names){ARG_STRING(0), listing.names.account});

	selected = select_nodes(&listing);
	for (int i = 0; i < limit_snapshot_tree(listing.limits)->count; i++)
		if (selected[i])
			write_limits(&listing, limits_of_node(listing.limits->set, i));
	write_qos_limits(&listing, select_qos(&listing, selected));
	write_partition_limits(&listing);
	return (Datum) 0;
}
