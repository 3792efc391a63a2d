/*
 * run_digest.h
 *	  For each of some times, a hash of what all runs had done by then.
 *
 * It is a sum modulo 2^64, so that runs may come in any order and be summed in several processes.
 * A run's term at time t is h * (min(end, t)^2 - start^2), where h hashes its names and resources.
 * So the end of a long run changes none of the times through which it was known to be running.
 */
#ifndef FAIRSHARE_RUN_DIGEST_H
#define FAIRSHARE_RUN_DIGEST_H

#include "nodes/pg_list.h"

#include "base/bytes_map.h"
#include "core/run.h"
#include "core/tres.h"

/* Something besides its name that the hashes of an account's runs depend on. */
typedef struct AccountSeed
{
	const char *account;
	uint64 seed;
} AccountSeed;

typedef struct RunDigest
{
	int count;
	const Seconds *times; /* ascending; open runs are seen from the last */
	int recent;			  /* what digest_find() last gave */
	List *seeds;
	BytesMap *seeds_by_account;

	/* What is added at each time, with one more for what comes later */
	uint64 *terms;
	uint64 *running; /* the h of the runs that start, less that of those that end */
	Seconds begin;	 /* the first start */
} RunDigest;

extern RunDigest *digest_create(const Seconds *times, int count);
extern void digest_seed_account(RunDigest *digest, const char *account, uint64 seed);

/* The first of the times that is not before this one; "count" if all are. */
extern int digest_find(RunDigest *digest, Seconds time);

/* A run's h is the product of the hashes of its user and of its shape. */
extern uint64 digest_hash_user(const RunDigest *digest, const char *account, const char *user);
extern uint64 digest_hash_class(const char *partition, const char *qos);

/* The order of the list does not matter. "counts" replace its values, unless NULL. */
extern uint64 digest_hash_shape(uint64 class_hash, const TresList *tres, const double *counts);

extern void digest_add(RunDigest *digest, uint64 hash, Seconds start, Seconds end);
extern void digest_add_run(RunDigest *digest, uint64 user_hash, const Run *run, const Eras *eras);

static inline uint64
digest_square(Seconds time)
{
	return (uint64) time * (uint64) time;
}

#endif
