/*
 * decayed_usage.c
 *	  The aggregate fairshare_decayed_usage().
 *
 * Its state is a compensated sum, kept in a point: a plain type of two doubles that needs no
 * serializing and no detoasting.
 */
#include "postgres.h"

#include <math.h>

#include "utils/float.h"
#include "utils/geo_decls.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/sum.h"
#include "core/usage/timeline.h"
#include "pg/answers/formulas.h"

/* For callers that keep nothing between rows: enough for the half-lives of one query. */
#define SHARED_CLOCKS 16

enum
{
	STATE,
	BILLING,
	START_TIME,
	END_TIME,
	AS_OF,
	HALF_LIFE,
	CALC_PERIOD,
	FIRST_CALCULATION,
	LIMITS
};

/* The arguments from as_of on, which rarely differ from row to row. */
typedef struct Terms
{
	TimestampTz as_of;
	Interval half_life;
	Interval calc_period;
	TimestampTz first_calculation;
	bool limits;
} Terms;

typedef struct Clock
{
	Terms terms;
	MemoryContext context;
	Decay *decay;
	Window window; /* for Slurm's steps */

	/* The last fraction of a second in an age; as_of's own, unless the runs have fractions. */
	int64 fraction;
	double fraction_factor;
} Clock;

static double
length_argument(const Interval *interval, const char *name, double least, double most)
{
	double seconds = interval_seconds(interval);

	if (seconds != 0 && !(seconds >= least && seconds <= most))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be 0, or from %.0f to %.0f seconds, but is %g seconds", name, least,
					   most, seconds));
	return seconds;
}

static Seconds
finite_time(TimestampTz timestamp, const char *name)
{
	Seconds time = seconds_from_timestamp(timestamp);

	if (unlikely(time == SECONDS_MIN || time == SECONDS_MAX))
		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("%s is out of range: \"%s\"", name, timestamptz_to_str(timestamp)));
	return time;
}

static void
set_clock(Clock *clock, const Terms *terms)
{
	double half_life = length_argument(&terms->half_life, "half_life", 1, (double) SECONDS_MAX);
	Policy policy = {SECONDS_MIN};
	Eras eras = {1, &policy};
	Seconds as_of = finite_time(terms->as_of, "as_of");

	policy.settings.calc_period =
		(Seconds) length_argument(&terms->calc_period, "calc_period", 1, SECS_PER_DAY);
	policy.settings.boot_time = finite_time(terms->first_calculation, "first_calculation");
	if (clock->decay == NULL ||
		!decay_is(clock->decay, half_life, policy.settings.calc_period, terms->limits))
	{
		MemoryContext old = MemoryContextSwitchTo(clock->context);

		clock->decay = NULL;
		MemoryContextReset(clock->context);
		clock->decay = decay_create(half_life, policy.settings.calc_period, terms->limits);
		clock->fraction = 0;
		clock->fraction_factor = 1;
		MemoryContextSwitchTo(old);
	}
	clock->window = timeline_window(&eras, SECONDS_MIN, eras_last_tick(&eras, as_of), clock->decay);
	memcpy(&clock->terms, terms, sizeof(Terms));
}

static Clock *
create_clock(MemoryContext parent)
{
	Clock *clock = MemoryContextAllocZero(parent, sizeof(Clock));

	clock->context = AllocSetContextCreate(parent, "fairshare decay", ALLOCSET_DEFAULT_SIZES);
	return clock;
}

static inline bool
shows(const Clock *clock, const Terms *terms)
{
	/* NOLINTNEXTLINE: the padding is zeroed */
	return clock->decay && memcmp(terms, &clock->terms, sizeof(Terms)) == 0;
}

/* The one with these terms, else one that has their tables, else the oldest. */
static Clock *
shared_clock(const Terms *terms)
{
	static Clock *clocks[SHARED_CLOCKS];
	static uint32 next;
	Clock *clock = NULL;

	for (int i = 0; i < SHARED_CLOCKS && clocks[i]; i++)
	{
		if (shows(clocks[i], terms))
			return clocks[i];
		if (memcmp(&terms->half_life, &clocks[i]->terms.half_life, sizeof(Interval)) == 0 &&
			memcmp(&terms->calc_period, &clocks[i]->terms.calc_period, sizeof(Interval)) == 0 &&
			terms->limits == clocks[i]->terms.limits)
			clock = clocks[i];
	}
	if (clock)
		return clock;
	if (clocks[next % SHARED_CLOCKS] == NULL)
		clocks[next % SHARED_CLOCKS] = create_clock(TopMemoryContext);
	return clocks[next++ % SHARED_CLOCKS];
}

/*
 * The tables of a clock take as long to make as a thousand rows to add, and Citus calls us through
 * a new FmgrInfo for each row. So a caller gets a clock of its own only when it calls a second
 * time.
 */
