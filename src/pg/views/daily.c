/*
 * daily.c
 *	  The rows of fairshare.daily: stored by a refresh, or computed for a cluster that has had none.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/site/association_columns.h"
#include "pg/server/statement.h"
#include "pg/site/visibility.h"
#include "pg/views/days.h"

/* A query of a cluster that no refresh has stored computes at most this many. */
#define MOST_LIVE_ROWS 5000000

/* Three usual rows of daily_block fill a page, and the largest possible one fits. */
#define BLOCK_SIZE 112

#define NO_PLACE (-1)
#define ABSENT_RANK (-1)

typedef struct DailyStore
{
	Calendar *calendar;
	Datum cluster;
	bool *current; /* by day: it is stored, and its fingerprint has not changed */
	List *stale;   /* the dates of the other stored days */
	int *place_of_slot;
	int place_count;
	int64 days_written;
	MemoryContext scratch;
} DailyStore;

/* NaN stands for NULL. */
static float4
daily_level_fs(const TreeNode *node)
{
	return node->level_fs <= FLT_MAX ? (float4) node->level_fs : NAN;
}

static void
check_day(const Datum *values, const bool *nulls, void *arg)
{
	DailyStore *store = arg;
	const Calendar *calendar = store->calendar;
	int64 index = (int64) DatumGetDateADT(values[0]) - calendar->first_date;

	if (index >= 0 && index < calendar->count &&
		calendar->fingerprints[index] == (uint64) DatumGetInt64(values[1]))
		store->current[index] = true;
	else
		store->stale = lappend_int(store->stale, DatumGetDateADT(values[0]));
}

static void
delete_stale_days(DailyStore *store)
{
	static Statement days = {"SELECT day, fingerprint FROM fairshare.daily_day WHERE cluster = $1",
							 {TEXTOID}};
	static Statement forget = {"DELETE FROM fairshare.daily_day WHERE cluster = $1 AND day = $2",
							   {TEXTOID, DATEOID}};
	ListCell *cell;

	store->current = palloc0(store->calendar->count * sizeof(bool));
	statement_write(&days, &store->cluster, check_day, store);
	foreach(cell, store->stale)
		statement_write(&forget, (Datum[]){store->cluster, DateADTGetDatum(lfirst_int(cell))}, NULL,
						NULL);
}

static void
read_place(const Datum *values, const bool *nulls, void *arg)
{
	DailyStore *store = arg;
	int place = DatumGetInt32(values[0]) * BLOCK_SIZE + DatumGetInt16(values[1]) - 1;
	int slot =
		slot_table_find(store->calendar->site->slot_table, TextDatumGetCString(values[2]),
						string_or_null(values[3], nulls[3]), string_or_null(values[4], nulls[4]));

	if (slot != NO_SLOT)
		store->place_of_slot[slot] = place;
	store->place_count = Max(store->place_count, place + 1);
}

static void
read_places(DailyStore *store)
{
	static Statement places = {"SELECT block, place, account, user_name, partition "
							   "FROM fairshare.daily_association WHERE cluster = $1",
							   {TEXTOID}};
	int count = store->calendar->site->slot_table->count;

	store->place_of_slot = palloc(count * sizeof(int));
	for (int slot = 0; slot < count; slot++)
		store->place_of_slot[slot] = NO_PLACE;
	statement_write(&places, &store->cluster, read_place, store);
}

static int
place_of(DailyStore *store, const TreeNode *node)
{
	static Statement add = {
		"INSERT INTO fairshare.daily_association (cluster, block, place, account, user_name, partition, association_key) "
		"VALUES ($1, $2, $3, $4, $5, $6, fairshare.association_key($1, $4, $5, $6))",
		{TEXTOID, INT4OID, INT4OID, TEXTOID, TEXTOID, TEXTOID}};

	if (store->place_of_slot[node->slot] == NO_PLACE)
	{
		int place = store->place_count++;
		Datum args[] = {store->cluster,
						Int32GetDatum(place / BLOCK_SIZE),
						Int32GetDatum(place % BLOCK_SIZE + 1),
						text_or_null(node->account),
						text_or_null(node->user),
						text_or_null(node->partition)};

		statement_write(&add, args, NULL, NULL);
		store->place_of_slot[node->slot] = place;
	}
	return store->place_of_slot[node->slot];
}

