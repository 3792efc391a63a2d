/*
 * conf_include.h
 *		slurm.conf's Include lines, which name files that the server cannot see.
 */
#ifndef FAIRSHARE_CLI_CONF_INCLUDE_H
#define FAIRSHARE_CLI_CONF_INCLUDE_H

#include "lib/stringinfo.h"

/*
 * If "text" is a slurm.conf, replaces each Include line with what it names.
 * "cluster" stands for %c until a ClusterName is met. Reports an error and
 * returns false if a file cannot be included. "warn" is false for a trial reading.
 */
extern bool expand_includes(StringInfo text, const char *path, const char *cluster, bool warn);

#endif
