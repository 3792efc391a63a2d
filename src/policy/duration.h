/*
 * duration.h
 *	  Slurm's spellings of a length of time.
 */
#ifndef FAIRSHARE_DURATION_H
#define FAIRSHARE_DURATION_H

#define DURATION_UNLIMITED (-1) /* UNLIMITED, INFINITE */
#define DURATION_UNSET (-2)		/* empty, Partition_Limit, NOT_SET, NONE, INVALID, N/A */

/*
 * Reads M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, where S may have a fraction, or one of the words
 * above. Returns false for anything else, such as a negative length.
 */
extern bool duration_parse(const char *text, int length, double *seconds);

#endif
