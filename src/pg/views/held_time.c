/*
 * held_time.c
 *	  What the runs held during a period, piece by piece.
 */
#include "postgres.h"

#include <math.h>

#include "core/usage/rate_cache.h"
#include "pg/runs/source.h"
#include "pg/views/held_time.h"

/* One shape of the dictionary in use, at the prices that it was last wanted at. */
typedef struct PricedShape
{
	const double *counts;
	const Policy *prices;
	Holding holding;
} PricedShape;

typedef struct HeldScan
{
	Places *places;
	Seconds since;
	Seconds until;
	Seconds as_of;
	PieceCallback callback;
	void *arg;

	PricePeriods periods;
	RateCache *rates;

	const Dictionary *dictionary;
	int *slots; /* by its users */
	PricedShape *shapes;
} HeldScan;

/* A run of which nothing is known, not even a rate, must not make every total unknown. */
static void
add_processors(Holding *holding, const TresList *tres)
{
	count_processors(tres, holding->amounts);
	for (int kind = 0; kind < HOUR_KINDS && holding->amounts[HOURS_BILLING] == 0; kind++)
		if (isnan(holding->amounts[kind]))
			holding->amounts[kind] = 0;
}

static const Holding *
price_shape(HeldScan *scan, int number, const Policy *prices)
{
	PricedShape *shape = &scan->shapes[number];

	if (unlikely(shape->prices != prices))
	{
		const ShapeClass *class =
			&scan->dictionary->classes[scan->dictionary->shape_classes[number]];
		TresList tres;
		Tariff tariff;

		tres_parse(class->names, TRES_COUNTS, &tres);
		for (int i = 0; i < tres.count; i++)
			tres.items[i].value = shape->counts[i];
		tariff_prepare(&tariff, prices, &hour_measures[HOURS_BILLING], class->partition, class->qos,
					   &tres);
		shape->prices = prices;
		shape->holding = (Holding){class->partition, class->qos};
		shape->holding.amounts[HOURS_BILLING] =
			tariff_rate(&tariff, shape->counts, NAN) * tariff.factor;
		add_processors(&shape->holding, &tres);
	}
	return &shape->holding;
}

static const Holding *
price_row(HeldScan *scan, const Run *run, const Policy *prices, Holding *holding)
{
	TresList tres;

	*holding = (Holding){run->partition, run->qos};
	holding->amounts[HOURS_BILLING] = rate_cache_get(scan->rates, run, prices) *
									  run_factor(run, prices, &hour_measures[HOURS_BILLING]);
	tres_parse(run->alloc_tres, TRES_COUNTS, &tres);
	add_processors(holding, &tres);
	return holding;
}

/* For a row, "run" is set; for a packed run, "shape". */
static pg_attribute_always_inline void
pass_pieces(HeldScan *scan, int slot, Seconds start, Seconds end, const Run *run, int shape)
{
	start = Max(start, scan->since);
	end = Min(end, scan->until);
	while (start < end)
	{
		const Stay *stay = places_find(scan->places, slot, start);
		const PricePeriod *period = price_period_at(&scan->periods, start);
		Seconds stop = Min(end, Min(stay->until, period->until));
		Holding of_row;

		scan->callback(stay->place,
					   run ? price_row(scan, run, period->prices, &of_row)
						   : price_shape(scan, shape, period->prices),
					   start, stop, scan->arg);
		start = stop;
	}
}

static void
pass_row(const Run *run, const Datum *values, const bool *nulls, void *arg)
{
	HeldScan *scan = arg;
	const Site *site = scan->places->site;

	pass_pieces(scan, slot_of_run(site->slot_table, run), run->start,
				held_until(site, run, scan->as_of), run, 0);
}

static void
pass_packed(const PackedRun *runs, int count, void *arg)
{
	HeldScan *scan = arg;
	SlotTable *slot_table = scan->places->site->slot_table;

	for (const PackedRun *run = runs; run < runs + count; run++)
	{
		int slot = scan->slots[run->user];

		if (unlikely(slot_table->has_partitions))
			slot =
				slot_table_narrow(slot_table, slot, shape_partition(scan->dictionary, run->shape));
		pass_pieces(scan, slot, (Seconds) run->end - run->length, run->end, NULL, (int) run->shape);
	}
}

static void
read_dictionary(const Dictionary *dictionary, void *arg)
{
	HeldScan *scan = arg;
	const UserList *users = &dictionary->users;
	const double *counts = dictionary->counts;
	PricedShape *shape = scan->shapes = palloc(dictionary->shape_count * sizeof(PricedShape));

	scan->dictionary = dictionary;
	scan->slots = palloc(users->count * sizeof(int));
	slot_table_add_users(scan->places->site->slot_table, users->accounts, users->names,
						 users->count, scan->slots);
	for (int i = 0; i < dictionary->class_count; i++)
	{
		TresList names;

		tres_parse(dictionary->classes[i].names, TRES_COUNTS, &names);
		for (int n = 0; n < dictionary->classes[i].shape_count; n++, counts += names.count)
			*shape++ = (PricedShape){counts};
	}
}

void
scan_held_time(Places *places, Seconds since, Seconds until, Seconds as_of, PieceCallback callback,
			   void *arg)
{
	const Site *site = places->site;
	HeldScan scan = {places,
					 since,
					 until,
					 as_of,
					 callback,
					 arg,
					 price_periods(site),
					 rate_cache_create(&hour_measures[HOURS_BILLING])};

	run_source(site)->visit(
		site, &(RunVisitor){read_dictionary, pass_packed, pass_row, since, until}, &scan);
}

PlaceTotals
place_totals_create(const Places *places)
{
	return (PlaceTotals){places, places->count, palloc0(places->count * sizeof(Hours))};
}

void
place_totals_add(PlaceTotals *totals, int place, const Holding *holding, Seconds length)
{
	if (unlikely(place >= totals->count))
	{
		int count = totals->places->count + totals->places->count / 8;

		totals->seconds = repalloc(totals->seconds, count * sizeof(Hours));
		memset(totals->seconds + totals->count, 0, (count - totals->count) * sizeof(Hours));
		totals->count = count;
	}
	for (int kind = 0; kind < HOUR_KINDS; kind++)
		totals->seconds[place][kind] += holding->amounts[kind] * (double) length;
}

Hours *
hours_by_slot(PlaceTotals *totals)
{
	const Places *places = totals->places;
	Hours *hours = palloc0(places->site->slot_table->count * sizeof(Hours));

	for (int i = Min(totals->count, places->count) - 1; i >= ROOT_PLACE; i--)
		for (int kind = 0; kind < HOUR_KINDS; kind++)
		{
			hours[places->items[i].slot][kind] += totals->seconds[i][kind] / SECS_PER_HOUR;
			if (i != ROOT_PLACE)
				totals->seconds[places->items[i].parent][kind] += totals->seconds[i][kind];
		}
	return hours;
}
