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

typedef struct SlotTable
{
	int count;
	int capacity;
	Slot *slots;
	bool has_partitions;	/* some slot has one */
	uint64 partitions_hash; /* a hash of those slots' names */
	struct slot_map_hash *map;
	MemoryContext context;
	char *free_space; /* for names */
	size_t free_bytes;

	/* Slot tables of one lineage agree on their first "inherited" slots. */
	uint64 lineage;
	int inherited;
} SlotTable;

/* Users that are looked up again and again. They remember their slots. */
typedef struct UserList
{
	int count;
	const char **accounts;
	const char **names;
	int *slots;
	uint64 lineage; /* of the slot table that last gave them */
} UserList;

extern SlotTable *slot_table_create(void);

/* A slot table that begins as this one, which must outlive it and get no more slots. */
extern SlotTable *slot_table_fork(const SlotTable *base);

/* The same, but both may get more slots. */
extern SlotTable *slot_table_copy(const SlotTable *base);

/* NULL and "" both mean none; no account is root. Adding a slot can move SlotTable.slots. */
extern int slot_table_find(SlotTable *slot_table, const char *account, const char *user,
						   const char *partition);
extern int slot_table_add(SlotTable *slot_table, const char *account, const char *user,
						  const char *partition);

/* Adds many users without partitions, and sets their slots. */
extern void slot_table_add_users(SlotTable *slot_table, const char **accounts, const char **users,
								 int count, int *slots);

extern UserList user_list_create(int count);

/* Adds the users of a list, and returns their slots. */
extern const int *slot_table_add_list(SlotTable *slot_table, UserList *users);

/* Where a user's runs in a partition go: to the partition's slot, if there is one. */
extern int slot_table_narrow(SlotTable *slot_table, int user_slot, const char *partition);

static inline int
slot_table_account_of(const SlotTable *slot_table, int slot)
{
	while (slot_table->slots[slot].user)
		slot = slot_table->slots[slot].wider;
	return slot;
}

/* The slot to which such a job is charged. A name that is new gets one. */
extern int slot_of_job(SlotTable *slot_table, const char *account, const char *user,
					   const char *partition);

static inline int
slot_of_run(SlotTable *slot_table, const Run *run)
{
	return slot_of_job(slot_table, run->account, run->user, run->partition);
}

/* The same without adding one: a name that is new gives its account's slot, or else root's. */
extern int slot_table_nearest(SlotTable *slot_table, const char *account, const char *user,
							  const char *partition);

#endif
