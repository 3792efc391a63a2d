/*
 * slots.h
 *	  A number, its slot, for every name that is charged or has been in the tree.
 *
 * Usage is kept by slot and handed to the tree only when it is ranked, so that one pass over the
 * jobs serves every version of the tree.
 */
#ifndef FAIRSHARE_SLOTS_H
#define FAIRSHARE_SLOTS_H

#include "core/run.h"

#define NO_SLOT (-1)
#define ROOT_SLOT 0
#define ROOT_ACCOUNT "root"

typedef struct Slot
{
	const char *account;
	const char *user;	   /* NULL for an account */
	const char *partition; /* NULL unless it has one */
	int wider; /* the slot without the partition, or else the user; NO_SLOT for an account */
	bool has_partitions; /* some slot with a partition has this as its wider one */
} Slot;

typedef struct Ledger
{
	int count;
	int capacity;
	Slot *slots;
	bool has_partitions;	 /* some slot has one */
	uint64 partitions_print; /* a hash of those slots' names */
	struct slot_map_hash *map;
	MemoryContext context;
	char *free_space; /* for names */
	size_t free_bytes;

	/* Ledgers of one lineage agree on their first "inherited" slots. */
	uint64 lineage;
	int inherited;
} Ledger;

/* Users that are looked up again and again. They remember their slots. */
typedef struct UserList
{
	int count;
	const char **accounts;
	const char **names;
	int *slots;
	uint64 lineage; /* of the ledger that last gave them */
} UserList;

extern Ledger *ledger_create(void);

/* A ledger that begins as this one, which must outlive it and get no more slots. */
extern Ledger *ledger_fork(const Ledger *base);

/* The same, but both may get more slots. */
extern Ledger *ledger_copy(const Ledger *base);

/* NULL and "" both mean none; no account is root. Adding a slot can move Ledger.slots. */
extern int ledger_find(Ledger *ledger, const char *account, const char *user,
					   const char *partition);
extern int ledger_add(Ledger *ledger, const char *account, const char *user, const char *partition);

/* The same for many users without partitions. */
extern void ledger_find_users(Ledger *ledger, const char **accounts, const char **users, int count,
							  int *slots);
extern void ledger_add_users(Ledger *ledger, const char **accounts, const char **users, int count,
							 int *slots);

extern UserList user_list_create(int count);

/* The same for a list; returns its slots. */
extern const int *ledger_add_list(Ledger *ledger, UserList *users);

/* Where a user's runs in a partition go: to the partition's slot, if there is one. */
extern int ledger_narrow(Ledger *ledger, int user_slot, const char *partition);

static inline int
ledger_account_of(const Ledger *ledger, int slot)
{
	while (ledger->slots[slot].user)
		slot = ledger->slots[slot].wider;
	return slot;
}

/* The slot to which such a job is charged. A name that is new gets one. */
extern int ledger_slot_of_job(Ledger *ledger, const char *account, const char *user,
							  const char *partition);

static inline int
ledger_slot_of_run(Ledger *ledger, const Run *run)
{
	return ledger_slot_of_job(ledger, run->account, run->user, run->partition);
}

/* The same without adding one: a name that is new gives its account's slot, or else root's. */
extern int ledger_nearest(Ledger *ledger, const char *account, const char *user,
						  const char *partition);

#endif
