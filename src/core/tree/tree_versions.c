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

TreeVersions *
trees_create(SlotTable *slot_table, const Eras *eras)
{
	TreeVersions *trees = palloc0(sizeof(TreeVersions));

	trees->slot_table = slot_table;
	trees->by_path = eras->policies[eras->count - 1].settings.version >= PATH_ORDER_VERSION;
	trees->capacity = 128;
	trees->memberships = palloc(trees->capacity * sizeof(Membership));
	trees->first_snapshot = SECONDS_MAX;
	trees->context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare tree", ALLOCSET_DEFAULT_SIZES);
	return trees;
}

static void *
copy_array(TreeVersions *trees, const void *array, int count, size_t size)
{
	return memcpy(MemoryContextAlloc(trees->context, count * size), array, count * size);
}

static void
copy_version(const TreeVersions *trees, TreeVersions *fork)
{
	const Tree *tree = trees->tree;
	int slots = trees->current_count;

	fork->tree = copy_array(fork, tree, 1, sizeof(Tree));
	fork->tree->nodes = copy_array(fork, tree->nodes, tree->count, sizeof(TreeNode));
	fork->tree->competitors = copy_array(fork, tree->competitors, tree->count, sizeof(int));
	fork->current = copy_array(fork, trees->current, slots, sizeof(Membership));
	fork->node_of_slot = copy_array(fork, trees->node_of_slot, slots, sizeof(int));
	fork->has_node = copy_array(fork, trees->has_node, slots, sizeof(bool));
	fork->current_count = slots;
	fork->from = trees->from;
	fork->until = trees->until;
	fork->depth = trees->depth;
}

TreeVersions *
trees_fork(const TreeVersions *trees, SlotTable *slot_table, const Eras *eras)
{
	TreeVersions *fork = trees_create(slot_table, eras);

	fork->count = trees->count;
	fork->hides_names = trees->hides_names;
	fork->memberships = trees->memberships;
	fork->first_snapshot = trees->first_snapshot;
	if (trees->tree && trees->editor == NULL && trees->by_path == fork->by_path)
		copy_version(trees, fork);
	return fork;
}

void
trees_add(TreeVersions *trees, Membership membership)
{
	if (trees->count == trees->capacity)
	{
		trees->capacity *= 2;
		trees->memberships = repalloc(trees->memberships, trees->capacity * sizeof(Membership));
	}
	trees->memberships[trees->count++] = membership;
	trees->first_snapshot = Min(trees->first_snapshot, membership.from);
}

void
trees_note_change(TreeVersions *trees, Seconds time, Seconds change)
{
	if (change <= time)
		trees->from = Max(trees->from, change);
	else
		trees->until = Min(trees->until, change);
}

