/*
 * queue_order.c
 *	  The order in which the scheduler takes jobs.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/queue/queue_order.h"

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

	if (turn_tier(a) != turn_tier(b))
		return turn_tier(a) > turn_tier(b) ? -1 : 1;
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	if (a->submit != b->submit)
		return a->submit < b->submit ? -1 : 1;
	order = job_id_compare(a->job_id, b->job_id);
	return order != 0 ? order : placement_compare(a->placement, b->placement);
}

/* With the priority at hand, most comparisons need not follow the pointer. */
typedef struct SortItem
{
	int64 tier;
	int64 priority;
	Turn *turn;
} SortItem;

static inline int
compare_items(const SortItem *a, const SortItem *b)
{
	if (a->tier == b->tier && a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	return turn_compare(a->turn, b->turn);
}

#define ST_SORT sort_items
#define ST_ELEMENT_TYPE SortItem
#define ST_COMPARE(a, b) compare_items(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

void
turns_sort(List *turns)
{
	int count = list_length(turns);
	SortItem *items = palloc(count * sizeof(SortItem));

	for (int i = 0; i < count; i++)
	{
		Turn *turn = list_nth(turns, i);

		items[i] = (SortItem){turn_tier(turn), turn->priority, turn};
	}
	sort_items(items, count);
	for (int i = 0; i < count; i++)
		lfirst(list_nth_cell(turns, i)) = items[i].turn;
	pfree(items);
}
