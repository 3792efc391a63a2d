/*
 * slots.c
 *	  A number, its slot, for every name that is charged or has been in the tree.
 *
 * A look-up is made for every row of a user's table, and costs what its cache misses cost. So a
 * name's three parts lie together in one key, and keys lie close together.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "base/hash_text.h"
#include "core/usage/slots.h"

#define KEY_BLOCK_BYTES 8192
#define LOOK_AHEAD 64
#define ODD_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15) /* 2^64 over the golden ratio */

/* Parts that are absent are "". */
typedef struct SlotName
{
	const char *account;
	const char *user;
	const char *partition;
	size_t account_length;
	size_t user_length;
} SlotName;

typedef struct SlotEntry
{
	const void *key; /* the terminated parts; but what is looked for is a SlotName */
	uint32 hash;
	int slot : 30;
	unsigned int status : 2;
} SlotEntry;

static inline uint64
two_words(const char *first, const char *second)
{
	uint32 high;
	uint32 low;

	memcpy(&high, first, sizeof(uint32));
	memcpy(&low, second, sizeof(uint32));
	return (uint64) high << 32 | low;
}

/*
 * hash_bytes() branches on the length, which is mispredicted for nearly every name. Four loads
 * that overlap cover any name of 4 to 16 bytes without a branch.
 */
static inline uint64
hash_part(const char *part, size_t length, uint64 hash)
{
	size_t inset = length / 8 * 4 - length / 16 * 4;

	if (length < 4 || length > 16)
		return hash_bytes_extended((const unsigned char *) part, (int) length, hash);
	hash = (hash + length + two_words(part, part + inset)) * ODD_MULTIPLIER;
	hash = ((hash ^ hash >> 32) + two_words(part + length - 4, part + length - 4 - inset)) *
		   ODD_MULTIPLIER;
	return hash ^ hash >> 32;
}

static inline uint32
hash_name(const SlotName *name)
{
	uint64 hash = hash_part(name->account, name->account_length, 0);

	if (*name->user)
		hash = hash_part(name->user, name->user_length, hash);
	if (*name->partition)
		hash = hash_part(name->partition, strlen(name->partition), hash);
	return (uint32) (hash * ODD_MULTIPLIER >> 32);
}

static inline bool
key_is(const char *key, const SlotName *name)
{
	if (strcmp(key, name->account) != 0)
		return false;
	key += name->account_length + 1;
	if (strcmp(key, name->user) != 0)
		return false;
	key += name->user_length + 1;
	return *name->partition ? strcmp(key, name->partition) == 0 : *key == '\0';
}

#define SH_PREFIX slot_map
#define SH_ELEMENT_TYPE SlotEntry
#define SH_KEY_TYPE const void *
#define SH_KEY key
#define SH_HASH_KEY(table, name) hash_name(name)
#define SH_EQUAL(table, key, name) key_is(key, name)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static inline SlotName
make_name(const char *account, const char *user, const char *partition)
{
	SlotName name = {account && *account ? account : ROOT_ACCOUNT, user ? user : "",
					 user && *user && partition ? partition : ""};

	name.account_length = strlen(name.account);
	name.user_length = strlen(name.user);
	return name;
}

Ledger *
ledger_create(void)
{
	static uint64 lineages;
	Ledger *ledger = palloc0(sizeof(Ledger));

	ledger->lineage = ++lineages;
	ledger->context = CurrentMemoryContext;
	ledger->capacity = 128;
	ledger->slots = palloc(ledger->capacity * sizeof(Slot));
	ledger->map = slot_map_create(ledger->context, ledger->capacity, NULL);
	ledger_add(ledger, ROOT_ACCOUNT, NULL, NULL);
	return ledger;
}

Ledger *
ledger_fork(const Ledger *base)
{
	Ledger *ledger = palloc(sizeof(Ledger));

	*ledger = *base;
	ledger->context = CurrentMemoryContext;
	ledger->free_bytes = 0;
	ledger->inherited = base->count;
	return ledger;
}

static void *
copy_bytes(const Ledger *ledger, const void *bytes, size_t size, size_t room)
{
	return memcpy(MemoryContextAllocHuge(ledger->context, room), bytes, size);
}

/* Most forks never get a slot of their own, so each shares its base's memory until it does. */
static void
stop_sharing(Ledger *ledger)
{
	size_t map_bytes = ledger->map->size * sizeof(SlotEntry);

	ledger->slots = copy_bytes(ledger, ledger->slots, ledger->count * sizeof(Slot),
							   ledger->capacity * sizeof(Slot));
	ledger->map = copy_bytes(ledger, ledger->map, sizeof(slot_map_hash), sizeof(slot_map_hash));
	ledger->map->data = copy_bytes(ledger, ledger->map->data, map_bytes, map_bytes);
	ledger->map->ctx = ledger->context;
}

Ledger *
ledger_copy(const Ledger *base)
{
	Ledger *ledger = ledger_fork(base);

	ledger->inherited = base->inherited;
	stop_sharing(ledger);
	return ledger;
}

int
ledger_find(Ledger *ledger, const char *account, const char *user, const char *partition)
{
	SlotName name = make_name(account, user, partition);
	SlotEntry *entry = slot_map_lookup(ledger->map, &name);

	return entry ? entry->slot : NO_SLOT;
}

