/*
 * decay.h
 *	  Slurm's stepwise decay in closed form.
 *
 * Usage shrinks by d = 1 - 0.693 / H each second, applied at ticks P seconds apart. A tick charges
 * a running job for the x seconds since its start or the tick before: a slice, worth x * d^x. The
 * end slice, from the job's last tick to its end, is charged only where limits are enforced.
 *
 * Continuous decay is the same scheme with d = 2^(-1/H), a tick each second, and slices that are
 * integrals. All values are in seconds, to be multiplied by a rate.
 */
#ifndef FAIRSHARE_DECAY_H
#define FAIRSHARE_DECAY_H

#include "base/long_double.h"
#include "base/seconds.h"

/* A number of ticks is looked up byte by byte; five bytes hold any distance between Seconds. */
#define DECAY_LEVELS 5

/* Whatever is older is worth this, so that no usage vanishes: about 660 half-lives. */
#define DECAY_FLOOR 1e-200

#define DECAY_STRIDES 1024

/* The worth of some whole ticks' slices, and what is left after them of anything earlier. */
typedef struct Strides
{
	double worth;
	double power;
} Strides;

typedef struct Decay
{
	double half_life; /* 0: no decay */
	Seconds period;
	bool continuous;
	bool end_slices;
	double log_d;

	/* With g = d^P and n = i * 256^level: g^n, and 1 + g + ... + g^(n-1). */
	double power[DECAY_LEVELS][256];
	double series[DECAY_LEVELS][256];

	double *slice;	   /* for x from 0 to P */
	double *end_slice; /* the same, or zeros */

	/*
	 * The slices of a run are looked up in two small tables, which stay in the processor's first
	 * cache: one for its last whole strides, and one for what came before them.
	 */
	int32 stride; /* a multiple of P */
	double stride_inverse;
	int32 longest; /* the tables hold lengths below this */
	double *before_strides;
	Strides strides[DECAY_STRIDES];
} Decay;

/* A calc_period of 0 gives continuous decay. */
extern Decay *decay_create(double half_life, Seconds calc_period, bool end_slices);
extern bool decay_is(const Decay *decay, double half_life, Seconds calc_period, bool end_slices);

/* What is left of one unit after this long, and the worth of a slice of any length. */
extern LongDouble decay_factor(const Decay *decay, double seconds);
extern double decay_slice(const Decay *decay, double seconds);

/* What is left of one unit after this many ticks. */
static inline double
decay_power(const Decay *decay, uint64 ticks)
{
	double power = decay->power[0][ticks & 255] * decay->power[1][(ticks >> 8) & 255];

	if (ticks >> 16)
		power *= decay->power[2][(ticks >> 16) & 255] * decay->power[3][(ticks >> 24) & 255] *
				 decay->power[4][(ticks >> 32) & 255];
	return Max(power, DECAY_FLOOR);
}

/* At a tick, the worth of the slices of a run that has lasted this long. */
extern double decay_ticked(const Decay *decay, Seconds length);

/* Exact for what is not negative, and unlike a division it can be done for many at once. */
static inline int32
divide_by_inverse(int32 dividend, double inverse)
{
	return (int32) ((dividend + 0.5) * inverse);
}

/* A run in three pieces, each of which has a table. */
typedef struct RunPieces
{
	int32 before_strides;
	int32 strides;
	int32 end_slice;
} RunPieces;

/* Cuts a run that is shorter than Decay.longest, and ends "tail" seconds after a tick. */
static inline RunPieces
decay_cut(const Decay *decay, int32 length, int32 tail)
{
	int32 end_slice = Min(length, tail);
	int32 strides = divide_by_inverse(length - end_slice, decay->stride_inverse);

	return (RunPieces){length - end_slice - strides * decay->stride, strides, end_slice};
}

static inline double
decay_worth(const Decay *decay, RunPieces run)
{
	const Strides *strides = &decay->strides[run.strides];

	return decay->before_strides[run.before_strides] * strides->power +
		   (strides->worth + decay->end_slice[run.end_slice]);
}

/* The worth of a run that ends "tail" seconds after a tick, as it stands until the next. */
static inline double
decay_run(const Decay *decay, Seconds length, Seconds tail)
{
	if (likely(length < decay->longest))
		return decay_worth(decay, decay_cut(decay, (int32) length, (int32) tail));
	return decay_ticked(decay, length - tail) + decay->end_slice[tail];
}

#endif