static inline Clock *
find_clock(FunctionCallInfo fcinfo)
{
	static Clock called_once;
	Clock *clock = fcinfo->flinfo->fn_extra;
	Terms terms;

	memset(&terms, 0, sizeof(Terms));
	terms.as_of = PG_GETARG_TIMESTAMPTZ(AS_OF);
	terms.half_life = *PG_GETARG_INTERVAL_P(HALF_LIFE);
	terms.limits = PG_NARGS() <= LIMITS || PG_GETARG_BOOL(LIMITS);
	if (PG_NARGS() > CALC_PERIOD)
	{
		terms.calc_period = *PG_GETARG_INTERVAL_P(CALC_PERIOD);
		terms.first_calculation = PG_GETARG_TIMESTAMPTZ(FIRST_CALCULATION);
	}

	if (unlikely(clock == NULL))
	{
		fcinfo->flinfo->fn_extra = &called_once;
		clock = shared_clock(&terms);
	}
	else if (unlikely(clock == &called_once))
		fcinfo->flinfo->fn_extra = clock = create_clock(fcinfo->flinfo->fn_mcxt);
	if (unlikely(!shows(clock, &terms)))
		set_clock(clock, &terms);
	return clock;
}

/* Whole seconds come from the tables; fractions of one are rare, and take a call of exp(). */
static inline double
charge_continuously(Clock *clock, TimestampTz start, TimestampTz end)
{
	const Decay *decay = clock->decay;
	uint64 age = clock->terms.as_of - end;
	uint64 length = end - start;
	int64 extra = (int64) (length % USECS_PER_SEC);
	double charge = decay_run(decay, (Seconds) (length / USECS_PER_SEC), 0);

	if (unlikely(extra != 0))
		charge += decay_slice(decay, (double) extra / USECS_PER_SEC) *
				  decay_power(decay, length / USECS_PER_SEC);
	if (unlikely((int64) (age % USECS_PER_SEC) != clock->fraction))
	{
		clock->fraction = (int64) (age % USECS_PER_SEC);
		clock->fraction_factor = exp(decay->log_d * (double) clock->fraction / USECS_PER_SEC);
	}
	return charge * decay_power(decay, age / USECS_PER_SEC) * clock->fraction_factor;
}

static inline Point *
add_to_state(FunctionCallInfo fcinfo, Sum term)
{
	Point *state = PG_GETARG_POINT_P(STATE);
	Sum sum = {state->x, state->y};

	sum_merge(&sum, term);
	if (unlikely(isinf(sum.sum)))
		float_overflow_error();
	if (unlikely(!AggCheckCallContext(fcinfo, NULL)))
		state = palloc(sizeof(Point));
	*state = (Point){sum.sum, sum.error};
	return state;
}

/* Not strict, since a NULL end is a run that goes on. Any other NULL leaves the row out. */
PG_FUNCTION_INFO_V1(fairshare_decayed_usage_add);
Datum
fairshare_decayed_usage_add(PG_FUNCTION_ARGS)
{
	TimestampTz start = PG_GETARG_TIMESTAMPTZ(START_TIME);
	TimestampTz end = PG_ARGISNULL(END_TIME) ? DT_NOEND : PG_GETARG_TIMESTAMPTZ(END_TIME);
	double billing;
	double charge = 0;
	Clock *clock;

	for (int i = 0; i < PG_NARGS(); i++)
		if (unlikely(PG_ARGISNULL(i)) && i != END_TIME)
		{
			fcinfo->isnull = PG_ARGISNULL(STATE);
			return PG_GETARG_DATUM(STATE);
		}

	billing = amount_argument(fcinfo, BILLING, "billing");
	clock = find_clock(fcinfo);
	if (unlikely(TIMESTAMP_IS_NOBEGIN(start)))
		finite_time(start, "start_time");
	if (unlikely(end < start))
	{
		char *start_text = pstrdup(timestamptz_to_str(start));

		ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				errmsg("end_time %s is before start_time %s", timestamptz_to_str(end), start_text));
	}

	if (!clock->decay->continuous)
		charge = window_charge(&clock->window, seconds_from_timestamp(start),
							   seconds_from_timestamp(end));
	else if (start < clock->terms.as_of)
		charge = charge_continuously(clock, start, Min(end, clock->terms.as_of));
	PG_RETURN_POINT_P(add_to_state(fcinfo, (Sum){billing * charge, 0}));
}

PG_FUNCTION_INFO_V1(fairshare_decayed_usage_combine);
Datum
fairshare_decayed_usage_combine(PG_FUNCTION_ARGS)
{
	const Point *other = PG_GETARG_POINT_P(1);

	PG_RETURN_POINT_P(add_to_state(fcinfo, (Sum){other->x, other->y}));
}

PG_FUNCTION_INFO_V1(fairshare_decayed_usage_final);
Datum
fairshare_decayed_usage_final(PG_FUNCTION_ARGS)
{
	const Point *state = PG_GETARG_POINT_P(STATE);

	PG_RETURN_FLOAT8(sum_value((Sum){state->x, state->y}));
}
