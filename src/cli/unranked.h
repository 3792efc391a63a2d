/*
 * unranked.h
 *		What can be said when all that is loaded is a part of an sshare.
 */
#ifndef FAIRSHARE_CLI_UNRANKED_H
#define FAIRSHARE_CLI_UNRANKED_H

/*
 * If an sshare is loaded that gave no tree, prints Slurm's own figures for the user or account
 * (NULL: for all), says how to get the rest, and returns true.
 */
extern bool print_unranked_sshare(const char *name);

#endif
