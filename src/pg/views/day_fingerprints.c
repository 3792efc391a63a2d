/*
 * day_fingerprints.c
 *	  For each day, a hash of all that its rows depend on. It tells whether a stored day is right.
 *
 * An attached table has no triggers, so a change must show in the data itself. A fingerprint is a
 * sum, modulo 2^64, of a term for each association in force, and for each era, balance and run so
 * far. Each term is added on the day that it begins to count, and a running sum gives every day's.
 *
 * A run's term at time t is h * (min(end, t)^2 - start^2), where h hashes its names and resources.
 * So the end of a long run changes none of the days through which it was known to be running.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/hash_text.h"
#include "pg/runs/source.h"
#include "pg/views/days.h"

typedef struct Hasher
{
	const Calendar *calendar;
	Seconds begin;

	/* By day, and one more for what comes later */
	uint64 *terms;
	uint64 *running; /* the h of the runs that start, less that of those that end */

	uint64 *names;	 /* by slot, as is the next */
	uint64 *parents; /* of an account: the name of the first parent that it had */

	/* Of the dictionary in use */
	uint64 *users;
	uint64 *shapes;
} Hasher;

#define HASH_NUMBERS(seed, ...)                                                                    \
	hash_bytes_extended((const unsigned char *) (double[]){__VA_ARGS__},                           \
						sizeof((double[]){__VA_ARGS__}), seed)

/* The first day whose standing is at or after that time. */
static int
day_of(const Calendar *calendar, Seconds time)
{
	int day = (int) Max(0, Min((time - calendar->bounds[0]) / SECS_PER_DAY, calendar->count - 1));

	/* With summer time, not all days have 24 hours. */
	while (day > 0 && time < calendar->bounds[day])
		day--;
	while (day < calendar->count && time > calendar_as_of(calendar, day))
		day++;
	return day;
}

static void
add_term(Hasher *hasher, Seconds from, uint64 term)
{
	hasher->terms[day_of(hasher->calendar, from)] += term;
}

/* The hour at which an account moves decides how that one day's hours are divided. */
static void
add_moment(Hasher *hasher, Seconds time, uint64 term)
{
	int day = day_of(hasher->calendar, time);

	if (day < hasher->calendar->count && time > hasher->calendar->bounds[day])
	{
		hasher->terms[day] += term * (uint64) time;
		hasher->terms[day + 1] -= term * (uint64) time;
	}
}

static inline uint64
square(Seconds time)
{
	return (uint64) time * (uint64) time;
}

static void
add_run(Hasher *hasher, uint64 hash, Seconds start, Seconds end)
{
	int first;
	int last;

	if (start >= end)
		return;
	first = day_of(hasher->calendar, start);
	last = day_of(hasher->calendar, end);
	hasher->terms[first] -= hash * square(start);
	hasher->running[first] += hash;
	hasher->terms[last] += hash * square(end);
	hasher->running[last] -= hash;
	hasher->begin = Min(hasher->begin, start);
}

/* Until an account joins the tree, its runs are charged to the parent that it will have. */
static uint64
hash_user(const Hasher *hasher, const char *account, const char *user)
{
	int slot = ledger_find(hasher->calendar->site->ledger, account, NULL, NULL);

	return hash_text(user, hash_text(account, slot == NO_SLOT ? 0 : hasher->parents[slot])) | 1;
}

/* The order of the list does not matter. "counts" replace its values, unless NULL. */
static uint64
hash_shape(uint64 seed, const TresList *tres, const double *counts)
{
	uint64 hash = seed;

	for (int i = 0; i < tres->count; i++)
		hash += HASH_NUMBERS(hash_bytes_extended((const unsigned char *) tres->items[i].name,
												 tres->items[i].length, seed),
							 counts ? counts[i] : tres->items[i].value);
	return hash | 1;
}

static void
add_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	Hasher *hasher = arg;
	const Calendar *calendar = hasher->calendar;
	uint64 seed = hash_text(run->qos, hash_text(run->partition, 0));
	TresList tres;

	if (!isnan(run->billing) || !isnan(run->usage_factor))
		seed = HASH_NUMBERS(seed, run->billing, run->usage_factor);
	tres_parse(run->alloc_tres, TRES_COUNTS, &tres);
	add_run(hasher, hash_user(hasher, run->account, run->user) * hash_shape(seed, &tres, NULL),
			run->start,
			run_charged_until(run, calendar->site->eras, calendar->bounds[calendar->count]));
}