/* The key begins at the account. */
static SlotName
keep_name(Ledger *ledger, const SlotName *name)
{
	size_t size = name->account_length + name->user_length + strlen(name->partition) + 3;
	char *account;
	char *user;
	char *partition;

	if (size > ledger->free_bytes)
	{
		ledger->free_bytes = Max(size, KEY_BLOCK_BYTES);
		ledger->free_space = MemoryContextAlloc(ledger->context, ledger->free_bytes);
	}
	account = ledger->free_space;
	user = stpcpy(account, name->account) + 1;
	partition = stpcpy(user, name->user) + 1;
	ledger->free_space = stpcpy(partition, name->partition) + 1;
	ledger->free_bytes -= size;
	return (SlotName){account, user, partition, name->account_length, name->user_length};
}

static pg_noinline int
add_new(Ledger *ledger, const SlotName *name, uint32 hash)
{
	SlotName kept = keep_name(ledger, name);
	Slot slot = {kept.account, *kept.user ? kept.user : NULL,
				 *kept.partition ? kept.partition : NULL, NO_SLOT};
	SlotEntry *entry;
	bool found;

	if (ledger->map->ctx != ledger->context)
		stop_sharing(ledger);
	if (slot.user)
	{
		slot.wider = ledger_add(ledger, slot.account, slot.partition ? slot.user : NULL, NULL);
		/* The slots of one account share the pointer to its name. */
		slot.account = ledger->slots[slot.wider].account;
	}
	if (slot.partition)
	{
		ledger->slots[slot.wider].has_partitions = ledger->has_partitions = true;
		ledger->partitions_print +=
			hash_text(slot.partition, hash_text(slot.user, hash_text(slot.account, 0)));
	}

	if (ledger->count == ledger->capacity)
	{
		ledger->capacity *= 2;
		ledger->slots = repalloc(ledger->slots, ledger->capacity * sizeof(Slot));
	}
	ledger->slots[ledger->count] = slot;
	entry = slot_map_insert_hash(ledger->map, &kept, hash, &found);
	entry->key = kept.account;
	entry->slot = ledger->count;
	return ledger->count++;
}

static inline int
add_hashed(Ledger *ledger, const SlotName *name, uint32 hash)
{
	SlotEntry *entry = slot_map_lookup_hash(ledger->map, name, hash);

	return entry ? entry->slot : add_new(ledger, name, hash);
}

int
ledger_add(Ledger *ledger, const char *account, const char *user, const char *partition)
{
	SlotName name = make_name(account, user, partition);

	return add_hashed(ledger, &name, hash_name(&name));
}

/* In steps, each of which asks memory for what the next one needs. */
static void
look_up_users(Ledger *ledger, const char **accounts, const char **users, int count, int *slots,
			  bool add)
{
	for (int first = 0; first < count; first += LOOK_AHEAD)
	{
		const slot_map_hash *map = ledger->map;
		int size = Min(count - first, LOOK_AHEAD);
		SlotName names[LOOK_AHEAD];
		uint32 hashes[LOOK_AHEAD];

		for (int i = 0; i < size; i++)
		{
			names[i] = make_name(accounts[first + i], users[first + i], NULL);
			hashes[i] = hash_name(&names[i]);
			__builtin_prefetch(&map->data[hashes[i] & map->sizemask]);
		}
		for (int i = 0; i < size; i++)
			__builtin_prefetch(map->data[hashes[i] & map->sizemask].key);
		for (int i = 0; i < size; i++)
		{
			SlotEntry *entry = slot_map_lookup_hash(ledger->map, &names[i], hashes[i]);

			slots[first + i] = entry ? entry->slot
							   : add ? add_new(ledger, &names[i], hashes[i])
									 : NO_SLOT;
		}
	}
}

void
ledger_find_users(Ledger *ledger, const char **accounts, const char **users, int count, int *slots)
{
	look_up_users(ledger, accounts, users, count, slots, false);
}

void
ledger_add_users(Ledger *ledger, const char **accounts, const char **users, int count, int *slots)
{
	look_up_users(ledger, accounts, users, count, slots, true);
}

UserList
user_list_create(int count)
{
	return (UserList){count, palloc(count * sizeof(char *)), palloc(count * sizeof(char *)),
					  palloc(count * sizeof(int))};
}

const int *
ledger_add_list(Ledger *ledger, UserList *users)
{
	if (users->lineage != ledger->lineage || ledger->inherited == 0)
	{
		users->lineage = 0;
		ledger_add_users(ledger, users->accounts, users->names, users->count, users->slots);
		users->lineage = ledger->lineage;
		return users->slots;
	}
	for (int i = 0; i < users->count; i++)
		if (users->slots[i] >= ledger->inherited)
			users->slots[i] = ledger_add(ledger, users->accounts[i], users->names[i], NULL);
	return users->slots;
}

int
ledger_narrow(Ledger *ledger, int user_slot, const char *partition)
{
	const Slot *user = &ledger->slots[user_slot];
	int slot = NO_SLOT;

	if (ledger->has_partitions && user->has_partitions)
		slot = ledger_find(ledger, user->account, user->user, partition);
	return slot == NO_SLOT ? user_slot : slot;
}

int
ledger_slot_of_job(Ledger *ledger, const char *account, const char *user, const char *partition)
{
	return ledger_narrow(ledger, ledger_add(ledger, account, user, NULL), partition);
}

int
ledger_nearest(Ledger *ledger, const char *account, const char *user, const char *partition)
{
	int slot = ledger_find(ledger, account, user, NULL);

	if (slot != NO_SLOT)
		return ledger_narrow(ledger, slot, partition);
	slot = ledger_find(ledger, account, NULL, NULL);
	return slot == NO_SLOT ? ROOT_SLOT : slot;
}
