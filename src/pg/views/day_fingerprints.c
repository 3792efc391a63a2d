/*
 * day_fingerprints.c
 *	  For each day, a hash of all that its rows depend on. It tells whether a stored day is right.
 *
 * An attached table has no triggers, so a change must show in the data itself. A fingerprint is a
 * sum, modulo 2^64, of a term for each association in force, and for each era, balance and run so
 * far. Each term is added on the day that it begins to count, and a running sum gives every day's.
 * core/usage/run_digest.h has the terms of the runs.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/hash_text.h"
#include "pg/runs/user_table/tally_query.h"
#include "pg/views/days.h"

typedef struct Hasher
{
	const Calendar *calendar;
	RunDigest *digest; /* its times are those of the days' standings */

	/* The hashes of the users and shapes in the dictionary that is in use */
	uint64 *users;
	uint64 *shapes;
} Hasher;

#define HASH_NUMBERS(seed, ...)                                                                    \
	hash_bytes_extended((const unsigned char *) (double[]){__VA_ARGS__},                           \
						sizeof((double[]){__VA_ARGS__}), seed)

static void
add_term(Hasher *hasher, Seconds from, uint64 term)
{
	hasher->digest->terms[digest_find(hasher->digest, from)] += term;
}

/* The hour at which an account moves decides how that one day's hours are divided. */
static void
add_moment(Hasher *hasher, Seconds time, uint64 term)
{
	int day = digest_find(hasher->digest, time);

	if (day < hasher->calendar->count && time > hasher->calendar->bounds[day])
	{
		hasher->digest->terms[day] += term * (uint64) time;
		hasher->digest->terms[day + 1] -= term * (uint64) time;
	}
}

static void
add_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	Hasher *hasher = arg;

	digest_add_run(hasher->digest, digest_hash_user(hasher->digest, run->account, run->user), run,
				   hasher->calendar->site->eras);
}

static void
hash_dictionary(const Dictionary *dictionary, void *arg)
{
	Hasher *hasher = arg;
	const double *counts = dictionary->counts;
	uint64 *shape = hasher->shapes = palloc(dictionary->shape_count * sizeof(uint64));

	hasher->users = palloc(dictionary->users.count * sizeof(uint64));
	for (int i = 0; i < dictionary->users.count; i++)
		hasher->users[i] = digest_hash_user(hasher->digest, dictionary->users.accounts[i],
											dictionary->users.names[i]);
	for (int i = 0; i < dictionary->class_count; i++)
	{
		const ShapeClass *shapes = &dictionary->classes[i];
		uint64 seed = digest_hash_class(shapes->partition, shapes->qos);
		TresList names;

		tres_parse(shapes->names, TRES_COUNTS, &names);
		for (int n = 0; n < shapes->shape_count; n++, counts += names.count)
			*shape++ = digest_hash_shape(seed, &names, counts);
	}
}

/* Runs come in the order of their ends, and most lie within the day of the one before. */
static void
add_packed(const PackedRun *runs, int count, void *arg)
{
	Hasher *hasher = arg;
	const Calendar *calendar = hasher->calendar;
	Seconds since = 0;
	Seconds through = SECONDS_MIN;
	int day = 0;

	for (const PackedRun *run = runs; run < runs + count; run++)
	{
		uint64 hash = hasher->users[run->user] * hasher->shapes[run->shape];
		Seconds start = (Seconds) run->end - run->length;

		if (likely(start >= since && run->end <= through))
		{
			hasher->digest->terms[day] += hash * (digest_square(run->end) - digest_square(start));
			continue;
		}
		digest_add(hasher->digest, hash, start, run->end);
		if (run->end > through)
		{
			day = digest_find(hasher->digest, run->end);
			since = day > 0 ? calendar_as_of(calendar, day - 1) + 1 : SECONDS_MIN;
			through = day < calendar->count ? calendar_as_of(calendar, day) : SECONDS_MAX;
		}
		/* Only digest_add() notes an earlier beginning. */
		since = Max(since, hasher->digest->begin);
	}
}

