/*
 * tally_message.c
 *	  A tally's orders and its results as bytes, for parallel workers and other servers.
 *
 * Orders carry the changes of policy, not the eras, so that the receiver builds and checks those
 * with the code that the sender used. Anyone can pass bytes to the aggregate, so none are trusted.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"

#include "base/compat.h"
#include "pg/runs/user_table/tally_message.h"
#include "pg/server/text_buffer.h"
#include "policy/what_if.h"

/*
 * Servers of different releases work together while this is the same. Raise it when the layout of a
 * message changes, or what a run is charged.
 */
#define PROTOCOL "2"

#define MOST_WINDOWS 100000

static void
require(bool condition)
{
	if (!condition)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("invalid message for fairshare.tally()"));
}

static void
check_protocol(StringInfo message)
{
	const char *protocol;

	require(memchr(message->data, '\0', Min(message->len, NAMEDATALEN)) != NULL);
	protocol = pq_getmsgrawstring(message);
	require(strspn(protocol, "0123456789.") == strlen(protocol));
	if (strcmp(protocol, PROTOCOL) != 0)
		ereport(
			ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
			errmsg(
				"this shard speaks version %s of fairshare's protocol, and was asked in version %s",
				PROTOCOL, protocol),
			errdetail("It has fairshare %s.", FAIRSHARE_VERSION),
			errhint("Update the extension on whichever server has the older release."));
}

static Seconds
get_time(StringInfo message)
{
	Seconds time = pq_getmsgint64(message);

	require(time >= SECONDS_MIN && time <= SECONDS_MAX);
	return time;
}

static const char *
get_optional(StringInfo message)
{
	const char *string = pq_getmsgrawstring(message);

	return *string ? string : NULL;
}

static void
open_message(StringInfo message, const bytea *bytes)
{
	initStringInfo(message);
	appendBinaryStringInfo(message, VARDATA_ANY(bytes), (int) VARSIZE_ANY_EXHDR(bytes));
}

static void
send_resets(StringInfo message, const Tally *tally)
{
	const Resets *resets = NULL;
	int first;
	int end;

	for (int i = 0; resets == NULL && i < tally->count; i++)
		resets = tally->windows[i].resets;
	first = resets_count_through(resets, tally->windows[0].after);
	end = resets_count_through(resets, tally->windows[tally->count - 1].through);
	pq_sendint32(message, end - first);
	for (int i = first; resets && i < end; i++)
	{
		const Slot *name = &resets->slot_table->slots[resets->items[i].slot];

		append_string(message, name->account);
		append_string(message, name->user);
		append_string(message, name->partition);
		pq_sendint64(message, resets->items[i].at);
	}
}

static Resets *
get_resets(StringInfo message, SlotTable *slot_table)
{
	int count = (int) pq_getmsgint(message, 4);
	Reset *items;

	require(count >= 0 && count <= message->len / (int) sizeof(Seconds));
	items = palloc(count * sizeof(Reset));
	for (int i = 0; i < count; i++)
	{
		const char *account = pq_getmsgrawstring(message);
		const char *user = pq_getmsgrawstring(message);

		items[i].slot = slot_table_add(slot_table, account, user, pq_getmsgrawstring(message));
		items[i].at = get_time(message);
		require(i == 0 || items[i].at >= items[i - 1].at);
	}
	return resets_create(slot_table, items, count);
}

static void
send_digest_orders(StringInfo message, const RunDigest *digest)
{
	ListCell *cell;

	pq_sendint32(message, digest ? digest->count : 0);
	if (digest == NULL)
		return;
	for (int i = 0; i < digest->count; i++)
		pq_sendint64(message, digest->times[i]);
	pq_sendint32(message, list_length(digest->seeds));
	foreach(cell, digest->seeds)
	{
		append_string(message, ((const AccountSeed *) lfirst(cell))->account);
		pq_sendint64(message, ((const AccountSeed *) lfirst(cell))->seed);
	}
}

