/*
 * priority.c
 *	  fairshare_priority(): sprio for the loaded queue.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "base/compat.h"
#include "core/tres.h"
#include "pg/engine/usage.h"
#include "pg/queue/job_reader.h"
#include "pg/server/row_stream.h"
#include "pg/server/statement.h"
#include "pg/server/text_buffer.h"
#include "pg/engine/check_what_if.h"

PG_FUNCTION_INFO_V1(fairshare_priority_rows);

enum
{
	JOB_ID,
	PARTITION,
	PRIORITY,
	FIRST_TERM,
	SITE = FIRST_TERM + TERM_SITE,
	NICE,
	TRES_TERMS,
	POSITION,
	PRIORITY_TIER,
	QUEUE_PRIORITY,
	CLUSTER,
	ACCOUNT,
	USER_NAME,
	QOS_NAME,
	REASON,
	COLUMN_COUNT
};

typedef struct Row
{
	Turn turn;
	double terms[TERM_SITE];
	int64 site;
	int64 nice;
	int64 priority;
	bool is_sum;
	bool competes;
	bool is_visible;
	char names[FLEXIBLE_ARRAY_MEMBER]; /* id, account and user, as append_string() writes them */
} Row;

/* What the rows of one placement have in common. */
typedef struct SharedTexts
{
	Datum partition;
	Datum qos;
	Datum tres_terms;
	Datum reason;
} SharedTexts;

typedef struct Listing
{
	const Site *site;
	PrioritySnapshot *priorities;
	List *rows;
	List *shared; /* by Placement.number */
	int line_count;
	StringInfoData names; /* of the row that is being made */

	Datum cluster;
	Datum empty_text;
	int *positions; /* by Placement.line */
	int next_row;
} Listing;

PrioritySnapshot *
site_priority_snapshot(Site *site, Seconds as_of)
{
	site_rank(site, as_of);
	return priority_snapshot_create(site->eras, site->trees, as_of);
}

/* sprio lists each TRES term that is not exactly 0, even if it prints as 0. */
static char *
tres_terms_text(const PrioritySnapshot *snapshot, const Placement *placement, const char *asked)
{
	StringInfoData text;
	TresList list;

	if (snapshot->policy->settings.tres_weights == NULL)
		return "";
	initStringInfo(&text);
	tres_parse(asked, TRES_COUNTS, &list);
	for (const Tres *tres = list.items; tres < list.items + list.count; tres++)
	{
		double term =
			priority_tres_term(snapshot->scale, placement->partition,
							   tres_number(snapshot->names, tres->name, tres->length), tres->value);

		if (term != 0)
			appendStringInfo(&text, "%s%.*s=%.0f", text.len > 0 ? "," : "", tres->length,
							 tres->name, term);
	}
	return repalloc(text.data, text.len + 1);
}

/* Placements are numbered in the order of their first rows. */
static void
add_placement(Listing *listing, const Placement *placement, const QueuedJob *job)
{
	SharedTexts *texts = palloc(sizeof(SharedTexts));

	Assert(placement->number == list_length(listing->shared));
	*texts =
		(SharedTexts){text_or_null(placement->partition_name), text_or_null(placement->qos_name),
					  text_or_null(tres_terms_text(listing->priorities, placement, job->tres)),
					  text_or_null(job->reason)};
	listing->shared = lappend(listing->shared, texts);
	listing->line_count = Max(listing->line_count, placement->line + 1);
}

static void
add_row(const Priority *priority, void *arg)
{
	Listing *listing = arg;
	const QueuedJob *job = priority->job;
	StringInfo names = &listing->names;
	Row *row;

	resetStringInfo(names);
	append_string(names, job->id);
	append_string(names, job->account);
	append_string(names, job->user);
	row = palloc(offsetof(Row, names) + names->len);
	if (priority->turn.placement->number >= list_length(listing->shared))
		add_placement(listing, priority->turn.placement, job);
	row->turn = priority->turn;
	row->turn.job_id = memcpy(row->names, names->data, names->len);
	memcpy(row->terms, priority->terms, sizeof(row->terms));
	row->site = job->site;
	row->nice = job->nice;
	row->priority = priority->priority;
	row->is_sum = priority->basis == BASIS_SUM;
	row->competes = priority->competes;
	row->is_visible = site_sees(listing->site, job->account, job->user);
	listing->rows = lappend(listing->rows, row);
}

