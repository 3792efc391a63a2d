/*
 * tree_versions.c
 *	  Every version of a cluster's tree, and the node to which each slot is charged.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/sum.h"
#include "core/tree/tree_versions.h"

#define UNRESOLVED (-2)

/* From this release on, sshare orders accounts by their paths, so lab-x/ precedes lab/. */
#define PATH_ORDER_VERSION 2311

Forest *
forest_create(Ledger *ledger, const Eras *eras)
{
	Forest *forest = palloc0(sizeof(Forest));

	forest->ledger = ledger;
	forest->by_path = eras->policies[eras->count - 1].settings.version >= PATH_ORDER_VERSION;
	forest->capacity = 128;
	forest->memberships = palloc(forest->capacity * sizeof(Membership));
	forest->first_snapshot = SECONDS_MAX;
	forest->context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare tree", ALLOCSET_DEFAULT_SIZES);
	return forest;
}

static void *
copy_array(Forest *forest, const void *array, int count, size_t size)
{
	return memcpy(MemoryContextAlloc(forest->context, count * size), array, count * size);
}

static void
copy_version(const Forest *forest, Forest *fork)
{
	const Tree *tree = forest->tree;
	int slots = forest->current_count;

	fork->tree = copy_array(fork, tree, 1, sizeof(Tree));
	fork->tree->nodes = copy_array(fork, tree->nodes, tree->count, sizeof(TreeNode));
	fork->tree->competitors = copy_array(fork, tree->competitors, tree->count, sizeof(int));
	fork->current = copy_array(fork, forest->current, slots, sizeof(Membership));
	fork->node_of_slot = copy_array(fork, forest->node_of_slot, slots, sizeof(int));
	fork->has_node = copy_array(fork, forest->has_node, slots, sizeof(bool));
	fork->current_count = slots;
	fork->from = forest->from;
	fork->until = forest->until;
	fork->depth = forest->depth;
}

Forest *
forest_fork(const Forest *forest, Ledger *ledger, const Eras *eras)
{
	Forest *fork = forest_create(ledger, eras);

	fork->count = forest->count;
	fork->hides_names = forest->hides_names;
	fork->memberships = forest->memberships;
	fork->first_snapshot = forest->first_snapshot;
	if (forest->tree && forest->editor == NULL && forest->by_path == fork->by_path)
		copy_version(forest, fork);
	return fork;
}

void
forest_add(Forest *forest, Membership membership)
{
	if (forest->count == forest->capacity)
	{
		forest->capacity *= 2;
		forest->memberships = repalloc(forest->memberships, forest->capacity * sizeof(Membership));
	}
	forest->memberships[forest->count++] = membership;
	forest->first_snapshot = Min(forest->first_snapshot, membership.from);
}

void
forest_note_change(Forest *forest, Seconds time, Seconds change)
{
	if (change <= time)
		forest->from = Max(forest->from, change);
	else
		forest->until = Min(forest->until, change);
}

static char *
describe(const Forest *forest, const Slot *slot)
{
	if (forest->hides_names)
		return pstrdup(slot->user ? "a user" : "an account");
	if (slot->partition)
		return psprintf("user \"%s\" in account \"%s\" and partition \"%s\"", slot->user,
						slot->account, slot->partition);
	if (slot->user)
		return psprintf("user \"%s\" in account \"%s\"", slot->user, slot->account);
	return psprintf("account \"%s\"", slot->account);
}

/*
 * Of an account's other periods, the last one before "time" tells its parent best, else the
 * next.
 */
static bool
is_nearer(const Membership *a, const Membership *b, Seconds time)
{
	if ((a->from <= time) != (b->from <= time))
		return a->from <= time;
	return a->from <= time ? a->from > b->from : a->from < b->from;
}

