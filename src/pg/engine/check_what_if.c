/*
 * check_what_if.c
 *	  Holds a what-if against the site: unknown names, and changes that can have no effect.
 */
#include "postgres.h"

#include <math.h>

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/formatting.h"

#include "base/did_you_mean.h"
#include "core/tres.h"
#include "pg/runs/source.h"
#include "pg/engine/check_what_if.h"
#include "policy/policy_keys.h"
#include "policy/duration.h"

/* The recursion hops along the primary key, past the many rows that one name can have. */
#define STORED_NAMES(table)                                                                        \
	"WITH RECURSIVE found AS (SELECT min(name) AS name FROM fairshare." table                      \
	" WHERE cluster = $1"                                                                          \
	" UNION ALL SELECT (SELECT min(name) FROM fairshare." table                                    \
	" WHERE cluster = $1 AND name > f.name)"                                                       \
	" FROM found f WHERE name IS NOT NULL) TABLE found"

static bool
sets(const Change *change, const char *key)
{
	return strcmp(change->key->name, key) == 0;
}

/* The names of a site's partitions, or of its QOS, as far as they have been looked up. */
typedef struct KnownNames
{
	const char *column; /* in the runs; also the table of the policy */
	List *stored;
	List *of_runs;
	bool has_stored;
	bool has_all_runs;
} KnownNames;

static bool
is_listed(const List *names, const char *name)
{
	ListCell *cell;

	foreach(cell, names)
		if (strcmp(lfirst(cell), name) == 0)
			return true;
	return false;
}

static bool
is_stored(const Site *site, KnownNames *known, const char *name)
{
	static Statement partitions = {STORED_NAMES("partition"), {TEXTOID}};
	static Statement qos = {STORED_NAMES("qos"), {TEXTOID}};

	if (!known->has_stored)
		statement_read(strcmp(known->column, "qos") == 0 ? &qos : &partitions,
					   (Datum[]){CStringGetTextDatum(site->cluster)}, collect_strings,
					   &known->stored);
	known->has_stored = true;
	return is_listed(known->stored, name);
}

/* A run with the name is soon found. To learn that there is none takes a search of all, once. */
static bool
is_in_runs(const Site *site, KnownNames *known, const char *name)
{
	char *runs;

	if (is_listed(known->of_runs, name))
		return true;
	if (known->has_all_runs)
		return false;
	runs = source_sql(site);
	if (source_query(site,
					 psprintf("SELECT %s FROM (%s) run WHERE %s = %s LIMIT 1", known->column, runs,
							  known->column, quote_literal_cstr(name)),
					 collect_strings, &known->of_runs) > 0)
		return true;
	known->has_all_runs = true;
	if (known->stored == NIL || site->request.more_clusters || site->request.matched)
		source_query(site, psprintf("SELECT DISTINCT %s FROM (%s) run", known->column, runs),
					 collect_strings, &known->of_runs);
	return false;
}

/* A site that has given no policy knows its partitions and QOS only from its jobs. */
static void
check_name(const Site *site, KnownNames *known, Change *change)
{
	List *names;

	if (strcmp(change->name, ANY_NAME) == 0 || is_stored(site, known, change->name) ||
		is_in_runs(site, known, change->name) || !change_misses(change))
		return;
	names = known->stored ? known->stored : known->of_runs;
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("unknown %s \"%s\" in the what-if",
				   change->key->subject == SUBJECT_QOS ? "QOS" : "partition", change->name),
			names ? errhint_nearest(change->name, names)
				  : errhint("Neither the policy nor any job has one. Use \"*\" for all jobs."));
}

/* The stored policy nearly always answers this, and spares a search of the jobs. */
static bool
site_has_tres(const Site *site, const char *name)
{
	ListCell *cell;

	foreach(cell, site->changes)
	{
		const Change *stored = lfirst(cell);

		if (stored->origin == ORIGIN_STORED &&
			strstr(asc_tolower(stored->value, strlen(stored->value)), name))
			return true;
	}
	return source_query(
			   site,
			   psprintf("SELECT FROM (%s) run WHERE strpos(lower(alloc_tres), %s) > 0 LIMIT 1",
						source_sql(site), quote_literal_cstr(name)),
			   NULL, NULL) > 0;
}

/* A misspelt GRES would make the real one free. */
static void
check_weights(const Site *site, const Change *change)
{
	TresList weights;

	if (change->op == '-' || strchr(change->value, '=') == NULL)
		return;
	tres_parse(change->value, TRES_BILLING_WEIGHTS, &weights);
	for (const Tres *tres = weights.items; tres < weights.items + weights.count; tres++)
		if (tres_is_site_defined(tres) &&
			!site_has_tres(site, asc_tolower(tres->name, tres->length)))
			ereport(
				WARNING, errcode(ERRCODE_WARNING),
				errmsg("the weight of %.*s has no effect", tres->length, tres->name),
				errdetail("No partition or job of cluster \"%s\" has that TRES.", site->cluster));
}

static bool
has_weights(const Eras *eras)
{
	for (int era = 0; era < eras->count; era++)
		for (int i = 0; i < eras->policies[era].partition_count; i++)
			if (policy_partition_at(&eras->policies[era], i)->billing_weights)
				return true;
	return false;
}

