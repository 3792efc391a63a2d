/*
 * history.c
 *	  fairshare_history(): the ranking at many times, from one pass over the runs.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "pg/answers/rank_columns.h"
#include "pg/answers/time_series.h"
#include "pg/engine/usage.h"
#include "pg/server/statement.h"
#include "pg/site/find_association.h"
#include "pg/site/known_usage.h"
#include "pg/engine/check_what_if.h"

#define DEFAULT_DAYS 90

/* Five years by the day of 25,000 associations; the result takes some 8 GB of temporary file. */
#define MAX_ROWS 50000000

enum
{
	ARG_SINCE,
	ARG_UNTIL,
	ARG_STEP,
	ARG_ACCOUNT,
	ARG_USER_NAME,
	ARG_CLUSTER,
	ARG_WHAT_IF,
	ARG_PARTITION
};

typedef struct History
{
	ResultSet *result;
	Names names;
	Steps steps;
	bool has_rows;

	/* The nodes asked for, in the version of the tree that holds before chosen_until. */
	List *chosen;
	Seconds chosen_until;
	int chosen_among; /* a tree that is made from the jobs grows as they are read */
} History;

static void
write_point(Site *site, Tree *tree, int index, void *arg)
{
	History *history = arg;
	Seconds time = history->steps.times[index];
	ListCell *cell;

	if (time >= history->chosen_until || tree->count != history->chosen_among)
	{
		list_free(history->chosen);
		history->chosen = lookup_nodes(site, tree, history->names);
		history->chosen_until = site->trees->until;
		history->chosen_among = tree->count;
		if ((int64) list_length(history->chosen) * history->steps.count > MAX_ROWS)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("a history of %d associations at %d points in time is too large",
						   list_length(history->chosen), history->steps.count),
					errdetail("The limit is %d rows.", MAX_ROWS),
					errhint("Name an account or a user, or use a longer step."));
	}
	if (history->chosen == NIL)
		return;

	tree_rank_range(tree, &eras_policy_at(site->eras, time)->settings,
					linitial_int(history->chosen), llast_int(history->chosen));
	foreach(cell, history->chosen)
	{
		result_datum(history->result, TimestampTzGetDatum(history->steps.at[index]), false);
		result_ranked_node(history->result, site, tree, &tree->nodes[lfirst_int(cell)]);
		result_datum(history->result, BoolGetDatum(time < site->trees->first_snapshot), false);
		result_end_row(history->result);
	}
	history->has_rows = true;
}

static Steps
steps_of_arguments(FunctionCallInfo fcinfo)
{
	TimestampTz until = timestamp_argument(fcinfo, ARG_UNTIL);
	TimestampTz since = PG_ARGISNULL(ARG_SINCE)
							? time_plus(until, &(Interval){.day = -DEFAULT_DAYS})
							: timestamp_argument(fcinfo, ARG_SINCE);
	Interval step = interval_argument(fcinfo, ARG_STEP, "step", 1);

	if (since > until)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("since (%s) is after until (%s)", pstrdup(timestamptz_to_str(since)),
					   pstrdup(timestamptz_to_str(until))));
	return steps_between(since, until, &step);
}

PG_FUNCTION_INFO_V1(fairshare_history);

Datum
fairshare_history(PG_FUNCTION_ARGS)
{
	Steps steps = steps_of_arguments(fcinfo);
	History history = {
		.result = result_begin(fcinfo),
		.names = {ARG_STRING(ARG_USER_NAME), ARG_STRING(ARG_ACCOUNT), ARG_STRING(ARG_PARTITION)},
		.steps = steps,
		.chosen_until = SECONDS_MIN};
	Site *site = check_what_if(
		site_open(&(SiteRequest){.cluster = ARG_STRING(ARG_CLUSTER),
								 .what_if = ARG_STRING(ARG_WHAT_IF),
								 .as_of = steps.times[steps.count - 1],
								 .span = steps.times[steps.count - 1] - steps.times[0]}));
	Tree *tree;

	if (site == NULL)
		return (Datum) 0;
	lookup_check_access(site, history.names);
	steps = history.steps = steps_from(steps, site_first_known_time(site, steps.times[0]));
	steps_check_work(steps, site);
	tree = usage_compute(site, &(UsageQuery){.times = steps.times,
											 .count = steps.count,
											 .callback = write_point,
											 .arg = &history});

	/* Someone who joined after the period, or left before it, is no mistake of the caller's. */
	if (!history.has_rows && (site->viewer || !lookup_was_known(site, history.names)))
		lookup_check(site, tree, history.names);
	return (Datum) 0;
}
