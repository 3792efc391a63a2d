/*
 * ledger.c
 *	  A number, its slot, for every name that is charged or has been in the tree.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "core/ledger.h"

/* Parts that are absent are "". */
typedef struct SlotName
{
	const char *account;
	const char *user;
	const char *partition;
} SlotName;

typedef struct SlotEntry
{
	const SlotName *name;
	uint32 hash;
	int slot : 30;
	unsigned int status : 2;
} SlotEntry;

/* Names are short, and a byte loop beats finding their lengths first. */
static inline uint32
hash_more(uint32 hash, const char *string)
{
	while (*string)
		hash = hash * 33 + (unsigned char) *string++;
	return murmurhash32(hash);
}

static inline uint32
hash_name(const SlotName *name)
{
	return hash_more(hash_more(0, name->account), name->user) + hash_more(0, name->partition);
}

static inline bool
same_name(const SlotName *a, const SlotName *b)
{
	return strcmp(a->user, b->user) == 0 && strcmp(a->account, b->account) == 0 &&
		   (a->partition == b->partition || strcmp(a->partition, b->partition) == 0);
}

#define SH_PREFIX slot_map
#define SH_ELEMENT_TYPE SlotEntry
#define SH_KEY_TYPE const SlotName *
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_name(key)
#define SH_EQUAL(table, a, b) same_name(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static const char none[] = "";

static inline SlotName
make_name(const char *account, const char *user, const char *partition)
{
	SlotName name = {account && *account ? account : ROOT_ACCOUNT, user ? user : none, none};

	if (*name.user && partition && *partition)
		name.partition = partition;
	return name;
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

/* A slot shares the names that its wider slot has already. */
static int
add_new(Ledger *ledger, SlotName name, uint32 hash)
{
	Slot slot = {.wider = NO_SLOT};
	const char *last = *name.partition ? name.partition : *name.user ? name.user : name.account;
	size_t size = strlen(last) + 1;
	SlotName *kept = MemoryContextAlloc(ledger->context, sizeof(SlotName) + size);
	bool found;

	last = memcpy(kept + 1, last, size);
	if (*name.user)
	{
		int wider = ledger_add(ledger, name.account, *name.partition ? name.user : NULL, NULL);

		slot = (Slot){ledger->slots[wider].account, ledger->slots[wider].user, NULL, wider, false};
		ledger->slots[wider].has_partitions |= *name.partition != '\0';
	}
	*(*name.partition ? &slot.partition : *name.user ? &slot.user : &slot.account) = last;
	*kept = make_name(slot.account, slot.user, slot.partition);

	if (ledger->count == ledger->capacity)
	{
		ledger->capacity *= 2;
		ledger->slots = repalloc(ledger->slots, ledger->capacity * sizeof(Slot));
	}
	ledger->slots[ledger->count] = slot;
	slot_map_insert_hash(ledger->map, kept, hash, &found)->slot = ledger->count;
	return ledger->count++;
}

int
ledger_add(Ledger *ledger, const char *account, const char *user, const char *partition)
{
	SlotName name = make_name(account, user, partition);
	uint32 hash = hash_name(&name);
	SlotEntry *entry = slot_map_lookup_hash(ledger->map, &name, hash);

	return entry ? entry->slot : add_new(ledger, name, hash);
}

int
ledger_narrow(Ledger *ledger, int user_slot, const char *partition)
{
	const Slot *user = &ledger->slots[user_slot];
	int slot =
		user->has_partitions ? ledger_find(ledger, user->account, user->user, partition) : NO_SLOT;

	return slot == NO_SLOT ? user_slot : slot;
}
