/*
 * change_text.c
 *	  The sentences of fairshare_change(). They name only jobs that the viewer may see.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "core/usage/rate_cache.h"
#include "pg/answers/change.h"
#include "pg/runs/source.h"
#include "pg/site/visibility.h"
#include "policy/policy_keys.h"

#define NAMES_SHOWN 3

typedef struct HeavyJob
{
	char *id; /* NULL if the table has none */
	char *user;
	double hours;
} HeavyJob;

/* The jobs of one cause, with the billing-hours that they were charged in the period. */
typedef struct JobGroup
{
	int64 count;
	double hours;
	HeavyJob heaviest[NAMES_SHOWN];
} JobGroup;

typedef struct JobScan
{
	const RankChange *change;
	Seconds after; /* the calculations of the two rankings */
	Seconds through;
	RateCache *rates;
	JobGroup groups[JOB_CAUSES];
} JobScan;

static const Measure raw_usage = {0};

static bool
weighs_more(const HeavyJob *a, const HeavyJob *b)
{
	return a->hours != b->hours ? a->hours > b->hours : a->id && b->id && strcmp(a->id, b->id) < 0;
}

static void
note_job(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	JobScan *scan = arg;
	Site *site = scan->change->site;
	Seconds start = Max(run->start, scan->after);
	Seconds end = Min(run_charged_until(run, site->eras, scan->change->after.time), scan->through);
	const Policy *policy = eras_policy_at(site->eras, start);
	HeavyJob job = {.hours = (double) (end - start) / SECS_PER_HOUR *
							 rate_cache_get(scan->rates, run, policy) *
							 run_factor(run, policy, &raw_usage)};
	JobGroup *group;

	if (job.hours <= 0 || !site_sees(site, run->account, run->user))
		return;
	group = &scan->groups[change_cause_of(
		scan->change,
		slot_table_nearest(site->slot_table, run->account, run->user, run->partition))];
	group->count++;
	group->hours += job.hours;
	if (job.hours < group->heaviest[NAMES_SHOWN - 1].hours)
		return;

	job.id = string_or_null(values[RUN_JOB_ID], nulls[RUN_JOB_ID]);
	job.user = pstrdup(run->user);
	for (HeavyJob *place = group->heaviest; place < group->heaviest + NAMES_SHOWN; place++)
		if (weighs_more(&job, place))
		{
			HeavyJob displaced = *place;

			*place = job;
			job = displaced;
		}
	if (job.id)
		pfree(job.id);
	if (job.user)
		pfree(job.user);
}

static JobScan *
scan_jobs(const RankChange *change)
{
	Site *site = change->site;
	const char *only_user = site_only_user(site);
	JobScan *scan = palloc(sizeof(JobScan));

	*scan =
		(JobScan){change, eras_last_tick(site->eras, change->before.time),
				  eras_last_tick(site->eras, change->after.time), rate_cache_create(&raw_usage)};
	trees_at(site->trees, change->before.time);
	source_scan_running(site, scan->after, scan->through - 1,
						only_user ? psprintf("user_name = %s", quote_literal_cstr(only_user))
								  : NULL,
						note_job, scan);
	return scan;
}

static const char *
hours_text(double hours)
{
	return hours < 0.05 ? "under 0.1" : psprintf(hours < 10 ? "%.1f" : "%.0f", hours);
}

static void
name_heaviest(StringInfo text, const JobGroup *group, bool with_users)
{
	int count = (int) Min(group->count, NAMES_SHOWN);

	for (int i = 0; i < count; i++)
	{
		const HeavyJob *job = &group->heaviest[i];

		appendStringInfoString(text, i == 0 ? " The largest: " : i < count - 1 ? ", " : " and ");
		appendStringInfoString(text, job->id ? psprintf("job %s", job->id) : "a job");
		if (with_users)
			appendStringInfo(text, " of %s", job->user);
		appendStringInfo(text, " (%s)%s", hours_text(job->hours), i == count - 1 ? "." : "");
	}
}

/* "whose" begins a sentence, such as "Your jobs". */
static char *
describe_jobs(const JobGroup *group, const char *whose, bool with_users, bool sees_all,
			  const char *effect)
{
	StringInfoData text;

	initStringInfo(&text);
	if (group->count == 0 && sees_all)
		return psprintf("%s used nothing.", whose);
	if (group->count > 0)
		appendStringInfo(&text, "%s%s used %s billing-hours.", whose,
						 sees_all ? "" : ", as far as you may see them,", hours_text(group->hours));
	name_heaviest(&text, group, with_users);
	if (effect)
		appendStringInfo(&text, "%s%s", text.len ? " " : "", effect);
	return text.data;
}

