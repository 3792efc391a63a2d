/*
 * monthly.c
 *	  The rows of fairshare.monthly: hours by month, association, partition and QOS.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datetime.h"

#include "base/bytes_map.h"
#include "pg/site/association_columns.h"
#include "pg/server/statement.h"
#include "pg/site/visibility.h"
#include "pg/views/current_tree.h"
#include "pg/views/held_time.h"

typedef struct MonthlyRow
{
	int month;
	int place;
	const char *partition; /* "" for none, as is the next */
	const char *qos;
	double seconds[HOUR_KINDS];
} MonthlyRow;

typedef struct Monthly
{
	Places *places;
	int month_count;
	Seconds *starts; /* of each month from January 1970 on, and the end of the last */
	int recent_month;
	BytesMap *map;
	StringInfoData key;
	List *rows;
} Monthly;

static DateADT
first_day_of(int month)
{
	return date2j(1970 + month / MONTHS_PER_YEAR, month % MONTHS_PER_YEAR + 1, 1) -
		   POSTGRES_EPOCH_JDATE;
}

static void
list_months(Monthly *monthly, const Site *site, Seconds until)
{
	while (midnight(first_day_of(monthly->month_count), site->zone) < until)
		monthly->month_count++;
	monthly->starts = palloc((monthly->month_count + 1) * sizeof(Seconds));
	for (int month = 0; month <= monthly->month_count; month++)
		monthly->starts[month] = midnight(first_day_of(month), site->zone);
}

static MonthlyRow *
find_row(Monthly *monthly, int month, int place, const Holding *holding)
{
	const char *partition = holding->partition ? holding->partition : "";
	const char *qos = holding->qos ? holding->qos : "";
	int numbers[] = {month, place};
	StringInfo key = &monthly->key;
	MonthlyRow *row;

	resetStringInfo(key);
	appendBinaryStringInfo(key, (const char *) numbers, sizeof(numbers));
	appendBinaryStringInfo(key, partition, (int) strlen(partition) + 1);
	appendBinaryStringInfo(key, qos, (int) strlen(qos) + 1);
	row = bytes_map_find(monthly->map, key->data, key->len);
	if (row == NULL)
	{
		MemoryContext old = MemoryContextSwitchTo(monthly->places->context);
		const char *kept = key->data;

		row = bytes_map_add(monthly->map, &kept, key->len);
		kept += sizeof(numbers);
		*row = (MonthlyRow){month, place, kept, kept + strlen(kept) + 1};
		monthly->rows = lappend(monthly->rows, row);
		MemoryContextSwitchTo(old);
	}
	return row;
}

static void
add_piece(int place, const Holding *holding, Seconds start, Seconds end, void *arg)
{
	Monthly *monthly = arg;
	const Site *site = monthly->places->site;
	const Slot *name = &site->slot_table->slots[monthly->places->items[place].slot];
	const Seconds *starts = monthly->starts;
	int month = monthly->recent_month;

	if (!site_sees(site, name->account, name->user))
		return;
	if (start < starts[month] || start >= starts[month + 1])
		month = monthly->recent_month = last_start_up_to(starts, monthly->month_count, start);
	for (; start < end; start = starts[++month])
	{
		MonthlyRow *row = find_row(monthly, month, place, holding);

		for (int kind = 0; kind < HOUR_KINDS; kind++)
			row->seconds[kind] +=
				holding->amounts[kind] * (double) (Min(end, starts[month + 1]) - start);
	}
}

static void
write_row(ResultSet *result, const Places *places, const MonthlyRow *row)
{
	const Site *site = places->site;
	const Slot *slots = site->slot_table->slots;
	const Slot *name = &slots[places->items[row->place].slot];
	const char *levels[LEVEL_COLUMNS + 1] = {0};

	for (const Place *place = &places->items[row->place]; place->depth > 0;
		 place = &places->items[place->parent])
		if (place->depth <= LEVEL_COLUMNS && slots[place->slot].user == NULL)
			levels[place->depth] = slots[place->slot].account;

	result_datum(result, DateADTGetDatum(first_day_of(row->month)), false);
	result_text(result, name->account);
	result_text(result, name->user);
	result_text(result, row->partition[0] ? row->partition : NULL);
	result_text(result, row->qos[0] ? row->qos : NULL);
	for (int level = 1; level <= LEVEL_COLUMNS; level++)
		result_text(result, levels[level]);
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		result_float8(result, row->seconds[kind] / SECS_PER_HOUR);
	result_datum(result,
				 PointerGetDatum(association_key(result->scratch, site->cluster, name->account,
												 name->user, name->partition)),
				 false);
	result_end_row(result);
}

PG_FUNCTION_INFO_V1(fairshare_monthly_rows);
Datum
fairshare_monthly_rows(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_begin(fcinfo);
	Seconds until = transaction_time();
	Site *site = site_open(&(SiteRequest){.cluster = ARG_STRING(0), .as_of = until});
	Monthly monthly = {.map = bytes_map_create(sizeof(MonthlyRow))};
	int first = 0;
	ListCell *cell;

	/* A month that a purge has cut in two would look like a quiet one. */
	list_months(&monthly, site, until);
	while (first < monthly.month_count && monthly.starts[first] < site->purged_before)
		first++;
	if (first == monthly.month_count)
		return (Datum) 0;

	initStringInfo(&monthly.key);
	monthly.places = places_trace(site, monthly.starts[first], until, NULL, NULL);
	scan_held_time(monthly.places, monthly.starts[first], until, until, add_piece, &monthly);
	foreach(cell, monthly.rows)
	{
		CHECK_FOR_INTERRUPTS();
		write_row(result, monthly.places, lfirst(cell));
	}
	return (Datum) 0;
}
