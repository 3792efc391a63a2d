/*
 * tally_aggregate.c
 *	  fairshare.tally(), the aggregate through which a user's table is charged.
 *
 * Being an aggregate, it runs in parallel workers or on the servers that hold the rows. It keeps
 * its own table of users, because the planner misjudges GROUP BY account, user_name so badly that
 * it gives up parallelism.
 */
#include "postgres.h"

#include "libpq/pqformat.h"

#include "base/compat.h"
#include "pg/runs/run_rows.h"
#include "pg/runs/user_table/tally_message.h"

/* Runs are charged in batches, so that the cache misses of their look-ups overlap. */
#define BATCH_RUNS 64

typedef struct TallyState
{
	bytea *orders;
	Tally *tally;
	RunDigest *digest;	 /* NULL unless one was ordered */
	uint64 *user_hashes; /* for it, by slot; 0 until they are needed */
	int hash_count;
	bool by_partition;
	int count;
	Run runs[BATCH_RUNS];
	StringInfoData buffers[BATCH_RUNS];
} TallyState;

static MemoryContext
enter_aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate support function called outside an aggregate");
	return MemoryContextSwitchTo(context);
}

static TallyState *
create_state(FunctionCallInfo fcinfo, Datum orders)
{
	MemoryContext old = enter_aggregate_context(fcinfo);
	TallyState *state = palloc(sizeof(TallyState));

	state->orders = DatumGetByteaPCopy(orders);
	state->tally = tally_read_orders(state->orders, &state->digest, &state->by_partition);
	state->user_hashes = palloc(0);
	state->hash_count = 0;
	state->count = 0;
	for (int i = 0; i < BATCH_RUNS; i++)
		initStringInfo(&state->buffers[i]);
	MemoryContextSwitchTo(old);
	return state;
}

static void
add_to_digest(TallyState *state, const int *slots)
{
	int slot_count = state->tally->slot_table->count;

	if (state->hash_count < slot_count)
	{
		state->user_hashes = repalloc(state->user_hashes, 2 * sizeof(uint64) * slot_count);
		while (state->hash_count < 2 * slot_count)
			state->user_hashes[state->hash_count++] = 0;
	}
	for (int i = 0; i < state->count; i++)
	{
		const Run *run = &state->runs[i];
		uint64 *hash = &state->user_hashes[slots[i]];

		if (unlikely(*hash == 0))
			*hash = digest_hash_user(state->digest, run->account, run->user);
		digest_add_run(state->digest, *hash, run, state->tally->eras);
	}
}

static Tally *
charge_batch(TallyState *state)
{
	SlotTable *slot_table = state->tally->slot_table;
	const char *accounts[BATCH_RUNS];
	const char *users[BATCH_RUNS];
	int slots[BATCH_RUNS];

	for (int i = 0; i < state->count; i++)
	{
		accounts[i] = state->runs[i].account;
		users[i] = state->runs[i].user;
	}
	slot_table_add_users(slot_table, accounts, users, state->count, slots);
	for (int i = 0; i < state->count; i++)
	{
		const Run *run = &state->runs[i];

		tally_add_run(state->tally,
					  state->by_partition
						  ? slot_table_add(slot_table, run->account, run->user, run->partition)
						  : slots[i],
					  run);
	}
	if (state->digest)
		add_to_digest(state, slots);
	state->count = 0;
	return state->tally;
}

/* After the state and the orders come the columns of a run, as far as the table has any. */
PG_FUNCTION_INFO_V1(fairshare_tally_add);
Datum
fairshare_tally_add(PG_FUNCTION_ARGS)
{
	int count = PG_NARGS() - 2;
	TallyState *state = (TallyState *) PG_GETARG_POINTER(0);
	Datum values[RUN_COLUMN_COUNT];
	bool nulls[RUN_COLUMN_COUNT];

	if (unlikely(PG_ARGISNULL(0)))
	{
		if (PG_ARGISNULL(1))
			PG_RETURN_NULL();
		state = create_state(fcinfo, PG_GETARG_DATUM(1));
	}
	for (int i = 0; i < count; i++)
	{
		values[i] = PG_GETARG_DATUM(i + 2);
		nulls[i] = PG_ARGISNULL(i + 2);
	}
	run_from_values(&state->runs[state->count], values, nulls, count,
					&state->buffers[state->count]);
	if (++state->count == BATCH_RUNS)
		charge_batch(state);
	PG_RETURN_POINTER(state);
}

PG_FUNCTION_INFO_V1(fairshare_tally_final);
Datum
fairshare_tally_final(PG_FUNCTION_ARGS)
{
	TallyState *state = (TallyState *) PG_GETARG_POINTER(0);

	PG_RETURN_BYTEA_P(tally_write_sums(charge_batch(state), state->digest));
}

/* The orders, whose length is in their header, and then the sums. */
PG_FUNCTION_INFO_V1(fairshare_tally_serialize);
Datum
fairshare_tally_serialize(PG_FUNCTION_ARGS)
{
	TallyState *state = (TallyState *) PG_GETARG_POINTER(0);
	bytea *sums = tally_write_sums(charge_batch(state), state->digest);
	StringInfoData message;

	pq_begintypsend(&message);
	pq_sendbytes(&message, (const char *) state->orders, (int) VARSIZE(state->orders));
	while (message.len % sizeof(int32))
		pq_sendbyte(&message, 0);
	pq_sendbytes(&message, (const char *) sums, (int) VARSIZE(sums));
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}

/* The bytes themselves serve as the state that is to be combined. */
PG_FUNCTION_INFO_V1(fairshare_tally_deserialize);
Datum
fairshare_tally_deserialize(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(PG_GETARG_BYTEA_P(0));
}

PG_FUNCTION_INFO_V1(fairshare_tally_combine);
Datum
fairshare_tally_combine(PG_FUNCTION_ARGS)
{
	TallyState *state = PG_ARGISNULL(0) ? NULL : (TallyState *) PG_GETARG_POINTER(0);

	if (!PG_ARGISNULL(1))
	{
		const char *orders = VARDATA(PG_GETARG_POINTER(1));

		if (state == NULL)
			state = create_state(fcinfo, PointerGetDatum(orders));
		tally_read_sums(state->tally, state->digest,
						(const bytea *) (orders + INTALIGN(VARSIZE(orders))), true);
	}
	fcinfo->isnull = state == NULL;
	PG_RETURN_POINTER(state);
}