static RunDigest *
get_digest_orders(StringInfo message)
{
	uint32 count = pq_getmsgint(message, 4);
	RunDigest *digest;
	Seconds *times;

	if (count == 0)
		return NULL;
	require(count <= MOST_WINDOWS);
	times = palloc(count * sizeof(Seconds));
	for (uint32 i = 0; i < count; i++)
		times[i] = get_time(message);
	digest = digest_create(times, (int) count);
	for (count = pq_getmsgint(message, 4); count > 0; count--)
	{
		const char *account = pq_getmsgrawstring(message);

		digest_seed_account(digest, account, pq_getmsgint64(message));
	}
	return digest;
}

bytea *
tally_write_orders(const Tally *tally, const RunDigest *digest, List *changes, Origin origin,
				   bool by_partition)
{
	const TallyRules *rules = &tally->rules;
	StringInfoData message;
	ListCell *cell;

	pq_begintypsend(&message);
	append_string(&message, PROTOCOL);
	append_string(&message, rules->measure.tres);
	append_string(&message, rules->measure.qos);
	pq_sendbyte(&message, rules->measure.without_factor);
	pq_sendbyte(&message, rules->measure.without_decay);
	pq_sendbyte(&message, rules->measure.plain);
	pq_sendint64(&message, rules->as_of);
	pq_sendint64(&message, rules->until);
	pq_sendbyte(&message, rules->live);
	pq_sendbyte(&message, by_partition);

	pq_sendint32(&message, tally->count);
	pq_sendint64(&message, tally->windows[0].after);
	for (int i = 0; i < tally->count; i++)
		pq_sendint64(&message, tally->windows[i].through);
	send_resets(&message, tally);
	send_digest_orders(&message, digest);

	foreach(cell, changes)
	{
		const Change *change = lfirst(cell);

		if (change->origin > origin || change->key->subject == SUBJECT_ASSOCIATION ||
			change->key->effect == EFFECT_REPLAY)
			continue;
		pq_sendbyte(&message, change->key->subject);
		pq_sendbyte(&message, change->key->effect == EFFECT_CHARGE);
		append_string(&message, change->key->name);
		pq_sendbyte(&message, change->op);
		append_string(&message, change->value);
		append_string(&message, change->name);
		pq_sendint64(&message, change->from);
		pq_sendint64(&message, change->until);
		pq_sendbyte(&message, change->origin);
	}
	return pq_endtypsend(&message);
}

/* Its key is NULL if only a later release knows it, and it bears on no charge. */
static Change *
get_change(StringInfo message)
{
	Change *change = palloc0(sizeof(Change));
	Subject subject = pq_getmsgbyte(message);
	bool bears_on_charges = pq_getmsgbyte(message);

	change->key = policy_key_find(subject, pq_getmsgrawstring(message));
	require(change->key != NULL || !bears_on_charges);
	change->op = (char) pq_getmsgbyte(message);
	change->value = pq_getmsgrawstring(message);
	change->name = pq_getmsgrawstring(message);
	change->from = get_time(message);
	change->until = get_time(message);
	change->origin = pq_getmsgbyte(message);
	return change;
}

Tally *
tally_read_orders(const bytea *orders, RunDigest **digest, bool *by_partition)
{
	StringInfoData message;
	TallyRules rules = {0};
	List *changes = NIL;
	SlotTable *slot_table = slot_table_create();
	const Resets *resets;
	const Eras *eras;
	Window *windows;
	Seconds *cuts;
	int count;

	open_message(&message, orders);
	check_protocol(&message);
	rules.measure.tres = get_optional(&message);
	rules.measure.qos = get_optional(&message);
	rules.measure.without_factor = pq_getmsgbyte(&message);
	rules.measure.without_decay = pq_getmsgbyte(&message);
	rules.measure.plain = pq_getmsgbyte(&message);
	rules.as_of = get_time(&message);
	rules.until = get_time(&message);
	rules.live = pq_getmsgbyte(&message);
	*by_partition = pq_getmsgbyte(&message);

	count = (int) pq_getmsgint(&message, 4);
	require(count > 0 && count <= MOST_WINDOWS);
	cuts = palloc((count + 1) * sizeof(Seconds));
	for (int i = 0; i <= count; i++)
	{
		cuts[i] = get_time(&message);
		require(i == 0 || cuts[i] > cuts[i - 1]);
	}

	resets = get_resets(&message, slot_table);
	*digest = get_digest_orders(&message);
	while (message.cursor < message.len)
	{
		Change *change = get_change(&message);

		if (change->key)
			changes = lappend(changes, change);
	}
	eras = eras_for_measure(eras_build(changes, ORIGIN_WHAT_IF), &rules.measure);
	windows = timeline_windows(eras, cuts, count);
	timeline_add_resets(windows, count, resets);
	return tally_create(&rules, eras, windows, count, slot_table);
}

