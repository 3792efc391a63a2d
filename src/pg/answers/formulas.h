/*
 * formulas.h
 *	  The check that the building blocks make of their numbers.
 */
#ifndef FAIRSHARE_FORMULAS_H
#define FAIRSHARE_FORMULAS_H

#include <float.h>

#include "fmgr.h"

extern void refuse_amount(const char *name, double value);

static inline double
amount_argument(FunctionCallInfo fcinfo, int n, const char *name)
{
	double value = PG_GETARG_FLOAT8(n);

	if (unlikely(!(value >= 0 && value <= DBL_MAX)))
		refuse_amount(name, value);
	return value;
}

#endif
