/*
 * limits.c
 *	  fairshare_limits(): the limits on a user, an account or everyone.
 */
#include "postgres.h"

#include <math.h>

#include "core/queue/priority.h"
#include "pg/queue/format.h"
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
	LimitBook *book;
	Names names;
} Listing;

static void
write_limits(const Listing *listing, List *limits)
{
	ResultSet *result = listing->result;
	LimitBook *book = listing->book;
	ListCell *cell;

	foreach(cell, limits)
	{
		SlurmLimit *limit = lfirst(cell);
		bool shows_use = viewer_sees_use(listing->site, limit);
		const TreeNode *node;

		if (shows_use)
			limit_measure(book, limit);
		node = limit->qos ? NULL : &limit_book_tree(book)->nodes[limit->node];

		result_text(result, node ? node->account : NULL);
		result_text(result, limit->user);
		result_text(result, limit->qos ? limit->qos->name : NULL);
		result_text(result, limit_name(limit));
		result_text(result, limit->tres);
		result_float8(result, limit->value);
		result_float8(result, shows_use ? limit->used : NAN);
		result_float8(result, shows_use ? limit->running : NAN);
		result_float8(result, shows_use ? limit_headroom(book, limit) : NAN);
		result_text(result, limit_unit(limit));
		result_datum(result, BoolGetDatum(book->policy->settings.enforce & ENFORCE_LIMITS), false);
		result_text(result, node ? node->partition : NULL);
		result_text(result, listing->site->cluster);
		result_end_row(result);
	}
}

/* A partition that the user has no association for leads to the one without, as for a job. */
static bool
is_named(const Listing *listing, int index)
{
	const TreeNode *node = &limit_book_tree(listing->book)->nodes[index];
	Names names = listing->names;

	if (!names_match((Names){names.user, names.account}, node))
		return false;
	return names.partition == NULL || node->user == NULL ||
		   forest_node_of_job(listing->book->forest, node->account, node->user, names.partition) ==
			   index;
}

/* The associations that the caller names, and all above them. */
static bool *
select_nodes(const Listing *listing)
{
	const Tree *tree = limit_book_tree(listing->book);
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
	const char *user;
	Bitmapset *qos; /* by QosPolicy.number */
} UserQos;

static int
compare_users(const ListCell *a, const ListCell *b)
{
	return strcmp(((const UserQos *) lfirst(a))->user, ((const UserQos *) lfirst(b))->user);
}

/* For each selected user association, in name order: the QOS that its jobs can come under. */
static List *
select_qos(const Listing *listing, const bool *selected)
{
	const Policy *policy = listing->book->policy;
	const Tree *tree = limit_book_tree(listing->book);
	Bitmapset **allowed = palloc(tree->count * sizeof(Bitmapset *));
	List *users = NIL;

	for (int i = 0; i < tree->count; i++)
	{
		const TreeNode *node = &tree->nodes[i];
		UserQos *user;
		RunningJob **jobs;
		int count;

		if (!selected[i])
			continue;
		allowed[i] = allowed_qos(
			policy, node, i == 0 ? add_qos(NULL, policy, DEFAULT_QOS) : allowed[node->parent]);
		if (node->user == NULL)
			continue;

		user = palloc(sizeof(UserQos));
		user->user = node->user;
		user->qos =
			add_partitions_qos(bms_copy(allowed[i]), policy,
							   node->partition ? node->partition : listing->names.partition);
		jobs = running_jobs_of_user(listing->book, node->user, &count);
		for (int j = 0; j < count; j++)
			if (jobs[j]->node == i)
				user->qos = add_qos(user->qos, policy, jobs[j]->run.qos);
		users = lappend(users, user);
	}
	list_sort(users, compare_users);
	return users;
}

static void
write_qos_limits(const Listing *listing, List *users)
{
	LimitBook *book = listing->book;
	Bitmapset *of_any = NULL;
	Bitmapset *of_user = NULL;
	ListCell *cell;

	foreach(cell, users)
	{
		const UserQos *user = lfirst(cell);

		of_any = bms_add_members(of_any, user->qos);
		of_user = bms_add_members(of_user, user->qos);
		if (lnext(users, cell) && compare_users(cell, lnext(users, cell)) == 0)
			continue;
		for (int i = -1; (i = bms_next_member(of_user, i)) >= 0;)
			write_limits(listing,
						 limits_of_qos_user(book, policy_qos_at(book->policy, i), user->user));
		of_user = NULL;
	}

	for (int i = 0; i < book->policy->qos_count; i++)
		if (bms_is_member(i, of_any) ||
			(!listing->site->viewer && !listing->names.user && !listing->names.account))
			write_limits(listing, limits_of_qos(book, policy_qos_at(book->policy, i)));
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
	listing.book = site_limit_book(site, as_of);
	if (!PG_ARGISNULL(0) || !PG_ARGISNULL(1))
		lookup_check(site, limit_book_tree(listing.book),
					 (Names){ARG_STRING(0), listing.names.account});

	selected = select_nodes(&listing);
	for (int i = 0; i < limit_book_tree(listing.book)->count; i++)
		if (selected[i])
			write_limits(&listing, limits_of_node(listing.book, i));
	write_qos_limits(&listing, select_qos(&listing, selected));
	return (Datum) 0;
}