/* Slots are numbered anew by each call; their names are what lasts. */
static void
add_tree(Hasher *hasher, const TreeVersions *trees)
{
	const SlotTable *slot_table = trees->slot_table;
	Seconds *joined = palloc(slot_table->count * sizeof(Seconds));
	uint64 *names = palloc(slot_table->count * sizeof(uint64));

	for (int i = 0; i < slot_table->count; i++)
	{
		const Slot *slot = &slot_table->slots[i];

		names[i] = hash_text(slot->partition, hash_text(slot->user, hash_text(slot->account, 0)));
		joined[i] = SECONDS_MAX;
		if (trees->count == 0)
			hasher->digest->terms[0] += names[i];
	}
	for (int i = 0; i < trees->count; i++)
	{
		const Membership *row = &trees->memberships[i];
		uint64 parent = names[row->parent];
		uint64 place = hash_combine64(names[row->slot], parent);
		uint64 term = HASH_NUMBERS(place, (double) row->shares);

		add_term(hasher, row->from > trees->first_snapshot ? row->from : SECONDS_MIN, term);
		add_term(hasher, row->until, -term);
		add_moment(hasher, row->from > trees->first_snapshot ? row->from : SECONDS_MIN, place);
		add_moment(hasher, row->until, -place);

		/* Until an account joins the tree, its runs are charged to the parent that it will have. */
		if (slot_table->slots[row->slot].user == NULL && row->from < joined[row->slot])
		{
			joined[row->slot] = row->from;
			digest_seed_account(hasher->digest, slot_table->slots[row->slot].account, parent);
		}
	}
}

static uint64
hash_policy(const Policy *policy)
{
	const Settings *s = &policy->settings;

	return HASH_NUMBERS(policy->prices, (double) s->half_life, (double) s->calc_period,
						(double) s->boot_time, s->reset_period, s->flags, s->enforce,
						(double) s->dampening);
}

static void
add_event(const Datum *values, const bool *nulls, void *arg)
{
	Hasher *hasher = arg;
	Seconds time = seconds_from_timestamp(DatumGetTimestampTz(values[0]));

	add_term(hasher, time, HASH_NUMBERS(DatumGetInt64(values[1]), (double) time));
	if (DatumGetBool(values[2]))
		hasher->digest->begin = Min(hasher->digest->begin, time);
}

Seconds
calendar_take_fingerprints(Calendar *calendar)
{
	static Statement events = {
		"SELECT at, hashfloat8extended(raw_usage + 1, hashtextextended(concat_ws('/', account, user_name, partition), 0)),"
		" raw_usage > 0 FROM fairshare.balance WHERE cluster = $1 AND account IS NOT NULL "
		"UNION ALL SELECT '-infinity', hashtextextended(change || row_number() OVER (ORDER BY added, change), 0), false"
		" FROM fairshare.override WHERE cluster = $1",
		{TEXTOID}};
	const Site *site = calendar->site;
	Seconds *times = palloc(calendar->count * sizeof(Seconds));
	Hasher hasher = {calendar, digest_create(times, calendar->count)};
	uint64 terms = hash_text(FAIRSHARE_VERSION, 0); /* it may have mended the arithmetic */
	uint64 running = 0;

	for (int i = 0; i < calendar->count; i++)
		times[i] = calendar_as_of(calendar, i);
	add_tree(&hasher, site->trees);
	for (int i = 0; i < site->eras->count; i++)
	{
		const Policy *era = &site->eras->policies[i];

		if (i == 0 || hash_policy(era) != hash_policy(era - 1))
			add_term(&hasher, era->from, HASH_NUMBERS(hash_policy(era), (double) era->from));
	}
	statement_read(&events, (Datum[]){CStringGetTextDatum(site->cluster)}, add_event, &hasher);
	if (run_source(site)->is_loaded)
		run_source(site)->visit(site, &(RunVisitor){hash_dictionary, add_packed, add_row}, &hasher);
	else
		user_table_digest(site, hasher.digest);

	calendar->fingerprints = palloc(calendar->count * sizeof(uint64));
	for (int i = 0; i < calendar->count; i++)
	{
		terms += hasher.digest->terms[i];
		running += hasher.digest->running[i];
		calendar->fingerprints[i] =
			HASH_NUMBERS(terms + running * digest_square(calendar->bounds[i + 1]),
						 (double) calendar->bounds[i], (double) calendar_as_of(calendar, i));
	}
	return hasher.digest->begin;
}