static void
select_memberships(Forest *forest, Seconds time)
{
	const Slot *slots = forest->ledger->slots;
	Membership *current = forest->current;

	for (int i = 0; i < forest->current_count; i++)
	{
		bool assumed = i == ROOT_SLOT || (forest->count == 0 && slots[i].partition == NULL);

		current[i] = (Membership){assumed ? i : NO_SLOT, slots[i].user ? slots[i].wider : ROOT_SLOT,
								  1, SECONDS_MAX};
	}

	time = Max(time, forest->first_snapshot);
	for (const Membership *row = forest->memberships; row < forest->memberships + forest->count;
		 row++)
	{
		Membership *chosen = &current[row->slot];

		if (row->from > forest->first_snapshot)
			forest_note_change(forest, time, row->from);
		forest_note_change(forest, time, row->until);
		if (row->from <= time && time < row->until)
		{
			if (chosen->slot != NO_SLOT && chosen->from != SECONDS_MAX)
				ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
						errmsg("duplicate association: %s", describe(forest, &slots[row->slot])));
			*chosen = *row;
		}
		else if (chosen->slot == NO_SLOT && is_nearer(row, chosen, time))
		{
			chosen->parent = row->parent;
			chosen->from = row->from;
		}
	}
}

typedef struct Child
{
	const char *name;
	const Slot *slot;
} Child;

static inline int
compare_children(const Child *a, const Child *b)
{
	int order = (a->slot->user == NULL) - (b->slot->user == NULL);

	if (order == 0)
		order = strcmp(a->name, b->name);
	if (order == 0)
		order = strcmp(a->slot->partition ? a->slot->partition : "",
					   b->slot->partition ? b->slot->partition : "");
	return order;
}

#define ST_SORT sort_children
#define ST_ELEMENT_TYPE Child
#define ST_COMPARE(a, b) compare_children(a, b)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* The children of slot s are children[first[s]] to children[first[s + 1] - 1]. */
static Child *
group_children(const Forest *forest, int *first)
{
	const Slot *slots = forest->ledger->slots;
	const Membership *current = forest->current;
	int count = forest->current_count;
	Child *children = palloc(count * sizeof(Child));

	for (int i = ROOT_SLOT + 1; i < count; i++)
	{
		if (current[i].slot == NO_SLOT)
			continue;
		if (current[current[i].parent].slot == NO_SLOT)
			ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
					errmsg("missing parent: %s is not in the tree",
						   describe(forest, &slots[current[i].parent])),
					errdetail("It is the parent of %s.", describe(forest, &slots[i])));
		first[current[i].parent]++;
	}
	for (int i = 1; i <= count; i++)
		first[i] += first[i - 1];
	for (int i = count - 1; i > ROOT_SLOT; i--)
		if (current[i].slot != NO_SLOT)
		{
			const char *name = slots[i].user ? slots[i].user : slots[i].account;

			children[--first[current[i].parent]] = (Child){
				forest->by_path && !slots[i].user ? psprintf("%s/", name) : name, &slots[i]};
		}
	return children;
}

/* Some slot was not reached from root, so its ancestors lead into a cycle. */
static void
report_cycle(const Forest *forest)
{
	int slot = 0;

	while (forest->current[slot].slot == NO_SLOT || forest->node_of_slot[slot] != UNRESOLVED)
		slot++;
	for (int i = 0; i < forest->current_count; i++)
		slot = forest->current[slot].parent;
	ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
			errmsg("cycle in the tree: %s is its own ancestor",
				   describe(forest, &forest->ledger->slots[slot])),
			errdetail("Its parent is %s.",
					  describe(forest, &forest->ledger->slots[forest->current[slot].parent])));
}

static int
add_node(Tree *tree, const Slot *slot, const Membership *membership, int parent)
{
	tree->nodes[tree->count] =
		(TreeNode){.account = slot->account,
				   .user = slot->user,
				   .partition = slot->partition,
				   .shares = parent == NO_NODE ? 1 : membership->shares,
				   .policy = membership->policy,
				   .slot = membership->slot,
				   .parent = parent,
				   .depth = parent == NO_NODE ? 0 : tree->nodes[parent].depth + 1};
	return tree->count++;
}

