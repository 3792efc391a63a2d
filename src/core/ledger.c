/*
 * ledger.c
 *	  A number, its slot, for every name that is charged or has been in the tree.
 *
 * A look-up is made for every row of a user's table, and costs what its cache misses cost. So a
 * name's three parts lie together in one key, and keys lie close together.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "core/ledger.h"

#define KEY_BLOCK_BYTES 8192
#define LOOK_AHEAD 8

/* Parts that are absent are "". */
typedef struct SlotName
{
	const char *account;
	const char *user;
	const char *partition;
} SlotName;

typedef struct SlotEntry
{
	const void *key; /* the terminated parts; but what is looked for is a SlotName */
	uint32 hash;
	int slot : 30;
	unsigned int status : 2;
} SlotEntry;

/* Names are short, and byte loops beat calls that find their lengths first. */
static inline uint32
hash_more(uint32 hash, const char *string)
{
	while (*string)
		hash = hash * 33 + (unsigned char) *string++;
	return hash * 1000003;
}

static inline uint32
hash_name(const SlotName *name)
{
	return murmurhash32(
		hash_more(hash_more(hash_more(0, name->account), name->user), name->partition));
}

static inline bool
skip_part(const char **key, const char *part)
{
	do
	{
		if (*(*key)++ != *part)
			return false;
	} while (*part++);
	return true;
}

static inline bool
key_is(const char *key, const SlotName *name)
{
	return skip_part(&key, name->account) && skip_part(&key, name->user) &&
		   skip_part(&key, name->partition);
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
	return (SlotName){account && *account ? account : ROOT_ACCOUNT, user ? user : "",
					  user && *user && partition ? partition : ""};
}

Ledger *
ledger_create(void)
{
	Ledger *ledger = palloc0(sizeof(Ledger));

	ledger->context = CurrentMemoryContext;
	ledger->capacity = 128;
	ledger->slots = palloc(ledger->capacity * sizeof(Slot));
	ledger->map = slot_map_create(ledger->context, ledger->capacity, NULL);
	ledger_add(ledger, ROOT_ACCOUNT, NULL, NULL);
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
	size_t size = strlen(name->account) + strlen(name->user) + strlen(name->partition) + 3;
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
	return (SlotName){account, user, partition};
}

static pg_noinline int
add_new(Ledger *ledger, const SlotName *name, uint32 hash)
{
	SlotName kept = keep_name(ledger, name);
	Slot slot = {kept.account, *kept.user ? kept.user : NULL,
				 *kept.partition ? kept.partition : NULL, NO_SLOT};
	SlotEntry *entry;
	bool found;

	if (slot.user)
	{
		slot.wider = ledger_add(ledger, slot.account, slot.partition ? slot.user : NULL, NULL);
		/* The slots of one account share the pointer to its name. */
		slot.account = ledger->slots[slot.wider].account;
	}
	if (slot.partition)
		ledger->slots[slot.wider].has_partitions = ledger->has_partitions = true;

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

void
ledger_add_users(Ledger *ledger, const char **accounts, const char **users, int count, int *slots)
{
	uint32 *hashes = palloc0((count + 2 * LOOK_AHEAD) * sizeof(uint32));
	SlotName name;

	for (int i = 0; i < count; i++)
	{
		name = make_name(accounts[i], users[i], NULL);
		hashes[i] = hash_name(&name);
	}
	for (int i = 0; i < count; i++)
	{
		const slot_map_hash *map = ledger->map;

		__builtin_prefetch(&map->data[hashes[i + 2 * LOOK_AHEAD] & map->sizemask]);
		__builtin_prefetch(map->data[hashes[i + LOOK_AHEAD] & map->sizemask].key);
		name = make_name(accounts[i], users[i], NULL);
		slots[i] = add_hashed(ledger, &name, hashes[i]);
	}
	pfree(hashes);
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
