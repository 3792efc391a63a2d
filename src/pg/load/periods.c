/*
 * periods.c
 *	  The rows of the tree and the policy, with the periods in which they were in force.
 *
 * A Period is never changed in place, since History.stored shares it.
 */
#include "postgres.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/load/periods.h"
#include "pg/load/row_batch.h"
#include "slurm/records/settings.h"

#define DELETE_BATCH 1000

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
	char *columns;
	char *delete;

	if (table->select.sql)
		return table;

	initStringInfo(&select);
	appendStringInfoString(&select, "SELECT ctid, valid_from, valid_until");
	for (int i = 0; i < topic->field_count; i++)
		appendStringInfo(&select, ", %s", column_as_text(&topic->fields[i], i < topic->key_count));
	columns = pstrdup(select.data);
	appendStringInfo(
		&select,
		" FROM fairshare.%s WHERE cluster = $1 AND valid_until >= least($2, (SELECT min(t) FROM unnest($4) t))"
		" AND (valid_until >= $2 AND valid_from <= $3"
		"      OR EXISTS (SELECT FROM unnest($4) t WHERE t >= valid_from AND t < valid_until))",
		topic->name);
	/* What NO_NORMAL_ALL stood for is mended back through all time. */
	if (id == TOPIC_SETTING)
		appendStringInfo(
			&select,
			" UNION ALL %s FROM fairshare.setting WHERE cluster = $1 AND valid_until < $2"
			" AND name IN ('PriorityFlags', '" SETTING_NO_NORMAL "')",
			columns);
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

/* What goes with a stored row's values through the sort */
typedef struct Note
{
	TimestampTz from;
	TimestampTz until;
	ItemPointerData row;
} Note;

/* One side of the merge. Both come in order as a rule, which a sort notices. */
typedef struct Side
{
	Spool *spool;
	bool has_next;
	const char *next[RECORD_MAX_FIELDS];
	Note note;
} Side;

struct Histories
{
	Load *load;
	const char *cluster;
	TopicId topic;
	MemoryContext scratch;
	Side records;
	Side stored;
	RowBatch *batch;
	ArrayBuildState *removed;
};

Histories *
histories_begin(Load *load, const char *cluster, TopicId topic)
{
	Histories *histories = palloc(sizeof(Histories));

	*histories = (Histories){
		load,
		cluster,
		topic,
		AllocSetContextCreate(CurrentMemoryContext, "fairshare rows", ALLOCSET_DEFAULT_SIZES),
		{spool_begin(topics[topic].field_count, 0)},
		{spool_begin(topics[topic].field_count, sizeof(Note))},
		.batch = row_batch_begin(&period_table(topic)->target),
	};
	return histories;
}

void
histories_add_record(Histories *histories, const Record *record)
{
	spool_add(histories->records.spool, record->values, "");
}

static void
advance(Side *side)
{
	side->has_next = spool_next(side->spool, side->next, &side->note);
}

static void
add_row(const Datum *values, const bool *nulls, void *arg)
{
	Histories *histories = arg;
	MemoryContext old = MemoryContextSwitchTo(histories->scratch);
	const char *texts[RECORD_MAX_FIELDS];
	Note *note = palloc0(sizeof(Note));

	note->row = *(ItemPointer) DatumGetPointer(values[0]);
	note->from = DatumGetTimestampTz(values[1]);
	note->until = DatumGetTimestampTz(values[2]);
	for (int i = 0; i < topics[histories->topic].field_count; i++)
		texts[i] = string_or_null(values[i + 3], nulls[i + 3]);
	spool_add(histories->stored.spool, texts, note);
	MemoryContextSwitchTo(old);
	MemoryContextReset(histories->scratch);
}

