/*
 * tally_message.h
 *	  A tally's orders and its results as bytes, for parallel workers and other servers.
 */
#ifndef FAIRSHARE_TALLY_MESSAGE_H
#define FAIRSHARE_TALLY_MESSAGE_H

#include "core/usage/run_digest.h"
#include "core/usage/tally.h"
#include "policy/policy_keys.h"

/* All that is needed to make an empty tally like this one, whose eras come from "changes". Here and
 * below, the digest may be NULL. */
extern bytea *tally_write_orders(const Tally *tally, const RunDigest *digest, List *changes,
								 Origin origin, bool by_partition);
extern Tally *tally_read_orders(const bytea *orders, RunDigest **digest, bool *by_partition);

extern bytea *tally_write_sums(const Tally *tally, const RunDigest *digest);

/* Adds to a tally with the same windows, or the first of them. Only "by_partition" adds partitions
 * to its slot table. */
extern void tally_read_sums(Tally *tally, RunDigest *digest, const bytea *sums, bool by_partition);

#endif
