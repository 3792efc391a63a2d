/*
 * last_run.c
 *	  When each slot last ran.
 */
#include "postgres.h"

#include "pg/runs/source.h"
#include "pg/views/hours.h"

typedef struct LastRuns
{
	const Site *site;
	Seconds as_of;
	BySlot times;

	const Dictionary *dictionary;
	int *slots; /* by its users */
} LastRuns;

/* A name that the ledger lacks is not in the tree either. */
static int
user_slot(const LastRuns *last, const char *account, const char *user)
{
	int slot = ledger_find(last->site->ledger, account, user, NULL);

	return slot == NO_SLOT ? ROOT_SLOT : slot;
}

static inline void
note(LastRuns *last, int slot, const char *partition, Seconds start, Seconds end)
{
	Ledger *ledger = last->site->ledger;

	if (unlikely(ledger->slots[slot].has_partitions))
		slot = ledger_narrow(ledger, slot, partition);
	end = Min(end, last->as_of);
	if (start < end)
		last->times.amounts[slot] = Max(last->times.amounts[slot], (double) end);
}

static void
note_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	LastRuns *last = arg;

	note(last, user_slot(last, run->account, run->user), run->partition, run->start,
		 run_charged_until(run, last->site->eras, last->as_of));
}

static void
note_packed(const PackedRun *runs, int count, void *arg)
{
	LastRuns *last = arg;

	for (const PackedRun *run = runs; run < runs + count; run++)
		note(last, last->slots[run->user], shape_partition(last->dictionary, run->shape),
			 (Seconds) run->end - run->length, run->end);
}

static void
read_dictionary(const Dictionary *dictionary, void *arg)
{
	LastRuns *last = arg;
	const UserList *users = &dictionary->users;

	last->dictionary = dictionary;
	last->slots = palloc(users->count * sizeof(int));
	for (int i = 0; i < users->count; i++)
		last->slots[i] = user_slot(last, users->accounts[i], users->names[i]);
}

BySlot
last_run_times(const Site *site, Seconds as_of)
{
	int count = site->ledger->count;
	LastRuns last = {site, as_of, {count, palloc0(count * sizeof(double))}};

	run_source(site)->visit(site, &(RunVisitor){read_dictionary, note_packed, note_row}, &last);
	return last.times;
}
