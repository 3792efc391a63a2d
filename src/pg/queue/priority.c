/*
 * priority.c
 *	  fairshare_priority(): sprio for the loaded queue.
 */
#include "postgres.h"

#include "base/compat.h"
#include "base/prefetch.h"
#include "pg/engine/usage.h"
#include "pg/queue/job_reader.h"
#include "pg/server/row_stream.h"
#include "pg/server/statement.h"
#include "pg/engine/check_what_if.h"

PG_FUNCTION_INFO_V1(fairshare_priority_rows);

#define ROWS_FETCHED_AT_ONCE 64

#define ROW_BLOCK_BYTES ((size_t) 64 * 1024)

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

/* What a row has of its own. Fresh memory is much of the cost of a long queue. */
typedef struct Row
{
	Turn turn;
	double terms[TERM_PARTITION];
	int64 site;
	int64 nice;
	int64 priority;
	bool is_sum;
	bool competes;
	bool is_visible;
	int32 names[FLEXIBLE_ARRAY_MEMBER]; /* id, account and user as texts, each with a terminator */
} Row;

#define NAME_BYTES(length) INTALIGN(VARHDRSZ + (length) + 1)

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
	PriorityScale *scale;
	List *rows;
	List *shared; /* by Placement.number */
	int line_count;
	char *free_space; /* for rows */
	size_t free_bytes;

	Datum cluster;
	Datum empty_text;
	int *positions; /* by Placement.line */
	int next_row;
} Listing;

PriorityScale *
site_priority_scale(Site *site, Seconds as_of)
{
	site_rank(site, as_of);
	return priority_scale_create(site->eras, site->forest, as_of);
}

/* palloc() would round each row up to a power of two. */
static Row *
allocate_row(Listing *listing, size_t size)
{
	char *row;

	size = MAXALIGN(size);
	if (size > listing->free_bytes)
	{
		listing->free_bytes = Max(size, ROW_BLOCK_BYTES);
		listing->free_space = palloc(listing->free_bytes);
	}
	row = listing->free_space;
	listing->free_space += size;
	listing->free_bytes -= size;
	return (Row *) row;
}

/* Placements are numbered in the order of their first rows. */
static void
add_placement(Listing *listing, const Placement *placement, const char *reason)
{
	SharedTexts *texts = palloc(sizeof(SharedTexts));

	Assert(placement->number == list_length(listing->shared));
	*texts =
		(SharedTexts){text_or_null(placement->partition_name), text_or_null(placement->qos_name),
					  text_or_null(placement->tres_terms), text_or_null(reason)};
	listing->shared = lappend(listing->shared, texts);
	listing->line_count = Max(listing->line_count, placement->line + 1);
}

static void
add_row(const Priority *priority, void *arg)
{
	Listing *listing = arg;
	const QueuedJob *job = priority->job;
	const char *names[] = {job->id, job->account ? job->account : "", job->user ? job->user : ""};
	size_t lengths[] = {strlen(names[0]), strlen(names[1]), strlen(names[2])};
	Row *row = allocate_row(listing, offsetof(Row, names) + NAME_BYTES(lengths[0]) +
										 NAME_BYTES(lengths[1]) + NAME_BYTES(lengths[2]));
	char *next = (char *) row->names;

	if (priority->turn.placement->number >= list_length(listing->shared))
		add_placement(listing, priority->turn.placement, job->reason);
	row->turn = priority->turn;
	row->turn.job_id = next + VARHDRSZ;
	memcpy(row->terms, priority->terms, sizeof(row->terms));
	row->site = job->site;
	row->nice = job->nice;
	row->priority = priority->priority;
	row->is_sum = priority->basis == BASIS_SUM;
	row->competes = priority->competes;
	row->is_visible = site_sees(listing->site, job->account, job->user);
	for (size_t i = 0; i < lengthof(names); next += NAME_BYTES(lengths[i++]))
	{
		SET_VARSIZE(next, VARHDRSZ + lengths[i]);
		memcpy(next + VARHDRSZ, names[i], lengths[i] + 1);
	}
	listing->rows = lappend(listing->rows, row);
}

static void
add_jobs(const QueuedJob *jobs, int count, void *arg)
{
	const Listing *listing = arg;

	job_priorities(listing->scale, jobs, count, add_row, arg);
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
		listing->scale = site_priority_scale(site, as_of);
		listing->cluster = text_or_null(site->cluster);
		listing->empty_text = text_or_null("");
		scan_queue(&(JobScan){site, as_of, adjustments_read(site), add_jobs, listing});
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

static inline Datum
next_name(const char **names)
{
	const char *name = *names;
	size_t length = VARSIZE(name) - VARHDRSZ;

	*names += NAME_BYTES(length);
	return length > 0 ? PointerGetDatum(name) : (Datum) 0;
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
	const char *names = (const char *) row->names;
	Datum id = next_name(&names);

	memset(nulls, false, COLUMN_COUNT);
	values[JOB_ID] = id ? id : listing->empty_text;
	set_text(values, nulls, ACCOUNT, next_name(&names));
	set_text(values, nulls, USER_NAME, next_name(&names));
	set_text(values, nulls, PARTITION, shared->partition);
	set_text(values, nulls, QOS_NAME, shared->qos);
	set_text(values, nulls, REASON, shared->reason);
	values[CLUSTER] = listing->cluster;

	for (Term term = 0; term < TERM_PARTITION; term++)
		values[FIRST_TERM + term] = Float8GetDatum(row->terms[term]);
	values[FIRST_TERM + TERM_PARTITION] =
		Float8GetDatum(row->is_sum ? placement->partition_term : 0);
	values[FIRST_TERM + TERM_QOS] = Float8GetDatum(row->is_sum ? placement->qos_term : 0);
	values[FIRST_TERM + TERM_TRES] = Float8GetDatum(row->is_sum ? placement->tres_term : 0);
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
		int index = listing->next_row++;
		const Row *row = list_nth(listing->rows, index);

		/* Sorted, the rows lie all over memory. The waits for many of them overlap. */
		if (index % ROWS_FETCHED_AT_ONCE == 0)
			for (int i = index; i < Min(index + ROWS_FETCHED_AT_ONCE, count); i++)
				prefetch(list_nth(listing->rows, i), sizeof(Row) + CACHE_LINE_BYTES + 1);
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
