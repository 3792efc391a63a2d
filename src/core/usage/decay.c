/*
 * decay.c
 *	  Slurm's stepwise decay in closed form. See decay.h for the model.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "core/usage/decay.h"

/* Slurm's constant. It is not ln 2: a half-life leaves 0.500073. */
#define SLURM_LN2 0.693

/* DECAY_STRIDES of these cover two weeks, and so nearly every run. */
#define SHORTEST_STRIDE 1200

/* A slice of many half-lives is worth nearly nothing, but something. */
#define SLICE_FLOOR 1e-40

LongDouble
decay_factor(const Decay *decay, double seconds)
{
	return fmaxl(expl((LongDouble) decay->log_d * seconds), LDBL_MIN);
}

double
decay_slice(const Decay *decay, double seconds)
{
	if (decay->log_d == 0 || seconds == 0)
		return seconds;
	if (decay->continuous)
		return expm1(decay->log_d * seconds) / decay->log_d;
	return fmax(seconds * exp(decay->log_d * seconds), SLICE_FLOOR);
}

double
decay_ticked(const Decay *decay, Seconds length)
{
	uint64 ticks = length / decay->period;
	double first_slice = decay->slice[length % decay->period];
	double power = 1;
	double series = 0;

	/* The series of m + n terms is that of m, and g^m times that of n. */
	for (int level = 0; level < 2 || (level < DECAY_LEVELS && ticks > 0); level++, ticks >>= 8)
	{
		series += power * decay->series[level][ticks & 255];
		power *= decay->power[level][ticks & 255];
	}
	return first_slice * power + decay->slice[decay->period] * series;
}

static void
tabulate_strides(Decay *decay)
{
	Seconds ticks = (SHORTEST_STRIDE + decay->period - 1) / decay->period;

	decay->stride = (int32) (ticks * decay->period);
	decay->longest = decay->stride * DECAY_STRIDES;
	decay->stride_inverse = 1.0 / decay->stride;
	decay->before_strides = palloc(decay->stride * sizeof(double));
	for (int length = 0; length < decay->stride; length++)
		decay->before_strides[length] = decay_ticked(decay, length);
	for (int i = 0; i < DECAY_STRIDES; i++)
		decay->strides[i] = (Strides){decay_ticked(decay, (Seconds) i * decay->stride),
									  decay_power(decay, i * ticks)};
}

Decay *
decay_create(double half_life, Seconds calc_period, bool end_slices)
{
	Decay *decay = palloc0(sizeof(Decay));
	double log_g;
	double step;

	decay->half_life = half_life;
	decay->continuous = calc_period == 0;
	decay->period = Max(calc_period, 1);
	decay->end_slices = end_slices;
	/* Slurm holds d itself in a double, and that rounding shows in large sums. */
	if (half_life > 0)
		decay->log_d = decay->continuous ? -M_LN2 / half_life : log(1 - SLURM_LN2 / half_life);

	log_g = decay->log_d * (double) decay->period;
	step = expm1(log_g);
	for (int level = 0; level < DECAY_LEVELS; level++)
		for (int i = 0; i < 256; i++)
		{
			double ticks = (double) ((int64) i << (8 * level));
			double exponent = Max(log_g * ticks, log(DECAY_FLOOR));

			decay->power[level][i] = exp(exponent);
			decay->series[level][i] = log_g == 0 ? ticks : expm1(exponent) / step;
		}

	decay->slice = palloc((decay->period + 1) * sizeof(double));
	for (int x = 0; x <= decay->period; x++)
		decay->slice[x] = decay_slice(decay, x);
	decay->end_slice = end_slices ? decay->slice : palloc0((decay->period + 1) * sizeof(double));
	tabulate_strides(decay);
	return decay;
}

bool
decay_is(const Decay *decay, double half_life, Seconds calc_period, bool end_slices)
{
	return decay->half_life == half_life &&
		   (decay->continuous ? 0 : decay->period) == calc_period &&
		   decay->end_slices == end_slices;
}
