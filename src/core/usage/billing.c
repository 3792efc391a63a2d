/*
 * billing.c
 *	  What a run costs for each second.
 *
 * The rate is the sum of its TRES counts times their partition's TRESBillingWeights, or its CPUs
 * if there are none. Slurm charges that rate unrounded but records only its floor, as billing=.
 * So the rate is recomputed, and the record is used when the two disagree: the run was then priced
 * with weights that we do not know.
 */
#include "postgres.h"

#include <math.h>

#include "core/usage/billing.h"

static bool
is_gres(const Tres *tres)
{
	return tres->length > 5 && pg_strncasecmp(tres->name, "gres/", 5) == 0;
}

static bool
is_allocated(const Tres *tres)
{
	return !tres_is(tres, "billing") && !tres_is(tres, "energy");
}

/*
 * Slurm's own order, as far as it is the same at every site: the last bit of a sum depends
 * on it.
 */
static int
tres_order(const Tres *tres)
{
	return tres_is(tres, "cpu") ? 0 : tres_is(tres, "mem") ? 1 : tres_is(tres, "node") ? 2 : 3;
}

static int
compare_tres(const void *a, const void *b)
{
	const Tres *x = a;
	const Tres *y = b;
	int order = tres_order(x) - tres_order(y);

	if (order == 0)
		order = pg_strncasecmp(x->name, y->name, Min(x->length, y->length));
	return order ? order : x->length - y->length;
}

static bool
competes(const Tres *tres, uint32 flags)
{
	if (is_gres(tres))
		return (flags & FLAGS_OF_BILLING) == FLAG_MAX_TRES;
	return (flags & FLAGS_OF_BILLING) != 0 && tres_order(tres) < 3;
}

/* One term for the count of that name, or else one for each of its types. */
static void
add_terms(Tariff *tariff, const TresList *names, const Tres *weight, int group)
{
	const Tres *exact = tres_find(names, weight->name, weight->length);

	for (int i = 0; i < names->count && tariff->term_count < (int) lengthof(tariff->terms); i++)
		if (exact ? exact == &names->items[i]
				  : tres_is_type_of(&names->items[i], weight->name, weight->length))
			tariff->terms[tariff->term_count++] = (TariffTerm){i, group, weight->value};
}

static void
add_count(Tariff *tariff, const TresList *names, const char *name)
{
	Tres weight = {name, (int) strlen(name), 1};

	add_terms(tariff, names, &weight, 0);
}

static void
add_weights(Tariff *tariff, const TresList *names, const char *text, uint32 flags)
{
	TresList weights;

	tres_parse(text, TRES_BILLING_WEIGHTS, &weights);
	if (weights.count == 0)
		add_count(tariff, names, "cpu");
	qsort(weights.items, weights.count, sizeof(Tres), compare_tres);
	for (int i = 0; i < weights.count; i++)
		if (is_allocated(&weights.items[i]))
			add_terms(tariff, names, &weights.items[i],
					  competes(&weights.items[i], flags) ? i + 1 : 0);
}

static bool
has_allocation(const TresList *names)
{
	for (int i = 0; i < names->count; i++)
		if (is_allocated(&names->items[i]))
			return true;
	return false;
}

static void
clear(Tariff *tariff)
{
	memset(tariff, 0, offsetof(Tariff, terms));
	tariff->recorded = -1;
}

static double
usage_factor(const Policy *policy, const Measure *measure, const char *partition, const char *qos,
			 double own)
{
	const QosPolicy *named;

	if (measure->qos)
	{
		const char *partition_qos = policy_partition(policy, partition)->qos;

		if (!(qos && pg_strcasecmp(qos, measure->qos) == 0) &&
			!(partition_qos && pg_strcasecmp(partition_qos, measure->qos) == 0))
			return 0;
	}
	if (measure->without_factor)
		return 1;
	named = policy_qos(policy, qos);
	return isnan(own) || named->reprice ? named->usage_factor : own;
}

void
tariff_prepare(Tariff *tariff, const Policy *policy, const Measure *measure, const char *partition,
			   const char *qos, const TresList *names)
{
	const PartitionPolicy *own = policy_partition(policy, partition);
	const Tres *recorded = tres_find(names, "billing", strlen("billing"));

	clear(tariff);
	tariff->factor = usage_factor(policy, measure, partition, qos, NAN);
	if (measure->tres && pg_strcasecmp(measure->tres, "billing") != 0)
	{
		tariff->reprice = true;
		/* Energy is measured, not allocated, and Slurm's counter for it stays 0. */
		if (pg_strcasecmp(measure->tres, "energy") != 0)
			add_count(tariff, names, measure->tres);
		return;
	}

	add_weights(tariff, names, own->billing_weights, policy->settings.flags);
	tariff->truncate = measure->tres != NULL;
	/* A run of which only the price is known cannot be priced again. */
	tariff->reprice =
		(own->reprice || (policy->reprice && own->billing_weights)) && has_allocation(names);
	if (recorded && !tariff->reprice)
		tariff->recorded = (int) (recorded - names->items);
}

double
tariff_rate(const Tariff *tariff, const double *counts, double billing)
{
	double rate = 0;
	double largest = 0;
	double competitor = 0;

	for (int i = 0; i < tariff->term_count; i++)
	{
		const TariffTerm *term = &tariff->terms[i];
		double cost = counts[term->position] * term->weight;

		if (term->group == 0)
			rate += cost;
		else
		{
			competitor = (i > 0 && term[-1].group == term->group ? competitor : 0) + cost;
			largest = Max(largest, competitor);
		}
	}
	rate += largest;

	if (!isnan(billing) && !tariff->reprice)
		rate = billing;
	else if (tariff->recorded >= 0 && floor(rate) != counts[tariff->recorded])
		rate = counts[tariff->recorded];
	return tariff->truncate ? floor(rate) : rate;
}

static double
rate_of_list(const Tariff *tariff, const TresList *list, double billing)
{
	double counts[TRES_MAX];

	for (int i = 0; i < list->count; i++)
		counts[i] = list->items[i].value;
	return tariff_rate(tariff, counts, billing);
}

double
run_base_rate(const Run *run, const Policy *policy, const Measure *measure)
{
	TresList list;
	Tariff tariff;

	if (run->alloc_tres == NULL && measure->tres == NULL)
		return isnan(run->billing) ? 0 : run->billing;
	tres_parse(run->alloc_tres, TRES_COUNTS, &list);
	tariff_prepare(&tariff, policy, measure, run->partition, run->qos, &list);
	return rate_of_list(&tariff, &list, run->billing);
}

double
run_factor(const Run *run, const Policy *policy, const Measure *measure)
{
	return usage_factor(policy, measure, run->partition, run->qos, run->usage_factor);
}

double
run_rate(const Run *run, const Policy *policy, const Measure *measure, double *factor)
{
	*factor = run_factor(run, policy, measure);
	return run_base_rate(run, policy, measure);
}

double
billing_rate(const char *tres, const char *weights, uint32 flags)
{
	TresList list;
	Tariff tariff;

	tres_parse(tres, TRES_COUNTS, &list);
	clear(&tariff);
	add_weights(&tariff, &list, weights, flags);
	return rate_of_list(&tariff, &list, NAN);
}
