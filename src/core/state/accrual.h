/*
 * accrual.h
 *	  Usage that grows while jobs run, and needs no update until one starts or ends.
 *
 * Decay shrinks everyone's usage alike, so it is left out: later charges are made larger instead.
 * The "meter" is the usage, counted in that way, of a run with the rate 1 that never ends. A job is
 * charged its rate times the distance that the meter moves while it runs.
 */
#ifndef FAIRSHARE_ACCRUAL_H
#define FAIRSHARE_ACCRUAL_H

#include "base/sum.h"

typedef struct Accrual
{
	LongSum settled; /* the usage when the meter stood at "meter" */
	LongDouble meter;
	Sum rate;
	int runs;
} Accrual;

static inline LongDouble
accrual_value(const Accrual *accrual, LongDouble meter)
{
	LongDouble usage = long_sum_value(accrual->settled);

	return accrual->runs ? usage + sum_value(accrual->rate) * (meter - accrual->meter) : usage;
}

/* Adds a charge, and from this reading of the meter on one run more (1) or fewer (-1). */
static inline void
accrual_change(Accrual *accrual, LongDouble meter, LongDouble charge, int runs, double rate)
{
	long_sum_add(&accrual->settled, charge);
	if (runs == 0)
		return;
	if (accrual->runs > 0 && accrual->meter != meter)
		long_sum_add(&accrual->settled, sum_value(accrual->rate) * (meter - accrual->meter));
	accrual->meter = meter;
	accrual->runs += runs;
	sum_add(&accrual->rate, runs * rate);
	if (accrual->runs == 0)
		accrual->rate = (Sum){0};
}

#endif
