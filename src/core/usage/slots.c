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
#define BATCH_SIZE 64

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
hash_part(const char *part, size_t length, uint64 hash)
{
	return hash_bytes_extended((const unsigned char *) part, (int) length, hash);
}

static inline uint32
hash_name(const SlotName *name)
{
	uint64 hash = hash_part(name->account, name->account_length, 0);

	if (*name->user)
		hash = hash_part(name->user, name->user_length, hash);
	if (*name->partition)
		hash = hash_part(name->partition, strlen(name->partition), hash);
	return (uint32) hash;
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

SlotTable *
slot_table_create(void)
{
	static uint64 lineages;
	SlotTable *slot_table = palloc0(sizeof(SlotTable));

	slot_table->lineage = ++lineages;
	slot_table->context = CurrentMemoryContext;
	slot_table->capacity = 128;
	slot_table->slots = palloc(slot_table->capacity * sizeof(Slot));
	slot_table->map = slot_map_create(slot_table->context, slot_table->capacity, NULL);
	slot_table_add(slot_table, ROOT_ACCOUNT, NULL, NULL);
	return slot_table;
}

SlotTable *
slot_table_fork(const SlotTable *base)
{
	SlotTable *slot_table = palloc(sizeof(SlotTable));

	*slot_table = *base;
	slot_table->context = CurrentMemoryContext;
	slot_table->free_bytes = 0;
	slot_table->inherited = base->count;
	return slot_table;
}

static void *
copy_bytes(const SlotTable *slot_table, const void *bytes, size_t size, size_t room)
{
	return memcpy(MemoryContextAllocHuge(slot_table->context, room), bytes, size);
}

/* Most forks never get a slot of their own, so each shares its base's memory until it does. */
static void
stop_sharing(SlotTable *slot_table)
{
	size_t map_bytes = slot_table->map->size * sizeof(SlotEntry);

	slot_table->slots = copy_bytes(slot_table, slot_table->slots, slot_table->count * sizeof(Slot),
								   slot_table->capacity * sizeof(Slot));
	slot_table->map =
		copy_bytes(slot_table, slot_table->map, sizeof(slot_map_hash), sizeof(slot_map_hash));
	slot_table->map->data = copy_bytes(slot_table, slot_table->map->data, map_bytes, map_bytes);
	slot_table->map->ctx = slot_table->context;
}

SlotTable *
slot_table_copy(const SlotTable *base)
{
	SlotTable *slot_table = slot_table_fork(base);

	slot_table->inherited = base->inherited;
	stop_sharing(slot_table);
	return slot_table;
}

int
slot_table_find(SlotTable *slot_table, const char *account, const char *user, const char *partition)
{
	SlotName name = make_name(account, user, partition);
	SlotEntry *entry = slot_map_lookup(slot_table->map, &name);

	return entry ? entry->slot : NO_SLOT;
}

/* Copies the parts end to end, so that the copy of the account is also the key. */
static SlotName
keep_name(SlotTable *slot_table, const SlotName *name)
{
	size_t size = name->account_length + name->user_length + strlen(name->partition) + 3;
	char *account;
	char *user;
	char *partition;

	if (size > slot_table->free_bytes)
	{
		slot_table->free_bytes = Max(size, KEY_BLOCK_BYTES);
		slot_table->free_space = MemoryContextAlloc(slot_table->context, slot_table->free_bytes);
	}
	account = slot_table->free_space;
	user = stpcpy(account, name->account) + 1;
	partition = stpcpy(user, name->user) + 1;
	slot_table->free_space = stpcpy(partition, name->partition) + 1;
	slot_table->free_bytes -= size;
	return (SlotName){account, user, partition, name->account_length, name->user_length};
}

static pg_noinline int
add_new(SlotTable *slot_table, const SlotName *name, uint32 hash)
{
	SlotName kept = keep_name(slot_table, name);
	Slot slot = {kept.account, *kept.user ? kept.user : NULL,
				 *kept.partition ? kept.partition : NULL, NO_SLOT};
	SlotEntry *entry;
	bool found;

	if (slot_table->map->ctx != slot_table->context)
		stop_sharing(slot_table);
	if (slot.user)
	{
		slot.wider =
			slot_table_add(slot_table, slot.account, slot.partition ? slot.user : NULL, NULL);
		/* The slots of one account share the pointer to its name. */
		slot.account = slot_table->slots[slot.wider].account;
	}
	if (slot.partition)
	{
		slot_table->slots[slot.wider].has_partitions = slot_table->has_partitions = true;
		slot_table->partitions_hash +=
			hash_text(slot.partition, hash_text(slot.user, hash_text(slot.account, 0)));
	}

	if (slot_table->count == slot_table->capacity)
	{
		slot_table->capacity *= 2;
		slot_table->slots = repalloc(slot_table->slots, slot_table->capacity * sizeof(Slot));
	}
	slot_table->slots[slot_table->count] = slot;
	entry = slot_map_insert_hash(slot_table->map, &kept, hash, &found);
	entry->key = kept.account;
	entry->slot = slot_table->count;
	return slot_table->count++;
}

static inline int
add_hashed(SlotTable *slot_table, const SlotName *name, uint32 hash)
{
	SlotEntry *entry = slot_map_lookup_hash(slot_table->map, name, hash);

	return entry ? entry->slot : add_new(slot_table, name, hash);
}

int
slot_table_add(SlotTable *slot_table, const char *account, const char *user, const char *partition)
{
	SlotName name = make_name(account, user, partition);

	return add_hashed(slot_table, &name, hash_name(&name));
}

/* In batches, so that the entries and keys of a batch are fetched from memory side by side. */
void
slot_table_add_users(SlotTable *slot_table, const char **accounts, const char **users, int count,
					 int *slots)
{
	for (int first = 0; first < count; first += BATCH_SIZE)
	{
		const slot_map_hash *map = slot_table->map;
		int size = Min(count - first, BATCH_SIZE);
		SlotName names[BATCH_SIZE];
		uint32 hashes[BATCH_SIZE];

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
			SlotEntry *entry = slot_map_lookup_hash(slot_table->map, &names[i], hashes[i]);

			slots[first + i] = entry ? entry->slot : add_new(slot_table, &names[i], hashes[i]);
		}
	}
}