static char *
describe_resets(const RankChange *change)
{
	if (change->has_periodic_reset)
		return "Everyone's usage was cleared by the periodic reset.";
	if (change->is_reset_singly)
		return "Your usage, or your account's, was reset or set to a balance.";
	/* Whether someone else was reset is theirs to know, unless it has moved this user. */
	if (change->has_balances && (change->places[CAUSE_RESET] || !change->site->viewer))
		return "Others' usage was reset or set to a balance.";
	return change->site->viewer ? "No reset bears on your rank." : "No usage was reset.";
}

/* Whether one change only takes over from another that says the same. */
static bool
is_renewal(const Change *a, const Change *b)
{
	return (a->from == b->until || a->until == b->from) && a->key == b->key &&
		   strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0 &&
		   strcmp(a->value, b->value) == 0;
}

static char *
describe_policy(const RankChange *change)
{
	List *named = NIL;
	StringInfoData text;
	ListCell *cell;

	initStringInfo(&text);
	foreach(cell, change->policy_changes)
	{
		const Change *item = lfirst(cell);
		void *name = makeString(
			item->name
				? psprintf("%s of %s %s", item->key->name,
						   item->key->subject == SUBJECT_QOS ? "QOS" : "partition", item->name)
				: pstrdup(item->key->name));
		bool renews = false;
		ListCell *other;

		CHECK_FOR_INTERRUPTS();
		if (list_member(named, name))
			continue;
		foreach(other, change->policy_changes)
			renews |= is_renewal(item, lfirst(other));
		if (renews)
			continue;
		if (list_length(named) == NAMES_SHOWN)
			return psprintf("These changed: %s, and more.", text.data);
		appendStringInfo(&text, "%s%s", named ? ", " : "", strVal(name));
		named = lappend(named, name);
	}
	return named ? psprintf("%s changed: %s.", list_length(named) > 1 ? "These" : "This", text.data)
				 : "The policy stayed the same.";
}

static const char *
shares_text(const TreeNode *node)
{
	return node->shares == SHARES_PARENT ? "parent" : psprintf(INT64_FORMAT, node->shares);
}

static char *
describe_tree(const RankChange *change)
{
	const ChangeEnd *before = &change->before;
	const ChangeEnd *after = &change->after;
	StringInfoData text;

	initStringInfo(&text);
	if (change->has_new_life)
		appendStringInfoString(&text, " Your association is a new one, which began without usage.");
	if (before->node.shares != after->node.shares)
		appendStringInfo(&text, " Your shares went from %s to %s.", shares_text(&before->node),
						 shares_text(&after->node));
	if (before->account.shares != after->account.shares)
		appendStringInfo(&text, " The shares of %s went from %s to %s.", after->account.account,
						 shares_text(&before->account), shares_text(&after->account));
	if (before->user_count != after->user_count)
		appendStringInfo(&text, " The number of users went from %d to %d.", before->user_count,
						 after->user_count);
	if (text.len > 0)
		return text.data + 1;
	return change->places[CAUSE_TREE] ? "Other shares changed, or users or accounts were moved."
									  : "No change of the tree bears on your rank.";
}

char **
describe_causes(const RankChange *change)
{
	const JobGroup *groups = scan_jobs(change)->groups;
	const char *account = change->after.node.account;
	bool sees_all = change->site->viewer == NULL;
	char **texts = palloc(CAUSE_COUNT * sizeof(char *));

	texts[CAUSE_YOUR_JOBS] =
		describe_jobs(&groups[CAUSE_YOUR_JOBS], "Your jobs", false, true, NULL);
	texts[CAUSE_SAME_ACCOUNT] = describe_jobs(
		&groups[CAUSE_SAME_ACCOUNT], psprintf("The other users of %s", account), true, sees_all,
		psprintf("When others in %s run, it falls behind other accounts, but you gain within it.",
				 account));
	texts[CAUSE_OTHERS] =
		describe_jobs(&groups[CAUSE_OTHERS], "All other users", true, sees_all,
					  change->places[CAUSE_OTHERS] < 0
						  ? "What related accounts use counts against an account above yours."
						  : "The more that other accounts use, the better you stand.");
	texts[CAUSE_RESET] = describe_resets(change);
	texts[CAUSE_POLICY] = describe_policy(change);
	texts[CAUSE_TREE] = describe_tree(change);
	return texts;
}
