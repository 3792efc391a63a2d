/*
 * periods.c
 *	  The rows of the tree and the policy, with the periods in which they were in force.
 *
 * A Period is never changed in place, since Life.stored shares it.
 */
#include "postgres.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "pg/load/periods.h"
#include "pg/load/row_batch.h"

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

struct Lives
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

Lives *
lives_begin(Load *load, const char *cluster, TopicId topic)
{
	Lives *lives = palloc(sizeof(Lives));

	*lives = (Lives){
		load,
		cluster,
		topic,
		AllocSetContextCreate(CurrentMemoryContext, "fairshare rows", ALLOCSET_DEFAULT_SIZES),
		{spool_begin(topics[topic].field_count, 0)},
		{spool_begin(topics[topic].field_count, sizeof(Note))},
		.batch = row_batch_begin(&period_table(topic)->target),
	};
	return lives;
}

void
lives_add_record(Lives *lives, const Record *record)
{
	spool_add(lives->records.spool, record->values, "");
}

static void
advance(Side *side)
{
	side->has_next = spool_next(side->spool, side->next, &side->note);
}

static void
add_row(const Datum *values, const bool *nulls, void *arg)
{
	Lives *lives = arg;
	MemoryContext old = MemoryContextSwitchTo(lives->scratch);
	const char *texts[RECORD_MAX_FIELDS];
	Note *note = palloc0(sizeof(Note));

	note->row = *(ItemPointer) DatumGetPointer(values[0]);
	note->from = DatumGetTimestampTz(values[1]);
	note->until = DatumGetTimestampTz(values[2]);
	for (int i = 0; i < topics[lives->topic].field_count; i++)
		texts[i] = string_or_null(values[i + 3], nulls[i + 3]);
	spool_add(lives->stored.spool, texts, note);
	MemoryContextSwitchTo(old);
	MemoryContextReset(lives->scratch);
}

void
lives_add_stored(Lives *lives, TimestampTz from, TimestampTz until, const TimestampTz *moments,
				 int moment_count)
{
	Datum times[RECORD_MAX_FIELDS] = {0};
	Datum args[4] = {CStringGetTextDatum(lives->cluster), TimestampTzGetDatum(from),
					 TimestampTzGetDatum(until)};

	for (int i = 0; i < moment_count; i++)
		times[i] = TimestampTzGetDatum(moments[i]);
	args[3] =
		PointerGetDatum(construct_array(times, moment_count, TIMESTAMPTZOID, sizeof(TimestampTz),
										FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
	statement_write(&period_table(lives->topic)->select, args, add_row, lives);
	advance(&lives->records);
	advance(&lives->stored);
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

Life *
lives_next(Lives *lives)
{
	const Topic *topic = &topics[lives->topic];
	Side *records = &lives->records;
	Side *stored = &lives->stored;
	const char *const *key = stored->next;
	Life *life;

	if (!records->has_next && !stored->has_next)
		return NULL;
	life = palloc0(sizeof(Life));
	if (records->has_next &&
		(!stored->has_next || compare_values(records->next, stored->next, topic->key_count) <= 0))
	{
		Record *record = palloc0(sizeof(Record));

		take_next(topic, records, record->values);
		life->record = record;
		key = record->values;
	}
	while (stored->has_next && compare_values(stored->next, key, topic->key_count) == 0)
	{
		Period *period = palloc(sizeof(Period));

		*period = (Period){{0}, stored->note.from, stored->note.until, stored->note.row};
		take_next(topic, stored, period->values);
		life->stored = lappend(life->stored, period);
		key = period->values;
	}
	list_sort(life->stored, compare_periods);
	life->periods = list_copy(life->stored);
	return life;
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

static void
delete_removed(Lives *lives)
{
	if (lives->removed)
		statement_write(&period_table(lives->topic)->delete,
						(Datum[]){makeArrayResult(lives->removed, lives->scratch)}, NULL, NULL);
	lives->removed = NULL;
	MemoryContextReset(lives->scratch);
}

/* A row keeps its identity as long as it keeps its beginning. */
void
lives_put(Lives *lives, const Life *life)
{
	Load *load = lives->load;
	List *periods = join_periods(life->periods);
	int s = 0;
	int p = 0;

	while (s < list_length(life->stored) || p < list_length(periods))
	{
		Period *old = s < list_length(life->stored) ? list_nth(life->stored, s) : NULL;
		const Period *new = p < list_length(periods) ? list_nth(periods, p) : NULL;

		if (new == NULL || (old && old->from < new->from))
		{
			lives->removed = accumArrayResult(lives->removed, PointerGetDatum(&old->row), false,
											  TIDOID, lives->scratch);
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
		row_batch_add(lives->batch, new->values, (TimestampTz[]){new->from, new->until});
	}
	if (lives->removed && lives->removed->nelems >= DELETE_BATCH)
		delete_removed(lives);
}

void
lives_end(Lives *lives)
{
	spool_end(lives->records.spool);
	spool_end(lives->stored.spool);
	delete_removed(lives);
	row_batch_write(lives->batch, lives->cluster);
}