UserList
user_list_create(int count)
{
	return (UserList){count, palloc(count * sizeof(char *)), palloc(count * sizeof(char *)),
					  palloc(count * sizeof(int))};
}

const int *
slot_table_add_list(SlotTable *slot_table, UserList *users)
{
	if (users->lineage != slot_table->lineage || slot_table->inherited == 0)
	{
		users->lineage = 0;
		slot_table_add_users(slot_table, users->accounts, users->names, users->count, users->slots);
		users->lineage = slot_table->lineage;
		return users->slots;
	}
	for (int i = 0; i < users->count; i++)
		if (users->slots[i] >= slot_table->inherited)
			users->slots[i] = slot_table_add(slot_table, users->accounts[i], users->names[i], NULL);
	return users->slots;
}

int
slot_table_narrow(SlotTable *slot_table, int user_slot, const char *partition)
{
	const Slot *user = &slot_table->slots[user_slot];
	int slot = NO_SLOT;

	if (slot_table->has_partitions && user->has_partitions)
		slot = slot_table_find(slot_table, user->account, user->user, partition);
	return slot == NO_SLOT ? user_slot : slot;
}

int
slot_of_job(SlotTable *slot_table, const char *account, const char *user, const char *partition)
{
	return slot_table_narrow(slot_table, slot_table_add(slot_table, account, user, NULL),
							 partition);
}

int
slot_table_nearest(SlotTable *slot_table, const char *account, const char *user,
				   const char *partition)
{
	int slot = slot_table_find(slot_table, account, user, NULL);

	if (slot != NO_SLOT)
		return slot_table_narrow(slot_table, slot, partition);
	slot = slot_table_find(slot_table, account, NULL, NULL);
	return slot == NO_SLOT ? ROOT_SLOT : slot;
}
