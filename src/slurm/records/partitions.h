/*
 * partitions.h
 *	  A partition's values, in one spelling whether slurm.conf or scontrol gave them.
 */
#ifndef FAIRSHARE_PARTITIONS_H
#define FAIRSHARE_PARTITIONS_H

#include "slurm/records/snapshot.h"

/* Takes one Key=value of a partition. Keys that we do not use are ignored. */
extern void partition_read(Input *input, Record *record, const char *key, const char *value);

/* Whether the word gives jobs whole nodes, whatever OverSubscribe says before or after it. */
extern bool partition_word_is_exclusive(const char *key, const char *value);

#endif
