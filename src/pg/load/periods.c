/*
 * periods.c
 *	  The rows of the tree and the policy, with the periods in which they were in force.
 *
 * A Period is never changed in place, since Life.stored shares it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/load/periods.h"
#include "pg/load/row_batch.h"

typedef struct PeriodTable
{
	Statement select;
	Statement delete;
	RowTarget target;
} PeriodTable;

/* Spells a column as field_read() does, so that equal values are equal text. */
static const char *
column_as_text(const Field *field, bool is_key)
{
	if (field->kind == FIELD_DURATION)
		return psprintf("extract(epoch FROM %s)::bigint::text", field->name);
	return psprintf(is_key ? "nullif(%s, '')" : "%s::text", field->name);
}

static PeriodTable *
period_table(TopicId id)
{
	static PeriodTable tables[TOPIC_COUNT];
	const Topic *topic = &topics[id];
	PeriodTable *table = &tables[id];
	StringInfoData select;
	char *delete;

	if (table->select.sql)
		return table;

	initStringInfo(&select);
	appendStringInfoString(&select, "SELECT ctid, valid_from, valid_until");
	for (int i = 0; i < topic->field_count; i++)
		appendStringInfo(&select, ", %s", column_as_text(&topic->fields[i], i < topic->key_count));
	appendStringInfo(
		&select,
		" FROM fairshare.%s WHERE cluster = $1"
		" AND (valid_until >= $2 AND valid_from <= $3"
		"      OR EXISTS (SELECT FROM unnest($4) t WHERE t >= valid_from AND t < valid_until))",
		topic->name);
	delete = psprintf("DELETE FROM fairshare.%s WHERE ctid = ANY ($1)", topic->name);

	table->target = (RowTarget){
		topic->name,
		topic->fields,
		topic->field_count,
		{"valid_from", "valid_until"},
		id == TOPIC_ASSOCIATION
			? "cluster, account, coalesce(user_name, ''), coalesce(partition, ''), valid_from"
			: "cluster, name, valid_from"};
	table->delete = (Statement){MemoryContextStrdup(TopMemoryContext, delete), {TIDARRAYOID}, true};
	table->select = (Statement){MemoryContextStrdup(TopMemoryContext, select.data),
								{TEXTOID, TIMESTAMPTZOID, TIMESTAMPTZOID, TIMESTAMPTZARRAYOID}};
	return table;
}

typedef struct Reading
{
	const Topic *topic;
	List *periods;
} Reading;

static void
read_period(const Datum *values, const bool *nulls, void *arg)
{
	Reading *reading = arg;
	Period *period = palloc0(sizeof(Period));

	period->row = *(ItemPointer) DatumGetPointer(values[0]);
	period->from = DatumGetTimestampTz(values[1]);
	period->until = DatumGetTimestampTz(values[2]);
	for (int i = 0; i < reading->topic->field_count; i++)
		period->values[i] = string_or_null(values[i + 3], nulls[i + 3]);
	reading->periods = lappend(reading->periods, period);
}

static int
compare_periods(const void *a, const void *b, void *topic)
{
	const Period *left = lfirst((const ListCell *) a);
	const Period *right = lfirst((const ListCell *) b);
	int order = compare_values(left->values, right->values, ((Topic *) topic)->key_count);

	return order != 0 ? order : timestamptz_cmp_internal(left->from, right->from);
}

/* Pairs two sorted lists by their keys. */
static List *
make_lives(const Topic *topic, const List *periods, const List *records)
{
	List *lives = NIL;
	int p = 0;
	int r = 0;

	while (p < list_length(periods) || r < list_length(records))
	{
		Life *life = palloc0(sizeof(Life));
		const Period *period = p < list_length(periods) ? list_nth(periods, p) : NULL;
		const Record *record = r < list_length(records) ? list_nth(records, r) : NULL;
		const char *const *key;

		if (period == NULL ||
			(record && compare_values(record->values, period->values, topic->key_count) <= 0))
			life->record = list_nth(records, r++);
		key = life->record ? life->record->values : period->values;
		for (; p < list_length(periods); p++)
		{
			Period *next = list_nth(periods, p);

			if (compare_values(next->values, key, topic->key_count) != 0)
				break;
			life->stored = lappend(life->stored, next);
		}
		life->periods = list_copy(life->stored);
		lives = lappend(lives, life);
	}
	return lives;
}