void
histories_add_stored(Histories *histories, TimestampTz from, TimestampTz until,
					 const TimestampTz *moments, int moment_count)
{
	Datum times[RECORD_MAX_FIELDS] = {0};
	Datum args[4] = {CStringGetTextDatum(histories->cluster), TimestampTzGetDatum(from),
					 TimestampTzGetDatum(until)};

	for (int i = 0; i < moment_count; i++)
		times[i] = TimestampTzGetDatum(moments[i]);
	args[3] =
		PointerGetDatum(construct_array(times, moment_count, TIMESTAMPTZOID, sizeof(TimestampTz),
										FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
	statement_write(&period_table(histories->topic)->select, args, add_row, histories);
	advance(&histories->records);
	advance(&histories->stored);
}

static int
compare_periods(const ListCell *a, const ListCell *b)
{
	return timestamptz_cmp_internal(((Period *) lfirst(a))->from, ((Period *) lfirst(b))->from);
}

static void
take_next(const Topic *topic, Side *side, const char **values)
{
	for (int i = 0; i < topic->field_count; i++)
		values[i] = side->next[i] ? pstrdup(side->next[i]) : NULL;
	advance(side);
}

History *
histories_next(Histories *histories)
{
	const Topic *topic = &topics[histories->topic];
	Side *records = &histories->records;
	Side *stored = &histories->stored;
	const char *const *key = stored->next;
	History *history;

	if (!records->has_next && !stored->has_next)
		return NULL;
	history = palloc0(sizeof(History));
	if (records->has_next &&
		(!stored->has_next || compare_values(records->next, stored->next, topic->key_count) <= 0))
	{
		Record *record = palloc0(sizeof(Record));

		take_next(topic, records, record->values);
		history->record = record;
		key = record->values;
	}
	while (stored->has_next && compare_values(stored->next, key, topic->key_count) == 0)
	{
		Period *period = palloc(sizeof(Period));

		*period = (Period){{0}, stored->note.from, stored->note.until, stored->note.row};
		take_next(topic, stored, period->values);
		history->stored = lappend(history->stored, period);
		key = period->values;
	}
	list_sort(history->stored, compare_periods);
	history->periods = list_copy(history->stored);
	return history;
}

const Period *
history_at(const History *history, TimestampTz at)
{
	for (int i = list_length(history->periods) - 1; i >= 0; i--)
	{
		const Period *period = list_nth(history->periods, i);

		if (period->from <= at && at < period->until)
			return period;
	}
	return NULL;
}

TimestampTz
history_next_change(const History *history, TimestampTz at, TimestampTz limit)
{
	ListCell *cell;

	foreach(cell, history->periods)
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
history_add(History *history, TimestampTz from, TimestampTz until, const char *const *values)
{
	int position = list_length(history->periods);

	while (position > 0 && ((Period *) list_nth(history->periods, position - 1))->from > from)
		position--;
	history->periods =
		list_insert_nth(history->periods, position, make_period(values, from, until));
}

/* Gives a field a value during [from, until); with "field" -1, takes that time out. */
static void
edit(History *history, TimestampTz from, TimestampTz until, int field, const char *value)
{
	for (int i = list_length(history->periods) - 1; i >= 0; i--)
	{
		const Period *old = list_nth(history->periods, i);
		Period *inside;

		if (Max(old->from, from) >= Min(old->until, until) ||
			(field >= 0 && compare_values(&old->values[field], &value, 1) == 0))
			continue;
		history->periods = list_delete_nth_cell(history->periods, i);
		if (old->until > until)
			history->periods =
				list_insert_nth(history->periods, i, make_period(old->values, until, old->until));
		if (field >= 0)
		{
			inside = make_period(old->values, Max(old->from, from), Min(old->until, until));
			inside->values[field] = value;
			history->periods = list_insert_nth(history->periods, i, inside);
		}
		if (old->from < from)
			history->periods =
				list_insert_nth(history->periods, i, make_period(old->values, old->from, from));
	}
}

void
history_remove(History *history, TimestampTz from, TimestampTz until)
{
	edit(history, from, until, -1, NULL);
}

void
history_set(History *history, TimestampTz from, TimestampTz until, int field, const char *value)
{
	edit(history, from, until, field, value);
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

static void
delete_removed(Histories *histories)
{
	if (histories->removed)
		statement_write(&period_table(histories->topic)->delete,
						(Datum[]){makeArrayResult(histories->removed, histories->scratch)}, NULL,
						NULL);
	histories->removed = NULL;
	MemoryContextReset(histories->scratch);
}

/* A row keeps its identity as long as it keeps its beginning. */
void
histories_put(Histories *histories, const History *history)
{
	Load *load = histories->load;
	List *periods = join_periods(history->periods);
	int s = 0;
	int p = 0;

	while (s < list_length(history->stored) || p < list_length(periods))
	{
		Period *old = s < list_length(history->stored) ? list_nth(history->stored, s) : NULL;
		const Period *new = p < list_length(periods) ? list_nth(periods, p) : NULL;

		if (new == NULL || (old && old->from < new->from))
		{
			histories->removed = accumArrayResult(histories->removed, PointerGetDatum(&old->row),
												  false, TIDOID, histories->scratch);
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
		row_batch_add(histories->batch, new->values, (TimestampTz[]){new->from, new->until});
	}
	if (histories->removed && histories->removed->nelems >= DELETE_BATCH)
		delete_removed(histories);
}

void
histories_end(Histories *histories)
{
	spool_end(histories->records.spool);
	spool_end(histories->stored.spool);
	delete_removed(histories);
	row_batch_write(histories->batch, histories->cluster);
}
