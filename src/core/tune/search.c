/*
 * search.c
 *	  Bayesian optimisation.
 *
 * A Gaussian process predicts the function from the values so far, and the next try is where the
 * expected improvement is largest (Jones, Schonlau and Welch, 1998).
 */
#include "postgres.h"

#include <math.h>

#include "common/hashfn.h"

#include "core/tune/search.h"

/* Each axis is 1 long. Points that differ by this much on every other axis are still related. */
#define LENGTH_SCALE 0.6

/* The variance of the noise, where that of the function is 1. */
#define NOISE_VARIANCE 0.02

/* The expected improvement is computed at so many points. Most lie near the best so far. */
#define CANDIDATES 96
#define MOST_DRAWS (20 * CANDIDATES)

struct Search
{
	int axis_count;
	const SearchAxis *axes;
	int random_tries; /* before the model is trusted */
	uint32 draws;

	int count;
	Choices *tried;
	double *values;
	double **cholesky; /* the rows of L, where L L' is the covariance of the tried points */
	double *whitened;  /* L^-1 times the standardised values */
	double *scratch;
};

Search *
search_create(int axis_count, const SearchAxis *axes, int budget)
{
	Search *search = palloc(sizeof(Search));

	*search = (Search){.axis_count = axis_count,
					   .axes = axes,
					   .random_tries = Min(2 * axis_count + 2, budget / 3),
					   .tried = palloc(budget * sizeof(Choices)),
					   .values = palloc(budget * sizeof(double)),
					   .cholesky = palloc(budget * sizeof(double *)),
					   .whitened = palloc(budget * sizeof(double)),
					   .scratch = palloc(budget * sizeof(double))};
	return search;
}

static int
random_below(Search *search, int end)
{
	return (int) (murmurhash32(++search->draws) % (uint32) end);
}

/* The Matern kernel of order 3/2, which expects a rougher function than the Gaussian one does. */
static double
covariance(const Search *search, const Choices *a, const Choices *b)
{
	double squares = 0;
	double distance;

	for (int i = 0; i < search->axis_count; i++)
	{
		const SearchAxis *axis = &search->axes[i];
		double gap = axis->is_ordered ? (double) (a->of[i] - b->of[i]) / Max(axis->count - 1, 1)
									  : a->of[i] != b->of[i];

		squares += gap * gap;
	}
	distance = sqrt(3 * squares / (0.5 * search->axis_count)) / LENGTH_SCALE;
	return (1 + distance) * exp(-distance);
}

/* Replaces a vector by L^-1 times it, and returns its squared length. */
static double
whiten(const Search *search, double *vector)
{
	double squares = 0;

	for (int i = 0; i < search->count; i++)
	{
		const double *row = search->cholesky[i];
		double rest = vector[i];

		for (int j = 0; j < i; j++)
			rest -= row[j] * vector[j];
		vector[i] = rest / row[i];
		squares += vector[i] * vector[i];
	}
	return squares;
}

/* Returns the part of the point's variance that the tried points explain. */
static double
relate(const Search *search, const Choices *point, double *vector)
{
	for (int i = 0; i < search->count; i++)
		vector[i] = covariance(search, point, &search->tried[i]);
	return whiten(search, vector);
}

void
search_tell(Search *search, const Choices *choices, double value)
{
	double *row = palloc((search->count + 1) * sizeof(double));

	row[search->count] = sqrt(1 + NOISE_VARIANCE - relate(search, choices, row));
	search->cholesky[search->count] = row;
	search->tried[search->count] = *choices;
	search->values[search->count++] = value;
}

/*
 * Only the order of the values counts, so that one dreadful policy does not flatten all others. The
 * places are spread to a mean of 0 and a variance near 1, most widely among the best. Returns the
 * number of the best.
 */
static int
standardise(Search *search, double *lowest)
{
	int best = 0;

	for (int i = 0; i < search->count; i++)
	{
		double place = 0;

		for (int j = 0; j < search->count; j++)
			place += search->values[j] < search->values[i]	  ? 1
					 : search->values[j] == search->values[i] ? 0.5
															  : 0;
		search->whitened[i] = 1 + log(place / search->count);
		if (search->values[i] < search->values[best])
			best = i;
	}
	*lowest = search->whitened[best];
	(void) whiten(search, search->whitened);
	return best;
}

static double
expected_improvement(const Search *search, const Choices *point, double lowest)
{
	double deviation = sqrt(fmax(1 - relate(search, point, search->scratch), 1e-9));
	double gain = lowest;
	double z;

	for (int i = 0; i < search->count; i++)
		gain -= search->scratch[i] * search->whitened[i];
	z = gain / deviation;
	return gain * 0.5 * erfc(-z / M_SQRT2) + deviation * exp(-z * z / 2) / sqrt(2 * M_PI);
}

static Choices
draw_anywhere(Search *search)
{
	Choices point = {{0}};

	for (int i = 0; i < search->axis_count; i++)
		point.of[i] = random_below(search, search->axes[i].count);
	return point;
}

static Choices
draw_near(Search *search, Choices point)
{
	for (int moves = 1 + random_below(search, 3); moves > 0; moves--)
	{
		int i = random_below(search, search->axis_count);
		int moved = search->axes[i].is_ordered ? point.of[i] + random_below(search, 7) - 3
											   : random_below(search, search->axes[i].count);

		point.of[i] = Min(Max(moved, 0), search->axes[i].count - 1);
	}
	return point;
}

static bool
was_tried(const Search *search, const Choices *point)
{
	for (int i = 0; i < search->count; i++)
		if (memcmp(point, &search->tried[i], sizeof(Choices)) == 0)
			return true;
	return false;
}

bool
search_next(Search *search, Choices *next)
{
	bool is_random = search->count == 0 || search->count < search->random_tries;
	double lowest = 0;
	int best = is_random ? 0 : standardise(search, &lowest);
	double most = -1;

	for (int draw = 0, left = is_random ? 1 : CANDIDATES; left > 0 && draw < MOST_DRAWS; draw++)
	{
		Choices point = is_random || draw % 3 == 0 ? draw_anywhere(search)
												   : draw_near(search, search->tried[best]);
		double improvement;

		if (was_tried(search, &point))
			continue;
		left--;
		improvement = is_random ? 0 : fmax(expected_improvement(search, &point, lowest), 0);
		if (improvement > most)
		{
			most = improvement;
			*next = point;
		}
	}
	return most >= 0;
}