static Tree *
build_tree(Forest *forest)
{
	const Slot *slots = forest->ledger->slots;
	int *first = palloc0((forest->current_count + 1) * sizeof(int));
	Child *children = group_children(forest, first);
	int unreached = first[forest->current_count] + 1;
	int *stack = palloc(unreached * sizeof(int));
	int height = 0;
	Tree *tree = palloc0(sizeof(Tree));

	tree->nodes = palloc(unreached * sizeof(TreeNode));
	for (stack[height++] = ROOT_SLOT; height > 0; unreached--)
	{
		int slot = stack[--height];
		Membership *membership = &forest->current[slot];
		int parent = slot == ROOT_SLOT ? NO_NODE : forest->node_of_slot[membership->parent];

		CHECK_FOR_INTERRUPTS();
		membership->removed |= forest->current[membership->parent].removed;
		forest->node_of_slot[slot] =
			membership->removed ? parent : add_node(tree, &slots[slot], membership, parent);
		forest->has_node[slot] = !membership->removed;
		forest->depth = Max(forest->depth, tree->nodes[tree->count - 1].depth);
		sort_children(&children[first[slot]], first[slot + 1] - first[slot]);
		for (int i = first[slot + 1] - 1; i >= first[slot]; i--)
			stack[height++] = (int) (children[i].slot - slots);
	}
	if (unreached > 0)
		report_cycle(forest);
	tree_link(tree);
	return tree;
}

Tree *
forest_tree_at(Forest *forest, Seconds time)
{
	MemoryContext old;

	if (forest->tree && forest->from <= time && time < forest->until &&
		(forest->count > 0 || forest->current_count == forest->ledger->count))
		return forest->tree;

	forest->tree = NULL;
	MemoryContextReset(forest->context);
	old = MemoryContextSwitchTo(forest->context);
	forest->from = SECONDS_MIN;
	forest->until = SECONDS_MAX;
	forest->current_count = forest->ledger->count;
	forest->current = palloc(forest->current_count * sizeof(Membership));
	forest->node_of_slot = palloc(forest->current_count * sizeof(int));
	forest->has_node = palloc0(forest->current_count * sizeof(bool));
	forest->depth = 0;
	for (int i = 0; i < forest->current_count; i++)
		forest->node_of_slot[i] = UNRESOLVED;

	select_memberships(forest, time);
	if (forest->editor)
		forest->editor(forest, time);
	forest->tree = build_tree(forest);
	MemoryContextSwitchTo(old);
	return forest->tree;
}

int
forest_node_of(Forest *forest, int slot)
{
	/* The last known parents of deleted accounts can form a cycle; then root takes the usage. */
	for (int steps = 0; steps < forest->ledger->count; steps++)
	{
		bool known = slot < forest->current_count;

		if (known && forest->node_of_slot[slot] != UNRESOLVED)
			return forest->node_of_slot[slot];
		if (forest->ledger->slots[slot].user)
			slot = forest->ledger->slots[slot].wider;
		else
			slot = known ? forest->current[slot].parent : ROOT_SLOT;
	}
	return 0;
}

int
forest_node_of_job(Forest *forest, const char *account, const char *user, const char *partition)
{
	return forest_node_of(forest, ledger_nearest(forest->ledger, account, user, partition));
}

/* By node, the usage of slots that have none of their own; NULL if there is no such usage. */
static LongSum *
sum_strays(Forest *forest, const LongDouble *usage, int count)
{
	LongSum *strays = NULL;

	for (int slot = 0; slot < count; slot++)
	{
		if ((slot < forest->current_count && forest->has_node[slot]) || usage[slot] == 0)
			continue;
		if (strays == NULL)
			strays = palloc0(forest->tree->count * sizeof(LongSum));
		long_sum_add(&strays[forest_node_of(forest, slot)], usage[slot]);
	}
	return strays;
}

void
forest_roll_up(Forest *forest, const LongDouble *usage, int count)
{
	Tree *tree = forest->tree;
	LongSum *strays = sum_strays(forest, usage, count);
	/* Going backwards, below[d] gathers the children of the next node of depth d - 1. */
	LongSum *below = palloc0((forest->depth + 2) * sizeof(LongSum));

	forest->slot_usage = usage;
	forest->slot_usage_count = count;
	for (int i = tree->count - 1; i >= 0; i--)
	{
		TreeNode *node = &tree->nodes[i];
		LongDouble total = node->slot < count ? usage[node->slot] : 0;

		if (node->user == NULL || (strays && strays[i].sum > 0))
		{
			LongSum *sum = &below[node->depth + 1];

			long_sum_add(sum, total);
			if (strays)
				long_sum_merge(sum, strays[i]);
			total = long_sum_value(*sum);
			*sum = (LongSum){0};
		}
		node->usage = total;
		if (total > 0)
			long_sum_add(&below[node->depth], total);
	}
	pfree(below);
	if (strays)
		pfree(strays);
}