static char *
describe(const TreeVersions *trees, const Slot *slot)
{
	if (trees->hides_names)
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
select_memberships(TreeVersions *trees, Seconds time)
{
	const Slot *slots = trees->slot_table->slots;
	Membership *current = trees->current;

	for (int i = 0; i < trees->current_count; i++)
	{
		bool assumed = i == ROOT_SLOT || (trees->count == 0 && slots[i].partition == NULL);

		current[i] = (Membership){assumed ? i : NO_SLOT, slots[i].user ? slots[i].wider : ROOT_SLOT,
								  1, SECONDS_MAX};
	}

	time = Max(time, trees->first_snapshot);
	for (const Membership *row = trees->memberships; row < trees->memberships + trees->count; row++)
	{
		Membership *chosen = &current[row->slot];

		if (row->from > trees->first_snapshot)
			trees_note_change(trees, time, row->from);
		trees_note_change(trees, time, row->until);
		if (row->from <= time && time < row->until)
		{
			if (chosen->slot != NO_SLOT && chosen->from != SECONDS_MAX)
				ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
						errmsg("duplicate association: %s", describe(trees, &slots[row->slot])));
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
group_children(const TreeVersions *trees, int *first)
{
	const Slot *slots = trees->slot_table->slots;
	const Membership *current = trees->current;
	int count = trees->current_count;
	Child *children = palloc(count * sizeof(Child));

	for (int i = ROOT_SLOT + 1; i < count; i++)
	{
		if (current[i].slot == NO_SLOT)
			continue;
		if (current[current[i].parent].slot == NO_SLOT)
			ereport(ERROR, errcode(ERRCODE_FOREIGN_KEY_VIOLATION),
					errmsg("missing parent: %s is not in the tree",
						   describe(trees, &slots[current[i].parent])),
					errdetail("It is the parent of %s.", describe(trees, &slots[i])));
		first[current[i].parent]++;
	}
	for (int i = 1; i <= count; i++)
		first[i] += first[i - 1];
	for (int i = count - 1; i > ROOT_SLOT; i--)
		if (current[i].slot != NO_SLOT)
		{
			const char *name = slots[i].user ? slots[i].user : slots[i].account;

			children[--first[current[i].parent]] =
				(Child){trees->by_path && !slots[i].user ? psprintf("%s/", name) : name, &slots[i]};
		}
	return children;
}

/* Some slot was not reached from root, so its ancestors lead into a cycle. */
static void
report_cycle(const TreeVersions *trees)
{
	int slot = 0;

	while (trees->current[slot].slot == NO_SLOT || trees->node_of_slot[slot] != UNRESOLVED)
		slot++;
	for (int i = 0; i < trees->current_count; i++)
		slot = trees->current[slot].parent;
	ereport(ERROR, errcode(ERRCODE_INVALID_RECURSION),
			errmsg("cycle in the tree: %s is its own ancestor",
				   describe(trees, &trees->slot_table->slots[slot])),
			errdetail("Its parent is %s.",
					  describe(trees, &trees->slot_table->slots[trees->current[slot].parent])));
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
build_tree(TreeVersions *trees)
{
	const Slot *slots = trees->slot_table->slots;
	int *first = palloc0((trees->current_count + 1) * sizeof(int));
	Child *children = group_children(trees, first);
	int unreached = first[trees->current_count] + 1;
	int *stack = palloc(unreached * sizeof(int));
	int height = 0;
	Tree *tree = palloc0(sizeof(Tree));

	tree->nodes = palloc(unreached * sizeof(TreeNode));
	for (stack[height++] = ROOT_SLOT; height > 0; unreached--)
	{
		int slot = stack[--height];
		Membership *membership = &trees->current[slot];
		int parent = slot == ROOT_SLOT ? NO_NODE : trees->node_of_slot[membership->parent];

		CHECK_FOR_INTERRUPTS();
		membership->removed |= trees->current[membership->parent].removed;
		trees->node_of_slot[slot] =
			membership->removed ? parent : add_node(tree, &slots[slot], membership, parent);
		trees->has_node[slot] = !membership->removed;
		trees->depth = Max(trees->depth, tree->nodes[tree->count - 1].depth);
		sort_children(&children[first[slot]], first[slot + 1] - first[slot]);
		for (int i = first[slot + 1] - 1; i >= first[slot]; i--)
			stack[height++] = (int) (children[i].slot - slots);
	}
	if (unreached > 0)
		report_cycle(trees);
	tree_link(tree);
	return tree;
}

Tree *
trees_at(TreeVersions *trees, Seconds time)
{
	MemoryContext old;

	if (trees->tree && trees->from <= time && time < trees->until &&
		(trees->count > 0 || trees->current_count == trees->slot_table->count))
		return trees->tree;

	trees->tree = NULL;
	MemoryContextReset(trees->context);
	old = MemoryContextSwitchTo(trees->context);
	trees->from = SECONDS_MIN;
	trees->until = SECONDS_MAX;
	trees->current_count = trees->slot_table->count;
	trees->current = palloc(trees->current_count * sizeof(Membership));
	trees->node_of_slot = palloc(trees->current_count * sizeof(int));
	trees->has_node = palloc0(trees->current_count * sizeof(bool));
	trees->depth = 0;
	for (int i = 0; i < trees->current_count; i++)
		trees->node_of_slot[i] = UNRESOLVED;

	select_memberships(trees, time);
	if (trees->editor)
		trees->editor(trees, time);
	trees->tree = build_tree(trees);
	MemoryContextSwitchTo(old);
	return trees->tree;
}

int
trees_node_of(TreeVersions *trees, int slot)
{
	/* The last known parents of deleted accounts can form a cycle; then root takes the usage. */
	for (int steps = 0; steps < trees->slot_table->count; steps++)
	{
		bool known = slot < trees->current_count;

		if (known && trees->node_of_slot[slot] != UNRESOLVED)
			return trees->node_of_slot[slot];
		if (trees->slot_table->slots[slot].user)
			slot = trees->slot_table->slots[slot].wider;
		else
			slot = known ? trees->current[slot].parent : ROOT_SLOT;
	}
	return 0;
}

int
trees_node_of_job(TreeVersions *trees, const char *account, const char *user, const char *partition)
{
	return trees_node_of(trees, slot_table_nearest(trees->slot_table, account, user, partition));
}

/* By node, the usage of slots that have none of their own; NULL if there is no such usage. */
static LongSum *
sum_strays(TreeVersions *trees, const LongDouble *usage, int count)
{
	LongSum *strays = NULL;

	for (int slot = 0; slot < count; slot++)
	{
		if ((slot < trees->current_count && trees->has_node[slot]) || usage[slot] == 0)
			continue;
		if (strays == NULL)
			strays = palloc0(trees->tree->count * sizeof(LongSum));
		long_sum_add(&strays[trees_node_of(trees, slot)], usage[slot]);
	}
	return strays;
}

void
trees_roll_up(TreeVersions *trees, const LongDouble *usage, int count)
{
	Tree *tree = trees->tree;
	LongSum *strays = sum_strays(trees, usage, count);
	/* Going backwards, below[d] gathers the children of the next node of depth d - 1. */
	LongSum *below = palloc0((trees->depth + 2) * sizeof(LongSum));

	trees->slot_usage = usage;
	trees->slot_usage_count = count;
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