static Datum
make_array(Datum *elements, int count, Oid type)
{
	int16 length;
	bool by_value;
	char alignment;

	get_typlenbyvalalign(type, &length, &by_value, &alignment);
	return PointerGetDatum(construct_array(elements, count, type, length, by_value, alignment));
}

/* The arguments of a block's INSERT */
enum
{
	BLOCK_CLUSTER,
	BLOCK_DAY,
	BLOCK_NUMBER,
	BLOCK_RANK,
	BLOCK_RAW_USAGE,
	BLOCK_LEVEL_FS,
	BLOCK_FAIRSHARE,
	BLOCK_RAN,
	BLOCK_HOURS,
	BLOCK_COLUMNS = BLOCK_HOURS + HOUR_KINDS
};

static void
pack_standing(const Day *day, const int *nodes, int count, Datum *args)
{
	Datum ranks[BLOCK_SIZE];
	Datum usage[BLOCK_SIZE];
	Datum figures[BLOCK_SIZE];

	for (int i = 0; i < count; i++)
	{
		static const TreeNode absent = {.rank = ABSENT_RANK};
		const TreeNode *node = nodes[i] == NO_NODE ? &absent : &day->tree->nodes[nodes[i]];

		ranks[i] = Int32GetDatum(node->rank);
		usage[i] = Float8GetDatum(to_float8(node->usage));
		figures[i] =
			day->fair_tree ? Float4GetDatum(daily_level_fs(node)) : Float8GetDatum(node->fairshare);
	}
	args[BLOCK_RANK] = make_array(ranks, count, INT4OID);
	args[BLOCK_RAW_USAGE] = make_array(usage, count, FLOAT8OID);
	if (day->fair_tree)
		args[BLOCK_LEVEL_FS] = make_array(figures, count, FLOAT4OID);
	else
		args[BLOCK_FAIRSHARE] = make_array(figures, count, FLOAT8OID);
}

static void
pack_hours(const Day *day, const int *nodes, int count, Datum *args)
{
	Datum places[BLOCK_SIZE];
	Datum hours[HOUR_KINDS][BLOCK_SIZE];
	bool used[HOUR_KINDS] = {0};
	int ran = 0;

	for (int i = 0; i < count; i++)
	{
		bool any = false;

		for (int kind = 0; kind < HOUR_KINDS && nodes[i] != NO_NODE; kind++)
		{
			double amount = day->hours[day->tree->nodes[nodes[i]].slot][kind];

			hours[kind][ran] = Float8GetDatum(amount);
			used[kind] |= amount != 0;
			any |= amount > 0;
		}
		if (any)
			places[ran++] = Int16GetDatum((int16) (i + 1));
	}
	args[BLOCK_RAN] = make_array(places, ran, INT2OID);
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		if (used[kind])
			args[BLOCK_HOURS + kind] = make_array(hours[kind], ran, FLOAT8OID);
}

static void
write_blocks(DailyStore *store, const Day *day, Datum date)
{
	static Statement add = {
		"INSERT INTO fairshare.daily_block (cluster, day, block, rank, raw_usage, level_fs, fairshare, ran, "
		"billing_hours, cpu_hours, gpu_hours) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
		{TEXTOID, DATEOID, INT4OID, INT4ARRAYOID, FLOAT8ARRAYOID, FLOAT4ARRAYOID, FLOAT8ARRAYOID,
		 INT2ARRAYOID, FLOAT8ARRAYOID, FLOAT8ARRAYOID, FLOAT8ARRAYOID}};
	int most_places = store->place_count + day->tree->count;
	int *node_of_place = palloc(most_places * sizeof(int));

	for (int place = 0; place < most_places; place++)
		node_of_place[place] = NO_NODE;
	for (int i = 0; i < day->tree->count; i++)
		node_of_place[place_of(store, &day->tree->nodes[i])] = i;

	for (int place = 0; place < store->place_count; place += BLOCK_SIZE)
	{
		Datum args[BLOCK_COLUMNS] = {store->cluster, date, Int32GetDatum(place / BLOCK_SIZE)};
		int count = Min(BLOCK_SIZE, store->place_count - place);

		pack_standing(day, &node_of_place[place], count, args);
		pack_hours(day, &node_of_place[place], count, args);
		statement_write(&add, args, NULL, NULL);
	}
}