static void
hash_dictionary(const Dictionary *dictionary, void *arg)
{
	Hasher *hasher = arg;
	const double *counts = dictionary->counts;
	uint64 *shape = hasher->shapes = palloc(dictionary->shape_count * sizeof(uint64));

	hasher->users = palloc(dictionary->users.count * sizeof(uint64));
	for (int i = 0; i < dictionary->users.count; i++)
		hasher->users[i] =
			hash_user(hasher, dictionary->users.accounts[i], dictionary->users.names[i]);
	for (int i = 0; i < dictionary->class_count; i++)
	{
		const ShapeClass *shapes = &dictionary->classes[i];
		uint64 seed = hash_text(shapes->qos, hash_text(shapes->partition, 0));
		TresList names;

		tres_parse(shapes->names, TRES_COUNTS, &names);
		for (int n = 0; n < shapes->shape_count; n++, counts += names.count)
			*shape++ = hash_shape(seed, &names, counts);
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
			hasher->terms[day] += hash * (square(run->end) - square(start));
			continue;
		}
		add_run(hasher, hash, start, run->end);
		if (run->end > through)
		{
			day = day_of(calendar, run->end);
			since = day > 0 ? calendar_as_of(calendar, day - 1) + 1 : SECONDS_MIN;
			through = day < calendar->count ? calendar_as_of(calendar, day) : SECONDS_MAX;
		}
		/* Only add_run() notes an earlier beginning. */
		since = Max(since, hasher->begin);
	}
}

/* Slots are numbered anew by each call; their names are what lasts. */
static void
add_tree(Hasher *hasher, const Forest *forest)
{
	const Ledger *ledger = forest->ledger;
	Seconds *joined = palloc(ledger->count * sizeof(Seconds));

	hasher->names = palloc(ledger->count * sizeof(uint64));
	hasher->parents = palloc0(ledger->count * sizeof(uint64));
	for (int i = 0; i < ledger->count; i++)
	{
		const Slot *slot = &ledger->slots[i];

		hasher->names[i] =
			hash_text(slot->partition, hash_text(slot->user, hash_text(slot->account, 0)));
		joined[i] = SECONDS_MAX;
		if (forest->count == 0)
			hasher->terms[0] += hasher->names[i];
	}
	for (int i = 0; i < forest->count; i++)
	{
		const Membership *row = &forest->memberships[i];
		uint64 parent = hasher->names[row->parent];
		uint64 place = hash_combine64(hasher->names[row->slot], parent);
		uint64 term = HASH_NUMBERS(place, (double) row->shares);

		add_term(hasher, row->from > forest->first_snapshot ? row->from : SECONDS_MIN, term);
		add_term(hasher, row->until, -term);
		add_moment(hasher, row->from > forest->first_snapshot ? row->from : SECONDS_MIN, place);
		add_moment(hasher, row->until, -place);
		if (row->from < joined[row->slot])
		{
			joined[row->slot] = row->from;
			hasher->parents[row->slot] = parent;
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
		hasher->begin = Min(hasher->begin, time);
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
	size_t size = (calendar->count + 1) * sizeof(uint64);
	Hasher hasher = {calendar, SECONDS_MAX, palloc0(size), palloc0(size)};
	uint64 terms = hash_text(FAIRSHARE_VERSION, 0); /* it may have mended the arithmetic */
	uint64 running = 0;

	add_tree(&hasher, site->forest);
	for (int i = 0; i < site->eras->count; i++)
	{
		const Policy *era = &site->eras->policies[i];

		if (i == 0 || hash_policy(era) != hash_policy(era - 1))
			add_term(&hasher, era->from, HASH_NUMBERS(hash_policy(era), (double) era->from));
	}
	statement_read(&events, (Datum[]){CStringGetTextDatum(site->cluster)}, add_event, &hasher);
	run_source(site)->visit(site, &(RunVisitor){hash_dictionary, add_packed, add_row}, &hasher);

	calendar->fingerprints = palloc(size);
	for (int i = 0; i < calendar->count; i++)
	{
		terms += hasher.terms[i];
		running += hasher.running[i];
		calendar->fingerprints[i] =
			HASH_NUMBERS(terms + running * square(calendar->bounds[i + 1]),
						 (double) calendar->bounds[i], (double) calendar_as_of(calendar, i));
	}
	return hasher.begin;
}
