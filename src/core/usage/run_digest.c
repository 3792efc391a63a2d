/*
 * run_digest.c
 *	  For each of some times, a hash of what all runs had done by then.
 */
#include "postgres.h"

#include <math.h>

#include "base/hash_text.h"
#include "core/usage/run_digest.h"

RunDigest *
digest_create(const Seconds *times, int count)
{
	RunDigest *digest = palloc(sizeof(RunDigest));

	*digest = (RunDigest){.count = count,
						  .times = times,
						  .seeds_by_account = bytes_map_create(sizeof(AccountSeed)),
						  .terms = palloc0((count + 1) * sizeof(uint64)),
						  .running = palloc0((count + 1) * sizeof(uint64)),
						  .begin = SECONDS_MAX};
	return digest;
}

void
digest_seed_account(RunDigest *digest, const char *account, uint64 seed)
{
	int length = (int) strlen(account) + 1;
	AccountSeed *entry = bytes_map_find(digest->seeds_by_account, account, length);

	if (entry == NULL)
	{
		entry = bytes_map_add(digest->seeds_by_account, &account, length);
		entry->account = account;
		digest->seeds = lappend(digest->seeds, entry);
	}
	entry->seed = seed;
}

int
digest_find(RunDigest *digest, Seconds time)
{
	const Seconds *times = digest->times;
	int low = digest->recent;
	int high = digest->count;

	/* Rows tend to come in order of time. */
	if (low < high && time <= times[low] && (low == 0 || time > times[low - 1]))
		return low;
	for (low = 0; low < high;)
	{
		int middle = (low + high) / 2;

		if (times[middle] >= time)
			high = middle;
		else
			low = middle + 1;
	}
	return digest->recent = low;
}

uint64
digest_hash_user(const RunDigest *digest, const char *account, const char *user)
{
	const AccountSeed *entry =
		bytes_map_find(digest->seeds_by_account, account, (int) strlen(account) + 1);

	return hash_text(user, hash_text(account, entry ? entry->seed : 0)) | 1;
}

uint64
digest_hash_class(const char *partition, const char *qos)
{
	uint64 hash = partition && *partition ? hash_text(partition, 0) : 0;

	return qos && *qos ? hash_text(qos, hash + 1) : hash;
}

static inline uint64
hash_count(const char *name, int length, double count, uint64 seed)
{
	uint64 bits;

	memcpy(&bits, &count, sizeof(bits));
	return hash_bytes_extended((const unsigned char *) name, length, seed ^ bits);
}

uint64
digest_hash_shape(uint64 class_hash, const TresList *tres, const double *counts)
{
	uint64 hash = class_hash;

	for (int i = 0; i < tres->count; i++)
		hash += hash_count(tres->items[i].name, tres->items[i].length,
						   counts ? counts[i] : tres->items[i].value, class_hash);
	return hash | 1;
}

void
digest_add(RunDigest *digest, uint64 hash, Seconds start, Seconds end)
{
	int first;
	int last;

	if (start >= end)
		return;
	first = digest_find(digest, start);
	last = digest_find(digest, end);
	digest->terms[first] -= hash * digest_square(start);
	digest->running[first] += hash;
	digest->terms[last] += hash * digest_square(end);
	digest->running[last] -= hash;
	digest->begin = Min(digest->begin, start);
}

void
digest_add_run(RunDigest *digest, uint64 user_hash, const Run *run, const Eras *eras)
{
	uint64 seed = digest_hash_class(run->partition, run->qos);
	TresList tres;

	if (!isnan(run->billing))
		seed = hash_count("b", 1, run->billing, seed);
	if (!isnan(run->usage_factor))
		seed = hash_count("f", 1, run->usage_factor, seed);
	tres_parse(run->alloc_tres, TRES_COUNTS, &tres);
	digest_add(digest, user_hash * digest_hash_shape(seed, &tres, NULL), run->start,
			   run_charged_until(run, eras, digest->times[digest->count - 1]));
}
