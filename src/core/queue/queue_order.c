/*
 * queue_order.c
 *	  The order in which the scheduler takes jobs.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "core/queue/queue_order.h"

#define LOOK_AHEAD 32
#define DIGIT_BITS 10
#define DIGIT_MASK ((1 << DIGIT_BITS) - 1)

int
job_id_compare(const char *a, const char *b)
{
	size_t a_digits = strspn(a, "0123456789");
	size_t b_digits = strspn(b, "0123456789");
	int order = a_digits == b_digits ? strncmp(a, b, a_digits) : (int) a_digits - (int) b_digits;

	if (order == 0)
		order = (int) strlen(a) - (int) strlen(b);
	return order != 0 ? order : strcmp(a, b);
}

static int
placement_compare(const Placement *a, const Placement *b)
{
	if (a->line != b->line)
		return a->line - b->line;
	return a->qos_name && b->qos_name ? strcmp(a->qos_name, b->qos_name) : 0;
}

int
turn_compare(const Turn *a, const Turn *b)
{
	int order;

	if (a->placement->partition->tier != b->placement->partition->tier)
		return a->placement->partition->tier > b->placement->partition->tier ? -1 : 1;
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	order = job_id_compare(a->job_id, b->job_id);
	return order != 0 ? order : placement_compare(a->placement, b->placement);
}

typedef struct SortItem
{
	uint64 key; /* where two keys differ, the lower goes first */
	Turn *turn;
} SortItem;

#define ST_SORT sort_ties
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE(a, b) turn_compare((a)->turn, (b)->turn)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Slurm's tiers and priorities fit in 32 bits each. Any others are left to turn_compare(). */
static uint64
sort_key(const Turn *turn)
{
	int64 tier = turn->placement->partition->tier;

	if (tier < 0 || tier >= PG_UINT32_MAX)
		return tier < 0 ? PG_UINT64_MAX : 0;
	return ~((uint64) tier << 32 | (uint64) Min(turn->priority, PG_UINT32_MAX));
}

static void
sort_by_digit(const SortItem *from, SortItem *to, int count, int shift)
{
	int next[DIGIT_MASK + 2] = {0};

	for (int i = 0; i < count; i++)
		next[(from[i].key >> shift & DIGIT_MASK) + 1]++;
	for (int digit = 1; digit <= DIGIT_MASK; digit++)
		next[digit] += next[digit - 1];
	for (int i = 0; i < count; i++)
		to[next[from[i].key >> shift & DIGIT_MASK]++] = from[i];
}

/* A radix sort on the bits in which the keys differ: two passes, under most sites' weights. */
void
turns_sort(List *turns)
{
	int count = list_length(turns);
	SortItem *items = palloc(count * sizeof(SortItem));
	SortItem *spare = palloc(count * sizeof(SortItem));
	uint64 differing = 0;

	for (int i = 0; i < count; i++)
	{
		items[i] = (SortItem){sort_key(list_nth(turns, i)), list_nth(turns, i)};
		differing |= items[i].key ^ items[0].key;
	}
	while (differing != 0)
	{
		int shift = pg_rightmost_one_pos64(differing);
		SortItem *sorted = spare;

		sort_by_digit(items, sorted, count, shift);
		spare = items;
		items = sorted;
		differing &= ~((uint64) DIGIT_MASK << shift);
	}

	for (int first = 0, end = 1, fetched = 1; first < count; first = end++)
	{
		for (; fetched < Min(first + LOOK_AHEAD, count); fetched++)
			if (items[fetched].key == items[fetched - 1].key)
			{
				__builtin_prefetch(items[fetched - 1].turn);
				__builtin_prefetch(items[fetched].turn);
			}
		while (end < count && items[end].key == items[first].key)
			end++;
		if (end - first > 1)
			sort_ties(&items[first], end - first);
	}
	for (int i = 0; i < count; i++)
		lfirst(list_nth_cell(turns, i)) = items[i].turn;
	pfree(items);
	pfree(spare);
}
