/*
 * slurm.h
 *		Runs Slurm's own commands.
 */
#ifndef FAIRSHARE_CLI_SLURM_H
#define FAIRSHARE_CLI_SLURM_H

#include "cli/source.h"

typedef struct SlurmCall
{
	const char *name;		 /* for messages */
	const char *const *argv; /* ends with NULL */
	const char *cluster;	 /* if not NULL, is asked for with -M */
	int timeout;			 /* seconds */
	bool in_utc;			 /* the arguments hold times in UTC */
	bool is_optional;		 /* a failure is not reported */
} SlurmCall;

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

/* Adds words to an array of MAX_WORDS, whose unused part is NULL. */
#define MAX_WORDS 32
extern void append_words(const char **argv, const char *const *words);

/* A time as an argument of a call that is in_utc. Slurm's commands accept no "Z" after it. */
extern char *slurm_time(time_t moment);

/* What the command printed; or NULL, having reported why it failed. No shell is involved. */
extern Source *run_slurm(const SlurmCall *call);

#endif
