/*
 * read_balances.c
 *	  Reads a cluster's balances.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "core/tree/balance.h"
#include "pg/server/statement.h"
#include "pg/server/text_buffer.h"
#include "pg/site/site.h"

enum
{
	ACCOUNT,
	USER_NAME,
	PARTITION,
	TRES_MINUTES,
	KEPT_TRES_MINUTES,
	RAW_USAGE,
	KEPT_USAGE,
	AT
};

typedef struct BalanceReader
{
	SlotTable *slot_table;
	const Measure *measure;
	List *sheets;
	TimestampTz at; /* of the last sheet */
	StringInfoData buffer;
} BalanceReader;

static void
append_balance(BalanceReader *reader, TimestampTz at, Balance balance)
{
	BalanceSheet *sheet;

	if (reader->sheets == NIL || at != reader->at)
	{
		sheet = palloc(sizeof(BalanceSheet));
		*sheet = (BalanceSheet){seconds_from_timestamp(at), palloc(sizeof(Balance)),
								.only_resets = true};
		reader->sheets = lappend(reader->sheets, sheet);
		reader->at = at;
	}
	sheet = llast(reader->sheets);
	if (sheet->count > 0 && (uint32) sheet->count == pg_nextpower2_32(sheet->count))
		sheet->balances = repalloc(sheet->balances, 2 * sizeof(Balance) * sheet->count);
	sheet->balances[sheet->count++] = balance;
	sheet->only_resets &= balance.usage == 0 && !balance.of_purge;
}

/* A balance may count more kinds of TRES than one run can hold, so they are read one by one. */
static double
tres_seconds(const char *counters, const char *name)
{
	double of_types = 0;

	while (counters && *counters)
	{
		size_t length = strcspn(counters, ",");
		char *entry = pnstrdup(counters, length);
		TresList one;
		double seconds;
		bool is_exact;

		tres_parse(entry, TRES_COUNTS, &one);
		seconds = tres_count(&one, name) * SECS_PER_MINUTE;
		is_exact = tres_find(&one, name, (int) strlen(name)) != NULL;
		pfree(entry);
		if (is_exact)
			return seconds;
		of_types += seconds;
		counters += length + (counters[length] == ',');
	}
	return of_types;
}

static void
read_balance(const Datum *values, const bool *nulls, void *arg)
{
	BalanceReader *reader = arg;
	double usage = DatumGetFloat8(values[RAW_USAGE]);
	double kept = nulls[KEPT_USAGE] ? 0 : DatumGetFloat8(values[KEPT_USAGE]);
	int offsets[RAW_USAGE];
	const char *strings[RAW_USAGE];

	reader->buffer.len = 0;
	for (int i = 0; i < RAW_USAGE; i++)
		offsets[i] = append_text(&reader->buffer, values[i], nulls[i]);
	for (int i = 0; i < RAW_USAGE; i++)
		strings[i] = offsets[i] < 0 ? NULL : reader->buffer.data + offsets[i];

	/* Unknown counters stay what the jobs make them, unless this is a reset. */
	if ((reader->measure->tres || reader->measure->needs_counters) && nulls[TRES_MINUTES] &&
		usage > 0)
		return;
	if (reader->measure->tres)
	{
		usage = tres_seconds(strings[TRES_MINUTES], reader->measure->tres);
		kept = tres_seconds(strings[KEPT_TRES_MINUTES], reader->measure->tres);
	}

	/* A QOS's counter is root's usage under that measure, and its balance has no account. */
	append_balance(reader, DatumGetTimestampTz(values[AT]),
				   (Balance){slot_table_add(reader->slot_table, strings[ACCOUNT],
											strings[USER_NAME], strings[PARTITION]),
							 usage, !nulls[KEPT_USAGE], kept});
}

List *
site_read_balances(const Site *site, const Measure *measure, Seconds after, Seconds through)
{
	static Statement balances = {
		"SELECT account, user_name, partition, tres_minutes, kept_tres_minutes, raw_usage, kept_usage, at"
		" FROM fairshare.balance WHERE cluster = $1 AND qos IS NOT DISTINCT FROM $2"
		" AND at >= $3 AND at < $4 ORDER BY at",
		{TEXTOID, TEXTOID, TIMESTAMPTZOID, TIMESTAMPTZOID}};
	BalanceReader reader = {site->slot_table, measure};

	if (measure->plain)
		return NIL;
	initStringInfo(&reader.buffer);
	statement_read(&balances,
				   (Datum[]){CStringGetTextDatum(site->cluster), text_or_null(measure->qos),
							 TimestampTzGetDatum(seconds_to_timestamp(after + 1)),
							 TimestampTzGetDatum(seconds_to_timestamp(through + 1))},
				   read_balance, &reader);
	if (measure->qos)
		return reader.sheets;
	return sheets_with_handovers(reader.sheets, handovers_find(site->stored_trees, after, through));
}
