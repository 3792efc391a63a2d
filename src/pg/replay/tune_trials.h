/*
 * tune_trials.h
 *	  The replays that fairshare_tune() spends, and their scores.
 */
#ifndef FAIRSHARE_TUNE_TRIALS_H
#define FAIRSHARE_TUNE_TRIALS_H

#include "core/tune/aims.h"
#include "pg/replay/replay_input.h"
#include "pg/replay/vary.h"

/* Jitter may not move a small site's score at all, though any other change would. */
#define LEAST_NOISE 0.01

/* The part of the period that the search sees, or the part that checks its proposals. */
typedef struct Stage
{
	Seconds since;
	Seconds until;
	Score present; /* of the stored policy */
	double noise;  /* a smaller change of score is no finding */
	List *scores;  /* of the choices so far */
	List *seeds;   /* the usage at "since", for each way of charging so far */
} Stage;

typedef struct Tuner
{
	ReplayInput *input;
	Aim aim;
	const Variation *variation;
	int budget;
	int spent;
	Yardstick *yardstick;
	MemoryContext context; /* outlasts the replays */
} Tuner;

/* Spends one replay on the stored policy, and "jitters" more on its noise. */
extern Stage *stage_open(Tuner *tuner, Seconds since, Seconds until, int jitters);

/* Spends a replay, unless these choices have had one. */
extern Score stage_score(Tuner *tuner, Stage *stage, const Choices *choices);

#endif
