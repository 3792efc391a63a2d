/*
 * did_you_mean.c
 *	  "Did you mean" for unknown names.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/formatting.h"
#include "utils/varlena.h"

#include "base/did_you_mean.h"

/* PostgreSQL's Levenshtein distance refuses longer strings. */
#define LONGEST_NAME 255

const char *
nearest_name(const char *name, List *candidates, int *edits)
{
	char *wanted = asc_tolower(name, strlen(name));
	const char *best = NULL;
	int best_distance = LONGEST_NAME;
	ListCell *cell;

	if (strlen(wanted) > LONGEST_NAME)
		return NULL;
	foreach(cell, candidates)
	{
		const char *candidate = lfirst(cell);
		char *lower = asc_tolower(candidate, strlen(candidate));
		int distance = varstr_levenshtein_less_equal(
			wanted, (int) strlen(wanted), lower, (int) strlen(lower), 1, 1, 1, best_distance, true);

		CHECK_FOR_INTERRUPTS();
		if (distance < best_distance ||
			(distance == best_distance && best && strcmp(candidate, best) < 0))
		{
			best = candidate;
			best_distance = distance;
		}
		pfree(lower);
	}
	*edits = best_distance;
	return best;
}

int
errhint_nearest(const char *name, List *candidates)
{
	int edits;
	const char *nearest = nearest_name(name, candidates, &edits);

	return nearest ? errhint("Did you mean \"%s\"?", nearest) : 0;
}
