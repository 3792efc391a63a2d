/*
 * forecast_rates.c
 *	  The rate at which each association can be expected to go on using the cluster.
 *
 * Work comes in bursts. The last week or two tell who is busy now, but would draw a burst out for a
 * month. The median week of half a year knows no burst, but no newcomer either. Halfway between the
 * two forecasts better than either does.
 *
 * Medians do not add up: an account can be busy every week, though each of its users is idle in
 * most. So every account has a median of its own, which is what its siblings are compared with.
 */
#include "postgres.h"

#include <math.h>

#include "pg/answers/forecast_rates.h"
#include "pg/engine/usage.h"

/*
 * In the recent average a week counts this much of the next one, so the last is two thirds
 * of it.
 */
#define OLDER_WEEK_WEIGHT (1.0 / 3)

typedef struct Weeks
{
	double usage[WEEKS_OF_RECORD];
} Weeks;

typedef struct Record
{
	Seconds since;
	Weeks **of_slot; /* NULL for one that has been idle */
	int slot_count;
	bool known[WEEKS_OF_RECORD]; /* a week without any job is a gap in the data, or an outage */
} Record;

#define ST_SORT sort_doubles
#define ST_ELEMENT_TYPE double
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static Weeks *
weeks_of(Record *record, int slot)
{
	if (record->of_slot[slot] == NULL)
		record->of_slot[slot] = palloc0(sizeof(Weeks));
	return record->of_slot[slot];
}

static void
note_charges(Site *site, const Window *window, const Sum *sums, int count, void *arg)
{
	Record *record = arg;
	int week = (int) (Max(window->through - 1 - record->since, 0) / SECS_PER_WEEK);

	record->of_slot = repalloc(record->of_slot, site->slot_table->count * sizeof(Weeks *));
	while (record->slot_count < site->slot_table->count)
		record->of_slot[record->slot_count++] = NULL;

	for (int slot = 0; slot < count; slot++)
		if (sums[slot].sum > 0)
		{
			weeks_of(record, slot)->usage[week] += (double) sum_value(sums[slot]);
			record->known[week] = true;
		}
}

static void
add_weeks(Weeks *to, const Weeks *from)
{
	for (int i = 0; i < WEEKS_OF_RECORD; i++)
		to->usage[i] += from->usage[i];
}

static double
recent_week(const Record *record, const Weeks *weeks)
{
	double usage = 0;
	double weight = 0;

	for (int i = 0; i < WEEKS_OF_RECORD; i++)
		if (record->known[i])
		{
			usage = usage * OLDER_WEEK_WEIGHT + weeks->usage[i];
			weight = weight * OLDER_WEEK_WEIGHT + 1;
		}
	return usage / weight;
}

static double
median_week(const Record *record, const Weeks *weeks)
{
	double sorted[WEEKS_OF_RECORD];
	int count = 0;
	int busy = 0;

	for (int i = 0; i < WEEKS_OF_RECORD; i++)
		if (record->known[i])
		{
			sorted[count++] = weeks->usage[i];
			busy += weeks->usage[i] > 0;
		}
	if (2 * busy < count)
		return 0;
	sort_doubles(sorted, count);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* Drops the user's weeks, and hands those of a slot without a node to the node that pays for it. */
static void
assign_to_nodes(Record *record, const Site *site, const Tree *tree, const char *user)
{
	for (int slot = 0; slot < record->slot_count; slot++)
	{
		const char *name = site->slot_table->slots[slot].user;
		const Weeks *weeks = record->of_slot[slot];
		int payer;

		if (weeks == NULL)
			continue;
		payer = tree->nodes[trees_node_of(site->trees, slot)].slot;
		if (name && strcmp(name, user) == 0)
			record->of_slot[slot] = NULL;
		else if (payer != slot)
			add_weeks(weeks_of(record, payer), weeks);
	}
}

ExpectedRates
expected_rates_without(Site *site, const char *user, Seconds as_of)
{
	Seconds times[WEEKS_OF_RECORD];
	Record record = {as_of - WEEKS_OF_RECORD * SECS_PER_WEEK, palloc(0)};
	const Tree *tree;
	double *rates;
	double *below; /* by node: the sum of its children's median weeks */

	for (int i = 0; i < WEEKS_OF_RECORD; i++)
		times[i] = record.since + (i + 1) * SECS_PER_WEEK;
	usage_charges(site,
				  &(UsageQuery){.times = times,
								.count = WEEKS_OF_RECORD,
								.measure = {.plain = true},
								.since = record.since,
								.until = as_of,
								.arg = &record},
				  note_charges);
	tree = trees_at(site->trees, as_of);
	assign_to_nodes(&record, site, tree, user);

	rates = palloc0(tree->count * sizeof(double));
	for (int i = 0; i < tree->count; i++)
		if (record.of_slot[tree->nodes[i].slot])
			rates[i] = recent_week(&record, record.of_slot[tree->nodes[i].slot]);

	below = palloc0(tree->count * sizeof(double));
	for (int i = tree->count - 1; i >= 0; i--)
	{
		const TreeNode *node = &tree->nodes[i];
		const Weeks *weeks = record.of_slot[node->slot];
		double median;

		if (weeks == NULL)
			continue;
		median = fmax(median_week(&record, weeks), below[i]);
		rates[i] = (rates[i] + (median - below[i])) / 2 / SECS_PER_WEEK;
		if (node->parent != NO_NODE)
		{
			below[node->parent] += median;
			add_weeks(weeks_of(&record, tree->nodes[node->parent].slot), weeks);
		}
	}
	return (ExpectedRates){tree, !record.known[WEEKS_OF_RECORD - 1], rates};
}
