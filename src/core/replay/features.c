/*
 * features.c
 *	  Whether a node's features meet a job's --constraint.
 *
 * As in Slurm, & and | bind equally and are taken from left to right. Brackets and counts, as in
 * "[rack1*2&rack2*4]", speak of a job's nodes together: each node then needs one of the features.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/replay/machine.h"

static bool
has_feature(const char *features, const char *name, size_t length)
{
	while (features && *features)
	{
		size_t own = strcspn(features, ",");

		if (own == length && strncmp(features, name, length) == 0)
			return true;
		features += own + (features[own] == ',');
	}
	return false;
}

/* Reads up to and including the bracket that closes the expression, or to the end. */
static bool
meets_expression(const char *features, const char **text, bool any)
{
	bool met = !any;
	bool either = any;

	check_stack_depth();
	while (**text)
	{
		size_t length = strcspn(*text, "&,|*()[]");
		char symbol = **text;
		bool term;

		if (length > 0)
		{
			term = has_feature(features, *text, length);
			*text += length;
		}
		else
		{
			++*text;
			if (symbol == ')' || symbol == ']')
				break;
			if (symbol != '(' && symbol != '[')
			{
				either = any || symbol == '|';
				continue;
			}
			term = meets_expression(features, text, symbol == '[');
		}
		/* Outside brackets, a count says that only some of the nodes need the feature. */
		if (**text == '*')
		{
			*text += 1 + strspn(*text + 1, "0123456789");
			term |= !any;
		}
		met = either ? met || term : met && term;
	}
	return met;
}

bool
features_meet(const char *features, const char *constraints)
{
	return meets_expression(features, &constraints, false);
}