static void
send_digest_sums(StringInfo message, const RunDigest *digest)
{
	pq_sendint64(message, digest ? digest->begin : SECONDS_MAX);
	pq_sendint32(message, digest ? digest->count : 0);
	for (int i = 0; digest && i < digest->count; i++)
	{
		pq_sendint64(message, digest->terms[i]);
		pq_sendint64(message, digest->running[i]);
	}
}

static void
add_digest_sums(StringInfo message, RunDigest *digest)
{
	Seconds begin = get_time(message);
	uint32 count = pq_getmsgint(message, 4);

	require(count <= MOST_WINDOWS && (digest == NULL || count == (uint32) digest->count));
	if (digest == NULL)
	{
		pq_getmsgbytes(message, (int) (2 * sizeof(uint64) * count));
		return;
	}
	digest->begin = Min(digest->begin, begin);
	for (int i = 0; i < digest->count; i++)
	{
		digest->terms[i] += pq_getmsgint64(message);
		digest->running[i] += pq_getmsgint64(message);
	}
}

bytea *
tally_write_sums(const Tally *tally, const RunDigest *digest)
{
	StringInfoData message;

	pq_begintypsend(&message);
	send_digest_sums(&message, digest);
	pq_sendint32(&message, tally->count);
	pq_sendbytes(&message, (const char *) tally->overdue, tally->count);
	for (int slot = 0; slot < tally->slot_table->count; slot++)
	{
		const Slot *name = &tally->slot_table->slots[slot];

		append_string(&message, name->account);
		append_string(&message, name->user);
		append_string(&message, name->partition);
		for (int i = 0; i < tally->count; i++)
			if (slot < tally->capacities[i] && tally->sums[i][slot].sum != 0)
			{
				pq_sendint32(&message, i);
				pq_sendfloat8(&message, tally->sums[i][slot].sum);
				pq_sendfloat8(&message, tally->sums[i][slot].error);
			}
		pq_sendint32(&message, tally->count);
	}
	return pq_endtypsend(&message);
}

void
tally_read_sums(Tally *tally, RunDigest *digest, const bytea *sums, bool by_partition)
{
	StringInfoData message;
	const char *overdue;
	int count;

	open_message(&message, sums);
	add_digest_sums(&message, digest);
	count = (int) pq_getmsgint(&message, 4);
	require(count >= tally->count);
	overdue = pq_getmsgbytes(&message, count);
	for (int i = 0; i < tally->count; i++)
		tally->overdue[i] |= overdue[i] != 0;
	while (message.cursor < message.len)
	{
		const char *account = pq_getmsgrawstring(&message);
		const char *user = pq_getmsgrawstring(&message);
		const char *partition = pq_getmsgrawstring(&message);
		int slot = by_partition ? slot_table_add(tally->slot_table, account, user, partition)
								: slot_of_job(tally->slot_table, account, user, partition);
		uint32 window;

		CHECK_FOR_INTERRUPTS();
		while ((window = pq_getmsgint(&message, 4)) < (uint32) count)
		{
			Sum sum;

			sum.sum = pq_getmsgfloat8(&message);
			sum.error = pq_getmsgfloat8(&message);
			if (window < (uint32) tally->count)
				sum_merge(&tally_sums(tally, (int) window)[slot], sum);
		}
	}
	pfree(message.data);
}