static bool
has_ticks(const Eras *eras)
{
	for (int era = 0; era < eras->count; era++)
		if (eras->policies[era].settings.calc_period > 0)
			return true;
	return false;
}

/* The value that a change of a setting names, whether it sets, adds or removes it. */
static Settings
named_settings(const Change *change)
{
	Change named = *change;
	Settings settings = {0};

	named.op = '=';
	change_apply(&named, &settings);
	return settings;
}

/* Shares and the algorithm leave no trace in the usage, so only those in force matter. */
static bool
leaves_no_trace(const Change *change)
{
	if (sets(change, "PriorityFlags"))
		return change->op != '=' && !(named_settings(change).flags & FLAGS_OF_BILLING);
	return change->key->effect == EFFECT_RANKING;
}

static const char *
why_flags_are_idle(const Site *site, const Change *change, bool for_queue, bool has_counts)
{
	Settings settings = named_settings(change);

	if (change->op == '=' && !(settings.flags & FLAGS_OF_BILLING))
		return NULL;
	if (settings.flags & (FLAG_NO_FAIR_TREE | FLAG_DEPTH_OBLIVIOUS))
		return NULL;
	if (!(settings.flags & FLAGS_OF_BILLING))
		return for_queue ? NULL : "It bears on job priority, not on fair-share.";
	if (!has_counts)
		return "The job table has no column alloc_tres.";
	return has_weights(site->eras) ? NULL : "No partition has TRESBillingWeights.";
}

static const char *
why_idle(const Site *site, const SiteRequest *request, const Change *change)
{
	const Settings *settings =
		&eras_policy_at(site->eras, Min(request->as_of, change->until - 1))->settings;
	bool has_counts = source_has(site, RUN_ALLOC_TRES);

	if (change->from > request->as_of)
		return "It begins after the time that was asked for.";
	if (change->until <= request->as_of - request->span && leaves_no_trace(change))
		return "It ends before the time that was asked for, and changes no usage.";
	if (sets(change, "PriorityUsageResetPeriod") &&
		named_settings(change).reset_period == RESET_NOW && change->from == SECONDS_MIN &&
		settings->boot_time == 0)
		return "The controller's start is unknown. Give the time of the reset with Since=.";
	if ((sets(change, "AccountingStorageEnforce") || sets(change, "BOOT_TIME")) &&
		!request->for_queue && !has_ticks(site->eras) && settings->reset_period != RESET_NOW)
		return "Decay is continuous. Add PriorityCalcPeriod=5 for Slurm's steps.";
	if (change->key->effect == EFFECT_REPLAY && !request->for_replay)
		return "It bears on when jobs start, which fairshare_impact() and fairshare_replay() show.";
	if (change->key->effect == EFFECT_QUEUE && !request->for_queue)
		return "It bears on job priority or limits, not on fair-share.";
	if (sets(change, "FairShareDampeningFactor") &&
		settings_algorithm(settings) == ALGORITHM_FAIR_TREE)
		return "Fair Tree ignores it. Add PriorityFlags+=NO_FAIR_TREE to try the classic algorithm.";
	if (sets(change, "TRESBillingWeights") && !has_counts)
		return "The job table has no column alloc_tres.";
	if (sets(change, "PriorityFlags"))
		return why_flags_are_idle(site, change, request->for_queue, has_counts);
	return NULL;
}

/* Slurm reads 14 and 14:00 as minutes, where a newcomer means days or hours. */
static void
echo_minutes(const Change *change)
{
	const char *value = change->value;
	const char *colon = strchr(value, ':');
	double seconds;

	if ((change->key->syntax == SYNTAX_DURATION || change->key->syntax == SYNTAX_TIME_LIMIT ||
		 change->key->syntax == SYNTAX_LIMIT_DURATION) &&
		!strchr(value, '-') && colon == strrchr(value, ':') &&
		duration_parse(value, (int) strlen(value), &seconds) && seconds > 0)
		ereport(NOTICE,
				errmsg("%s=%s is %.0f minute%s", change->key->name, value,
					   ceil(seconds / SECS_PER_MINUTE), seconds > SECS_PER_MINUTE ? "s" : ""),
				colon ? errhint("For hours and minutes, write %s:00.", value)
					  : errhint("For days, write %s-0.", value));
}

Site *
check_what_if(Site *site)
{
	KnownNames partitions = {"partition"};
	KnownNames qos = {"qos"};
	ListCell *cell;

	if (site == NULL)
		return NULL;
	foreach(cell, site->what_if)
	{
		Change *change = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (change->key->subject == SUBJECT_PARTITION)
			check_name(site, &partitions, change);
		else if (change->key->subject == SUBJECT_QOS)
			check_name(site, &qos, change);
	}
	foreach(cell, site->what_if)
	{
		const Change *change = lfirst(cell);
		const char *reason = why_idle(site, &site->request, change);

		CHECK_FOR_INTERRUPTS();
		if (reason)
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("%s has no effect", change_text(change)), errdetail("%s", reason));
		else if (sets(change, "TRESBillingWeights"))
			check_weights(site, change);
		else
			echo_minutes(change);
	}
	return site;
}
