/*
 * no_value.h
 *	  Slurm's NO_VAL, INFINITE and their 64-bit forms, which older releases print as they are.
 */
#ifndef FAIRSHARE_NO_VALUE_H
#define FAIRSHARE_NO_VALUE_H

#define NO_VALUE_32 4294967294.0
#define INFINITE_32 4294967295.0
#define NO_VALUE_64 9.2e18

#endif