List *
lives_read(const char *cluster, TopicId topic, const List *records, TimestampTz from,
		   TimestampTz until, const TimestampTz *moments, int moment_count)
{
	Reading reading = {&topics[topic]};
	Datum times[RECORD_MAX_FIELDS] = {0};
	Datum args[4] = {CStringGetTextDatum(cluster), TimestampTzGetDatum(from),
					 TimestampTzGetDatum(until)};

	for (int i = 0; i < moment_count; i++)
		times[i] = TimestampTzGetDatum(moments[i]);
	args[3] =
		PointerGetDatum(construct_array(times, moment_count, TIMESTAMPTZOID, sizeof(TimestampTz),
										FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
	statement_write(&period_table(topic)->select, args, read_period, &reading);
	if (reading.periods != NIL)
		qsort_arg(reading.periods->elements, list_length(reading.periods), sizeof(ListCell),
				  compare_periods, unconstify(Topic *, reading.topic));
	return make_lives(reading.topic, reading.periods, records);
}

const Period *
life_at(const Life *life, TimestampTz at)
{
	for (int i = list_length(life->periods) - 1; i >= 0; i--)
	{
		const Period *period = list_nth(life->periods, i);

		if (period->from <= at && at < period->until)
			return period;
	}
	return NULL;
}

TimestampTz
life_next_change(const Life *life, TimestampTz at, TimestampTz limit)
{
	ListCell *cell;

	foreach(cell, life->periods)
	{
		const Period *period = lfirst(cell);

		if (period->until > at)
			limit = Min(limit, period->from > at ? period->from : period->until);
	}
	return limit;
}

static Period *
make_period(const char *const *values, TimestampTz from, TimestampTz until)
{
	Period *period = palloc0(sizeof(Period));

	memcpy(period->values, values, sizeof(period->values));
	period->from = from;
	period->until = until;
	return period;
}

void
life_add(Life *life, TimestampTz from, TimestampTz until, const char *const *values)
{
	int position = list_length(life->periods);

	while (position > 0 && ((Period *) list_nth(life->periods, position - 1))->from > from)
		position--;
	life->periods = list_insert_nth(life->periods, position, make_period(values, from, until));
}

/* Gives a field a value during [from, until); with "field" -1, takes that time out. */
static void
edit(Life *life, TimestampTz from, TimestampTz until, int field, const char *value)
{
	for (int i = list_length(life->periods) - 1; i >= 0; i--)
	{
		const Period *old = list_nth(life->periods, i);
		Period *inside;

		if (Max(old->from, from) >= Min(old->until, until) ||
			(field >= 0 && compare_values(&old->values[field], &value, 1) == 0))
			continue;
		life->periods = list_delete_nth_cell(life->periods, i);
		if (old->until > until)
			life->periods =
				list_insert_nth(life->periods, i, make_period(old->values, until, old->until));
		if (field >= 0)
		{
			inside = make_period(old->values, Max(old->from, from), Min(old->until, until));
			inside->values[field] = value;
			life->periods = list_insert_nth(life->periods, i, inside);
		}
		if (old->from < from)
			life->periods =
				list_insert_nth(life->periods, i, make_period(old->values, old->from, from));
	}
}

void
life_remove(Life *life, TimestampTz from, TimestampTz until)
{
	edit(life, from, until, -1, NULL);
}

void
life_set(Life *life, TimestampTz from, TimestampTz until, int field, const char *value)
{
	edit(life, from, until, field, value);
}

/* Joins neighbours that say the same, so that the rows do not depend on the order of loading. */
static List *
join_periods(const List *periods)
{
	List *joined = NIL;
	ListCell *cell;

	foreach(cell, periods)
	{
		Period *period = lfirst(cell);
		const Period *last = joined != NIL ? llast(joined) : NULL;

		if (last && last->until == period->from &&
			compare_values(last->values, period->values, RECORD_MAX_FIELDS) == 0)
			llast(joined) = make_period(last->values, last->from, period->until);
		else
			joined = lappend(joined, period);
	}
	return joined;
}

/* A row keeps its identity as long as it keeps its beginning. */
static void
find_differences(Load *load, const Life *life, RowBatch *batch, ArrayBuildState *removed)
{
	List *periods = join_periods(life->periods);
	int s = 0;
	int p = 0;

	while (s < list_length(life->stored) || p < list_length(periods))
	{
		Period *old = s < list_length(life->stored) ? list_nth(life->stored, s) : NULL;
		const Period *new = p < list_length(periods) ? list_nth(periods, p) : NULL;

		if (new == NULL || (old && old->from < new->from))
		{
			accumArrayResult(removed, PointerGetDatum(&old->row), false, TIDOID,
							 CurrentMemoryContext);
			load->changed++;
			s++;
			continue;
		}
		p++;
		if (old && old->from == new->from)
		{
			s++;
			if (old->until == new->until &&
				compare_values(old->values, new->values, RECORD_MAX_FIELDS) == 0)
				continue;
			load->changed++;
		}
		else
			load->added++;
		row_batch_add(batch, new->values, (TimestampTz[]){new->from, new->until});
	}
	list_free(periods);
}

void
lives_write(Load *load, const char *cluster, TopicId topic, const List *lives)
{
	PeriodTable *table = period_table(topic);
	RowBatch *batch = row_batch_begin(&table->target);
	ArrayBuildState *removed = initArrayResult(TIDOID, CurrentMemoryContext, false);
	ListCell *cell;

	foreach(cell, lives)
	{
		CHECK_FOR_INTERRUPTS();
		find_differences(load, lfirst(cell), batch, removed);
	}
	if (removed->nelems > 0)
		statement_write(&table->delete, (Datum[]){makeArrayResult(removed, CurrentMemoryContext)},
						NULL, NULL);
	row_batch_write(batch, cluster);
}