static void
store_day(const Day *day, void *arg)
{
	static Statement add = {
		"INSERT INTO fairshare.daily_day (cluster, day, as_of, total_usage, user_count, fingerprint) VALUES ($1, $2, $3, $4, $5, $6)",
		{TEXTOID, DATEOID, TIMESTAMPTZOID, FLOAT8OID, INT4OID, INT8OID}};
	DailyStore *store = arg;
	MemoryContext old = MemoryContextSwitchTo(store->scratch);
	Datum date = DateADTGetDatum(store->calendar->first_date + day->index);
	Datum args[] = {
		store->cluster,
		date,
		TimestampTzGetDatum(seconds_to_timestamp(calendar_as_of(store->calendar, day->index))),
		Float8GetDatum(to_float8(day->tree->nodes[0].usage)),
		Int32GetDatum(day->tree->nodes[0].user_count),
		Int64GetDatum((int64) store->calendar->fingerprints[day->index])};

	statement_write(&add, args, NULL, NULL);
	write_blocks(store, day, date);
	store->days_written++;
	MemoryContextSwitchTo(old);
	MemoryContextReset(store->scratch);
}

/* The caller keeps other refreshes out. */
PG_FUNCTION_INFO_V1(fairshare_extend_daily);
Datum
fairshare_extend_daily(PG_FUNCTION_ARGS)
{
	Calendar *calendar = calendar_open(ARG_STRING(1), time_argument(fcinfo, 0));
	DailyStore store = {calendar, CStringGetTextDatum(calendar->site->cluster)};

	store.scratch =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare day", ALLOCSET_DEFAULT_SIZES);
	delete_stale_days(&store);
	read_places(&store);
	for (int first = 0, end; first < calendar->count; first = end + 1)
	{
		for (end = first; end < calendar->count && !store.current[end];)
			end++;
		if (first < end)
			calendar_compute(calendar, first, end, store_day, &store);
	}
	PG_RETURN_INT64(store.days_written);
}

typedef struct LiveDays
{
	Calendar *calendar;
	ResultSet *result;
} LiveDays;

static void
write_day(const Day *day, void *arg)
{
	const Calendar *calendar = ((LiveDays *) arg)->calendar;
	ResultSet *result = ((LiveDays *) arg)->result;
	const TreeNode *root = &day->tree->nodes[0];
	bool *visible = site_visible_nodes(calendar->site, day->tree);

	for (int i = 0; i < day->tree->count; i++)
	{
		const TreeNode *node = &day->tree->nodes[i];
		float4 level = daily_level_fs(node);

		if (!visible[i])
			continue;
		result_datum(result, DateADTGetDatum(calendar->first_date + day->index), false);
		result_names(result, calendar->site, node);
		result_datum(
			result, TimestampTzGetDatum(seconds_to_timestamp(calendar_as_of(calendar, day->index))),
			false);
		result_float8(result, node->usage);
		result_float8(result, root->usage);
		result_datum(result, Float4GetDatum(level), !day->fair_tree || isnan(level));
		result_float8(result, node->fairshare);
		result_datum(result, Int32GetDatum(node->rank), node->rank == 0);
		result_datum(result, Int32GetDatum(root->user_count), false);
		for (int kind = 0; kind < HOUR_KINDS; kind++)
			result_float8(result, day->hours[node->slot][kind]);
		result_association_key(result, calendar->site, node);
		result_end_row(result);
	}
	pfree(visible);
}

PG_FUNCTION_INFO_V1(fairshare_daily_rows);
Datum
fairshare_daily_rows(PG_FUNCTION_ARGS)
{
	LiveDays live = {calendar_open(ARG_STRING(0), transaction_time()), result_begin(fcinfo)};

	if ((int64) live.calendar->count * live.calendar->site->trees->tree->count > MOST_LIVE_ROWS)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("fairshare.daily has not been stored for cluster \"%s\"",
					   live.calendar->site->cluster),
				errdetail("It has more than the %d rows that a query computes by itself.",
						  MOST_LIVE_ROWS),
				errhint("Call fairshare_refresh(), as after every restore."));
	calendar_compute(live.calendar, 0, live.calendar->count, write_day, &live);
	return (Datum) 0;
}