static void
add_job(const QueuedJob *job, void *arg)
{
	const Listing *listing = arg;

	job_priorities(listing->priorities, job, add_row, arg);
}

static void *
listing_open(FunctionCallInfo fcinfo)
{
	Listing *listing = palloc0(sizeof(Listing));
	Seconds as_of = time_argument(fcinfo, 0);
	Site *site = check_what_if(site_open(&(SiteRequest){
		.cluster = ARG_STRING(1), .what_if = ARG_STRING(2), .as_of = as_of, .for_queue = true}));

	if (site && queue_reach(site).queue != SECONDS_MIN)
	{
		listing->site = site;
		initStringInfo(&listing->names);
		listing->priorities = site_priority_snapshot(site, as_of);
		listing->cluster = text_or_null(site->cluster);
		listing->empty_text = text_or_null("");
		scan_queue(&(JobScan){site, as_of, sprio_overrides_read(site), add_job, listing});
		turns_sort(listing->rows);
	}
	listing->positions = palloc(listing->line_count * sizeof(int));
	return listing;
}

static void
listing_rewind(void *state)
{
	Listing *listing = state;

	listing->next_row = 0;
	memset(listing->positions, 0, listing->line_count * sizeof(int));
}

static Datum
next_name(const char **names)
{
	const char *name = step_over_string(names);

	return text_or_null(name[0] != '\0' ? name : NULL);
}

static inline void
set_text(Datum *values, bool *nulls, int column, Datum value)
{
	values[column] = value;
	nulls[column] = value == (Datum) 0;
}

static void
write_row(const Listing *listing, const Row *row, Datum *values, bool *nulls)
{
	const Placement *placement = row->turn.placement;
	const SharedTexts *shared = list_nth(listing->shared, placement->number);
	const char *names = row->names;

	memset(nulls, false, COLUMN_COUNT);
	values[JOB_ID] = CStringGetTextDatum(step_over_string(&names));
	set_text(values, nulls, ACCOUNT, next_name(&names));
	set_text(values, nulls, USER_NAME, next_name(&names));
	set_text(values, nulls, PARTITION, shared->partition);
	set_text(values, nulls, QOS_NAME, shared->qos);
	set_text(values, nulls, REASON, shared->reason);
	values[CLUSTER] = listing->cluster;

	for (Term term = 0; term < TERM_SITE; term++)
		values[FIRST_TERM + term] = Float8GetDatum(row->terms[term]);
	values[TRES_TERMS] = row->is_sum ? shared->tres_terms : listing->empty_text;
	values[SITE] = Int64GetDatum(row->site);
	values[NICE] = Int64GetDatum(row->nice);

	values[PRIORITY] = Int64GetDatum(row->priority);
	values[QUEUE_PRIORITY] = Int64GetDatum(row->turn.priority);
	values[PRIORITY_TIER] = Int32GetDatum((int32) placement->partition->tier);
	values[POSITION] = Int32GetDatum(listing->positions[placement->line]);
	nulls[POSITION] = !row->competes;
}

static bool
listing_next(void *state, Datum *values, bool *nulls)
{
	Listing *listing = state;
	int count = list_length(listing->rows);

	while (listing->next_row < count)
	{
		const Row *row = list_nth(listing->rows, listing->next_row++);

		listing->positions[row->turn.placement->line] += row->competes;
		if (row->is_visible)
		{
			write_row(listing, row, values, nulls);
			return true;
		}
	}
	return false;
}

Datum
fairshare_priority_rows(PG_FUNCTION_ARGS)
{
	static const RowSource source = {COLUMN_COUNT, listing_open, listing_rewind, listing_next};

	return row_stream(fcinfo, &source);
}
